"""Which source? Rank a study's corpora for a target with no labels, and check such rankings."""

from functools import lru_cache

import numpy as np
import pandas as pd

from bioshift.corpora import library
from bioshift.errors import UserError
from bioshift.inspection import distances as measures
from bioshift.reporting.findings import Finding, percent, points, sentences, signed
from bioshift.reporting.sections.domains import shuffles
from bioshift.reporting.sections.shift import FEWEST_CORPORA, spearman
from bioshift.scoring.results import Results
from bioshift.stats.significance import ALPHA, holm
from bioshift.studies import study as studies
from bioshift.studies.study import StudyPlan
from bioshift.wording import counted, listed, p_clause

# With each, less is nearer.
NAMES = {
    "centre": "centre distance",
    "vocabulary": "vocabulary divergence",
    "classifier": "domain classifier",
    "mention_gap": "gap in mention distances",
    "mean_rank": "mean rank",
}


def ranking(results: Results, model: str, target: str) -> pd.DataFrame:
    """The sources, nearest first: each measure that they all have, `mean_rank` and known `f1`.

    The target is one of the study's corpora, or any other in the workspace.
    """
    if results.about.design.kind != "transfer":
        raise UserError(f"{results.about.id} is not a transfer study. Run `bioshift transfer`.")
    if model not in results.models:
        raise UserError(
            f"This study has no model {model!r}. Choose {listed(results.models, 'or')}."
        )
    if results.about.origin != "live" and target not in results.corpora:
        raise UserError(
            f"This study holds no text to set against {target}. Run one on your own corpora."
        )
    means = results.means
    cells = means[(means.model == model) & (means.target == target)].set_index("source")
    sources = [name for name in results.corpora if name != target]
    table = pd.DataFrame({"centre": cells.distance}).reindex(sources)
    if results.about.origin == "live":
        study = studies.load(results.about.id)
        target_id = (study.corpora.get(target) or library.info(target)).id
        if target not in study.corpora:
            runs = home_runs(study, model)
            kept = [measures.recalled("centre", runs.get(name, ""), target_id) for name in sources]
            table["centre"] = np.array(kept, float)
        for measure in measures.OF_TEXT:
            if measure != "mention_gap" or results.task == "relations":
                ids = (study.corpora[name].id for name in sources)
                table[measure] = [measures.between(measure, id_, target_id) for id_ in ids]
    table = table.dropna(how="all").dropna(axis="columns")
    table = table.assign(mean_rank=table.rank().mean(axis=1), f1=cells.f1.reindex(table.index))
    return table.rename_axis("source").sort_values("mean_rank", kind="stable")


def home_runs(study: StudyPlan, model: str) -> dict[str, str]:
    """For each corpus, the first seed's run on it."""
    cells = (cell for cell in study.cells if cell.model == model and not cell.seed)
    return {cell.source: cell.run for cell in cells if cell.source == cell.target}


@lru_cache(maxsize=16)
def measured_cells(results: Results, model: str) -> pd.DataFrame:
    """Every out-of-domain cell's measures, and the `score` that they should predict.

    For entities that is the drop, since two sources share different types with one target.
    """
    by_target = {target: ranking(results, model, target) for target in results.corpora}
    table = pd.concat(by_target, names=["target"]).reset_index()
    means = results.means[results.means.model == model].set_index(["source", "target"])
    scores = means["f1" if results.task == "relations" else "drop"].rename("score")
    return table.join(scores, on=["source", "target"])


@lru_cache(maxsize=16)
def track_record(results: Results, model: str) -> pd.DataFrame:
    """How well each measure ordered the sources of each target in this study.

    `rho` is Spearman's within targets, over `cells`, and is negative if nearer sources score
    higher. `p` is two-sided, from shuffling the corpora, and is NaN with too few of them. The
    nearest source was the best for `hits` of `targets`, and `loss` behind it on average; a random
    source is `random_loss` behind.
    """
    cells, names = measured_cells(results, model), results.corpora
    rows = {}
    for measure in (name for name in NAMES if name in cells):
        usable = cells.dropna(subset=[measure, "score"])
        usable = usable[usable.target.duplicated(keep=False)]
        if not usable.empty:
            rows[measure] = _correlation(cells, usable, measure, names) | _choices(usable, measure)
    table = pd.DataFrame.from_dict(rows, orient="index")
    if len(table) == 2:  # the mean rank of one measure is that measure
        table = table.drop(index="mean_rank")
    if not table.empty:
        tested = table.p.dropna()
        table["p_holm"] = pd.Series(holm(tested) if len(tested) else [], tested.index, float)
    return table


