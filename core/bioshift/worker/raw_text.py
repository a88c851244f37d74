"""A target's examples from the mentions that an entity model found, in place of the gold ones."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from bioshift.corpora import library
from bioshift.corpora.model import Corpus, Mention, Schema
from bioshift.errors import UserError
from bioshift.storage import store
from bioshift.tasks.base import Task
from bioshift.tasks.entities.tagging import SPAN
from bioshift.tasks.examples import Examples, of_whole
from bioshift.tasks.subsets import Subset


def examples(
    task: Task, target: Subset, documents: np.ndarray
) -> tuple[Examples, dict[str, pd.DataFrame]]:
    """Unlabelled examples, and the documents' `gold` relations and found `mentions`."""
    assert target.tagged
    if not store.record(target.tagged.evaluation, verify=True):
        raise UserError("The entity model's predictions are damaged. Resume the study.")
    corpus, whole, types = (
        library.load(target.corpus),
        of_whole(task, target),
        dict(target.tagged.types),
    )
    found = pd.read_parquet(store.path(target.tagged.evaluation) / "predictions.parquet")
    found = found.loc[found.document.isin(documents) & found["type"].isin(types), SPAN]
    mentions = defaultdict(list)
    for index, start, end, kind in found.itertuples(index=False):
        mentions[index].append(Mention(start, end, types[kind]))
    tagged = [task.with_mentions(d, mentions[index]) for index, d in enumerate(corpus.documents)]
    schema = Schema.of(types.values(), pairs=target.tagged.pairs)
    data = task.examples(Corpus(replace(corpus.info, schema=schema), tagged), whole.words, target)
    gold = task.annotated(corpus, whole.table, whole.words, target)
    tables = {"gold": gold[gold.document.isin(documents)], "mentions": found}
    return replace(data, by_word=whole.by_word), tables
