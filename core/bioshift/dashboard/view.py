"""The view: choices that live in the URL, so that a link or a refresh shows the same thing.

A choice also follows the user from page to page, wherever the same key offers the same option.
"""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import streamlit as st

from bioshift.dashboard import hide_text
from bioshift.dashboard.text import plain

Option = TypeVar("Option")


def recall(key: str) -> str | None:
    """The URL's value for `key`, or else the last one that it had on any page."""
    return st.query_params.get(key, st.session_state.get(f"view:{key}"))


def remember(key: str, value: object) -> None:
    """Put a value in the URL. Before its widget is drawn, this sets the widget too."""
    st.session_state[f"view:{key}"] = str(value)
    if st.query_params.get(key) != str(value):
        st.query_params[key] = str(value)


def choice(
    label: str,
    options: Iterable[Option],
    key: str,
    *,
    default: Option | None = None,
    format_func: Callable[[Option], str] = str,
    buttons: bool = False,
    **widget_options: Any,
) -> Option:
    """A drop-down list, or a row of buttons. `?key=` holds `str(option)`; labels stay text.

    There must be at least one option. The default is the first.
    """
    by_name = {str(option): option for option in options}
    name = next(name for name in (recall(key), str(default), *by_name) if name in by_name)
    labels = {name: format_func(option) for name, option in by_name.items()}
    uses = Counter(labels.values())  # Streamlit tells options apart by their labels alone
    labels |= {name: f"{text} ({name})" for name, text in labels.items() if uses[text] > 1}
    if buttons:
        labels = {name: plain(text) for name, text in labels.items()}
        widget_options["required"] = True
    widget: Any = st.segmented_control if buttons else st.selectbox
    widget(label, list(by_name), format_func=labels.get, **_bound(key, name), **widget_options)
    return by_name[str(name)]


def switch(label: str, key: str, *, default: bool = False, **widget_options: Any) -> bool:
    is_on = (recall(key) or str(default)) == "True"
    st.toggle(label, **_bound(key, is_on, in_url=recall(key) is not None), **widget_options)
    return is_on


def _bound(key: str, value: object, in_url: bool = True) -> dict[str, Any]:
    """Arguments that give a widget its value, and send its changes to the URL."""
    widget_key = f"widget:{key}"
    st.session_state[widget_key] = value
    if in_url:
        remember(key, value)
    return {"key": widget_key, "on_change": lambda: remember(key, st.session_state[widget_key])}


def read_only() -> bool:
    """Under `--read-only`, a page draws nothing that launches, imports, edits or deletes."""
    return os.environ.get("BIOSHIFT_READ_ONLY") == "1"


def text_hidden() -> bool:
    """Whether the sidebar's switch is on. A page then sends no corpus text, even in a hover."""
    return hide_text.is_on()


def named_choice(label: str, names: Mapping[str, str], key: str, **options: Any) -> str:
    return choice(label, names, key, format_func=names.__getitem__, **options)


def controls() -> Any:
    return st.container(horizontal=True, vertical_alignment="bottom", gap="medium")


def arrow_link(label: str, page: str, view: Mapping[str, str]) -> None:
    """A link to another page, with these choices in its URL."""
    arrow = ":material/arrow_forward:"
    st.page_link(
        f"pages/{page}.py", label=label, icon=arrow, icon_position="right", query_params=view
    )
