"""The findings of the Errors page."""

from bioshift.inspection import buckets, paired
from bioshift.inspection.cases import Case
from bioshift.reporting.blocks import Finding
from bioshift.stats.significance import Verdict
from bioshift.tasks.count_scores import THRESHOLD
from bioshift.tasks.inspector import MISSED
from bioshift.wording import counted, interval, p_clause, percent, plural, points, sentences


def summary(case: Case) -> Finding:
    (counts,), cell, task = case.counts(), case.cell, case.task
    found, false_alarms, missed, rejected = counts.tolist()
    alarms = f"raises {counted(false_alarms, 'false alarm')}"
    if case.inspector.has_negatives:
        negatives = f"{case.inspector.labels[0]} {plural(task.example)}"
        alarms += f" on {false_alarms + rejected:,} {negatives}"
    causes = case.items.reindex(columns=["slip"]).slip[case.items.outcome == MISSED].value_counts()
    slips = [f"{causes[k]:,} {said}" for k, said in case.inspector.slips.items() if k in causes]
    folds = "the other folds of " if cell.is_cross_validated else ""
    return Finding(
        f"Trained on {folds}{cell.trained_on}, {cell.model} misses {missed:,} of "
        f"{counted(found + missed, task.positive)} in {cell.target}, and {alarms}.",
        sentences(
            f"That gives {percent(float(case.score(counts)))} {case.measure} on "
            f"{counted(len(case.column.documents), 'scored document')}"
            f"{', from gold entities' if task.relates_mentions else ''}.",
            slips and f"Of the misses, {'; '.join(slips)}.",
        ),
    )


def weakest_bucket(case: Case, by: str) -> Finding:
    scores, name = buckets.bucket_scores(case, by), case.inspector.buckets[by].lower()
    solid, needed = scores.f1[~scores.is_thin], plural(case.task.positive)
    if case.inspector.has_negatives:
        needed = f"{plural(case.task.example)} of one class"
    thin = f"Pale bars have under {buckets.FEWEST} {needed}, and are not compared."
    thin = thin if scores.is_thin.any() else ""
    if len(solid) < 2:
        return Finding(f"By {name}, no two buckets are large enough to compare.", thin)
    return Finding(
        f"By {name}, {case.cell.model} does worst on “{solid.idxmin()}”, at "
        f"{percent(solid.min())} {case.measure}, and best on “{solid.idxmax()}”, at "
        f"{percent(solid.max())}.",
        thin,
    )


def at_threshold(case: Case, threshold: float) -> Finding:
    scores = buckets.threshold_scores(case)
    here, best = scores.loc[round(threshold, 2)], scores.f1.idxmax()
    shares = (
        f", finding {percent(here.recall)}% of {plural(case.task.positive)} at "
        f"{percent(here.precision)}% precision"
    )
    return Finding(
        f"At a threshold of {threshold:.2f}, {case.cell.model} would score {percent(here.f1)} "
        f"{case.measure}{shares if here.notna().all() else ''}.",
        f"The study reports {percent(float(case.score(case.counts()[0])))}, at {THRESHOLD}. "
        f"With hindsight, the best threshold is {best:.2f}, at {percent(scores.f1[best])}.",
    )


def difference(first: Case, second: Case) -> Finding:
    test, a, b = paired.paired_test(first, second), first.cell.model, second.cell.model
    verdict = f"{a} and {b} cannot be told apart"
    if test.verdict is Verdict.SIGNIFICANT:
        side = "ahead of" if test.first > test.second else "behind"
        verdict = f"{a} is {points(test.first - test.second)} {side} {b}"
    ends = interval(test.low, test.high)
    return Finding(
        f"{verdict} on these documents: {percent(test.first)} against {percent(test.second)} "
        f"{first.measure} ({p_clause(test.p)}).",
        sentences(
            ends and f"Difference: {ends}.",
            test.verdict is not Verdict.SIGNIFICANT
            and test.low * test.high > 0
            and "The interval leaves out 0, but the test is the more exact of the two.",
            f"The test is paired over {counted(test.groups, 'group')} of documents. It compares "
            "these two trained models, and does not count chance in training.",
        ),
    )
