"""The Streamlit renderer of blocks, and a subpackage for each page."""
