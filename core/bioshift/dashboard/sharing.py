"""The Share menu of the pages of results: a report, a pack, and opening another's pack."""

import streamlit as st

from bioshift.dashboard.text import show_user_error
from bioshift.dashboard.view import read_only, remember
from bioshift.errors import UserError
from bioshift.reporting.figures.theme import file_stem
from bioshift.reporting.sharing import packs
from bioshift.scoring.results import Results

UPLOADS = "packs-uploaded"  # counts them, so that the uploader empties after each


def share_menu(results: Results) -> None:
    with st.popover("Share", icon=":material/ios_share:", width="stretch"):
        if results.cells.f1.notna().any():
            _downloads(results)
        else:
            st.caption("This study has no score to share yet.")
        if not read_only():
            _upload()
            if results.about.origin == "packed":
                st.button("Remove this opened study", on_click=_remove, args=(results.about.id,))


def _downloads(results: Results) -> None:
    def pack() -> bytes:
        from bioshift.reporting.sharing import exchange

        return exchange.pack(results, maps="stored")

    def report() -> bytes:
        from bioshift.reporting.report import report

        return report(results, maps="stored")

    stem = file_stem(results.about.design.name or results.about.id)
    files = {"Report, for any browser": (report, ".html", "text/html")}
    if results.about.origin != "published":
        files["Pack, for another dashboard"] = (pack, packs.SUFFIX, "application/zip")
    for label, (content, suffix, mime) in files.items():
        options = {"on_click": "ignore", "icon": ":material/download:", "width": "stretch"}
        st.download_button(label, content, stem + suffix, mime, **options)  # type: ignore[arg-type]
    st.caption(
        "You get scores and the maps computed so far.  \nNo corpus text, document id or path."
    )


def _upload() -> None:
    uploads = st.session_state.get(UPLOADS, 0)
    file = st.file_uploader(
        "Open a packed study",
        packs.SUFFIX,
        key=f"pack:{uploads}",
        max_upload_size=packs.MAX_BYTES >> 20,
    )
    if not file:
        return
    from bioshift.reporting.sharing import exchange

    try:
        remember("study", exchange.take_in(file.getvalue(), file.name).about.id)
    except UserError as error:
        show_user_error(error)
    else:
        st.session_state[UPLOADS] = uploads + 1
        st.rerun()


def _remove(study_id: str) -> None:
    packs.remove(study_id)
    remember("study", "")
