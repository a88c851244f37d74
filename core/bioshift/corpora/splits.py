"""Train, dev and test: from the files where they say, else afresh by group."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath

from bioshift.corpora.model import Document

SPLIT_WORDS = {
    "train": "train(?:ing)?",
    "dev": "dev(?:el(?:op(?:ment)?)?)?|val(?:id(?:ation)?)?|testa",
    "test": "test(?:ing|b)?",
}
# A word of its own, or glued to "set" as in NCBItrainset.
SPLIT_PATTERNS = {
    split: re.compile(rf"(?<![a-z])(?:{words})(?:data)?(?![a-z])|(?:{words})set")
    for split, words in SPLIT_WORDS.items()
}
FRESH_SHARES = {"test": 0.2, "dev": 0.1}
DEV_SHARE_OF_TRAIN = {"dev": 0.125}


def split_named(name: str) -> str:
    """The one split that a file name, folder name or cell speaks of, if any."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z](?!et))|(?<=[A-Z])(?=[A-RT-Z][a-z])", " ", name).lower()
    named = [split for split, pattern in SPLIT_PATTERNS.items() if pattern.search(words)]
    return named[0] if len(named) == 1 else ""


def splits_of_paths(paths: Iterable[PurePosixPath]) -> dict[PurePosixPath, str]:
    """Each path's split, from its outermost part that not all the paths share."""
    distinct = set(paths)
    shared = 0
    for parts in zip(*(path.parts for path in distinct), strict=False):
        if len(set(parts)) > 1:
            break
        shared += 1
    return {
        path: next(filter(None, map(split_named, path.parts[shared:])), "") for path in distinct
    }


def assign_splits(documents: list[Document]) -> str:
    """Give every document a split, keeping each group in one. Returns how, in a sentence."""
    sizes = Counter(document.split for document in documents)
    splits_of_group = defaultdict(set)
    for document in documents:
        splits_of_group[document.group].add(document.split or "train")
    spanning = sum(len(splits) > 1 and "test" in splits for splits in splits_of_group.values())
    if not (sizes["train"] and sizes["test"]) or sizes[""] > len(documents) / 2:
        _deal(documents, FRESH_SHARES)
        return (
            "Split 70/10/20 by group, since the files give no train and test split. To score on "
            "all of it, name it with --target."
        )
    if spanning:
        _deal(documents, FRESH_SHARES)
        return f"Split 70/10/20 by group, since {spanning:,} groups span the files' train and test."
    note = "The splits are the files' own."
    if sizes[""]:
        note += f" {sizes['']:,} documents that name no split are in train."
        for document in documents:
            document.split = document.split or "train"
    if not sizes["dev"] or any(len(splits) > 1 for splits in splits_of_group.values()):
        _deal([document for document in documents if document.split != "test"], DEV_SHARE_OF_TRAIN)
        note += " Dev is an eighth of the groups outside test."
    return note


def _deal(documents: list[Document], shares: dict[str, float]) -> None:
    """Deal groups to the splits in `shares`, and the rest to train, which always keeps one."""
    sizes = Counter(document.group for document in documents)
    # A hash shuffles the same way in every version of Python and whatever the files' order.
    groups = sorted(sizes, key=lambda group: hashlib.sha256(group.encode()).digest())
    dealt = {}
    for split, share in shares.items():
        size = 0
        while len(groups) > 1 and (
            not size or size + sizes[groups[-1]] / 2 < share * len(documents)
        ):
            group = groups.pop()
            dealt[group] = split
            size += sizes[group]
    for document in documents:
        document.split = dealt.get(document.group, "train")
