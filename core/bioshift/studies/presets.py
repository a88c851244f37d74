"""Ready-made designs: a first look, and the papers' settings."""

from collections.abc import Sequence

from bioshift.studies.design import Design

SAMPLES = ("sample-abstracts", "sample-notes", "sample-posts")

QUICK_MODELS = {"relations": ("linear", "cnn-a", "bert-tiny"), "entities": ("bert-tiny",)}
QUICK_EPOCHS = {"relations": 4, "entities": None}  # a tagger needs its usual number of steps
QUICK_FOLDS = 3
# Examples for all of one model's runs together, however many corpora there are.
QUICK_TRAINING = 6_000
QUICK_SCORING = 15_000

PAPER_KINDS = {"relations": "transfer", "entities": "crossval"}
PAPER_CORPORA = {
    "relations": ("bc5cdr", "phaedra", "i2b2-2010", "made"),
    "entities": (
        *("bc5cdr", "drugprot-dev", "ncbi-disease", "nlmchem-test", "i2b2-2010"),
        *("n2c2-2018", "bc7-tweets", "cometa", "deepademiner"),
    ),
}
PAPER_MODELS = {
    "relations": ("lstm-ca", "cnn-a", "biobert"),
    "entities": (
        *("bert", "biobert", "pubmedbert", "bluebert-pubmed", "bioclinicalbert"),
        *("biodischargebert", "bluebert-mimic", "bertweet", "bioredditbert"),
    ),
}


def quick(corpora: Sequence[str], task: str = "relations", kind: str = "transfer") -> Design:
    """Small models on a sample of each corpus: a few minutes at most on two cores."""
    count = max(len(corpora), 1)
    runs = count if kind == "transfer" else count * QUICK_FOLDS
    cells = count * count if kind == "transfer" else runs
    return Design(
        kind,
        task,
        tuple(corpora),
        QUICK_MODELS[task],
        folds=QUICK_FOLDS if kind == "crossval" else Design.folds,
        epochs=QUICK_EPOCHS[task],
        max_train=QUICK_TRAINING // runs,
        max_test=QUICK_SCORING // cells,
        vectors="bert-tiny" if task == "relations" else None,  # one small download serves all
    )
