"""Which model to use, and which differences are real."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from bioshift.reporting.blocks import Block, Caution, Chart, Finding, Heading, Note, PageLink, Table
from bioshift.reporting.compare import tables, verdicts
from bioshift.reporting.compare.comparison import Comparison, compare, natural_reference
from bioshift.reporting.compare.opening import from_results
from bioshift.reporting.figures.comparison import difference_figure, score_figure
from bioshift.reporting.figures.critical_difference import critical_difference_figure
from bioshift.scoring.results import Results
from bioshift.stats.scores import Scores
from bioshift.wording import sentences

MOST_ROWS_DRAWN = 120


def blocks(results: Results) -> Iterator[Block]:
    """The comparison as its page opens, before the reader has chosen anything."""
    scores = from_results(results)
    return of_comparison(compare(scores, natural_reference(scores)))


def of_comparison(comparison: Comparison) -> Iterator[Block]:
    yield from advice(comparison)
    yield from score_blocks(comparison.scores)
    yield from differences(comparison)


def advice(comparison: Comparison) -> Iterator[Block]:
    scores, found = comparison.scores, comparison.advice
    yield Finding(found.headline, sentences(*found.evidence, found.cost))
    if scores.in_corpus_only and len(scores.models) > 1:
        yield PageLink("See which model does best cross-corpus", "transfer", "ranking")
    yield Caution(verdicts.warnings(scores))


def score_chart(scores: Scores) -> Chart:
    rows = partial(tables.score_table, scores)
    return Chart(scores.measure, partial(score_figure, scores), as_text=rows)


def score_table(results: Results) -> Iterator[Block]:
    """Every model's scores, with no test."""
    if (scores := from_results(results, baseline=True)).models:
        yield score_chart(scores)


def score_blocks(scores: Scores) -> Iterator[Block]:
    if not scores.models:
        return
    yield score_chart(scores)
    yield Note(sentences(*scores.remarks))
    spread = ", as the mean ± standard deviation over folds" if scores.has_folds else ""
    rows, caption = partial(tables.score_table, scores), f"{scores.measure} in percent{spread}."
    yield Table(f"In-corpus {scores.measure}", rows, caption, folded=True)


def differences(comparison: Comparison) -> Iterator[Block]:
    scores, across, within = comparison.scores, comparison.pairs, comparison.fold_pairs
    if len(scores.models) < 2:
        return
    on_documents = tables.document_pairs_method(comparison)
    if len(means := comparison.mean_pairs):
        scope = "This is about the mean over these test sets, and says nothing of a new corpus."
        yield Finding(f"On these corpora: {tables.tally(means)}", scope)
        yield from _pairs(comparison, means, "Mean differences", on_documents)
    if len(each := comparison.document_pairs):
        scope = "Each verdict holds for its own test set."
        yield Finding(f"Document by document: {tables.tally(each)}", scope)
        yield from _pairs(comparison, each, "Paired differences", on_documents)
    if not scores.only_within:
        claim = "On a new corpus" if len(means) else "Across corpora"
        yield Finding(f"{claim}: {tables.tally(across)}", comparison.power_warning or "")
        yield from _pairs(comparison, across, "Differences", tables.pairs_method(comparison))
    if len(within):
        scope = "Each verdict holds for its own corpus, and says nothing of a new one."
        yield Finding(f"Fold by fold: {tables.tally(within)}", scope)
        method = tables.fold_pairs_method(comparison)
        yield from _pairs(comparison, within, "Fold differences", method)
    yield from _ranks(comparison)
    if comparison.advice.adaptation:
        summary, *details = comparison.advice.adaptation
        yield from (Heading("Did adapting an encoder pay?"), Finding(summary))
        yield from map(Note, details)


def _pairs(comparison: Comparison, tests: pd.DataFrame, name: str, method: str) -> Iterator[Block]:
    measure = comparison.scores.measure
    if len(tests) <= MOST_ROWS_DRAWN:
        yield Chart(name, partial(difference_figure, tests, comparison.margin, measure))
    yield Table(f"{name} in {measure}", partial(tables.pair_table, tests), method)


def _ranks(comparison: Comparison) -> Iterator[Block]:
    ranking, by = comparison.ranking, f"From the ranks by {comparison.scores.measure}."
    if len(comparison.scores.models) > 2:
        yield Heading("All the models at once")
        nemenyi = verdicts.nemenyi_finding(ranking) if ranking else ""
        yield Finding(comparison.friedman_finding, nemenyi)
    if ranking:
        bars = f"{by} A bar joins models that Nemenyi's test does not separate."
        yield Chart("Critical difference", partial(critical_difference_figure, ranking), bars)
        rows, caption = partial(tables.nemenyi_table, ranking), f"{by} These allow for all pairs."
        yield Table("Nemenyi's p for each pair", rows, caption, folded=True)
    if comparison.domains["p"].notna().any():
        yield Heading("By text domain")
        caption = f"{by} Holm's correction is over all the rows."
        yield Table(
            "Within each text domain", partial(tables.domain_table, comparison.domains), caption
        )
