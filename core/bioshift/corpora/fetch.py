"""Find a catalogue corpus's files: in BIOSHIFT_CORPORA, or else by a checked download."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from bioshift.corpora.catalogue import Known
from bioshift.errors import UserError

if TYPE_CHECKING:
    from bioshift.corpora.files import File

ARCHIVE_SUFFIXES = ("", ".tar.gz", ".tgz", ".zip", ".tar")
TIMEOUT_SECONDS = 30
Progress = Callable[[float], object]  # takes the fraction that is done


def local_copy(known: Known) -> Path | None:
    if folder := os.environ.get("BIOSHIFT_CORPORA"):
        stem = Path(folder).expanduser() / (known.archive or known.name)
        return next(filter(Path.exists, (Path(f"{stem}{end}") for end in ARCHIVE_SUFFIXES)), None)
    return None


def how_to_supply(known: Known) -> str:
    return (
        f"Import the files with `bioshift corpus add PATH --name {known.name}`, or put "
        f"{known.archive or known.name}.tar.gz in the folder that BIOSHIFT_CORPORA names."
    )


def download(known: Known, progress: Progress | None = None) -> list["File"]:
    """The corpus's files, in memory. Without `progress`, a bar is drawn on stderr."""
    import pooch

    from bioshift.corpora.files import File, unpack

    pooch.get_logger().disabled = True
    files = []
    with tempfile.TemporaryDirectory() as scratch, _reporting(known.title, progress) as report:
        for index, source in enumerate(known.downloads):
            address, bar = source["address"], _Bar(report, index, len(known.downloads))
            fetcher = partial(_save, bar)
            try:
                path = pooch.retrieve(address, source.get("checksum"), None, scratch, None, fetcher)
            except (OSError, ValueError) as error:
                raise UserError(
                    f"Could not download {known.title} from {address}: {_reason(error)}. "
                    f"Nothing was kept. {how_to_supply(known)}"
                ) from error
            files.append(File(PurePosixPath(address.rpartition("/")[2]), Path(path).read_bytes()))
    return unpack(files)


class _NoFileError(OSError):
    """The server reported no error, and yet did not send the file."""


def _save(bar: "_Bar", address: str, file: str, _pooch: object) -> None:
    import pooch

    statuses: list[int] = []  # of each redirect, then of the answer
    hooks = {"response": lambda response, **_: statuses.append(response.status_code)}
    pooch.HTTPDownloader(bar, timeout=TIMEOUT_SECONDS, hooks=hooks)(address, file, None)
    if statuses[-1] != HTTPStatus.OK or not Path(file).stat().st_size:
        raise _NoFileError(
            f"the server answered {statuses[-1]} without the file. It may serve only browsers, "
            "so open the address in one"
        )


def _reason(error: Exception) -> str:
    if isinstance(error, _NoFileError):
        return str(error)
    if type(error) is ValueError:
        return "its checksum is wrong"
    response = getattr(error, "response", None)
    return "no connection" if response is None else f"the server answered {response.status_code}"


@contextmanager
def _reporting(title: str, progress: Progress | None) -> Iterator[Progress]:
    if progress:
        yield progress
        return
    from rich.console import Console
    from rich.progress import Progress as Display

    with Display(console=Console(stderr=True), redirect_stdout=False) as display:
        task = display.add_task(f"Downloading {title}", total=1)
        yield lambda fraction: display.update(task, completed=fraction)


@dataclass
class _Bar:
    """The part of tqdm's interface that pooch calls, for one file of several."""

    report: Progress
    index: int
    files: int
    total: int = 0
    done: int = 0

    def update(self, size: int) -> None:
        before, self.done = self.done, self.done + size
        if self.total and 50 * self.done // self.total > 50 * before // self.total:
            self.report((self.index + min(1, self.done / self.total)) / self.files)

    def reset(self) -> None:
        pass

    def close(self) -> None:
        self.report((self.index + 1) / self.files)
