"""Detail on demand: a study's runs, where its results came from, and the workspace's disk use."""

import shutil
import time
from collections import Counter
from typing import Any

import streamlit as st

from bioshift import workspace
from bioshift.dashboard.show import show_table
from bioshift.dashboard.studies.progress_words import file_size
from bioshift.dashboard.text import finding
from bioshift.storage import store
from bioshift.studies import status, summary
from bioshift.studies import study as studies
from bioshift.studies.status import StudyStatus
from bioshift.studies.study import StudyPlan
from bioshift.wording import counted


def sections(study: StudyPlan, progress: StudyStatus) -> None:
    for title, draw in (("Runs", _runs), ("Where the results came from", _provenance)):
        section = st.expander(title, key=f"section:{title}", on_change="rerun")
        if section.open:
            with section:
                draw(study, progress)


def _table(rows: list[dict[str, Any]], name: str, **options: Any) -> None:
    import pandas as pd

    table = pd.DataFrame(rows).dropna(axis="columns", how="all")
    show_table(table, name, **options)


def _runs(study: StudyPlan, progress: StudyStatus) -> None:
    rows = [
        {
            "Run": each.job.label,
            "State": each.state,
            "Epochs": len(each.progress.losses) or None,
            "Last loss": each.progress.losses[-1] if each.progress.losses else None,
            "Seconds": each.progress.seconds or None,
            "Cause of failure": each.progress.failure or None,
            "Id": each.job.id,
        }
        for each in progress.jobs
    ]
    _table(rows, "Runs", formats={"Epochs": "%d", "Last loss": "%.3f"})


def _provenance(study: StudyPlan, progress: StudyStatus) -> None:
    st.caption(f"Study `{study.id}`, made on {_day(study)}.")
    tables = summary.tables(summary.of_study(study))
    wide = st.container()
    left, right = st.columns(2)
    places = {"Corpora": wide, "Models": wide, "Settings": left, "Computed with": right}
    for title, place in places.items():
        header, rows = tables[title]
        names = [name.capitalize() or title for name in header]
        if rows:
            with place:
                as_text = [dict(zip(names, map(str, row), strict=True)) for row in rows]
                _table(as_text, title, height="content", row_height=72 if title == "Models" else 30)


def _day(study: StudyPlan) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(study.created))


def disk_use() -> None:
    stored = studies.stored()
    results = {study.id: study.result_ids for study in stored}
    users = Counter(result for ids in results.values() for result in ids)
    sizes = Counter(store.disk_use(users))
    used, free = sum(sizes.values()), shutil.disk_usage(workspace.home()).free
    finding(
        f"The results of {counted(len(stored), 'study')} take {file_size(used)}, "
        f"and {file_size(free)} is free.",
        f"They are in {workspace.home()}. Studies share the runs that they have in common.",
    )
    rows = [
        {
            "Study": study.title,
            "State": status.of_study(study).state,
            "Runs": len(study.runs),
            "Made": _day(study),
            "MB": sum(sizes[result] for result in results[study.id]) / 1e6,
            "MB freed if deleted": sum(sizes[r] for r in results[study.id] if users[r] == 1) / 1e6,
            "Id": study.id,
        }
        for study in stored
    ]
    _table(rows, "Studies")
