"""Launch a study, and follow it."""

import streamlit as st

st.title("Studies")
