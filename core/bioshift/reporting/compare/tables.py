"""A comparison as people read it: tables of text in percentage points, and a line on each."""

import pandas as pd

from bioshift.reporting.compare.comparison import Comparison
from bioshift.stats.pairs import BETTER, EQUIVALENT, UNDECIDED
from bioshift.stats.ranks import Ranking, mean_ranks
from bioshift.stats.scores import Scores
from bioshift.stats.significance import ALPHA, PAPER_FOLD_CORRELATION, T_TESTS, Verdict
from bioshift.wording import NOTHING, interval_text, margin_text, p_text, signed_points


def score_table(scores: Scores) -> pd.DataFrame:
    """Corpus x model, as mean ± standard deviation over folds, above each model's means."""
    cells = scores.table.map(_percent)
    cells += scores.spread.map(lambda spread: "" if pd.isna(spread) else f" ± {_percent(spread)}")
    if len(cells) > 1 and not scores.complete.empty:
        ranks = mean_ranks(scores.complete).map("{:.2f}".format)
        summary = pd.DataFrame({"Mean": scores.means.map(_percent), "Mean rank": ranks}).T
        cells = pd.concat([cells, summary])
    if domains := scores.corpus_domains:
        cells.insert(0, "Text", [domains.get(name, "") for name in cells.index], True)
    return cells.rename_axis("Corpus").reset_index(allow_duplicates=True)


def _percent(fraction: float) -> str:
    return NOTHING if pd.isna(fraction) else f"{100 * fraction:.2f}"


def pair_table(tests: pd.DataFrame) -> pd.DataFrame:
    """A comparison's `pairs`, `within_pairs` or `mean_pairs`."""
    rows = list(tests.itertuples())
    table = pd.DataFrame(
        {
            "Model": tests["a"],
            "Against": tests["b"],
            "Difference": [signed_points(row.difference) for row in rows],
            "Interval": [interval_text(row.low, row.high, row.confidence) for row in rows],
            "Wins": [f"{row.wins} of {row.n}" for row in rows],
            "p": [p_text(row.p) for row in rows],
            "Holm p": [p_text(row.p_holm) for row in rows],
            "Verdict": [verdict_text(row.verdict, row.winner, row.reason) for row in rows],
        }
    )
    if "seeds" in tests:  # one test set has one winner
        table = table.assign(Wins=tests["seeds"]).rename(columns={"Wins": "Seeds"})
    if "corpus" in tests and tests["corpus"].any():
        table.insert(0, "Corpus", tests["corpus"])
    return table


def verdict_text(verdict: str, winner: str, reason: str) -> str:
    text = f"{winner} is better" if verdict == BETTER else verdict
    return f"{text} ({reason})" if reason else text


def tally(tests: pd.DataFrame) -> str:
    """The verdicts of a table of pairs, as the end of a sentence."""
    if len(tests) == 1:
        return f"{pair_table(tests)['Verdict'].iloc[0]}."
    wins, counts = tests["winner"].value_counts(), tests["verdict"].value_counts()
    parts = [f"{model} is better in {count}" for model, count in wins.items()]
    if len(parts) > 3:
        parts = [f"one model is better in {wins.sum()}"]
    for verdict in (EQUIVALENT, UNDECIDED):
        if count := counts.get(verdict):
            if count == len(tests):
                return f"{'both' if count == 2 else f'all {count}'} comparisons are {verdict}."
            parts.append(f"{count} {'is' if count == 1 else 'are'} {verdict}")
    return f"of {len(tests)} comparisons, {'; '.join(parts)}."


def pairs_method(comparison: Comparison) -> str:
    return (
        "Wilcoxon's signed-rank test, two-sided and exact, with one difference a corpus. The "
        f"difference is the Hodges–Lehmann median, in points of {comparison.scores.measure}. "
        + _verdict_rule(comparison)
    )


def fold_pairs_method(comparison: Comparison) -> str:
    setting = f" (ρ = {PAPER_FOLD_CORRELATION})" if comparison.t_test == "paper" else ""
    return (
        f"{T_TESTS[comparison.t_test]} t-test for cross-validation{setting}, two-sided, with one "
        f"difference a fold. The difference is the mean, in points of {comparison.scores.measure}. "
        + _verdict_rule(comparison)
    )


def document_pairs_method(comparison: Comparison) -> str:
    return (
        "A two-sided randomisation test that swaps the two models' answers on whole groups of test "
        "documents, and allows for the spread of any seeds. The difference is in points of "
        f"{comparison.scores.measure}. " + _verdict_rule(comparison)
    )


def _verdict_rule(comparison: Comparison) -> str:
    return (
        "Intervals are at least 95% unless marked. "
        f"“Better” needs a p under {ALPHA} after Holm's correction for every row of the table; "
        f"“equivalent” needs the whole interval inside {margin_text(comparison.margin)}."
    )


def domain_table(groups: pd.DataFrame) -> pd.DataFrame:
    """A comparison's `domains`."""
    rows = list(groups.itertuples())
    return pd.DataFrame(
        {
            "Text": groups["domain"],
            "Corpora": groups["corpora"],
            "Among": [f"{row.among} ({row.models})" for row in rows],
            "Ranks first": groups["first"],
            "Test": groups["test"],
            "p": [p_text(row.p) for row in rows],
            "Holm p": [p_text(row.p_holm) for row in rows],
            "Finding": [_group_finding(row.corpora, row.p_holm, row.p_floor) for row in rows],
        }
    )


def _group_finding(corpora: int, p_holm: float, p_floor: float) -> str:
    return {
        Verdict.UNTESTED: f"not tested: {'only one corpus' if corpora == 1 else 'nothing to rank'}",
        Verdict.SIGNIFICANT: "the models differ",
        Verdict.UNDERPOWERED: f"{UNDECIDED} (too few corpora)",
        Verdict.UNDECIDED: UNDECIDED,
    }[Verdict.of(p_holm, p_floor)]


def nemenyi_table(ranking: Ranking) -> pd.DataFrame:
    table = ranking.nemenyi.map(p_text)
    for model in table:
        table.loc[model, model] = ""
    return table.rename_axis("Model").reset_index(allow_duplicates=True)
