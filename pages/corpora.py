"""The catalogue, each corpus's statistics, health, documents and schema, and import."""

import streamlit as st

from bioshift.corpora import library
from bioshift.dashboard.corpora import views
from bioshift.dashboard.corpora.documents import documents
from bioshift.dashboard.corpora.import_form import import_form
from bioshift.dashboard.corpora.schema import schema
from bioshift.dashboard.view import choice, read_only

OF_ONE_CORPUS = {
    "Statistics": views.statistics,
    "Health": views.health,
    "Documents": documents,
    "Schema": schema,
}

st.title("Corpora")
entries = {entry.name: entry for entry in library.entries()}
usable = [name for name, entry in entries.items() if entry.status == "stored" or not read_only()]
tabs = ["Catalogue", *(OF_ONE_CORPUS if usable else []), *([] if read_only() else ["Import"])]
with st.container(horizontal=True):
    tab = choice("Show", tabs, "tab", buttons=True, label_visibility="collapsed")
    if tab in OF_ONE_CORPUS:
        at_hand = [name for name in usable if entries[name].status in ("stored", "available")]
        name = choice("Corpus", usable, "corpus", default=at_hand[0], label_visibility="collapsed")

if tab == "Catalogue":
    views.catalogue(list(entries.values()))
elif tab == "Import":
    import_form()
elif record := views.obtained(entries[name]):
    OF_ONE_CORPUS[tab](record)
