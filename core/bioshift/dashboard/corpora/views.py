"""The Corpora page's catalogue, statistics and health check."""

from functools import partial
from typing import TYPE_CHECKING

import streamlit as st

from bioshift.corpora import exporting, fetch, library, store
from bioshift.corpora.catalogue import catalogue as known_corpora
from bioshift.corpora.library import Entry
from bioshift.corpora.model import CorpusInfo
from bioshift.corpora.store import Record
from bioshift.dashboard.show import show_table
from bioshift.dashboard.text import finding, plain
from bioshift.dashboard.view import read_only, remember, text_hidden
from bioshift.reporting.figures.theme import file_stem
from bioshift.studies import retention
from bioshift.tasks.entities import ENTITIES
from bioshift.tasks.relations import RELATIONS
from bioshift.wording import counted

if TYPE_CHECKING:
    from bioshift.health.checks import Check

STATUSES = {
    "stored": "imported",
    "available": "on this machine",
    "download": "downloads on first use",
    "gated": "bring your own copy",
}


def catalogue(entries: list[Entry]) -> None:
    import pandas as pd

    ready = sum(entry.status in ("stored", "available") for entry in entries)
    finding(
        f"{ready} of these {len(entries)} corpora are ready to train on.",
        "Select a row for its statistics, health and documents.",
    )
    _kept_text(retention.kept())
    ordered = sorted(entries, key=lambda entry: list(STATUSES).index(entry.status))
    table = pd.DataFrame(
        [
            (
                e.name,
                e.domain,
                e.tasks,
                e.documents or None,
                STATUSES[e.status],
                e.credit,
                e.licence,
            )
            for e in ordered
        ],
        columns=["Corpus", "Text", "Tasks", "Documents", "Status", "Credit", "Licence"],
    ).astype({"Documents": "Int64"})
    picked = show_table(
        table, "catalogue", on_select="rerun", selection_mode="single-cell", height="content"
    )
    if cells := picked["selection"]["cells"]:
        open_corpus(ordered[cells[0][0]].name, "Statistics")
    stored = [record.info for record in store.records()]
    if len(stored) > 1:
        side_by_side = st.expander("The imported corpora side by side", on_change="rerun")
        if side_by_side.open:
            from bioshift.corpora.statistics import overview

            with side_by_side:
                show_table(overview(stored), "corpora side by side", height="content")


def _kept_text(kept: list[retention.Kept]) -> None:
    for each in kept:
        st.info(plain(each.sentence), icon=":material/folder_delete:")


def open_corpus(name: str, tab: str) -> None:
    remember("corpus", name)
    remember("tab", tab)
    st.rerun()


def obtained(entry: Entry) -> Record | None:
    """The corpus, or else what to do to get it. Nothing is downloaded unasked."""
    if entry.status in ("stored", "available"):
        with st.spinner("Reading the corpus"):
            return library.record(entry.name)
    known = known_corpora()[entry.name]
    credit = f"{known.credit}. Licence: {known.licence}."
    if entry.status == "gated":
        finding(f"{known.title} needs a data-use agreement, so you bring your own copy.", credit)
        st.markdown(plain(known.obtain))
        st.caption(
            f"Import them under the name {plain(known.name)}. Its reader follows public "
            "descriptions and has not met the real files, so read the import's problems."
        )
        if st.button("Import the files", type="primary"):
            st.session_state["import:name"] = known.name
            open_corpus(known.name, "Import")
        return None
    finding(f"{known.title} is not on this machine yet.", credit)
    st.caption(plain(f"No connection? {fetch.how_to_supply(known)}".replace("`", "")))
    if st.button("Download", type="primary", icon=":material/download:"):
        obtain(known.name)
        st.rerun()
    return None


def obtain(name: str) -> None:
    """Download a catalogue corpus and read it, with a progress bar."""
    bar = st.progress(0.0, plain(f"Downloading {name}"))

    def show(share: float) -> None:
        bar.progress(share, plain(f"{'Downloading' if share < 1 else 'Reading'} {name}"))

    library.record(name, show)


