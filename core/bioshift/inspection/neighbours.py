"""The examples of the source that are most like one example of the target."""

from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from bioshift.corpora import library
from bioshift.inspection import cases
from bioshift.inspection.buckets import training_examples, words_of
from bioshift.inspection.cases import Case, Passage
from bioshift.scoring import vectors
from bioshift.studies.runs import Run
from bioshift.tasks.inspector import Inspector
from bioshift.tasks.words import ranges

NEIGHBOURS = 3


def by_words(case: Case, example: pd.Series) -> list[Passage]:
    """Among the examples that the model trained on, by the cosine of TF-IDF weights."""
    run = case.runs[example.document]
    vocabulary, weigher, weights = _index(run, case.inspector)
    words, items = words_of(case.column.corpus_id), case.items
    own = items[items.example == example.example]
    start, end = case.inspector.focus(own.iloc[0] if len(own) else example, "start", "end")
    first, stop = words.locate(example.document, start, end)
    read = [words.vocabulary[code].lstrip().lower() for code in words.codes[first:stop]]
    known = vocabulary.get_indexer(read)
    query = weigher.transform([np.bincount(known[known >= 0], minlength=len(vocabulary))])
    likeness = (weights @ query.T).toarray().ravel()
    order = np.argsort(-likeness, kind="stable")[: np.count_nonzero(likeness)]
    table = training_examples(run).table
    # One sentence gives many pairs, which would fill the list.
    nearest = table.iloc[order].drop_duplicates(["source", "document", "start"])[:NEIGHBOURS]
    return [_training_passage(case, run, row, likeness[index]) for index, row in nearest.iterrows()]


@lru_cache(maxsize=4)
def _index(run: Run, inspector: Inspector) -> tuple[pd.Index, Any, Any]:
    from scipy.sparse import csr_matrix
    from sklearn.feature_extraction.text import TfidfTransformer

    data = training_examples(run)
    table, (codes, vocabulary) = data.table, pd.Index(data.words.lowered()).factorize()
    first, stop = inspector.focus(table, "first", "stop")
    rows = np.repeat(np.arange(len(table)), stop - first)
    places = rows, codes[data.words.codes[ranges(first, stop)]]
    # The spare row lets a sample with no example be indexed too.
    counts = csr_matrix((np.ones(len(rows)), places), (len(table) + 1, len(vocabulary)))
    weigher = TfidfTransformer(sublinear_tf=True).fit(counts)
    return vocabulary, weigher, weigher.transform(counts)


def _training_passage(case: Case, run: Run, row: pd.Series, likeness: float) -> Passage:
    corpus_id = run.sources[row.source].corpus
    name = next(name for name, info in case.study.corpora.items() if info.id == corpus_id)
    document = library.load(corpus_id).documents[row.document]
    marks, label = case.inspector.marked_gold(training_examples(run), row)
    verdict = f"{label}, cosine {likeness:.2f}" if label else f"Cosine {likeness:.2f}"
    return Passage(name, document.id, document.text[row.start : row.end], marks, verdict)


def by_vectors(case: Case, example: pd.Series) -> list[Passage]:
    """Among the source's scored examples, by the distance between the model's context vectors.

    There are none unless the example is in the sample whose vectors were kept.
    """
    of_run = (cell for cell in case.study.cells if cell.run == case.cell.run)
    home = next((cell for cell in of_run if cell.source == cell.target), None)
    if home is None or home.evaluation not in case.column.finished:
        return []
    if not all(vectors.file(cell.evaluation).exists() for cell in (home, case.cell)):
        return []
    source, own = cases.open_case(case.study, home), _sample(case)
    own, others = own[own.example == example.example], _sample(source)
    if home == case.cell:
        others = others[others.document != example.document]
    if own.empty or others.empty or source.column.why_empty(home):
        return []
    vector = vectors.read(case.cell.evaluation, "sample")[own.index[0]].astype(np.float32)
    gaps = np.linalg.norm(vectors.read(home.evaluation, "sample")[others.index] - vector, axis=1)
    return list(cases.passages(source, others.iloc[np.argsort(gaps, kind="stable")[:NEIGHBOURS]]))


def _sample(case: Case) -> pd.DataFrame:
    places = vectors.read(case.cell.evaluation, "examples")
    table = pd.DataFrame(places, columns=["document", "start", "end", "example"])
    return cases.located(case, table)
