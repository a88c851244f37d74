"""The text that a model trained here has read, so that no study scores it on that text.

The record is hashes, from which short ids and guessed sentences can be recovered. So it stays in
the workspace, and finds the model's folder again by its weights, wherever that is copied.

seen-text/weights-HASH   written when a model is adapted or exported
seen-text/REVISION       a copy, made when a study names the model
"""

from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from bioshift import workspace
from bioshift.errors import UserError
from bioshift.models.encoders import ENCODERS
from bioshift.models.model_files import TEXT_RECORD


class TrainingText(NamedTuple):
    """What an encoder and its ancestors have read since they were published."""

    documents: frozenset[str] = frozenset()  # as `corpora.overlap` hashes them
    passages: frozenset[str] = frozenset()  # as `corpora.passages` does
    is_complete: bool = True  # false if an ancestor came without a record


def of(revision: str) -> TrainingText | None:
    """The workspace's record for the checkpoint with this revision, or None."""
    file = _file(revision)
    return _read(file, revision) if file.is_file() else None


def is_known(location: str, revision: str) -> bool:
    """Whether the catalogue or a record says what the checkpoint was trained on."""
    if record := of(revision):
        return record.is_complete
    return any(location == encoder.hub_id for encoder in ENCODERS.values())


def keep(
    weights_id: str,
    parent: tuple[str, str],
    documents: Iterable[str],
    passages: Iterable[str] = (),
) -> None:
    """Record that new weights have read this text and their parent's (location, revision)."""
    earlier = of(parent[1]) or TrainingText()
    more = earlier.documents.union(documents), earlier.passages.union(passages)
    _write(_file(f"weights-{weights_id}"), TrainingText(*more, is_known(*parent)))


def recognise(folder: Path, revision: str, weights_id: Callable[[], str]) -> None:
    """Give a checkpoint its record, if there is one. `weights_id` is called only if it may be."""
    if _file(revision).exists():
        return
    file = folder / TEXT_RECORD
    if not file.exists() and any(_file("").glob("weights-*")):
        file = _file(f"weights-{weights_id()}")
    if file.exists():
        _read(file, revision)  # a damaged one is refused
        workspace.write_file(_file(revision), file.read_bytes())


def copies() -> list[Path]:
    """The files of the records that studies use, each named by its checkpoint's revision."""
    return list((workspace.home() / "seen-text").glob("[0-9a-f]*"))


def _file(name: str) -> Path:
    return workspace.folder("seen-text") / name


def _write(file: Path, text: TrainingText) -> None:
    hashes = {"documents": sorted(text.documents), "passages": sorted(text.passages)}
    workspace.write_json(file, hashes | {"is_complete": text.is_complete})


@lru_cache(maxsize=8)
def _read(file: Path, _revision: str) -> TrainingText:
    try:
        stored = workspace.read_json(file)
        hashes = frozenset(stored["documents"]), frozenset(stored["passages"])
        return TrainingText(*hashes, stored.get("is_complete", True))
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(
            f"{file} is damaged, so the text that a model has read is unknown. "
            "Restore it, or delete it to score the model without that check."
        ) from error