def statistics(record: Record) -> None:
    from bioshift.corpora import statistics as tables

    info = record.info
    credit = [info.credit, info.licence and f"Licence: {info.licence}"]
    finding(tables.summary(info), "".join(f"{part}. " for part in credit if part))
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("In brief")
        show_table(tables.overview([info]), f"{info.name} statistics", height="content")
    with right:
        st.subheader("Mentions")
        show_table(tables.entity_table(info.id), f"{info.name} mentions")
    relations = tables.relation_table(info.id)
    if len(relations):
        st.subheader("Relations, and the length of their contexts")
        st.caption(tables.CONTEXT_NOTE)
        whole = {column: "%d" for column in relations if column.startswith("Longest")}
        show_table(relations, f"{info.name} relations", formats=whole, height="content")
    _actions(info)


def _actions(info: CorpusInfo) -> None:
    if read_only():
        return
    with st.container(horizontal=True):
        for label, format_name, suffix in (
            ("JSONL", "jsonl", "jsonl"),
            ("BioC JSON", "bioc", "json"),
        ):
            st.download_button(
                f"Export as {label}",
                partial(_exported, info.name, format_name),
                f"{file_stem(info.name)}.{suffix}",
                on_click="ignore",
                disabled=text_hidden(),
            )
        with st.popover("Remove"):
            st.markdown("Studies that used this corpus will still open. Your own files stay.")
            if st.button(plain(f"Remove {info.name}"), type="primary"):
                st.toast(plain(retention.remove(info.name)))
                open_corpus(info.name, "Catalogue")


def _exported(name: str, format_name: str) -> str:
    return "".join(exporting.WRITERS[format_name](library.load_named(name)))


def health(record: Record) -> None:
    from bioshift.health import checks as corpus_health

    info = record.info
    with st.spinner("Checking the corpus"):
        checks = corpus_health.health(info)
    finding(
        corpus_health.verdict(info, checks),
        f"Read {counted(sum(info.documents.values()), 'document')}, "
        f"{counted(info.mentions, 'mention')} and {counted(info.relations, 'relation')}. "
        f"Repairs: {sum(record.repairs.values()):,}. Problems: {len(record.problems):,}.",
    )
    _kept_text([each for each in retention.kept() if each.is_of(info.name)])
    if not read_only() and st.button(
        "Study this corpus", type="primary", icon=":material/science:"
    ):
        _study(info)
    with st.container(gap="xsmall"):
        for check in sorted(checks, key=lambda check: not check.warns):
            _check(check, info.name)
    _import_log(record)


def _study(info: CorpusInfo) -> None:
    task = (RELATIONS if info.schema.pairs else ENTITIES).name
    st.session_state[f"launch:corpora:{task}"] = [info.name]
    for key, value in {"show": "new", "task": task, "preset": "quick"}.items():
        remember(key, value)
    st.switch_page("pages/studies.py")


def _check(check: "Check", name: str) -> None:
    mark = ":orange[:material/warning:]" if check.warns else ":green[:material/check_circle:]"
    title, words, more = st.container(border=True).columns([3, 8, 1.3], vertical_alignment="center")
    title.markdown(f"{mark} **{check.name}**")
    words.markdown(plain(check.finding))
    if len(check.details) and not (text_hidden() and "Document" in check.details):
        details = more.popover("Details", type="tertiary", key=check.name, on_change="rerun")
        if details.open:
            with details:
                show_table(check.details, f"{name} {check.name}", width=560)


def _import_log(record: Record) -> None:
    import pandas as pd

    if not (record.repairs or record.problems):
        return
    with st.expander("Repairs and problems of the import", expanded=bool(record.problems)):
        for kind, number in record.repairs.items():
            st.markdown(f"{plain(kind[0].upper() + kind[1:])}: **{number:,}**")
        if record.problems and text_hidden():
            st.caption("The problems quote the corpus, whose text is hidden.")
        elif record.problems:
            show_table(pd.DataFrame({"Problem": record.problems}), f"{record.info.name} problems")
