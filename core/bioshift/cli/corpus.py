"""`bioshift corpus`: import, list, check, edit, export and remove corpora."""

import json
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from bioshift.cli.output import AsJson, Overwrite, halves, print_json, print_table

if TYPE_CHECKING:
    from bioshift.corpora.store import Record

app = typer.Typer(help="Import, check and export corpora.", no_args_is_help=True)
Name = Annotated[str, Argument(help="The corpus's name.")]
Domain = Annotated[str, Option(help="scientific, clinical or social.")]
Many = list[str] | None
PROBLEMS_SHOWN = 20


@app.command()
def add(
    paths: Annotated[list[Path], Argument(help="Files, folders or archives.")],
    name: Annotated[str, Option(help="What to call it.")],
    domain: Domain = "",
    format_name: Annotated[str, Option("--format", help="If it is not recognised.")] = "",
    column: Annotated[Many, Option(help="For a table: ROLE=COLUMN, such as text=note.")] = None,
    group_column: Annotated[str, Option(help="The column or key that names the patient.")] = "",
    group_pattern: Annotated[str, Option(help=r"Finds the patient in a name: '(\d+)_'.")] = "",
    credit: Annotated[str, Option(help="Who labelled it.")] = "",
    licence: Annotated[str, Option(help="Its terms of use.")] = "",
    replace: Annotated[bool, Option("--replace", help="Take over a name in use.")] = False,
    as_json: AsJson = False,
) -> None:
    """Import a corpus from the files that you have."""
    from bioshift.corpora import files, importing, reading
    from bioshift.studies import retention
    from bioshift.tasks.relations import type_pairs

    columns = dict(halves(column, "--column", "text=note"))
    options = reading.Options(format_name.lower(), columns, group_column, group_pattern)
    about = {"domain": domain, "credit": credit, "licence": licence}
    record = importing.add(files.gather(paths), name, options, overwrite=replace, **about)
    info, total = record.info, sum(record.info.documents.values())
    discarded = type_pairs.of(info.id)
    for kept in retention.sweep():
        if kept.is_of(name):
            typer.echo(kept.sentence, err=True)
    if as_json:
        print_json(
            {"name": info.name, "id": info.id, "domain": info.domain, "formats": record.formats}
            | {"documents": total, "mentions": info.mentions, "relations": info.relations}
            | {"splits": info.documents, "schema": asdict(info.schema)}
            | {"discarded_pairs": discarded.discarded}
            | {"repairs": record.repairs, "problems": record.problems}
        )
        return
    print(
        f"Imported {info.name} ({', '.join(record.formats)}; {info.domain} text): {total:,} "
        f"documents, {info.mentions:,} mentions, {info.relations:,} relations.\n{record.split_note}"
    )
    if discarded.discarded or discarded.unlisted:
        print(discarded.sentence)
    _print_log(record)
    print("Before you train, run `bioshift corpus check` on it.")


@app.command("list")
def list_corpora(as_json: AsJson = False) -> None:
    """List your corpora and the catalogue."""
    from bioshift.corpora import library
    from bioshift.studies import retention

    with suppress(OSError):  # a workspace that cannot be written to can still be listed
        retention.sweep()
    entries, kept = library.entries(), retention.kept()
    if as_json:
        print_json({"corpora": list(map(asdict, entries)), "kept": [k._asdict() for k in kept]})
        return
    rows = [
        (e.name, e.domain, e.tasks, f"{e.documents:,}" if e.documents else "", e.status)
        for e in entries
    ]
    print_table("Corpora", ["Name", "Text", "Tasks", "Documents", "Status"], rows)
    for each in kept:
        print(each.sentence)


@app.command()
def check(name: Name, as_json: AsJson = False) -> None:
    """Look for what would spoil a study: imbalance, lost annotations, duplicates."""
    from bioshift.corpora import library
    from bioshift.health.checks import health, verdict

    record = library.record(name)
    checks = health(record.info)
    if as_json:
        found = [
            c._asdict() | {"details": json.loads(c.details.to_json(orient="records"))}
            for c in checks
        ]
        print_json({"checks": found, "repairs": record.repairs, "problems": record.problems})
        return
    print(verdict(record.info, checks))
    rows = [("look" if c.warns else "ok", c.name, c.finding) for c in checks]
    print_table("", ["", "Check", "Finding"], rows)
    _print_log(record)


