"""An entity model as a folder for the token-classification pipeline of `transformers`."""

from pathlib import Path

from bioshift import workspace
from bioshift.errors import UserError
from bioshift.studies import checkpoints, leakage, training_text
from bioshift.studies.stored_models import StoredModel
from bioshift.worker import trained
from bioshift.worker.machine import Machine


def export(stored: StoredModel, folder: Path) -> list[str]:
    """Write the model to a new or empty folder, which appears whole, and return its labels."""
    run = stored.run
    refusal = UserError(
        f"{stored.label} cannot be exported: only entity models on a BERT, RoBERTa or DistilBERT "
        "encoder can. Use it with `bioshift predict`."
    )
    if run.task not in run.spec.exports or run.checkpoint is None:
        raise refusal
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise UserError(f"{folder} already exists. Name a new or an empty folder.")
    from bioshift.models.heads import saving
    from bioshift.models.heads.tagger import Tagger
    from bioshift.training.neural import Neural

    loaded = trained.load(run, Machine("cpu"))
    model = loaded.model
    if type(model) is not Neural:
        raise UserError(
            f"The {run.recipe} recipe adds steps that a pipeline cannot run. "
            "Export a model of the standard recipe, or use this one with `bioshift predict`."
        )
    tagger = model.network
    if not isinstance(tagger, Tagger) or not tagger.encoder.family:
        raise refusal
    prefixes = "I" if tagger.by_subword else "BI"
    labels = ["O", *(f"{prefix}-{name}" for name in tagger.types for prefix in prefixes)]
    head = {f"classifier.{name}": tensor for name, tensor in tagger.classify.named_parameters()}
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with workspace.staged(folder.resolve()) as draft:
            draft.mkdir(workspace.OWNER_ONLY)  # weights can give away what they learnt from
            saving.save(
                tagger,
                draft,
                "TokenClassification",
                dict(head),
                loaded.by_word,
                id2label=dict(enumerate(labels)),
                label2id={label: number for number, label in enumerate(labels)},
            )
            parent = run.checkpoint.location, run.checkpoint.revision
            training_text.keep(checkpoints.weights_id(draft), parent, leakage.trained_keys(run))
    except OSError as error:
        raise UserError(
            f"Cannot write {folder}: {error.strerror}. Name a folder that you can write to."
        ) from error
    return labels
