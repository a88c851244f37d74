"""Match annotation files to the text files that they describe, by name."""

from collections import defaultdict
from collections.abc import Iterator

from bioshift.corpora.draft import Log
from bioshift.corpora.files import File


def stem(file: File) -> str:
    return file.path.stem.lower().removesuffix(".bioc")


def texts_with_annotations(
    texts: list[File], annotations: list[File], log: Log
) -> Iterator[tuple[File, list[File]]]:
    """The texts, each matched by name with its annotation files. The nearest in the tree wins."""
    named = defaultdict(list)
    for text in texts:
        named[stem(text)].append(text)
    beside = {(text.path.parent, stem(text)): text for text in texts}
    own = defaultdict(list)
    for file in annotations:
        if sibling := beside.get((file.path.parent, stem(file))):
            own[sibling].append(file)
        elif candidates := named.get(stem(file)):
            own[max(candidates, key=lambda text: _nearness(text, file))].append(file)
        else:
            lines = sum(bool(line.strip()) for _, line in file.lines())
            log.problem(file.path, f"left out, since no text file has its name (lines: {lines})")
    for text in texts:
        if text in own:
            yield text, own[text]
        else:
            log.problem(text.path, "left out this text, since no annotation file has its name")


def _nearness(text: File, annotations: File) -> int:
    return len(set(text.path.parent.parts) & set(annotations.path.parent.parts))
