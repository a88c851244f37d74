"""The switch "Hide corpus text", which a cookie keeps for the whole browser.

Streamlit reads cookies only as a tab connects, and cannot write them. So assets/hide_text.js
writes the cookie when the switch is clicked, and reports each change of it, from whichever tab.
"""

from pathlib import Path

import streamlit as st

COOKIE, IN_URL = "bioshift-hide-text", "hide_text"
STATE, SWITCH = "hide-text", "hide-text-switch"
SCRIPT = Path(__file__).parent / "assets" / "hide_text.js"


def is_on() -> bool:
    if STATE not in st.session_state:
        # A link starts a session. Later, the address only holds what this tab once put there.
        asked = st.context.cookies.get(COOKIE), st.query_params.get(IN_URL)
        st.session_state[STATE] = "True" in asked
    return st.session_state[STATE]


def show_switch() -> None:
    """Draw the switch. Call this before any page runs, since it brings `is_on` up to date."""
    # The widget alone never switches off: its value can be older than another tab's click.
    assumed = is_on() or st.session_state.get(SWITCH, False)
    script = st.components.v2.component("hide_text", js=SCRIPT.read_text())
    reported = script(
        key="hide-text-script",
        data={"cookie": COOKIE, "hidden": assumed},
        on_hidden_change=lambda: None,
    ).get("hidden")
    hidden = assumed if reported is None else bool(reported)
    st.session_state[STATE] = st.session_state[SWITCH] = hidden
    st.toggle(
        "Hide corpus text",
        key=SWITCH,
        help="For a projector: pages show scores and figures, and no sentence or mention. "
        "It holds in every tab of this browser until you switch it off.",
    )
    if not hidden:
        st.query_params.pop(IN_URL, None)
    elif st.query_params.get(IN_URL) != "True":  # so that a copied address hides too
        st.query_params[IN_URL] = "True"
