"""The Try it page's fields. The text lives in the session alone, and never in the URL."""

from collections import Counter

import streamlit as st

from bioshift.corpora.model import Mention
from bioshift.dashboard.text import plain
from bioshift.dashboard.try_it import marking
from bioshift.dashboard.view import choice, recall, text_hidden
from bioshift.studies import study as studies
from bioshift.studies.stored_models import StoredModel
from bioshift.wording import task_name

LONGEST_TEXT = 20_000  # characters
TYPES_IN_VIEW = 4
BY_HAND = "typed"
TEXT, EXAMPLE, PHRASES = "try:text", "try:example", "try:phrases:"


def labels(models: dict[str, StoredModel]) -> dict[str, str]:
    short = {run: f"{task_name(m.run.task)}: {m.label}" for run, m in models.items()}
    uses = Counter(short.values())
    return {
        run: f"{label} ({models[run].study.title})" if uses[label] > 1 else label
        for run, label in short.items()
    }


def of_chosen_study(models: dict[str, StoredModel]) -> str | None:
    """The first model of the study that the other pages show."""
    chosen = next((study for study in studies.stored() if study.id == recall("study")), None)
    return next((run for run in models if chosen and run in chosen.runs), None)


def text_field(model: StoredModel) -> str:
    shown = st.session_state.get(EXAMPLE)
    if shown and text_hidden() and shown.is_behind(st.session_state.get(TEXT, "")):
        _fill("", {})
    text = st.text_area(
        "Text",
        height=190,
        placeholder="Paste an abstract, a note or a post.",
        key=TEXT,
        persist_state="session",
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Run", type="primary", icon=":material/play_arrow:")
        st.button(
            "Another example" if shown else "Show an example",
            on_click=_next_example,
            args=(model,),
            disabled=text_hidden(),
            help="Examples are corpus text, which is hidden." if text_hidden() else None,
        )
    is_example = shown and shown.text.split() == text.split()
    st.caption(
        plain(f"From {shown.origin}.")
        if shown and is_example
        else "The text stays on this machine, and is not stored."
    )
    return text


def _next_example(model: StoredModel) -> None:
    if example := marking.example_after(st.session_state.get(EXAMPLE), model):
        st.session_state[EXAMPLE] = example
        _fill(example.text, example.typed)
    else:
        st.toast("This model's corpus has no suitable sentence outside its training split.")


def _fill(text: str, typed: dict[str, str]) -> None:
    old = {key: "" for key in st.session_state if str(key).startswith(PHRASES)}
    st.session_state.update(old | {PHRASES + kind: words for kind, words in typed.items()})
    st.session_state[TEXT] = text


def entity_model(models: dict[str, StoredModel]) -> StoredModel | None:
    """The model that is to find the mentions, unless the user marks them."""
    finders = {run: model for run, model in models.items() if not model.task.relates_mentions}
    if not finders:
        return None
    words = {BY_HAND: "The words that I type below"} | labels(finders)
    return finders.get(choice("Mentions", words, "mentions", format_func=words.__getitem__))


def typed_mentions(model: StoredModel, text: str) -> list[Mention]:
    uses = Counter(kind for pair in model.schema.pairs for kind in pair)
    kinds = [kind for kind, _ in uses.most_common()]
    typed = {kind: _phrases(kind) for kind in kinds[:TYPES_IN_VIEW]}
    if rest := kinds[TYPES_IN_VIEW:]:
        with st.expander("Other types"):
            typed |= {kind: _phrases(kind) for kind in rest}
    mentions, absent = marking.marked(text[:LONGEST_TEXT], typed)
    if absent and text.strip():
        st.warning(plain(f"Not in the text as whole words: {'; '.join(absent)}."))
    return mentions


def _phrases(kind: str) -> str:
    return st.text_input(
        plain(kind),
        placeholder="Words from the text, separated by commas",
        max_chars=2000,
        key=PHRASES + kind,
        persist_state="session",
    )


def pairs_wanted(model: StoredModel) -> str:
    pairs = [f"{a} with {b}" for a, b in model.schema.pairs]
    more = f", and {len(pairs) - 4} more" if len(pairs) > 4 else ""
    where = "in one sentence" if model.run.sources[0].rule == "sentence" else "close together"
    where = where if model.task.has_rules else "anywhere in the text"
    return f"This model pairs mentions that stand {where}: {', '.join(pairs[:4])}{more}."
