"""What of a study may leave this machine, and how another's study is taken in."""

import sys
from collections import Counter
from contextlib import suppress
from dataclasses import replace

import msgspec
import pandas as pd

from bioshift import workspace
from bioshift.errors import UserError
from bioshift.inspection import points, projection
from bioshift.inspection.projection import METHODS, Projection
from bioshift.reporting import overview
from bioshift.reporting.sharing import packs
from bioshift.scoring import paired, provenance
from bioshift.scoring.results import TABLES, Results
from bioshift.studies import study as studies
from bioshift.studies.study import StudyPlan

MAPS = ("first", "all", "stored", "none")


def shareable(results: Results, maps: str = "first", with_text: bool = False) -> Results:
    """The results as a pack holds them: with maps, and without local paths or, unless asked, text.

    `maps` is "stored" for those already computed; "first" adds each model's first t-SNE map, and
    "all" one for every source.
    """
    about = results.about
    if maps not in MAPS:
        raise UserError(f"maps cannot be {maps!r}. Choose from {', '.join(MAPS)}.")
    if results.cells.f1.isna().all():
        raise UserError(f"{about.id} has no score yet. Run `bioshift resume {about.id}`.")
    table = results.points
    if results.is_live:
        study = studies.load(about.id)
        table = _points(study, results, maps) if maps != "none" else table
        duels = paired.duels(results, results.lead)
        results = _without_paths(study, replace(results, points=table, duels=duels))
        table = results.points
    table = table.iloc[:0] if maps == "none" else table
    has_text = with_text and "text" in table and not table.empty
    table = table if has_text else table.drop(columns="text", errors="ignore")
    origin = "packed" if results.is_live else about.origin  # nothing more may be read from here
    about = msgspec.structs.replace(results.about, has_text=has_text, origin=origin)
    return replace(results, about=about, points=table)


def _points(study: StudyPlan, results: Results, maps: str) -> pd.DataFrame:
    spaces = results.means.loc[results.means.distance.notna(), ["model", "source"]]
    spaces, tables = spaces.drop_duplicates(), []
    is_first = ~spaces.model.duplicated()
    for (model, source), first in zip(spaces.to_numpy(), is_first, strict=True):
        for method in METHODS:
            planned = projection.plan(study, model, source, method)
            if method == "tsne" and (maps == "all" or (maps == "first" and first)):
                _compute_unless_too_small(planned)
            if planned.file.exists():
                table = points.of_projection(planned)[[*points.SHAREABLE, "text"]]
                tables.append(table.assign(model=model, source=source, method=method))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def _compute_unless_too_small(planned: Projection) -> None:
    if not planned.file.exists():
        cell = planned.cells[0]
        print(f"Computing the map of {cell.model} from {cell.source}, once.", file=sys.stderr)
    with suppress(UserError):
        projection.compute(planned)


def _without_paths(study: StudyPlan, results: Results) -> Results:
    """A model that was named by its path goes by the last part of it."""
    names = _distinct({model: provenance.public_name(study, model) for model in results.models})
    vectors = study.design.vectors
    design = replace(
        study.design,
        models=tuple(names[model] for model in study.design.models),
        vectors=vectors and provenance.last_part(vectors),
        entities=study.design.entities and provenance.public_name(study, study.design.entities),
    )
    about = msgspec.structs.replace(
        results.about,
        title=replace(study, design=design).title,
        design=design,
        provenance=provenance.of_study(study, names),
    )
    tables = (getattr(results, name).copy() for name in TABLES)
    return Results(about, *(_renamed(table, names) for table in tables))


def _distinct(names: dict[str, str]) -> dict[str, str]:
    uses = Counter(names.values())
    return {
        model: name if uses[name] == 1 or name == model else f"{name} ({number})"
        for number, (model, name) in enumerate(names.items(), 1)
    }


def _renamed(table: pd.DataFrame, names: dict[str, str]) -> pd.DataFrame:
    return table.assign(**{c: table[c].replace(names) for c in ("model", "against") if c in table})


def pack(results: Results, maps: str = "first", with_text: bool = False) -> bytes:
    """The bytes of a .bioshift file that holds the `shareable` results."""
    if results.about.origin == "published":
        raise UserError("Every copy of bioshift has the papers' figures. Make a report instead.")
    data = packs.encode(shareable(results, maps, with_text))
    try:  # better found out here than by whoever is sent it
        packs.decode(data, "The pack")
    except UserError as error:
        raise UserError(
            f"This study cannot be packed: {error.__cause__}. If it is too large, try --maps none."
        ) from error
    return data


def take_in(data: bytes, label: str) -> Results:
    """Check a pack, and keep it in the workspace beside the other studies."""
    results = packs.decode(data, label)
    try:  # tables can be of the right shape and still say nothing that a study could
        overview.answers(results)
    except Exception as error:
        raise packs.refusal(label, "its tables do not fit together") from error
    workspace.write_file(packs.kept_file(results.about.id), data)
    return results
