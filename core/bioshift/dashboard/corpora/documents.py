"""The document browser: each text with its mentions and relations."""

import re
from itertools import cycle

import streamlit as st

from bioshift.corpora import library
from bioshift.corpora.model import SPLITS, Document, Schema
from bioshift.corpora.store import Record
from bioshift.dashboard.show import show_table
from bioshift.dashboard.text import Highlight, finding, marked_up
from bioshift.dashboard.view import choice, text_hidden
from bioshift.reporting.figures.theme import MUTED, PALETTE

MOST_CHARACTERS = 100_000


def documents(record: Record) -> None:
    if text_hidden():
        finding("Corpus text is hidden.", "Turn off the sidebar's switch to read documents.")
        return
    info = record.info
    heading = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        wanted = st.text_input("Search", placeholder="Words or an id").strip().lower()
        split = choice("Split", ["all", *SPLITS], "split", buttons=True)
        found = [
            document
            for document in library.load(info.id).documents
            if split in ("all", document.split)
            and (not wanted or wanted in document.id.lower() or wanted in document.text.lower())
        ]
        if not found:
            with heading:
                finding("No document matches. Try other words, or all splits.")
            return
        found.sort(key=lambda document: document.id.lower() != wanted)
        key = f"document:{info.id}:{split}:{wanted}"
        number = st.number_input(f"Document, of {len(found):,}", 1, len(found), key=key, width=170)
    document = found[number - 1]
    with heading:
        relations = len(document.relations) + len(document.concept_relations)
        group = f", with the group {document.group}" if document.group != document.id else ""
        finding(
            f"Document {document.id} is in {document.split}{group}.",
            f"Mentions: {len(document.mentions):,}. Relations: {relations:,}. "
            "A dashed outline marks a type that the schema leaves out.",
        )
    _document(document, info.schema)


def _document(document: Document, schema: Schema) -> None:
    import pandas as pd

    from bioshift.corpora.statistics import nearest_mentions

    colours = dict(zip(schema.entity_types, cycle(PALETTE)))
    highlights = []
    for mention in document.mentions:
        kind = schema.studied_type(mention)
        label, colour = kind or mention.type, colours.get(kind or "", MUTED)
        highlights += [
            Highlight(start, end, label, colour, dashed=kind is None)
            for start, end in mention.fragments or [(mention.start, mention.end)]
            if end <= MOST_CHARACTERS
        ]
    rows = [
        (
            document.text[pair[0].start : pair[0].end],
            kind,
            document.text[pair[1].start : pair[1].end],
        )
        for kind, pair in nearest_mentions(document, schema)
        if pair
    ]
    text, side = st.columns([3, 2], gap="large") if rows else (st.container(), st.container())
    page = marked_up(document.text[:MOST_CHARACTERS], highlights)
    text.html(re.sub(r"\s*\n\s*", "\n", page).replace('">\n', '">', 1))  # without its blank lines
    if len(document.text) > MOST_CHARACTERS:
        text.caption(f"These are the first {MOST_CHARACTERS:,} characters.")
    if rows:
        with side:
            table = pd.DataFrame(rows, columns=["Mention", "Studied relation", "Other mention"])
            show_table(table, f"relations of {document.id}")
