"""The schema editor: which types are studied, and which pairs of them can be related."""

from dataclasses import replace
from functools import lru_cache
from itertools import combinations_with_replacement

import streamlit as st

from bioshift.corpora import importing, library, schemas
from bioshift.corpora.model import DOMAINS, Schema
from bioshift.corpora.store import Record
from bioshift.dashboard.text import finding, user_errors
from bioshift.dashboard.view import read_only

MOST_TYPES_TO_PAIR = 50  # with more, only the pairs that the corpus relates are offered


def schema(record: Record) -> None:
    info, current = record.info, record.info.schema
    documents = library.load(info.id).documents
    heading, key = st.container(), f"schema:{info.name}:{info.id}"
    types, relations = st.columns(2, gap="large")
    with types:
        st.subheader("Entity types")
        edited = _types(current, _mention_types(info.id), key)
        domain = st.selectbox(
            "Text domain",
            DOMAINS,
            DOMAINS.index(info.domain),
            key=f"{key}:domain",
            disabled=read_only(),
        )
    if kinds := sorted({*schemas.relation_types(documents), *current.relation_types}):
        with relations:
            st.subheader("Relations")
            edited = _relations(edited, kinds, info.id, key)
    with heading:
        kept = "Studies that have run keep the schema that they used."
        finding(_coverage(edited, info.id), f"{_discarded(edited, record)} {kept}".strip())
    if read_only():
        return
    with st.container(horizontal=True), user_errors():
        unchanged = edited == current and domain == info.domain
        if st.button("Save", type="primary", disabled=unchanged):
            importing.edit(record, edited, domain)
            st.toast("Saved the schema.")
            st.rerun()
        if st.button("Back to the first schema"):
            importing.edit(record, importing.first_schema(record))
            for widget in [name for name in st.session_state if str(name).startswith("schema:")]:
                del st.session_state[widget]
            st.rerun()


@lru_cache(maxsize=16)
def _mention_types(corpus_id: str) -> dict[str, int]:
    return dict(schemas.mention_types(library.load(corpus_id).documents).most_common())


def _coverage(edited: Schema, corpus_id: str) -> str:
    studied = f"The schema studies {len(edited.entity_types)} of the entity types"
    counts = schemas.related_pairs(library.load(corpus_id).documents, edited)
    if not counts:
        return f"{studied} and no relation."
    covered = sum(counts[pair] for pair in edited.pairs) / counts.total()
    return f"{studied}. Its pairs cover {covered:.1%} of the studied relations between them."


def _discarded(edited: Schema, record: Record) -> str:
    from bioshift.tasks.relations import type_pairs

    if edited == record.info.schema:
        found = type_pairs.of(record.info.id)
    else:
        found = type_pairs.under(edited, library.load(record.info.id).documents)
    return found.sentence if found.pairs else ""


def _types(current: Schema, counts: dict[str, int], key: str) -> Schema:
    import pandas as pd

    names = {kind: current.merged_types.get(kind, kind) for kind in counts}
    table = pd.DataFrame(
        [(names[kind] in current.entity_types, kind, n, names[kind]) for kind, n in counts.items()],
        columns=["Studied", "Type in the files", "Mentions", "Studied as"],
    )
    fixed = read_only() or ["Type in the files", "Mentions"]
    table = st.data_editor(table, hide_index=True, disabled=fixed, key=f"{key}:types")
    st.caption("To merge types, give them one name under “Studied as”.")
    chosen = table["Studied as"].fillna("").str.strip()
    renamed = {kind: name or kind for kind, name in zip(counts, chosen, strict=True)}
    studied = {renamed[kind] for kind in table["Type in the files"][table["Studied"]]}
    absent = {old: new for old, new in current.merged_types.items() if old not in counts}
    follows = {names[kind]: renamed[kind] for kind in counts}
    pairs = [[follows.get(kind, kind) for kind in pair] for pair in current.pairs]
    studied |= set(current.entity_types) - set(names.values())
    return Schema.of(
        studied,
        current.relation_types,
        [pair for pair in pairs if set(pair) <= studied],
        current.meaning,
        absent | {old: new for old, new in renamed.items() if old != new},
        current.directed,
    )


def _relations(edited: Schema, kinds: list[str], corpus_id: str, key: str) -> Schema:
    import pandas as pd

    chosen = st.multiselect(
        "These count as related",
        kinds,
        edited.relation_types,
        key=f"{key}:kinds",
        wrap=True,
        disabled=read_only(),
    )
    directed = st.multiselect(
        "These have a direction",
        chosen,
        [kind for kind in edited.directed if kind in chosen],
        placeholder="None",
        help="In a typed study, a relation of these types is wrong if it is found backwards.",
        key=f"{key}:directed:{hash(tuple(chosen))}",
        disabled=read_only(),
    )
    meaning = st.text_input(
        "“Related” means",
        edited.meaning,
        placeholder="a drug or chemical causes a disorder",
        help="Corpora with the very same words here are taken to annotate the same relation.",
        key=f"{key}:meaning",
        disabled=read_only(),
    )
    edited = replace(edited, relation_types=tuple(chosen))
    counts = schemas.related_pairs(library.load(corpus_id).documents, edited)
    possible = {*counts, *edited.pairs}
    if len(edited.entity_types) <= MOST_TYPES_TO_PAIR:
        possible.update(combinations_with_replacement(edited.entity_types, 2))
    pairs = sorted(possible, key=lambda pair: (-counts[pair], pair))
    table = pd.DataFrame(
        [(pair in edited.pairs, *pair, counts[pair]) for pair in pairs],
        columns=["Can be related", "Type", "Other type", "Relations"],
    )
    fixed = read_only() or list(table.columns[1:])
    # Edits are kept by row number, so other rows need another key.
    table = st.data_editor(
        table, hide_index=True, disabled=fixed, key=f"{key}:{hash(tuple(pairs))}"
    )
    allowed = [pair for pair, ticked in zip(pairs, table["Can be related"], strict=True) if ticked]
    return Schema.of(
        edited.entity_types,
        chosen,
        allowed,
        " ".join(meaning.split()),
        edited.merged_types,
        directed,
    )
