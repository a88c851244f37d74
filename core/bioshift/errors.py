"""The one kind of error that users see without a traceback, and what else is shown as one."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

FULL_DISK_CODES = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}
FULL_DISK_WORDS = ("no space left", "disk quota", "file too large")


class UserError(Exception):
    """Something the user can mend. The message gives the cause, then what to do next."""


def causes(error: BaseException) -> list[BaseException]:
    """The error and those behind it: libraries wrap the system's errors, or only quote them."""
    found = [error]
    while (cause := found[-1].__cause__) and cause not in found:
        found.append(cause)
    return found


def is_full_disk(error: BaseException) -> bool:
    words = " ".join(map(str, causes(error))).lower()
    codes = {cause.errno for cause in causes(error) if isinstance(cause, OSError)}
    return bool(codes & FULL_DISK_CODES) or any(sign in words for sign in FULL_DISK_WORDS)


def as_user_error(error: Exception) -> UserError | None:
    """A fault of the disk is the user's to mend too. None for any other error."""
    if isinstance(error, UserError):
        return error
    if is_full_disk(error):
        return UserError("The disk is full. Free some space, or delete old studies, and try again.")
    if isinstance(error, OSError) and (error.filename or error.errno == errno.EROFS):
        place = error.filename or "the disk"
        return UserError(f"Cannot use {place}: {error.strerror}. Mend that, and try again.")
    return None


@contextmanager
def disk_faults() -> Iterator[None]:
    """Raise a fault of the disk as a `UserError`. Also a decorator."""
    try:
        yield
    except Exception as error:
        if isinstance(error, UserError) or not (mendable := as_user_error(error)):
            raise
        raise mendable from error
