"""Plan a study and train it, from Python."""

import sys
from dataclasses import fields
from typing import Any

import msgspec

from bioshift.api.arguments import (
    FileName,
    Names,
    as_list,
    as_path,
    check_choice,
    take_machine,
    warn,
)
from bioshift.api.study import Study
from bioshift.errors import UserError, disk_faults
from bioshift.reporting import (
    caveats,
)
from bioshift.studies import study as studies
from bioshift.studies.design import Design, with_targets
from bioshift.studies.export import plan_file
from bioshift.studies.plan import plan
from bioshift.worker.machine import Machine


def transfer(corpora: Names, models: Names = (), **settings: Any) -> Study:
    """Train on each corpus, and score on all. The settings are a study file's and a machine's."""
    return _new("transfer", corpora, models, settings)


def crossval(corpora: Names, models: Names = (), **settings: Any) -> Study:
    """Cross-validate on each corpus. The settings are a study file's and a machine's."""
    return _new("crossval", corpora, models, settings)


def curve(source: str, target: str, models: Names = (), **settings: Any) -> Study:
    """Train on ever more of the target, with and without the source."""
    return _new("curve", [source, target], models, settings)


@disk_faults()
def run(file: FileName, **machine: Any) -> Study:
    """Run the study that a TOML file describes."""
    where = Machine(**machine)
    return _work(plan_file(as_path(file)), where)


@disk_faults()
def _new(kind: str, corpora: Names, models: Names, settings: dict[str, Any]) -> Study:
    machine = take_machine(settings)
    settings = with_targets(settings)
    for name in settings:
        check_choice("setting", name, [field.name for field in fields(Design)][1:])
    named = {"kind": kind, "corpora": as_list(corpora), "models": as_list(models)}
    try:
        design = msgspec.convert(settings | named, Design, strict=False)
    except msgspec.ValidationError as error:
        raise UserError(f"A setting is of the wrong kind: {error}.") from error
    return _work(plan(design), machine)


def _work(study: studies.StudyPlan, machine: Machine) -> Study:
    from bioshift.worker.drain import drain

    def finished(job: studies.Job, outcome: Any) -> None:
        print(f"{job.label}: {outcome.state}", file=sys.stderr)

    outcomes = drain(study, machine, finished)
    if failed := [job for job in study.jobs() if outcomes[job.id].failure]:
        raise UserError(
            f"{len(failed)} of {len(outcomes)} runs failed. First, {failed[0].label}: "
            f"{outcomes[failed[0].id].failure} The rest are in bioshift.open_study({study.id!r})."
        )
    done = Study(study.id)
    warn(caveats.of_method(done._results))
    return done
