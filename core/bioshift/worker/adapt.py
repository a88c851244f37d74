"""Continue an encoder's pre-training on the user's own text."""

import math
import shutil
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from bioshift import workspace
from bioshift.corpora import library, overlap, passages
from bioshift.corpora.model import SPLITS, Corpus, CorpusInfo, Document, Schema
from bioshift.corpora.reading import Options
from bioshift.corpora.texts import read_texts
from bioshift.corpora.words import UNSEEN
from bioshift.errors import UserError
from bioshift.models import specs
from bioshift.models.names import ModelName
from bioshift.studies import adapted, checkpoints, status, training_text
from bioshift.studies.checkpoints import Checkpoint
from bioshift.tasks import subwords
from bioshift.tasks.entities import ENTITIES, tagging
from bioshift.tasks.examples import Examples
from bioshift.tasks.subsets import OWN_SUBWORDS, VISIBLE_WORDS
from bioshift.tasks.words import Words
from bioshift.worker.machine import Machine

METHOD = 1  # raise it when the same settings would give another encoder
LossReport = Callable[
    [float, list[float]], None
]  # the fraction done, and each finished epoch's loss


@dataclass(frozen=True)
class AdaptSettings:
    epochs: int = 3
    lr: float | None = None  # by default what fine-tunes an encoder of this width
    batch_size: int = 16
    seed: int = 0


@dataclass(frozen=True)
class AdaptText:
    documents: list[Document]
    domain: str = ""
    problems: tuple[str, ...] = ()


def text_of(
    corpora: Sequence[str] = (),
    files: Sequence[Path] = (),
    splits: Sequence[str] = ("train",),
    options: Options | None = None,
) -> AdaptText:
    """These splits of the corpora, and all of the files."""
    if not corpora and not files:
        raise UserError("Give the text to adapt on: files, or --corpus NAME.")
    if unknown := [split for split in splits if split not in SPLITS]:
        raise UserError(f"There is no split {unknown[0]!r}. Choose from {', '.join(SPLITS)}.")
    stored = [library.load(library.info(name).id) for name in corpora]
    documents = [d for corpus in stored for d in corpus.documents if d.split in splits]
    if files:
        reading = read_texts(files, options)
        return AdaptText(documents + reading.documents, "", tuple(reading.log.listed_problems()))
    domains = {corpus.info.domain for corpus in stored}
    return AdaptText(documents, domains.pop() if len(domains) == 1 else "")


def adapt(
    parent: str,
    text: AdaptText,
    name: str,
    settings: AdaptSettings | None = None,
    machine: Machine | None = None,
    report: LossReport = lambda *_: None,
) -> dict[str, Any]:
    """Continue `parent`'s pre-training on the text, and keep the result under `name`.

    Returns its record, with its `folder` and whether it was `cached`.
    """
    adapted.check_name(name)
    checkpoints.take_out_records()
    checkpoint = _encoder(parent)
    settings = _completed(settings or AdaptSettings(), checkpoint)
    # Sorted, so that neither the order of the files nor a repeat makes another encoder.
    distinct = {document.text: document for document in text.documents if document.sentences}
    documents = [distinct[key] for key in sorted(distinct)]
    if not documents:
        raise UserError("There is no text to adapt on. Choose another split, corpus or file.")
    keys = sorted({key for document in text.documents for key in overlap.keys(document)})
    content: list[object] = [(document.text, document.sentences) for document in documents]
    content += _corrections(checkpoint, documents)
    adapted_id = workspace.digest([METHOD, checkpoint.revision, vars(settings), content, keys])
    adapted.check_name(name, adapted_id)
    folder = adapted.path(adapted_id)
    with status.job_lock(adapted_id):
        if not (cached := (folder / adapted.ABOUT).exists()):
            about = {
                "id": adapted_id,
                "parent": parent,
                "parent_identity": adapted.identity(parent),
            }
            about |= {"parent_revision": checkpoint.revision, "domain": text.domain}
            try:
                _make(folder, about, checkpoint, documents, keys, settings, machine, report)
            except (MemoryError, RuntimeError) as error:
                raise UserError(
                    f"Adapting stopped: {error!r}. If the disk or memory is full, free some; "
                    "the same command goes on from the last finished epoch."
                ) from error
            shutil.rmtree(status.scratch(adapted_id), ignore_errors=True)
    adapted.give_name(name, adapted_id)
    record = workspace.read_json(folder / adapted.ABOUT)
    return record | {"name": name, "folder": str(folder), "cached": cached}


