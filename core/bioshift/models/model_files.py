"""Which of a model's files are needed, and whether a folder has them all."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path

from bioshift import workspace

Listing = dict[str, int]  # the files that a whole copy has, with their sizes

TEXT_RECORD = "seen-text.json"  # where format 1 kept the record of a model's training text
SMALL = ("*.json", "*.txt", "*.codes", "*.model")
# Without one of these a model may still load, and silently give other results.
DECISIVE = (
    "config.json",
    "*token*.json",
    "*vocab*",
    "merges.txt",
    "*.codes",
    "*.model",
    TEXT_RECORD,
)
VOCABULARIES = (("tokenizer.json",), ("vocab.txt",), ("vocab.json", "merges.txt"), ("*.model",))
WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")  # in order of preference


def small(names: Iterable[str]) -> list[str]:
    return _matching(names, *SMALL)


def weights(names: Iterable[str]) -> list[str]:
    """The files of weights among these names, in the best format that is there."""
    names = list(names)
    return next(filter(None, (_matching(names, pattern) for pattern in WEIGHTS)), [])


def present(folder: Path, listing: Listing | None = None) -> list[str]:
    """The names of a folder's files, less links to nothing and files shorter than listed."""
    files = (file for file in folder.glob("*") if file.is_file())
    return [file.name for file in files if file.stat().st_size >= (listing or {}).get(file.name, 0)]


def has_tokenizer(folder: Path, listing: Listing | None) -> bool:
    """Whether the listed tokenizer files are there; without a listing, any one vocabulary."""
    here = present(folder, listing)
    if listing:
        return set(_matching(small(listing), *DECISIVE)).issubset(here)
    return any(all(_matching(here, pattern) for pattern in kind) for kind in VOCABULARIES)


def has_weights(folder: Path, listing: Listing | None) -> bool:
    """Whether the weights that would be loaded are whole: one file, or every shard."""
    here, loaded = present(folder, listing), weights(present(folder))
    if not loaded or not set(loaded).issubset(here):
        return False
    pattern = next(pattern for pattern in WEIGHTS if _matching(loaded, pattern))
    single = pattern.replace("*", "")
    index = f"{single}.index.json"
    if single in here:
        return True
    if listing:
        return set(_matching(listing, pattern, index)).issubset(here)
    try:
        return set(workspace.read_json(folder / index)["weight_map"].values()).issubset(here)
    except (OSError, ValueError, KeyError):
        return False


def _matching(names: Iterable[str], *patterns: str) -> list[str]:
    top = (name for name in names if "/" not in name)
    return sorted(name for name in top if any(fnmatchcase(name, each) for each in patterns))


def weight_files(folder: Path) -> list[Path]:
    return [folder / name for name in weights(present(folder))]
