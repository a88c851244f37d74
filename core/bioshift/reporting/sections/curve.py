"""Annotate or transfer? Scores by the number of target documents, with and without the source."""

import numpy as np
import pandas as pd

from bioshift.reporting.findings import Finding, interval, percent, sentences, signed
from bioshift.scoring import bootstrap
from bioshift.scoring.measures import Measured
from bioshift.scoring.results import Results
from bioshift.studies.curve import FEWEST_STEPS, MOST_EPOCHS
from bioshift.studies.study import Cell
from bioshift.wording import listed

QUESTION = "Annotate or transfer?"
MEETING = 0.01  # the curves have met once the source adds no more F1 than this


def resampled(measured: dict[Cell, Measured], groups: np.ndarray) -> bootstrap.Draws:
    """The scores "f1:N" at N target documents, and "gain:N", which the source adds there."""
    draws: bootstrap.Draws = {}
    for size in dict.fromkeys(cell.labelled for cell in measured):
        cells = {
            cell: one._replace(tallies={"f1": one.tallies["f1"]})
            for cell, one in measured.items()
            if cell.labelled == size
        }
        found = bootstrap.resampled(cells, groups)
        for (model, source, target, _), values in found.items():
            draws[model, source, target, f"f1:{size}"] = values
            alone = found.get((model, target, target, "f1"))
            if source != target and alone is not None:
                draws[model, source, target, f"gain:{size}"] = values - alone
    return draws


def points(results: Results, model: str) -> pd.DataFrame:
    """By target documents: `with_source`, `alone` and the `gain`, each with `_low` and `_high`.

    Scores are means over the finished seeds. With no document there is no model `alone`.
    """
    source, target = results.about.design.corpora
    cells = results.cells[results.cells.model == model]
    means = cells.groupby(["labelled", "source"]).f1.mean().unstack()
    table = pd.DataFrame({"with_source": means[source], "alone": means[target]})
    table["gain"] = table.with_source - table.alone
    known = results.intervals[results.intervals.model == model]
    for name, corpus, score in (
        ("with_source", source, "f1"),
        ("alone", target, "f1"),
        ("gain", source, "gain"),
    ):
        ends = known[known.source == corpus].set_index("score")[["low", "high"]].astype(float)
        ends = ends.reindex([f"{score}:{size}" for size in table.index])
        table[[f"{name}_low", f"{name}_high"]] = ends.to_numpy()
    return table.set_axis(table.index.astype(int))


def leading_model(results: Results) -> str:
    """The first that was asked for, among those that have a score."""
    scored = set(results.cells.model[results.cells.f1.notna()])
    return min(results.models, key=lambda model: model not in scored)


def meeting(results: Results, model: str) -> Finding:
    source, target = results.about.design.corpora
    table = points(results, model)
    both = table.dropna(subset="gain")
    if both.empty:
        cells = results.cells[results.cells.model == model]
        reasons = listed(list(filter(None, cells.reason.unique())))
        return Finding(f"{model} has no score both with and without {source}: {reasons}.")
    ahead = both.index[both.gain > MEETING]
    if ahead.empty:
        shown = both.index[:1]
        sentence = (
            f"For {model}, the curves have met by {shown[0]:,} documents of {target}: from there "
            f"on, {source} adds at most a point."
        )
    elif ahead[-1] == both.index[-1]:
        shown = both.index[-1:]
        every = "all " if shown[0] == table.index[-1] else ""
        sentence = (
            f"For {model}, the curves do not meet: {source} still adds over a point with "
            f"{every}{shown[0]:,} documents of {target}."
        )
    else:
        shown = both.index[both.index >= ahead[-1]][:2]
        sentence = (
            f"For {model}, the curves meet between {shown[0]:,} and {shown[1]:,} documents of "
            f"{target}: with more, {source} adds at most a point."
        )
    gains = listed([_gain(size, both.loc[size]) for size in shown])
    is_doubtful = len(ahead) > 0 and bool(both.gain_low[ahead[-1]] <= 0)
    doubt = "That lead could be chance, so they may meet sooner." * is_doubtful
    detail = sentences(f"Adding {source} gives {gains}.", doubt, _worth(results, table))
    return Finding(sentence, detail)


def _gain(size: int, point: pd.Series) -> str:
    ends = interval(point.gain_low, point.gain_high)
    return f"{signed(100 * point.gain)} points at {size:,}" + f" ({ends})" * bool(ends)


def _worth(results: Results, table: pd.DataFrame) -> str:
    """How many annotated documents the source alone stands in for."""
    source, target = results.about.design.corpora
    transfer, alone = table.with_source[0], table.alone.dropna()
    if np.isnan(transfer):
        return ""
    opening = f"With no annotation, {source} gives {percent(transfer)} {results.measure}"
    if (matched := alone.index[alone >= transfer]).empty:
        return f"{opening}, which {alone.index[-1]:,} documents of {target} alone do not reach."
    return f"{opening}, which {target} alone first reaches at {matched[0]:,} documents."


def notes(results: Results) -> list[str]:
    design = results.about.design
    found = ["With the source, a model trains on both corpora at once, each example counting once."]
    if design.task == "entities":
        found.append("Every point is scored on the types that both corpora share.")
    if design.seeds == 1:
        found.append(
            "With one seed, each size is one sample of documents, and small samples vary widely. "
            "Use three seeds or more before you decide."
        )
    if design.max_train:
        found.append(f"Models trained on at most {design.max_train:,} examples of the source.")
    return found


def method(results: Results, trained: str, scored: str) -> str:
    """For a methods section. `trained` and `scored` name the splits."""
    source, target = results.about.design.corpora
    sizes = ", ".join(map(str, results.cells.labelled.unique()))
    return sentences(
        f"Each model was trained on nested random samples ({sizes} documents) of the {trained} of "
        f"{target}, alone and together with {source}, and scored on the {scored} split of {target}",
        "for the types that both annotate" * (results.task == "entities"),
    ) + (
        f". A network that trained on a small sample got more epochs, up to {MOST_EPOCHS}, to "
        f"reach about {FEWEST_STEPS} steps."
    )


def points_table(results: Results, model: str) -> pd.DataFrame:
    source, target = results.about.design.corpora
    names = {"with_source": f"With {source}", "alone": f"{target} alone", "gain": "Gain"}
    names |= {"gain_low": "95% low", "gain_high": "95% high"}
    table = 100 * points(results, model)[list(names)]
    return table.rename(columns=names).rename_axis("Target documents")
