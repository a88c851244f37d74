"""What went wrong, as a cause and a remedy."""

import errno
import traceback

from bioshift.errors import UserError
from bioshift.studies.status import FULL_DISK

NO_MEMORY = "Memory ran out. Close other programs and resume, or use a smaller batch size or model."
FULL_DISK_CODES = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}
FULL_DISK_WORDS = ("no space left", "disk quota", "file too large")
NO_MEMORY_WORDS = ("out of memory", "allocate memory", "bad_alloc")


def explain(error: BaseException) -> str:
    """Libraries wrap the system's errors, so their causes and their words are read too."""
    causes = [error]
    while (cause := causes[-1].__cause__) and cause not in causes:
        causes.append(cause)
    words = " ".join(map(str, causes)).lower()
    codes = {cause.errno for cause in causes if isinstance(cause, OSError)}
    if codes & FULL_DISK_CODES or any(sign in words for sign in FULL_DISK_WORDS):
        return FULL_DISK
    lacks_memory = any(isinstance(cause, MemoryError) for cause in causes)
    if lacks_memory or any(sign in words for sign in NO_MEMORY_WORDS):
        return NO_MEMORY
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, OSError) and error.filename:
        return f"Cannot use {error.filename}: {error.strerror}. Mend that, then resume the study."
    place = traceback.extract_tb(error.__traceback__)[-1]
    return (
        f"{type(error).__name__} in {place.name}: {error}. "
        "Resume the study to try again; if it recurs, please report it."
    )
