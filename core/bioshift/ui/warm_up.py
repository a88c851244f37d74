"""Imports what pages need while nobody waits for it: as the browser loads, and then as the first
page is read."""

import pkgutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from bioshift import ui

FOR_THE_FIRST_PAGE = ("bioshift.ui.study_picker", "bioshift.ui.overview")
LIBRARIES = ("scipy.stats", "sklearn.linear_model", "sklearn.feature_extraction")

_importing, _page_drawn = threading.Lock(), threading.Event()


def begin() -> None:
    threading.Thread(target=_import_all, daemon=True).start()


@contextmanager
def around_page() -> Iterator[None]:
    with _importing:  # two threads that import one library can find it half made
        pass
    yield
    _page_drawn.set()


def _import_all() -> None:
    _import(*FOR_THE_FIRST_PAGE)
    _page_drawn.wait()
    pieces = pkgutil.iter_modules(ui.__path__, f"{ui.__name__}.")
    _import(*(piece.name for piece in pieces), *LIBRARIES)


def _import(*names: str) -> None:
    with _importing:
        for name in names:
            import_module(name)
