"""A model's name -> the exact files that it stands for."""

import difflib
import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bioshift import workspace
from bioshift.errors import UserError
from bioshift.studies import adapted
from bioshift.studies.catalogue import ARCHITECTURES, ENCODERS

SMALL_FILES = ["*.json", "*.txt", "*.codes", "*.model"]
WEIGHT_FILES = (["model*.safetensors"], ["pytorch_model*.bin"])  # in order of preference


@dataclass(frozen=True)
class Checkpoint:
    """An encoder, or a file of word vectors."""

    location: str  # a Hub id or an absolute path
    revision: str  # a Hub commit or a hash of the files; empty if the Hub could not be reached
    width: int = 0
    layers: int = 0

    @property
    def is_local(self) -> bool:
        return Path(self.location).is_absolute()


def resolve(name: str) -> Checkpoint:
    """Takes a short or adapted name, a folder, a vector file, or a Hub id, also `id@revision`."""
    short_name, _, revision = name.partition("@")
    known = ENCODERS.get(short_name.lower())
    path = adapted.find(name) or Path(name).expanduser()
    if not known and path.exists():
        size = _size(path / "config.json") if path.is_dir() else (0, 0)
        revision = content_hash(path)
        adapted.remember_seen(path, revision)
        return Checkpoint(str(path.resolve()), revision, *size)
    if name.startswith((".", "~")) or path.is_absolute():
        raise UserError(f"There is no model at {name}. Check the path.")
    hub_id = known.hub_id if known else short_name
    try:
        config = _hub_config(hub_id, revision or None)
    except Exception as error:  # the Hub's client raises errors of several libraries
        if known:  # only this model's runs will fail
            return Checkpoint(hub_id, "", known.width, known.layers)
        close = difflib.get_close_matches(
            name.lower(), [*ARCHITECTURES, *ENCODERS, *adapted.names()], 1
        )
        raise UserError(
            f"The model {name!r} is not a short name or a folder, and the Hugging Face Hub did "
            "not supply it. "
            + (f"Did you mean {close[0]!r}?" if close else "Check the name and your connection.")
        ) from error
    return Checkpoint(hub_id, config.parent.name, *_size(config))


def _hub_config(hub_id: str, revision: str | None) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    # The copy on disk comes first, so that a repeated study needs no network.
    cached = try_to_load_from_cache(hub_id, "config.json", revision=revision)
    found = isinstance(cached, str)
    return Path(str(cached) if found else hf_hub_download(hub_id, "config.json", revision=revision))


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
    files = sorted(file for file in path.iterdir() if file.is_file()) if path.is_dir() else [path]
    named = path.is_dir()
    return workspace.digest([(file.name if named else "", _file_hash(file)) for file in files])


def _file_hash(file: Path) -> str:
    """Remembered until the file changes, since word vectors run to 13 GB."""
    state = file.stat()
    stamp = [str(file.resolve()), state.st_size, state.st_mtime_ns, state.st_ctime_ns]
    memo = workspace.folder("file-hashes") / workspace.digest(stamp)
    if not memo.exists():
        with file.open("rb") as stream:
            workspace.write_json(memo, hashlib.file_digest(stream, "sha256").hexdigest())
    return workspace.read_json(memo)


def config(checkpoint: Checkpoint) -> dict[str, Any] | None:
    """Its config.json, if that is on this machine. Never uses the network."""
    from huggingface_hub import try_to_load_from_cache

    file: object = None
    if checkpoint.is_local:
        file = _local_path(checkpoint) / "config.json"
    elif checkpoint.revision:
        file = try_to_load_from_cache(checkpoint.location, "config.json", None, checkpoint.revision)
    try:
        return workspace.read_json(Path(file)) if isinstance(file, str | Path) else None
    except (OSError, ValueError):
        return None


def fetch(checkpoint: Checkpoint) -> Path:
    """Where the checkpoint's files are, after downloading them if need be."""
    return _files(checkpoint, with_weights=True)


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
                f"{path} has changed or gone since this study was made. Start the study afresh."
            )
        return path
    failure = UserError(
        f"{checkpoint.location} could not be downloaded from the Hugging Face Hub. Check the "
        "connection and start the study afresh, or name a folder that holds the model."
    )
    if not checkpoint.revision:
        raise failure
    try:
        folder = _download(checkpoint, with_weights)
    except Exception as error:
        raise failure from error
    adapted.remember_seen(folder, checkpoint.revision)
    return folder


def _download(checkpoint: Checkpoint, with_weights: bool) -> Path:
    from huggingface_hub import snapshot_download

    folder = _hub_config(checkpoint.location, checkpoint.revision).parent
    for weights in WEIGHT_FILES:
        if _is_whole(folder):
            break
        # Weights last, so that they mark a whole copy.
        for patterns in (SMALL_FILES, weights) if with_weights else (SMALL_FILES,):
            snapshot_download(
                checkpoint.location,
                revision=checkpoint.revision,
                allow_patterns=patterns,
                ignore_patterns="*/*",
            )
    return folder


def weight_files(folder: Path) -> list[Path]:
    found = (sorted(folder.glob(pattern)) for (pattern,) in WEIGHT_FILES)
    return next(filter(None, found), [])


def _is_whole(folder: Path) -> bool:
    vocabularies = ("vocab.txt", "vocab.json", "tokenizer.json")
    return bool(weight_files(folder)) and any((folder / name).exists() for name in vocabularies)
