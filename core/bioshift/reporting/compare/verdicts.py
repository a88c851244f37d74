"""What the tests of a comparison found, and what its scores lack, in sentences."""

import pandas as pd

from bioshift.stats.pairs import Underpowered
from bioshift.stats.ranks import Ranking, Unranked, why_unranked
from bioshift.stats.scores import Scores
from bioshift.stats.significance import Verdict
from bioshift.wording import MOST_NAMED, counted, listed, p_clause


def power_warning(found: Underpowered) -> str:
    if found.corpora == 1:
        return (
            "One corpus allows no test across corpora: "
            f"Wilcoxon's would need {found.needed} or more."
        )
    corrected = f", corrected for {found.comparisons} comparisons," if found.comparisons > 1 else ""
    return (
        f"Over {counted(found.corpora, 'corpus')}, Wilcoxon's test{corrected} cannot give a p "
        f"below {found.floor:.3g}, even for a model that wins on all of them. It could not have "
        f"reached significance: that takes at least {found.needed} corpora."
    )


def friedman_finding(table: pd.DataFrame, ranking: Ranking | None) -> str:
    """A sentence on Friedman's test of a complete corpus x model table, given its ranking."""
    corpora, models = table.shape
    if not ranking:
        return {
            Unranked.FEW_MODELS: "Friedman's test needs three models, and this comparison has "
            f"{models}.",
            Unranked.FEW_CORPORA: "Friedman's test needs two corpora on which every model has a "
            f"score, and this comparison has {corpora or 'none'}.",
            Unranked.IDENTICAL: "The models have identical scores on every corpus, so there are "
            "no ranks to test.",
        }[why_unranked(table) or Unranked.IDENTICAL]
    test = ranking.friedman
    scope = f"the {models} models over {counted(corpora, 'corpus')} ({p_clause(test.p)})"
    if ranking.verdict is Verdict.SIGNIFICANT:
        return f"Friedman's test finds a difference among {scope}."
    if ranking.verdict is Verdict.UNDERPOWERED:
        return (
            f"Friedman's test cannot tell apart {scope}, and could not have reached significance: "
            f"the same order on every corpus would give {p_clause(test.floor)}."
        )
    return f"Friedman's test finds no difference among {scope}. That does not show them equal."


def nemenyi_finding(ranking: Ranking) -> str:
    models, gap = len(ranking.mean_ranks), ranking.critical_difference
    rule = f"Nemenyi's test separates two models whose mean ranks differ by more than {gap:.2f}"
    if ranking.separated is None:
        return (
            f"{rule}, which {models} models cannot do. It could not have reached significance "
            f"with {counted(ranking.corpora, 'corpus')}."
        )
    return (
        f"{rule}. That holds for {ranking.separated or 'none'} "
        f"of the {models * (models - 1) // 2} pairs."
    )


def warnings(scores: Scores) -> list[str]:
    """What is missing or suspect, and what the tests do about it."""
    missing = scores.missing()
    folds = [f"{m} on {c} ({a} of {b} scored)" for (m, c), (a, b) in missing.folds.items()]
    few = len(missing.seeds) <= MOST_NAMED
    seeds = _cells(missing.seeds) if few else counted(len(missing.seeds), "cell")
    found = (
        missing.names and f"Left out for having no scores at all: {listed(missing.names)}.",
        missing.cells
        and f"No score for {_cells(missing.cells)}. Means and ranks use the corpora that every "
        "model has; a pair is tested on the corpora that both have.",
        folds
        and f"Folds failed or have not finished for {listed(folds)}. A cell is the mean of the "
        "folds that it has; means, ranks and tests use the folds that the models share.",
        missing.zeros
        and f"The score is 0 for {_cells(missing.zeros)}. That usually means too little training, "
        "and says little about the model.",
        seeds and f"Seeds are missing for {seeds}; the rest are averaged.",
    )
    return [*scores.cautions, *(str(warning) for warning in found if warning)]


def _cells(cells: list[tuple[str, str]]) -> str:
    return listed(f"{model} on {corpus}" for model, corpus in cells)
