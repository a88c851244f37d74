"""Keeps what is derived from a study's results in its folder, until they or the mapping change."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from bioshift import workspace
from bioshift.studies import store
from bioshift.studies.study import Study
from bioshift.studies.type_mapping import shared_types

VERSION = 5  # raise it when the same predictions would give other scores or tables
Derived = TypeVar("Derived")


def finished(study: Study) -> frozenset[str]:
    """The study's finished evaluations. A result is checked once, which keeps a click quick."""
    results = workspace.folder("results")
    with os.scandir(results) as entries:
        present = {entry.name: entry.inode() for entry in entries}
    wanted = {cell.evaluation for cell in study.cells} & present.keys()
    return frozenset(name for name in wanted if _is_whole(str(results), name, present[name]))


@lru_cache(maxsize=200_000)
def _is_whole(_folder: str, result_id: str, _inode: int) -> bool:
    return store.is_finished(result_id)


def state(study: Study) -> str:
    """Changes whenever anything derived from the study would."""
    entities = study.design.task == "entities"
    mapping = [shared_types(corpus) for corpus in study.corpora.values() if entities]
    return workspace.digest([VERSION, study.id, sorted(finished(study)), mapping])


def cached(
    study: Study,
    name: str,
    compute: Callable[[Study], Derived],
    write: Callable[[Derived, Path], object],
    read: Callable[[Path], Derived],
) -> Derived:
    with suppress(OSError, ValueError):
        if store.sealed(path := study.folder / f"{name}-{state(study)}"):
            return read(path)
    _is_whole.cache_clear()  # they are about to be read
    path = study.folder / f"{name}-{state(study)}"
    value = compute(study)
    if path.name.endswith(state(study)):  # else a run ended meanwhile
        with suppress(OSError):  # a workspace that cannot be written to can still be read
            for outdated in study.folder.glob(f"{name}-*"):
                shutil.rmtree(outdated)
            with workspace.staged(path) as draft:
                draft.mkdir()
                write(value, draft)
                store.seal(draft)
    return value
