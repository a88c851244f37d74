"""What transfers between biomedical corpora, why, and which differences are significant.

The names below come from `bioshift.api`, which is imported when one is first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bioshift.api import *  # noqa: F403

__all__ = [  # noqa: F405
    "Study",
    "UserError",
    "add_corpus",
    "crossval",
    "curve",
    "list_corpora",
    "list_studies",
    "load_corpus",
    "map_types",
    "open_study",
    "run",
    "transfer",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'bioshift' has no attribute {name!r}")
    return getattr(import_module("bioshift.api"), name)


def __dir__() -> list[str]:
    return __all__
