"""Work on a study in the foreground: show its progress on stderr, then print its cells."""

import signal
from collections import Counter
from collections.abc import Callable

import pandas as pd
import typer
from rich.console import Console
from rich.live import Live
from rich.text import Text

from bioshift.cli.output import print_json
from bioshift.errors import UserError
from bioshift.models.recipes import RECIPES
from bioshift.reporting import caveats
from bioshift.reporting.published import benchmarks
from bioshift.reporting.tables import records
from bioshift.scoring import live
from bioshift.storage import store
from bioshift.studies import status
from bioshift.studies.runs import Job
from bioshift.studies.study import StudyPlan
from bioshift.tasks.relations.end_to_end import with_losses
from bioshift.wording import counted
from bioshift.worker.drain import Outcomes, drain
from bioshift.worker.machine import Machine

INTERRUPTED = 130


def work(make: StudyPlan | Callable[[], StudyPlan], machine: Machine, as_json: bool) -> None:
    """Given a function, it plans the study only once the machine's settings have been checked."""
    # A background job starts deaf to the first, and a batch system sends the second.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    machine.check()
    study = make() if callable(make) else make
    try:
        outcomes = _drain_in_view(study, machine)
    except KeyboardInterrupt:
        typer.echo(f"Stopped. To go on: bioshift resume {study.id}", err=True)
        raise typer.Exit(INTERRUPTED) from None
    jobs = study.jobs()
    counts = Counter(outcomes[job.id].state for job in jobs if not job.baseline)
    failures = {job.label: failure for job in jobs if (failure := outcomes[job.id].failure)}
    scores = live.cell_scores(study)
    for caveat in caveats.of_method(live.of_study(study)):
        typer.echo(f"Note: {caveat}", err=True)
    if as_json:
        cells = cell_records(study, scores[~scores.baseline])
        tally = {state: counts[state] for state in ("trained", "cached", "remade", "failed")}
        published = records(benchmarks.published(live.of_study(study)))
        basis = {"metric": study.design.lead, "published": published}
        print_json({"study": study.id, **tally, **basis, "cells": cells})
    else:
        print_scores(study)
        for reason, count in scores.reason[scores.f1.isna()].value_counts().items():
            typer.echo(f"No score in {count} of {len(scores)} cells: {reason}.")
        states = ["trained", "cached", *(["remade"] if counts["remade"] else [])]
        tallied = ", ".join(f"{counts[state]} {state}" for state in states)
        added = sum(job.baseline for job in jobs)
        beside = f", beside {counted(added, 'baseline run')}" if added else ""
        typer.echo(f"Study {study.id}: {tallied}{beside}.")
        typer.echo("Run `bioshift` to explore it.")
    if failures:
        label, failure = next(iter(failures.items()))
        raise UserError(f"{len(failures)} of {len(jobs)} runs failed. First, {label}: {failure}")


def _drain_in_view(study: StudyPlan, machine: Machine) -> Outcomes:
    console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
    jobs = study.jobs()
    heading = {job.id: f"[{n}/{len(jobs)}] {job.label}" for n, job in enumerate(jobs, 1)}

    def in_hand() -> Text:
        shown = jobs if console.is_terminal else []
        started = (status.of_job(job) for job in shown if status.scratch(job.id).exists())
        lines = (
            f"{heading[s.job.id]}: {s.progress.stage} {s.progress.fraction:.0%}"
            for s in started
            if s.state == "running"
        )
        return Text("\n".join(lines), style="dim")

    def finished(job: Job, outcome: status.Outcome) -> None:
        words = f"{outcome.state}. {outcome.failure}" if outcome.failure else outcome.state
        console.print(f"{heading[job.id]}: {words}")

    with Live(console=console, get_renderable=in_hand, refresh_per_second=2, transient=True):
        return drain(study, machine, finished)


def cell_records(study: StudyPlan, scores: pd.DataFrame) -> list[dict[str, object]]:
    keys = ["model", "source", "target", "seed", "f1", "reason"]
    design = study.design
    keys += [key for key in study.task.scorer.metrics_for(bool(design.entities)) if key != "f1"]
    cells = scores[[*keys, *study.kind.keys]]
    cells = with_losses(cells) if design.entities else cells
    if design.keep_overlap:
        seen = live.of_study(study).targets.reindex(columns=["target", "fold", "seen"])
        cells["seen_documents"] = scores.merge(seen, "left", ["target", "fold"]).seen.to_numpy()
    if any(RECIPES[run.recipe].reads_target for run in study.runs.values()):
        stored = (store.record(study.cells[row].evaluation) or {} for row in scores.index)
        cells["unlabelled_examples"] = [found.get("unlabelled_examples", 0) for found in stored]
    return records(cells)


def print_scores(study: StudyPlan) -> None:
    """The section that sums up its kind of study, less the notes that go to stderr."""
    from bioshift.reporting import terminal
    from bioshift.reporting.sections import SECTIONS, of_study

    results = live.of_study(study)
    shown = [SECTIONS[study.kind.summary], *filter(None, [of_study(results).get("raw")])]
    blocks = (block for section in shown for block in section.blocks(results))
    terminal.show(blocks, caveats.of_method(results))