def _encoder(name: str) -> Checkpoint:
    checkpoint = checkpoints.resolve(name) if specs.of_name(ModelName(name)).is_encoder else None
    if not checkpoint or not checkpoint.width:
        raise UserError(f"{name} is not an encoder. Name one such as bert-tiny, or its folder.")
    return checkpoint if checkpoint.revision else checkpoints.pin(checkpoint)


def _corrections(checkpoint: Checkpoint, documents: list[Document]) -> list[str]:
    """Those that change what is learnt from this text, and so the encoder's id."""
    words = Words.of([document.text for document in documents])
    edges = np.append(np.searchsorted(words.starts, words.document_starts), len(words.codes))
    folder = checkpoints.small_files(checkpoint)
    applies = {
        VISIBLE_WORDS: any(UNSEEN.search(document.text) for document in documents),
        OWN_SUBWORDS: subwords.depend_on_context(folder, words, edges[:-1], edges[1:]),
    }
    return [name for name in applies if applies[name]]


def _completed(settings: AdaptSettings, checkpoint: Checkpoint) -> AdaptSettings:
    usual = specs.encoder_defaults(ENTITIES.name, False, checkpoint.width)
    lr = usual.lr if settings.lr is None else settings.lr
    if min(settings.epochs, settings.batch_size) < 1 or settings.seed < 0 or not 0 < lr < math.inf:
        raise UserError(
            "Epochs, batch size and learning rate must be above 0, and seed at least 0."
        )
    return AdaptSettings(settings.epochs, lr, settings.batch_size, settings.seed)


def _make(
    folder: Path,
    about: dict[str, Any],
    checkpoint: Checkpoint,
    documents: list[Document],
    keys: list[str],
    settings: AdaptSettings,
    machine: Machine | None,
    report: LossReport,
) -> None:
    from bioshift.models.heads import saving
    from bioshift.models.heads.masked_lm import MaskedLm
    from bioshift.training import device, loop

    started, machine = time.monotonic(), machine or Machine()
    processor = device.choose(machine.device, machine.threads)
    network = MaskedLm(checkpoints.pretrained(checkpoint))
    texts = [document.text for document in documents]
    words = Words.of(texts)
    unnamed = Corpus(CorpusInfo("", "", "", Schema(()), {}, 0, 0), documents)
    features = network.features(Examples(tagging.sentences(unnamed, words), words))
    scratch = status.scratch(folder.name)
    scratch.mkdir(exist_ok=True)
    schedule = loop.Schedule(**vars(settings))
    history = loop.train(
        network, features, schedule, processor, scratch / "adapting.safetensors", report
    )
    about = about | vars(settings) | {"layers": checkpoint.layers, "width": checkpoint.width}
    about |= {"documents": len(documents), "words": len(words.codes), "losses": history.losses}
    about |= {"had_head": network.had_head, "seconds": time.monotonic() - started}
    shutil.rmtree(folder, ignore_errors=True)  # what is left of one that was being deleted
    with workspace.staged(folder) as draft:
        draft.mkdir()
        # The paper's pair classifier starts from the parent's pooler.
        saving.save(network, draft, "MaskedLM", network.head_weights(), keeps_pooler=True)
        parent = checkpoint.location, checkpoint.revision
        training_text.keep(checkpoints.weights_id(draft), parent, keys, passages.keys(texts))
        workspace.write_json(draft / adapted.ABOUT, about)
