"""`bioshift predict` and `bioshift export-model`: put a trained model to use."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from bioshift import outputs
from bioshift.cli.output import AsJson, Overwrite, halves, print_json, print_notes
from bioshift.cli.train import Device, StudyName, Threads
from bioshift.errors import UserError

if TYPE_CHECKING:
    from bioshift.worker.apply import Found

MENTIONS, FILES = ({"rich_help_panel": panel} for panel in ("Mentions to pair", "Reading files"))
Model = Annotated[str | None, Option(help="One of the study's models, if it has several.")]
Source = Annotated[
    str | None, Option(help="The corpus it trained on; others:C for the pool without C.")
]
Seed = Annotated[int, Option(help="Which of the study's seeds, from 0.")]
Format = Annotated[
    str, Option("--format", help="text (a document a file), lines, or a corpus format.", **FILES)
]
Columns = Annotated[
    list[str] | None, Option("--column", help="For tables: ROLE=COLUMN, as in text=body.", **FILES)
]


def predict(
    study: StudyName,
    files: Annotated[list[Path], typer.Argument(help="Plain text or corpus files, or folders.")],
    output: Annotated[Path, Option("--output", "-o", help="The .csv or .jsonl file to write.")],
    model: Model = None,
    source: Source = None,
    seed: Seed = 0,
    entities: Annotated[
        str | None, Option(help="A study whose entity model finds them.", **MENTIONS)
    ] = None,
    entities_model: Annotated[str | None, Option(help="That study's model.", **MENTIONS)] = None,
    entities_source: Annotated[str | None, Option(help="That model's source.", **MENTIONS)] = None,
    types: Annotated[
        list[str] | None, Option("--type", help="THEIRS=OURS, as in Med=Chemical.", **MENTIONS)
    ] = None,
    calibrate: Annotated[
        bool, Option("--calibrate", help="For the transfer recipe: first fit it to these files.")
    ] = False,
    format_name: Format = "",
    columns: Columns = None,
    device: Device = "auto",
    threads: Threads = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Find mentions or relations in new text with a model that a transfer study trained."""
    from bioshift.corpora.reading import Options
    from bioshift.reporting.study_index import open_plan
    from bioshift.studies.stored_models import choose
    from bioshift.worker import apply
    from bioshift.worker.machine import Machine

    _check_output(output, files)
    outputs.check(output, outputs.PREDICTIONS, overwrite)
    chosen = choose(open_plan(study), model, source, seed)
    if not entities and (entities_model or entities_source):
        raise UserError("Name the entity model's study too, with --entities STUDY.")
    finder = (
        choose(open_plan(entities), entities_model, entities_source, 0, "--entities-", tagger=True)
        if entities
        else None
    )
    found = apply.predict(
        chosen,
        files=files,
        entities=finder,
        types=dict(halves(types, "--type", "Med=Chemical")),
        options=Options(format_name, dict(halves(columns, "--column", "text=body"))),
        machine=Machine(device, threads),
        calibrate=calibrate,
    )
    _write(found, output, overwrite)
    counts = {"documents": len(found.documents), "mentions": len(found.mentions)}
    if found.pairs is not None:
        counts |= {"pairs": len(found.pairs), "relations": len(found.relations)}
    print_notes(found.notes)
    if as_json:
        print_json({"model": chosen.label, **counts, "problems": found.notes})
    else:
        tally = ", ".join(f"{n:,} {name[: -1 if n == 1 else None]}" for name, n in counts.items())
        print(f"Wrote {output} with {chosen.label}: {tally}.")


def export_model(
    study: StudyName,
    output: Annotated[Path, Option("--output", "-o", help="The folder to make.")],
    model: Model = None,
    source: Source = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Write an entity model as a folder that the transformers pipeline loads."""
    from bioshift.reporting.study_index import open_plan
    from bioshift.studies.stored_models import choose
    from bioshift.worker.export import export

    chosen = choose(open_plan(study), model, source, seed)
    labels = export(chosen, output)
    if as_json:
        print_json({"model": chosen.label, "folder": str(output), "labels": labels})
    else:
        print(f"Wrote {chosen.label} to {output}. In Python:")
        print(f'  pipeline("token-classification", {str(output)!r}, aggregation_strategy="first")')


def _check_output(output: Path, inputs: list[Path]) -> None:
    if output.suffix.lower() not in (".csv", ".jsonl"):
        raise UserError(f"End the name {output} in .csv for a table, or .jsonl for documents.")
    if output.exists() and any(output.resolve().is_relative_to(p.resolve()) for p in inputs):
        raise UserError(f"{output} is among the files to read. Write somewhere else.")


def _write(found: "Found", output: Path, overwrite: bool) -> None:
    from bioshift.reporting.tables import to_csv

    with outputs.writing(output, outputs.PREDICTIONS, overwrite) as file:
        if output.suffix.lower() == ".csv":
            file.write(to_csv(found.table.round(6)))
        else:
            file.writelines(f"{json.dumps(line)}\n".encode() for line in _lines(found))


def _lines(found: "Found") -> Iterator[dict[str, Any]]:
    """As `corpus export` writes them, so that predictions can be corrected and imported."""
    lines: dict[str, dict[str, Any]] = {
        d.id: {"id": d.id, "text": d.text, "spans": [], "relations": []} for d in found.documents
    }
    number = {}
    for name, start, end, kind, text, score in found.mentions.round(6).itertuples(index=False):
        spans = lines[name]["spans"]
        number[name, start, end, kind] = len(spans)
        span = {"start": start, "end": end, "label": kind, "text": text}
        span |= {"concepts": ids} if (ids := found.concepts.get((name, start, end, kind))) else {}
        spans.append(span | ({"score": score} if score >= 0 else {}))
    for pair in found.relations.round(6).to_dict("records"):
        name, relation = pair["document"], {"label": pair["label"]}
        for role in ("head", "tail"):
            relation[role] = number[name, *(pair[f"{role}_{k}"] for k in ("start", "end", "type"))]
        extras = {k: pair[k] for k in ("score", "head_concept", "tail_concept") if k in pair}
        lines[name]["relations"].append(relation | extras)
    return iter(lines.values())
