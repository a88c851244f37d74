"""Where a study's results came from: corpus content, model revisions, settings and machines."""

from collections import Counter, defaultdict
from datetime import datetime
from typing import Any

import msgspec

from bioshift.storage import store
from bioshift.studies import status
from bioshift.studies.status import JobStatus, StudyStatus
from bioshift.studies.study import StudyPlan

Rows = tuple[list[str], list[list[object]]]  # a header and rows


def summary(study: StudyPlan, progress: StudyStatus | None = None) -> dict[str, Any]:
    """The study's state, size and date, as `bioshift study list --json` gives them."""
    progress = progress or status.of_study(study)
    return {
        "study": study.id,
        "title": study.title,
        "state": progress.state,
        "created": datetime.fromtimestamp(study.created).astimezone().isoformat("T", "seconds"),
        "runs": len(progress.jobs),
        "finished": progress.count("finished"),
        "failed": progress.count("failed"),
        "bytes": sum(store.disk_use(study.result_ids).values()),
    }


def of_study(study: StudyPlan) -> dict[str, Any]:
    """The `summary`, with the design and each run's settings and machine."""
    progress = status.of_study(study)
    models = {cell.run: cell.model for cell in study.parts}
    return summary(study, progress) | {
        "design": msgspec.to_builtins(study.design),
        "corpora": {name: corpus.id for name, corpus in study.corpora.items()},
        "results": [_of_run(each, models[each.job.id]) for each in progress.jobs],
    }


def _of_run(each: JobStatus, model: str) -> dict[str, Any]:
    record = store.record(each.job.id) or {}
    return {
        "id": each.job.id,
        "label": each.job.label,
        "model": model,
        "state": each.state,
        "failure": each.progress.failure,
        "settings": msgspec.to_builtins(each.job.run),
        "epochs": record.get("epochs"),
        "seconds": record.get("seconds"),
        "provenance": record.get("provenance", {}),
    }


def tables(found: dict[str, Any]) -> dict[str, Rows]:
    """What `of_study` gave, with what the runs have in common said once."""
    results = found["results"]
    stated = [[key, value] for key, value in found["design"].items() if _is_scalar(value)]
    settings = defaultdict(list)
    for result in results:
        settings[result["model"]].append(result["settings"])
    machines = Counter(fact for result in results for fact in _facts(result["provenance"]))
    failures = Counter(result["failure"] for result in results if result["failure"])
    return {
        "Failures": (["cause", "runs"], list(map(list, failures.items()))),
        "Corpora": (["corpus", "content hash"], list(map(list, found["corpora"].items()))),
        "Models": (["model", "made from"], [[m, _origin(*runs)] for m, runs in settings.items()]),
        "Settings": (["setting", "value"], stated),
        "Computed with": (["", "value", "runs"], [[*fact, n] for fact, n in machines.items()]),
    }


def _is_scalar(value: object) -> bool:
    return isinstance(value, str | int | float) and value != ""


def _facts(provenance: dict[str, Any]) -> list[tuple[str, str]]:
    return [(name, str(value)) for name, value in provenance.items()]


def _origin(run: dict[str, Any], *others: dict[str, Any]) -> str:
    if not (checkpoint := run["checkpoint"]):
        return "the training split alone"
    counts = sorted({each["epochs"] or 0 for each in (run, *others)})
    span = " to ".join(map(str, dict.fromkeys((counts[0], counts[-1]))))
    epochs = f"{span} epochs" if run["epochs"] else "early stopping"
    return (
        f"{checkpoint['location']}\nrevision {checkpoint['revision'] or 'unknown'}\n"
        f"{run['recipe']} recipe, {epochs}, lr {run['lr']:g}, batches of {run['batch_size']}"
    )
