"""What went wrong, as a cause and a remedy."""

import traceback
from pathlib import Path

from bioshift.errors import UserError, causes, is_full_disk
from bioshift.studies import own_models
from bioshift.studies.status import FULL_DISK

NO_MEMORY = "Memory ran out. Close other programs and resume, or use a smaller batch size or model."
NO_MEMORY_WORDS = ("out of memory", "allocate memory", "bad_alloc")


def explain(error: BaseException) -> str:
    if is_full_disk(error):
        return FULL_DISK
    words = " ".join(map(str, causes(error))).lower()
    lacks_memory = any(isinstance(cause, MemoryError) for cause in causes(error))
    if lacks_memory or any(sign in words for sign in NO_MEMORY_WORDS):
        return NO_MEMORY
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, OSError) and error.filename:
        return f"Cannot use {error.filename}: {error.strerror}. Mend that, then resume the study."
    *_, place = frames = traceback.extract_tb(error.__traceback__)
    if theirs := [frame for frame in frames if own_models.is_copy(Path(frame.filename))]:
        return (
            f"{type(error).__name__} at line {theirs[-1].lineno} of your model's file, in "
            f"{theirs[-1].name}: {error}. Mend the file, and make the study again."
        )
    return (
        f"{type(error).__name__} in {place.name}: {error}. "
        "Resume the study to try again; if it recurs, please report it."
    )
