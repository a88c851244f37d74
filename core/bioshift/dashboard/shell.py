"""What surrounds every page."""

import json
from pathlib import Path

import streamlit as st

from bioshift.dashboard import hide_text
from bioshift.dashboard.view import read_only
from bioshift.reporting.figures.theme import TEMPLATE

ASSETS = Path(__file__).parent / "assets"


def dress() -> None:
    # Without an icon of our own, the browser would fetch each page's icon from Google.
    st.set_page_config(page_icon=str(ASSETS / "icon.svg"), layout="wide", initial_sidebar_state=232)
    st.logo(str(ASSETS / "logo.svg"), icon_image=str(ASSETS / "icon.svg"), size="large")
    st.html(ASSETS / "page.css")


def sidebar() -> None:
    with st.sidebar:
        hide_text.show_switch()
        if read_only():
            st.caption("Read-only: nothing can be launched, imported or deleted here.")
        script = (ASSETS / "page.js").read_text().replace("LIGHT_TEMPLATE", json.dumps(TEMPLATE))
        st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)
