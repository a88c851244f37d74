"""The form that launches a study."""

from dataclasses import replace

import streamlit as st

from bioshift.corpora import library
from bioshift.corpora.library import Entry
from bioshift.dashboard.corpora.views import obtain
from bioshift.dashboard.studies import launch_fields as fields
from bioshift.dashboard.studies.progress_words import roughly
from bioshift.dashboard.text import finding, user_errors
from bioshift.dashboard.view import named_choice, remember
from bioshift.models.encoders import default_encoder
from bioshift.studies import estimate, presets
from bioshift.studies.design import Design
from bioshift.studies.kinds import KINDS
from bioshift.studies.kinds.base import StudyKind
from bioshift.studies.plan import plan
from bioshift.tasks import TASKS
from bioshift.tasks.base import Task
from bioshift.wording import counted, task_name
from bioshift.worker import launch
from bioshift.worker.machine import Machine

PRESETS = {"quick": "Quick look", "paper": "As in the paper", "custom": "Custom"}


def launch_form() -> None:
    tasks = {name: task_name(name) for name in TASKS}
    kinds = {name: kind.label for name, kind in KINDS.items()}
    with st.container(horizontal=True, gap="medium"):
        task = TASKS[named_choice("Task", tasks, "task", buttons=True)]
        kind = KINDS[named_choice("Kind", kinds, "kind", buttons=True)]
        preset = "custom"
        has = {"quick": task.quick.models, "paper": task.paper.models, "custom": True}
        offered = {name: title for name, title in PRESETS.items() if has[name]}
        if kind.compares_models and len(offered) > 1:
            preset = named_choice("Settings", offered, "preset", buttons=True)
    st.caption(kind.purpose)
    entries = {
        entry.name: entry
        for entry in library.entries()
        if entry.status != "gated" and (entry.has_relations or not task.relates_mentions)
    }
    form, summary = st.columns([5, 2], gap="medium")
    with form:
        forms = {"quick": _quick, "paper": _paper, "custom": _custom}
        design = forms[preset](task, kind, entries)
    with form.expander("Name, device and cluster"):
        name = st.text_input("Name", placeholder="Made from its models and corpora", max_chars=100)
        machine = fields.machine("launch")
    with summary.container(border=True), user_errors():
        _estimate_and_launch(replace(design, name=name.strip()), machine, entries)


def quick_start_button() -> None:
    if st.button("Run a quick study on the samples", type="primary", icon=":material/play_arrow:"):
        _start(presets.quick(presets.SAMPLES), Machine())


def _start(design: Design, machine: Machine) -> None:
    """Launch a study, and go to its progress."""
    with st.spinner("Starting the study"):
        study = plan(design)
        launch.start(study, machine)
    remember("study", study.id)
    remember("show", "progress")
    st.switch_page("pages/studies.py")


def _quick(task: Task, kind: StudyKind, entries: dict[str, Entry]) -> Design:
    design = presets.quick(
        fields.corpora(entries, task.quick.corpora or presets.SAMPLES, task.name),
        task.name,
        kind.name,
    )
    epochs = f" for {design.epochs} epochs" if design.epochs else ""
    st.caption(
        f"Runs {', '.join(design.models)} and a baseline{epochs}, on at most "
        f"{design.max_train:,} examples of each corpus. A full study scores higher."
    )
    return design


def _paper(task: Task, kind: StudyKind, entries: dict[str, Entry]) -> Design:
    corpora = fields.corpora(entries, task.paper.corpora, f"{task.name}-paper")
    models = fields.models(task.name, task.paper.models, f"{task.name}-paper")
    vectors = fields.vectors(models)
    st.caption(
        "The paper's way of making and scoring examples, and its training settings. Its corpora "
        "that need a data-use agreement are offered once you import them on the Corpora page."
    )
    if kind.name != task.paper.kind:
        st.caption(f"The paper's own study is a {KINDS[task.paper.kind].noun}.")
    return Design(kind.name, task.name, corpora, models, protocol="paper", vectors=vectors)


def _custom(task: Task, kind: StudyKind, entries: dict[str, Entry]) -> Design:
    if "sizes" in kind.settings:
        corpora, sizes = fields.curve(entries, task.quick.corpora or presets.SAMPLES, task.name)
    else:
        corpora, sizes = (
            fields.corpora(entries, task.quick.corpora or presets.SAMPLES, task.name),
            None,
        )
    targets = fields.targets(entries, corpora, task.name) if "targets" in kind.settings else ()
    models = fields.models(task.name, [default_encoder()], task.name)
    design = Design(kind.name, task.name, corpora, models, sizes=sizes, targets=targets)
    return fields.settings(design)


def _estimate_and_launch(design: Design, machine: Machine, entries: dict[str, Entry]) -> None:
    downloads = [name for name in design.all_corpora if entries[name].status == "download"]
    if not design.corpora or not design.models:
        finding(f"Choose at least one {'model' if design.corpora else 'corpus'}.")
    elif downloads:
        finding(f"First download {', '.join(downloads)}, so that the time can be estimated.")
        if st.button("Download", type="primary", icon=":material/download:"):
            for name in downloads:
                obtain(name)
            st.rerun()
    else:
        machine.check()
        with st.spinner("Counting examples"):
            expected = estimate.of_design(design, machine.device)
        _say(expected, on_cluster=machine.uses_dask)
        label = "Launch" if expected.seconds else "Open"
        if st.button(label, type="primary", icon=":material/play_arrow:", width="stretch"):
            _start(design, machine)


def _say(expected: estimate.Estimate, on_cluster: bool) -> None:
    if not expected.seconds:
        finding(f"All {expected.runs} runs are already in this workspace, so nothing is trained.")
        return
    cached = f" ({expected.cached} already done)" if expected.cached else ""
    basis = (
        "A rough guess for two CPU cores: no runs of this kind have been timed here yet."
        if expected.untimed > 0.3
        else "Estimated from runs that finished in this workspace."
    )
    finding(
        f"{counted(expected.runs, 'run')}{cached}, {roughly(expected.seconds)}"
        + (" for one worker; the cluster shares that out." if on_cluster else "."),
        f"{basis} The study goes on if you close this page.",
    )
