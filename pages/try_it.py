"""A trained model on pasted text."""

import streamlit as st

from bioshift.dashboard.text import finding
from bioshift.dashboard.try_it import form, model_process
from bioshift.dashboard.try_it.answer import show_answer
from bioshift.dashboard.view import choice, read_only
from bioshift.errors import UserError
from bioshift.studies import stored_models

heading, picker = st.columns([2, 3], gap="medium", vertical_alignment="bottom")
heading.title("Try it")
models = stored_models.available()
if not models:
    finding(
        "There is no trained model to try yet.",
        "Each finished run of a transfer study appears here. Cross-validation keeps no weights.",
    )
    if not read_only():
        st.page_link("pages/studies.py", label="Launch a study", icon=":material/science:")
    st.stop()

with picker:
    labels, usual = form.labels(models), form.of_chosen_study(models)
    model = models[choice("Model", models, "run", default=usual, format_func=labels.__getitem__)]
is_relations = model.task.relates_mentions
types = model.paired_types if is_relations else list(model.schema.entity_types)
pairs_wanted = form.pairs_wanted(model) if is_relations else ""

fields, answer = st.columns([2, 3], gap="medium")
with fields:
    text = form.text_field(model)
    entities = form.entity_model(models) if is_relations else None
    is_marked_by_hand = is_relations and not entities
    mentions = form.typed_mentions(model, text) if is_marked_by_hand else []

with answer:
    if len(text) > form.LONGEST_TEXT:
        raise UserError(
            f"This text has {len(text):,} characters, and this page takes "
            f"{form.LONGEST_TEXT:,}. Save it as a file and use `bioshift predict`."
        )
    if not text.strip():
        what = "which mentions are related" if is_relations else "the mentions that the model finds"
        finding(
            f"Paste some text, or take an example, to see {what}.",
            pairs_wanted or f"It looks for {', '.join(types)}.",
        )
        model_process.warm(model)
    elif is_marked_by_hand and not mentions:
        finding("Now type the words that are mentions, under their types.", pairs_wanted)
    else:
        with st.spinner("Loading the model"):
            reply = model_process.ask(model, text, mentions, entities)
        show_answer(text, reply, types, pairs_wanted)
