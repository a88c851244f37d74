"""Imports what pages need while nobody waits for it: as the browser loads, and then as the first
page is read."""

import pkgutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from bioshift import dashboard

FOR_THE_FIRST_PAGE = ("bioshift.dashboard.study_picker", "bioshift.dashboard.overview.content")
LIBRARIES = ("scipy.special", "scipy.stats", "sklearn.linear_model", "sklearn.feature_extraction")
DRAWING_SECONDS = 0.7  # the browser's, once the first page has run
PATIENCE_SECONDS = 2

_turn = threading.Lock()  # two threads that import one library can find it half made
_page_has_run = threading.Event()


def begin() -> None:
    _importer.start()


@contextmanager
def around_page() -> Iterator[None]:
    has_turn = _importer.is_alive() and _turn.acquire(timeout=PATIENCE_SECONDS)
    try:
        yield
        _page_has_run.set()
    finally:
        if has_turn:
            _turn.release()


def _import_all() -> None:
    _import(*FOR_THE_FIRST_PAGE)
    _page_has_run.wait()
    time.sleep(DRAWING_SECONDS)
    modules = pkgutil.walk_packages(dashboard.__path__, f"{dashboard.__name__}.")
    _import(*(module.name for module in modules), *LIBRARIES)


def _import(*names: str) -> None:
    for name in names:
        with _turn:
            import_module(name)
        time.sleep(0.001)  # lets a waiting page in


_importer = threading.Thread(target=_import_all, daemon=True)
