"""A study's progress, in words."""

from bioshift.studies import status
from bioshift.studies.status import JobStatus, StudyStatus
from bioshift.studies.study import StudyPlan
from bioshift.wording import counted

STAGES = {
    "starting": "loading",
    "searching": "finding the number of epochs",
    "training": "training",
    "scoring": "scoring",
}


def duration(seconds: float) -> str:
    for unit, size, limit in (("second", 1, 90), ("minute", 60, 90), ("hour", 3600, 48)):
        if seconds / size < limit:
            return counted(max(round(seconds / size), 1), unit)
    return counted(round(seconds / 86_400), "day")


def roughly(seconds: float) -> str:
    return f"about {duration(max(round(seconds / 5), 1) * 5)}"


def file_size(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.1f} MB"


def spent(progress: StudyStatus) -> float:
    return sum(job.progress.seconds for job in progress.jobs)


def headline(study: StudyPlan, progress: StudyStatus, seconds_left: float) -> tuple[str, str]:
    """A sentence, and a quieter one about what can be done next."""
    total, failed = len(progress.jobs), progress.count("failed")
    done = f"{progress.count('finished')} of {counted(total, 'run')} finished"
    done += f" and {failed} failed" if failed else ""
    resuming = "Resuming keeps finished runs, and goes on from the last finished epoch."
    match progress.state:
        case "finished":
            return (
                f"Finished: {counted(total, 'run')}, with {duration(spent(progress))} of training.",
                "",
            )
        case "running" if status.cancel_request(study).exists():
            return f"Stopping, with {done}.", resuming
        case "running":
            left = roughly(seconds_left)
            return f"Running: {done}, {left} left.", "It goes on if you close this page."
        case "failed":
            advice = "Mend the cause below and resume, or start a new study with other settings."
            return f"Ended with {done}.", advice
    return f"{progress.state.capitalize()}, with {done}.", resuming


def activity(job: JobStatus) -> str:
    return f"{job.job.label}: {STAGES.get(job.progress.stage, job.progress.stage)}"
