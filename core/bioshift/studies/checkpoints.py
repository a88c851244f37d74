"""A model's name -> the exact files that it stands for."""

import difflib
import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bioshift import workspace
from bioshift.errors import UserError
from bioshift.models import specs
from bioshift.models.base import Pretrained
from bioshift.models.model_files import TEXT_RECORD, weight_files
from bioshift.models.names import ModelName
from bioshift.studies import adapted, hub, training_text


@dataclass(frozen=True)
class Checkpoint:
    """An encoder, or a file of word vectors."""

    location: str  # a Hub id or an absolute path; until it is pinned, with any `@revision` asked
    revision: str  # a Hub commit or a hash of the files; empty until the Hub has supplied it
    width: int = 0
    layers: int = 0

    @property
    def is_local(self) -> bool:
        return Path(self.location).is_absolute()


def resolve(name: str) -> Checkpoint:
    """The checkpoint for a short or adapted name, a path, or a Hub id with any `@revision`."""
    parsed = ModelName(name)
    known = parsed.encoder
    path = adapted.find(name) or Path(name).expanduser()
    if not known and path.exists():
        size = _size(path / "config.json") if path.is_dir() else (0, 0)
        revision = content_hash(path)
        training_text.recognise(path, revision, lambda: weights_id(path))
        return Checkpoint(str(path.resolve()), revision, *size)
    if name.startswith((".", "~")) or path.is_absolute():
        raise UserError(f"There is no model at {name}. Check the path.")
    try:
        return _on_hub(parsed.hub_id, parsed.revision)
    except hub.NoSuchRevisionError:
        raise
    except hub.HubError as error:
        if known:  # only this model's runs will fail, until resuming pins it
            asked = ModelName(known.hub_id).at(parsed.revision).source
            return Checkpoint(asked, "", known.width, known.layers)
        names = [*specs.short_names(), *adapted.names()]
        if close := difflib.get_close_matches(name.lower(), names, 1):
            raise UserError(
                f"The model {name!r} is not a short name or a folder, and the Hugging Face Hub did "
                f"not supply it. Did you mean {close[0]!r}? If not: {error}"
            ) from error
        raise


def pin(unpinned: Checkpoint, name: str = "") -> Checkpoint:
    """What `resolve(name)` would have given, had the Hub supplied it. Raises `hub.HubError`."""
    asked = ModelName(unpinned.location)
    # Older studies have the revision in the name alone.
    return _on_hub(asked.base, asked.revision or ModelName(name).revision)


def _on_hub(hub_id: str, revision: str) -> Checkpoint:
    file = hub.config_file(hub_id, revision or None)
    return Checkpoint(hub_id, file.parent.name, *_size(file))


def _size(config_file: Path) -> tuple[int, int]:
    try:
        config = workspace.read_json(config_file)
    except (OSError, ValueError) as error:
        raise UserError(
            f"{config_file.parent} has no readable config.json. "
            "Name a folder that `save_pretrained` wrote."
        ) from error
    width = config.get("hidden_size", config.get("dim", 768))
    return width, config.get("num_hidden_layers", config.get("n_layers", 12))


def content_hash(path: Path) -> str:
    """A hash of a file, or of the files in a folder."""
    if not path.is_dir():
        return workspace.digest([("", _file_hash(path))])
    files = {file.name: _file_hash(file) for file in path.iterdir() if file.is_file()}
    # A folder of format 1 is still the same model once its record of text has been taken out.
    for copy in training_text.copies():
        with_record = {TEXT_RECORD: _file_hash(copy)} | files
        if workspace.digest(sorted(with_record.items())) == copy.name:
            return copy.name
    return workspace.digest(sorted(files.items()))


def take_out_records() -> None:
    """Format 1 kept the hashes of an adapted encoder's text in its folder, which people share."""
    for record in workspace.home().glob(f"adapted/*/{TEXT_RECORD}"):
        resolve(str(record.parent))  # which keeps a copy
        record.unlink()


def weights_id(path: Path) -> str:
    """A hash of a folder's weights alone, which stays when a model card is added."""
    return workspace.digest(list(map(_file_hash, weight_files(path) if path.is_dir() else [path])))


def _file_hash(file: Path) -> str:
    """Remembered until the file changes, since word vectors run to 13 GB."""

    def compute() -> str:
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()

    state = file.stat()
    stamp = [str(file.resolve()), state.st_size, state.st_mtime_ns, state.st_ctime_ns]
    return workspace.remembered("file-hashes", stamp, compute)


def config(checkpoint: Checkpoint) -> dict[str, Any] | None:
    """The checkpoint's config.json, if that is on this machine. Never uses the network."""
    file = None
    if checkpoint.is_local:
        file = _local_path(checkpoint) / "config.json"
    elif checkpoint.revision:
        file = hub.cached_config(checkpoint.location, checkpoint.revision)
    try:
        return workspace.read_json(file) if file else None
    except (OSError, ValueError):
        return None


def fetch(checkpoint: Checkpoint) -> Path:
    """Where the checkpoint's files are, after downloading them if need be."""
    return _files(checkpoint, with_weights=True)


def pretrained(checkpoint: Checkpoint) -> Pretrained:
    """As `fetch`, in the form that networks take."""
    return Pretrained(fetch(checkpoint), checkpoint.revision)


def small_files(checkpoint: Checkpoint) -> Path:
    """As `fetch`, but the folder need hold only the config and the tokenizer's files."""
    return _files(checkpoint, with_weights=False)


def _local_path(checkpoint: Checkpoint) -> Path:
    path = Path(checkpoint.location)
    moved = adapted.path(path.name)  # with the workspace
    return moved if not path.exists() and moved.exists() else path


def _files(checkpoint: Checkpoint, with_weights: bool) -> Path:
    if checkpoint.is_local:
        path = _local_path(checkpoint)
        if not path.exists() or content_hash(path) != checkpoint.revision:
            raise UserError(
                f"{path} has changed or gone since this study was made. Put it back and resume "
                "the study, or make a new study of the model as it is now."
            )
        return path
    if not checkpoint.revision:
        pin(checkpoint)  # says why, if the Hub still does not supply it
        raise UserError(
            f"The Hugging Face Hub did not supply {checkpoint.location} at first, but does now. "
            "Resume the study, or repeat the command."
        )
    folder = hub.snapshot(checkpoint.location, checkpoint.revision, with_weights)
    if with_weights:
        training_text.recognise(folder, checkpoint.revision, lambda: weights_id(folder))
    return folder