def _correlation(
    cells: pd.DataFrame, usable: pd.DataFrame, measure: str, names: list[str]
) -> dict[str, float]:
    names = [name for name in names if name in {*usable.source, *usable.target}]
    grid = cells.pivot(index="source", columns="target", values=measure)
    distances = grid.reindex(index=names, columns=names).to_numpy(float)
    is_whole = np.isfinite(distances).sum() == len(names) * (len(names) - 1)
    can_test = len(names) >= FEWEST_CORPORA and is_whole
    orders = shuffles(len(names)) if can_test else np.arange(len(names))[None]
    source, target = (pd.Index(names).get_indexer(usable[end]) for end in ("source", "target"))
    shuffled = distances[orders[:, source], orders[:, target]]
    return spearman(shuffled, usable.score.to_numpy(float), target)._asdict()


def _choices(cells: pd.DataFrame, measure: str) -> dict[str, float]:
    """Sources that tie as nearest count equally."""
    by_target = cells.groupby("target")
    loss = by_target.score.transform("max") - cells.score
    nearest = cells[measure] == by_target[measure].transform("min")
    return {
        "targets": by_target.ngroups,
        "hits": int((loss[nearest].groupby(cells.target).max() == 0).sum()),
        "loss": loss[nearest].groupby(cells.target).mean().mean(),
        "random_loss": loss.groupby(cells.target).mean().mean(),
    }


def nearest(results: Results, model: str, target: str) -> Finding:
    table = ranking(results, model, target)
    used = [NAMES[name] for name in table.columns.drop(["mean_rank", "f1"])]
    if len(table) < 2:
        return Finding(f"This study has no two sources whose distance to {target} is known.")
    if not used:
        return Finding(f"No distance to {target} is known for every source.")
    first = list(table.index[table.mean_rank == table.mean_rank.min()])
    basis = f"the mean rank of {len(used)} measures" if len(used) > 1 else used[0]
    opening = "The nearest source" if len(first) == 1 else "The equally near sources"
    sentence = f"{opening} for {target}, by {basis}: {listed(first)}."
    if table.f1.isna().any() or results.task == "entities":
        return Finding(sentence)
    best = table.f1.idxmax()
    outcome = f"Its labels, which the ranking does not use, show that {model} does best from {best}"
    rival = "" if best in first else f", against {percent(table.f1[first[0]])} from {first[0]}"
    return Finding(sentence, f"{outcome}: {percent(table.f1[best])} {results.measure}{rival}.")


def trust(results: Results, model: str) -> Finding:
    """Whether the measures predicted this study's scores."""
    record = track_record(results, model)
    if record.empty or record.rho.isna().all():
        return Finding(
            f"{model} has too few differing cells to check these measures against its scores.",
            "That takes three corpora, and a verdict takes five.",
        )
    chosen = record.iloc[-1]
    picks = (
        f"The nearest source by {NAMES[record.index[-1]]} was the best one for {chosen.hits:.0f} "
        f"of {counted(int(chosen.targets), 'target')}, and {points(chosen.loss)} behind it on "
        f"average; a random source is {points(chosen.random_loss)} behind."
    )
    if record.p.isna().all():
        return Finding(
            f"Too few corpora have scores to say whether any measure predicts {model}'s: a "
            "verdict takes five.",
            picks,
        )
    telling = record[(record.p_holm < ALPHA) & (record.rho < 0)]
    best = (record.dropna(subset="p") if telling.empty else telling).rho.idxmin()
    verdict = f"No measure clearly predicts {model}'s score here, so take the ranking as a hint."
    if not telling.empty:
        names = listed([NAMES[name] for name in telling.index])
        verdict = f"In this study, nearer sources give {model} higher scores, by {names}."
    evidence = (
        f"The best is {NAMES[best]}: Spearman's ρ within targets is {signed(record.rho[best], 2)} "
        f"({p_clause(record.p_holm[best])}, with Holm's correction)."
    )
    return Finding(verdict, sentences(evidence, picks))


def ranking_table(results: Results, model: str, target: str) -> pd.DataFrame:
    table = ranking(results, model, target)
    titles = {key: name.capitalize() for key, name in NAMES.items()} | {"f1": "Actual F1"}
    table = table.assign(f1=100 * table.f1).dropna(axis="columns", how="all")
    return table.rename(columns=titles).rename_axis("Source")


def record_table(results: Results, model: str) -> pd.DataFrame:
    record = track_record(results, model)
    table = {
        "ρ within targets": record.rho,
        "p (Holm)": record.p_holm,
        "Best source picked": record.hits.astype(str) + " of " + record.targets.astype(str),
        "Points lost": 100 * record.loss,
        "Points lost at random": 100 * record.random_loss,
    }
    named = pd.DataFrame(table).rename(index=lambda key: NAMES[key].capitalize())
    return named.dropna(axis="columns", how="all").rename_axis("Measure")
