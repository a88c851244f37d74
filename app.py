"""The dashboard's navigation. Start it with `bioshift serve`."""

import streamlit as st
from starlette.middleware import Middleware

from bioshift.dashboard import shell, warm_up
from bioshift.dashboard.access import TokenGuard
from bioshift.dashboard.text import show_user_error, user_errors

# file in pages/: (title, Material icon)
PAGES = {
    "overview": ("Overview", "home"),
    "corpora": ("Corpora", "library_books"),
    "studies": ("Studies", "science"),
    "transfer": ("Transfer", "grid_on"),
    "shift": ("Domain shift", "scatter_plot"),
    "compare": ("Compare models", "leaderboard"),
    "errors": ("Errors", "troubleshoot"),
    "try_it": ("Try it", "edit_note"),
}


def main() -> None:
    shell.dress()
    pages = [
        st.Page(f"pages/{name}.py", title=title, icon=f":material/{icon}:")
        for name, (title, icon) in PAGES.items()
    ]

    def front_door() -> None:
        """Streamlit's default page has no address of its own, so none of ours is the default."""
        st.switch_page(pages[0], query_params=st.query_params.to_dict())

    page = st.navigation([st.Page(front_door, default=True, visibility="hidden"), *pages])
    shell.sidebar()
    with warm_up.around_page(), user_errors():
        page.run()


# With a callable, a deep link goes through main() even on a server that has just started.
app = st.App(main, middleware=[Middleware(TokenGuard)], on_script_error=show_user_error)
