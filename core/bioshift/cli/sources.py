"""`bioshift sources`: which of a study's corpora to train on, for a target with no labels."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bioshift.cli.output import AsJson, print_json, print_table
from bioshift.cli.train import Device, StudyName

if TYPE_CHECKING:
    import pandas as pd


def sources(
    study: StudyName,
    target: Annotated[str, typer.Option(help="A corpus, in the study or not. It needs no labels.")],
    model: Annotated[
        str | None, typer.Option(help="One of the study's. Default: its best that has vectors.")
    ] = None,
    device: Device = "auto",
    as_json: AsJson = False,
) -> None:
    """Rank a transfer study's corpora as sources for a target, and say how far to trust that."""
    from bioshift.reporting import study_index
    from bioshift.reporting.sections import shift, transfer
    from bioshift.reporting.sections import sources as analysis

    results = study_index.open_results(study)
    model = model or next(iter(shift.models_with_vectors(results)), transfer.leading_model(results))
    is_live_matrix = (results.about.origin, results.about.design.kind) == ("live", "transfer")
    if is_live_matrix and target not in results.corpora:
        _measure_centres(results.about.id, model, target, device)
    ranking, record = (
        analysis.ranking(results, model, target),
        analysis.track_record(results, model),
    )
    nearest, trust = analysis.nearest(results, model, target), analysis.trust(results, model)
    if as_json:
        asked = {"study": results.about.id, "model": model, "target": target}
        tables = {"sources": _records(ranking), "measures": _records(record.rename_axis("measure"))}
        return print_json(asked | tables | {"findings": [*filter(None, (*nearest, *trust))]})
    typer.echo(" ".join(nearest).strip() + "\n")
    _print("Less is nearer", analysis.ranking_table(results, model, target))
    typer.echo(" ".join(trust).strip() + "\n")
    if not record.empty:
        _print("How well each measure predicted", analysis.record_table(results, model))
    return None


def _measure_centres(study_id: str, model: str, target: str, device: str) -> None:
    """Have each source's model read a target that the study never scored."""
    from bioshift.corpora import library
    from bioshift.inspection import distances as measures
    from bioshift.scoring import vectors
    from bioshift.studies.study import load
    from bioshift.worker import trained
    from bioshift.worker.launch import Machine

    study, target_id = load(study_id), library.info(target).id
    for cell in study.cells:
        key = "centre", cell.run, target_id
        is_wanted = (cell.model, cell.seed, cell.source) == (model, 0, cell.target)
        if is_wanted and vectors.file(cell.evaluation).exists() and measures.recalled(*key) is None:
            if not len(
                data := measures.sample(target_id).examples(study.design.task, cell.subset.rule)
            ):
                return
            typer.echo(f"Reading {target} with {model} trained on {cell.source}", err=True)
            loaded = trained.load(study.runs[cell.run], Machine(device))
            found = loaded.model.predict(replace(data, by_word=loaded.by_word), True)
            assert found.vectors is not None
            measures.keep(vectors.distance_to(cell.evaluation, found.vectors.mean(axis=0)), *key)


def _records(table: "pd.DataFrame") -> list[dict[str, Any]]:
    return (
        table.reset_index()
        .astype(object)
        .pipe(lambda t: t.where(t.notna(), None))
        .to_dict("records")
    )


def _print(title: str, table: "pd.DataFrame") -> None:
    shown = table.map(lambda v: f"{v:.3g}".replace("nan", "–") if isinstance(v, float) else v)
    print_table(title, [table.index.name, *table.columns], shown.itertuples())
