"""The import form, with a column mapper for tables."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

import streamlit as st

from bioshift.corpora import files as archives
from bioshift.corpora import importing, reading
from bioshift.corpora.catalogue import catalogue
from bioshift.corpora.draft import Log
from bioshift.corpora.files import File
from bioshift.corpora.formats import FORMATS
from bioshift.corpora.formats.columns import ROLES, Mapping, map_columns, sheets_of
from bioshift.corpora.model import DOMAINS
from bioshift.corpora.tables import Sheet
from bioshift.dashboard.corpora.views import open_corpus
from bioshift.dashboard.text import finding, plain, user_errors
from bioshift.dashboard.view import choice, text_hidden
from bioshift.errors import UserError
from bioshift.studies import retention

SOURCES = ("Files", "A folder", "A path on this machine")
MAIN_ROLES = ("text", "id", "start", "end", "mention", "label")
MOST_MAPPED, PREVIEW_ROWS = 4, 3


def import_form() -> None:
    finding(
        "Import the files that you have: their format is recognised, and every mention is checked.",
        "PubTator, BioC, brat, CoNLL, ChemProt, interaction XML, JSONL, CSV, TSV or xlsx; "
        "loose or in an archive. They stay on the machine that runs bioshift.",
    )
    files = _files()
    if not files:
        return
    summary, mapper, about, more = (st.container() for _ in range(4))
    with more.expander("Format, groups and credit"):
        left, right = st.columns(2)
        format_name = left.selectbox("Format", FORMATS, None, placeholder="Recognise it") or ""
        pattern = left.text_input(
            "Group by a pattern in the name",
            placeholder=r"(\d+)_",
            help=r"Keeps a patient's notes in one split. For 12\_3.txt, `(\d+)_` finds patient 12.",
        )
        column = left.text_input("Or group by a column or key", placeholder="patient")
        credit = right.text_input("Credit", placeholder="Who labelled it")
        licence = right.text_input("Licence")
        overwrite = right.checkbox("Replace the corpus that has this name")
    with about.container(horizontal=True):
        st.session_state.setdefault("import:name", _suggested_name(files))
        name = st.text_input("Name", key="import:name", max_chars=importing.MAX_NAME)
        known = catalogue().get(name.strip().lower())
        domain = st.segmented_control(
            "Text domain", DOMAINS, default=known.domain if known else DOMAINS[0], required=True
        )
    with summary:
        claimed = reading.recognise(files, format_name, Log())
        taken = sum(map(len, claimed.values()))
        st.caption(f"Format: {' and '.join(claimed)}. Files to read: {taken:,} of {len(files):,}.")
    with mapper:
        columns = _mapper(claimed.get("table", []))
    if st.button("Import and check", type="primary"):
        options = reading.Options(format_name, columns, column, pattern)
        said = {"domain": domain or "", "credit": credit, "licence": licence}
        with user_errors(), _discreet(), st.spinner("Reading the files"):
            record = importing.add(files, name, options, overwrite=overwrite, **said)
            retention.sweep()
            del st.session_state["import:files"]
            open_corpus(record.info.name, "Health")


@contextmanager
def _discreet() -> Iterator[None]:
    """A reader's error may quote the files."""
    try:
        yield
    except UserError as error:
        if not text_hidden():
            raise
        raise UserError(
            "The import failed. Its message may quote the corpus, whose text is hidden. "
            "Switch that off, and import again."
        ) from error


def _files() -> list[File]:
    """Unpacked once for each choice of files, and not at every click."""
    source = choice("From", SOURCES, "from", buttons=True, label_visibility="collapsed")
    uploads, path = [], ""
    if source == SOURCES[2]:
        path = st.text_input("Path of a file, folder or archive").strip().strip('"')
    else:
        uploads = st.file_uploader(
            source,
            accept_multiple_files="directory" if source == SOURCES[1] else True,
            label_visibility="collapsed",
        )
    identity = [path, *(upload.file_id for upload in uploads)]
    if st.session_state.get("import:files", [None])[0] != identity:
        given = [File(PurePosixPath(upload.name), upload.getvalue()) for upload in uploads]
        files = archives.gather([Path(path)]) if path else archives.unpack(given)
        st.session_state["import:files"] = identity, files
        st.session_state["import:sheets"] = {}
    return st.session_state["import:files"][1]


def _suggested_name(files: list[File]) -> str:
    path = files[0].path
    return re.sub(r"\..*", "", path.name if len(files) == 1 else path.parts[0])[
        : importing.MAX_NAME
    ]


def _mapper(tables: list[File]) -> Mapping:
    """One set of choices for each header. Only those that differ from the guess are returned."""
    read = st.session_state["import:sheets"]
    alike: dict[tuple[str, ...], list[tuple[File, Sheet]]] = {}
    for file in tables:
        if file not in read:
            read[file] = sheets_of(file, {})
        for sheet in read[file]:
            alike.setdefault(tuple(sheet.header), []).append((file, sheet))
    chosen: Mapping = {}
    for group in list(alike.values())[:MOST_MAPPED]:
        changed = _map_sheet(*group[0])
        for file, _ in group:
            chosen |= {f"{file.path.name}:{role}": column for role, column in changed.items()}
    return chosen


def _map_sheet(file: File, sheet: Sheet) -> Mapping:
    import pandas as pd

    guessed, changed = map_columns(sheet, {}), {}
    with st.container(border=True):
        st.markdown(f"**The columns of {plain(file.path.name)}** {plain(sheet.name)}")
        if not text_hidden():
            rows = [cells for _, cells in sheet.rows[:PREVIEW_ROWS]]
            st.dataframe(pd.DataFrame(rows, columns=sheet.header), hide_index=True)
        main = st.columns(len(MAIN_ROLES))
        is_used = bool(guessed.keys() - set(MAIN_ROLES))
        others = st.expander("Relations, splits and groups", expanded=is_used)
        rest = [role for role in ROLES if role not in MAIN_ROLES]
        rest.sort(key=lambda role: not role.startswith(("head", "tail")))
        slots = [*main, *(slot for _ in range(0, len(rest), 4) for slot in others.columns(4))]
        for role, slot in zip([*MAIN_ROLES, *rest], slots, strict=False):
            key = f"column:{file.path}:{hash(tuple(sheet.header))}:{role}"
            options = ["", *sheet.header]
            column = slot.selectbox(
                ROLES[role][0],
                options,
                options.index(guessed.get(role, "")),
                format_func=lambda name: name or "–",
                key=key,
            )
            if column != guessed.get(role, ""):
                changed[role] = column
    return changed
