"""Remove a corpus without breaking the studies that used it."""

from bioshift.corpora import store
from bioshift.errors import UserError
from bioshift.studies import study


def remove(name: str) -> str:
    """Returns what became of its text, in a sentence."""
    if not store.find(name):
        raise UserError(f"No corpus named {name!r} is imported. See `bioshift corpus list`.")
    in_use = {info.id for found in study.stored() for info in found.corpora.values()}
    if store.remove(name, in_use):
        return f"Removed {name} and deleted its text from the workspace."
    return (
        f"Removed {name}. Its text stays in the workspace while a study or another corpus uses it."
    )