@app.command()
def schema(
    name: Name,
    entity_type: Annotated[Many, Option(help="Study only these mention types.")] = None,
    relation_type: Annotated[Many, Option(help="Only these count as related.")] = None,
    pair: Annotated[Many, Option(help="Only these types can be related: Drug+ADE.")] = None,
    merge: Annotated[Many, Option(help="Study one type as another: ADR=Disease.")] = None,
    directed: Annotated[
        Many, Option(help='Only these relation types have a direction; "" for none.')
    ] = None,
    meaning: Annotated[str | None, Option(help="What related means, in words.")] = None,
    domain: Domain = "",
    reset: Annotated[bool, Option("--reset", help="Go back to the first schema.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show what is studied in a corpus, or change it. Repeat an option to give several."""
    from bioshift.corpora import importing, library, schemas
    from bioshift.tasks.relations import type_pairs

    record = library.record(name)
    edited = importing.first_schema(record) if reset else record.info.schema
    edited = schemas.edited(
        schemas.merged(edited, dict(halves(merge, "--merge", "ADR=Disease"))),
        entity_type,
        relation_type,
        halves(pair, "--pair", "Drug+ADE", "+") or None,
        meaning,
        filter(None, directed) if directed else None,
    )
    if edited != record.info.schema or domain:
        record = importing.edit(record, edited, domain)
    info, pairs = record.info, type_pairs.of(record.info.id)
    if as_json:
        facts = {"id": info.id, "domain": info.domain, "discarded_pairs": pairs.discarded}
        print_json(facts | asdict(edited))
        return
    rows = [
        ("Text", info.domain),
        ("Entity types", ", ".join(edited.entity_types)),
        ("Merged", ", ".join(map("=".join, edited.merged_types.items()))),
        ("Relation types", ", ".join(edited.relation_types)),
        ("Directed", ", ".join(edited.directed)),
        ("Pairs", ", ".join(map("+".join, edited.pairs))),
        ("Related means", edited.meaning),
    ]
    print_table("", ["Schema", info.name], [row for row in rows if row[1]])
    if pairs.discarded or pairs.unlisted:
        print(pairs.sentence)


@app.command("map")
def map_types(
    name: Name,
    entity_type: Annotated[Many, Option(help="OWN=SHARED, as in ADR=disease.")] = None,
    relation_type: Annotated[Many, Option(help="OWN=SHARED. OWN= leaves it out.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show or change the shared names under which a corpus's types are compared with others'."""
    from bioshift.corpora import library
    from bioshift.studies import type_mapping

    found = type_mapping.edit_both(
        library.info(name),
        dict(halves(entity_type, "--entity-type", "ADR=disease")),
        dict(halves(relation_type, "--relation-type", "CID=causes")),
    )
    if as_json:
        print_json(found)
        return
    for kind, mapping in found.items():
        if mapping:
            print_table(kind.replace("_", " ").capitalize(), ["Own", "Shared"], mapping.items())


@app.command()
def export(
    name: Name,
    output: Annotated[Path, Option("--output", "-o", help="FILE.jsonl, or FILE.json for BioC.")],
    format_name: Annotated[str, Option("--format", help="jsonl or bioc.")] = "",
    overwrite: Overwrite = False,
) -> None:
    """Write a corpus as JSON lines or BioC JSON."""
    from bioshift.corpora import exporting, library

    corpus = library.load_named(name)
    exporting.export(corpus, output, format_name.lower(), overwrite)
    typer.echo(f"Wrote {len(corpus.documents):,} documents to {output}.", err=True)


@app.command()
def remove(name: Name) -> None:
    """Remove a corpus from the workspace. Studies that used it still open."""
    from bioshift.studies import retention

    print(retention.remove(name))


def _print_log(record: "Record") -> None:
    if record.repairs:
        rows = [(f"{count:,}", kind) for kind, count in record.repairs.items()]
        print_table("Repairs", ["Count", "What"], rows)
    if record.problems:
        print(f"Problems ({len(record.problems):,}):")
        for problem in record.problems[:PROBLEMS_SHOWN]:
            print(" ", "".join(filter(str.isprintable, problem)))
        if len(record.problems) > PROBLEMS_SHOWN:
            print("  `bioshift corpus check NAME --json` lists them all.")
