"""What a reader must know before trusting a study's scores."""

import pandas as pd

from bioshift.scoring.bootstrap import FEWEST_GROUPS
from bioshift.scoring.results import Results
from bioshift.wording import counted, listed

LARGE_SHARE = 0.05  # of a corpus's documents; an overlap or a loss this large is a warning


def warnings(results: Results, model: str | None = None) -> list[str]:
    """What changed the scores or undermines them: of one model, or of them all."""
    return [*undermining(results), *of_scores(results, model)]


def of_scores(results: Results, model: str | None = None) -> list[str]:
    return [
        *overlaps(results),
        *_seen(results),
        *_dropped(results, large=True),
        *_one_class(results, model),
    ]


def of_method(results: Results) -> list[str]:
    """What whoever ran the study must be told, even if they never open its pages."""
    return [*undermining(results), *_seen(results), *_of_models(results)]


def undermining(results: Results) -> list[str]:
    """Why the study's conclusions may be wrong as a whole."""
    if not (provenance := results.about.provenance):
        return []
    found = []
    if telling := [name for name, use in provenance.corpora.items() if use.has_telling_types]:
        found.append(
            f"In {listed(telling)}, the mentions' types give the label away, so scores there may "
            "be far too high. If the types are roles or ids, merge them in the schema."
        )
    if provenance.faults:
        found.append(
            f"This study was made before a correction: {'; '.join(provenance.faults)}. "
            "Make it again; only the runs that change are trained."
        )
    return found


def _of_models(results: Results) -> list[str]:
    models = results.about.provenance.models if results.about.provenance else {}
    found = [
        f"The {facts.asked_recipe} recipe does not apply to {model}, which had the standard one."
        for model, facts in models.items()
        if facts.asked_recipe
    ]
    if unknown := [model for model, facts in models.items() if not facts.has_known_text]:
        found.append(
            f"The training text of {listed(unknown)} is unknown, and may include the documents "
            "that are scored here."
        )
    return found


def notes(results: Results) -> list[str]:
    """How the study's design limits what its scores mean."""
    design, corpora = results.about.design, results.about.corpora
    found = [*results.about.remarks, *_of_models(results), *_dropped(results, large=False)]
    if synthetic := [name for name, facts in corpora.items() if facts.synthetic]:
        found.append(
            f"Synthetic and model-labelled, so no evidence about real text: {listed(synthetic)}."
        )
    if loose := [name for name, facts in corpora.items() if not facts.has_documents]:
        found.append(
            f"Loose sentences, not documents, are split and resampled in {listed(loose)}, so one "
            "author's text can lie in both train and test."
        )
    if results.task.relates_mentions and results.task.maps_types and results.about.provenance:
        uses = results.about.provenance.corpora.items()
        if undirected := [name for name, use in uses if not use.directed]:
            found.append(f"Direction is not scored in {listed(undirected)}: the schema has none.")
    if design.is_paper and results.task.paper_caveat:
        found.append(results.task.paper_caveat)
    if design.score_on == "dev":
        found.append("These scores are on the dev splits; the test splits are untouched.")
    if design.targets:
        found.append(f"Scored whole, and never trained on: {listed(design.targets)}.")
    if results.about.origin != "published":
        found += results.kind.notes(design)
    if design.max_test:
        found.append(f"Each target was cut to about {design.max_test:,} examples.")
    found += [] if results.kind.has_folds else _few_groups(results)
    found += _missing_seeds(results) if results.kind.is_matrix else []
    return found + _inexpressible(results)


def overlaps(results: Results) -> list[str]:
    if results.overlaps.empty:
        return []
    pairs = {
        frozenset((a, b)): f"{a} and {b} share {counted(shared, 'document')}"
        for a, b, shared, share, _ in results.overlaps.itertuples(index=False)
        if share >= LARGE_SHARE
    }
    opening = "Tests across corpora take them to be independent, but"
    return [f"{opening} {'; '.join(pairs.values())}."] if pairs else []


def _dropped(results: Results, large: bool) -> list[str]:
    """One sentence for all the targets, which is a warning if any lost a `large` share."""
    if results.targets.empty:
        return []
    totals = results.targets.groupby("target", sort=False)[["dropped", "documents"]].sum()
    totals = totals.assign(documents=totals.sum(axis=1))[totals.dropped > 0]
    if totals.empty or (totals.dropped >= LARGE_SHARE * totals.documents).any() != large:
        return []
    parts = [
        f"{dropped:,} of {offered:,} in {name}" for name, dropped, offered in totals.itertuples()
    ]
    return [
        "Test documents that a model of this study trained on are left out of their target's "
        f"whole column: {listed(parts)}. --keep-overlap scores the official test set."
    ]


def _seen(results: Results) -> list[str]:
    if not results.about.design.keep_overlap or results.targets.empty:
        return []
    totals = results.targets.groupby("target", sort=False)[["seen", "documents"]].sum()
    parts = [f"{seen:,.0f} of {all_:,} in {name}" for name, seen, all_ in totals.itertuples()]
    effect = ", which raises scores" if totals.seen.any() else ""
    return [f"Test sets are scored untouched. Documents seen in training{effect}: {listed(parts)}."]


def _one_class(results: Results, model: str | None) -> list[str]:
    if "one_class" not in results.cells:
        return []
    cells = results.means if results.kind.compares_models else results.cells
    flagged = cells[cells.one_class != ""]
    flagged = flagged[flagged.model == model] if model else flagged[~flagged.baseline.astype(bool)]
    if flagged.empty:
        return []
    counts = flagged.model.value_counts(sort=False)
    parts = [f"{name} in {counted(number, 'cell')}" for name, number in counts.items()]
    what = results.task.scorer.no_skill
    return [f"Some scores show no skill, as the model predicts {what}: {listed(parts)}."]


def _few_groups(results: Results) -> list[str]:
    groups = results.targets.get("groups", pd.Series(dtype=int))
    few = results.targets[groups.between(1, FEWEST_GROUPS - 1)]
    if few.empty:
        return []
    return [f"No intervals for {listed(list(few.target))}: under {FEWEST_GROUPS} test groups."]


def _missing_seeds(results: Results) -> list[str]:
    seeds = results.about.design.seeds
    short = int(results.means.runs.between(1, seeds - 1).sum())
    return [f"Some of the {seeds} seeds are missing in {counted(short, 'mean')}."] if short else []


def _inexpressible(results: Results) -> list[str]:
    if "inexpressible" not in results.cells:
        return []
    own = results.cells[results.cells.source == results.cells.target]
    columns = own.groupby(["target", "fold"], dropna=False)[["inexpressible", "mentions"]].max()
    totals = columns.groupby("target").sum().astype(int)
    parts = [f"{lost:,} of {all_:,} in {name}" for name, lost, all_ in totals.itertuples() if lost]
    if not parts:
        return []
    return [
        "Mentions that tags cannot express (in fragments, nested, or inside a word) count as "
        f"misses: {listed(parts)}."
    ]
