"""One study as it runs: how far it is, what went wrong, and what can be done with it."""

from collections import defaultdict

import streamlit as st

from bioshift.dashboard.show import show_figure
from bioshift.dashboard.studies import launch_fields, progress_details
from bioshift.dashboard.studies.progress_words import activity, headline, spent
from bioshift.dashboard.text import finding, message, plain, user_errors
from bioshift.dashboard.view import read_only
from bioshift.reporting.figures.losses import loss_curves
from bioshift.reporting.figures.theme import file_stem
from bioshift.studies import estimate, export, status
from bioshift.studies.status import StudyStatus
from bioshift.studies.study import StudyPlan
from bioshift.wording import counted
from bioshift.worker import launch

POLL_SECONDS = 2
MOST_LISTED = 6
RESULT_PAGES = {
    "transfer": "See the {}",
    "shift": "See the domain shift",
    "compare": "Compare the models",
}


def follow(study: StudyPlan) -> None:
    is_live = status.is_driven(study)

    @st.fragment(run_every=POLL_SECONDS if is_live else None)
    def panel() -> None:
        if is_live != status.is_driven(study):
            st.rerun()  # starts or stops the polling
        progress = status.of_study(study)
        is_over = progress.state in ("finished", "failed")
        left = 0 if is_over else estimate.seconds_left(progress)
        finding(*headline(study, progress, left))
        with st.container():  # containers keep what follows them in place from poll to poll
            if not is_over:
                _bar(progress, left)
        _actions(study, progress)
        with st.container():
            _failures(study, progress)
        with st.container():
            _losses(study, progress)
        progress_details.sections(study, progress)

    panel()


def _bar(progress: StudyStatus, seconds_left: float) -> None:
    """By time and not by runs, most of which may be baselines that take none."""
    running = [job for job in progress.jobs if job.state == "running"]
    st.progress(spent(progress) / (spent(progress) + seconds_left * max(len(running), 1) or 1))
    lines = [f"{activity(job)}, {job.progress.fraction:.0%}" for job in running[:MOST_LISTED]]
    if progress.state == "running":
        st.caption("  \n".join(map(plain, lines)) or "Getting the next run ready")


def _actions(study: StudyPlan, progress: StudyStatus) -> None:
    row = st.container(horizontal=True, vertical_alignment="center")
    if progress.state == "running" and not read_only():
        row.button("Cancel", icon=":material/stop:", on_click=launch.cancel, args=(study,))
    elif progress.state != "finished" and not read_only():
        resume = row.button("Resume", type="primary", icon=":material/play_arrow:")
        with row.popover("Device and cluster"), st.container(width=600):
            machine = launch_fields.machine("resume")
        if resume:
            with user_errors(), st.spinner("Starting the study"):
                launch.start(study, machine)
                st.rerun()
    if progress.count("finished"):
        for number, page in enumerate(filter(RESULT_PAGES.get, study.kind.pages)):
            label = RESULT_PAGES[page].format(study.kind.label.lower())
            is_next_step = progress.state == "finished" and not number
            if row.button(label, type="primary" if is_next_step else "secondary"):
                st.switch_page(f"pages/{page}.py", query_params={"study": study.id})
    row.space("stretch")
    row.download_button(
        "Study file",
        export.to_toml(study),
        f"{file_stem(study.design.name or study.id)}.toml",
        help="A TOML file. `bioshift run FILE` repeats the study.",
        icon=":material/download:",
        on_click="ignore",
        type="tertiary",
    )
    can_delete = progress.state != "running" and not read_only()
    if can_delete and row.button("Delete", icon=":material/delete:", type="tertiary"):
        _confirm_deletion(study)


@st.dialog("Delete this study?")
def _confirm_deletion(study: StudyPlan) -> None:
    st.text(study.title)
    st.caption("Its models and predictions go too, except those that another study uses.")
    if st.button("Delete for good", type="primary"):
        with user_errors():
            launch.delete(study)
            st.rerun()


def _failures(study: StudyPlan, progress: StudyStatus) -> None:
    """Each cause once: one failed download fails all of a model's runs."""
    by_cause = defaultdict(list)
    for job in progress.jobs:
        if job.state == "failed":
            by_cause[job.progress.failure].append(job.job.label)
    for cause, labels in list(by_cause.items())[:MOST_LISTED]:
        others = f" and {counted(len(labels) - 1, 'other run')}" if labels[1:] else ""
        st.error(f"**{plain(labels[0])}{others} failed.** {message(cause)}")
    if len(by_cause) > MOST_LISTED:
        st.caption("The table of runs gives the other causes.")
    if progress.state == "interrupted" and (cause := launch.last_error(study)):
        st.error(message(cause))


def _losses(study: StudyPlan, progress: StudyStatus) -> None:
    cells = {cell.run: cell for cell in study.parts}
    curves: dict[str, dict[str, list[list[float]]]] = {}
    for job in progress.jobs:
        if job.progress.losses:
            cell = cells[job.job.id]
            runs = curves.setdefault(cell.model, {}).setdefault(cell.source, [])
            runs.append(job.progress.losses)
    if curves:
        st.subheader("Training loss")
        show_figure(loss_curves(curves), "Training loss")
