"""The editor of the mapping from corpora's own types to shared ones."""

import pandas as pd
import streamlit as st

from bioshift.dashboard.text import finding, user_errors
from bioshift.dashboard.view import read_only
from bioshift.scoring.results import Results
from bioshift.studies import study as studies
from bioshift.studies import type_mapping
from bioshift.wording import counted, listed


def edit_type_mapping(results: Results) -> None:
    study = studies.load(results.about.id)
    mapping = type_mapping.for_labels(study.task)
    rows = [
        (name, own, mapping.of(corpus).get(own, ""))
        for name, corpus in study.corpora.items()
        for own in mapping.own(corpus.schema)
    ]
    table = pd.DataFrame(rows, columns=["Corpus", "Own type", "Shared type"])
    holders = table[table["Shared type"] != ""].groupby("Shared type").Corpus.nunique()
    shared = list(holders.index[holders > 1])
    finding(
        f"Two or more of these corpora share {counted(len(shared), 'type')}: {listed(shared)}."
        if shared
        else "These corpora share no type, so no cell between two of them can be scored.",
        "Give two types the same shared name to compare them, or clear one to leave it out. Saving "
        "scores the stored predictions again, in every study of these corpora, and trains nothing."
        + (
            " A pooled model keeps the types that it was trained on." if study.design.pooled else ""
        ),
    )
    table["Also in"] = [
        ", ".join(table.Corpus[(table["Shared type"] == kind) & (table.Corpus != name)].unique())
        if kind
        else ""
        for name, _, kind in rows
    ]
    with st.form("type-mapping", border=False):
        edited = st.data_editor(
            table,
            key=f"type-mapping:{study.id}:{hash(tuple(rows))}",
            disabled=read_only() or ["Corpus", "Own type", "Also in"],
            hide_index=True,
            height="content" if len(table) <= 20 else 600,
        )
        if st.form_submit_button("Save and score again", type="primary", disabled=read_only()):
            changed = edited.fillna("")[edited["Shared type"] != table["Shared type"]]
            with user_errors():
                for name, own, kind, _ in changed.itertuples(index=False):
                    mapping.edit(study.corpora[name].name, {own: kind})
                st.rerun()
