"""brat and BioNLP standoff: a text file, with its annotations in `.ann`, or `.a1` and `.a2`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from bioshift.corpora.draft import Draft, Link, Log, Mark, place
from bioshift.corpora.files import File
from bioshift.corpora.formats.pairing import texts_with_annotations
from bioshift.corpora.model import Span

SUFFIXES = (".ann", ".a1", ".a2")
MENTION = re.compile(r"(\S+)\s+([^\t]+?)\s+(\d+\s+\d+(?: *; *\d+\s+\d+)*)(?:[\t ](.*))?", re.DOTALL)


@dataclass
class Annotations:
    marks: dict[str, Mark] = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)
    events: dict[str, list[tuple[str, str]]] = field(default_factory=dict)  # the trigger first
    negated: set[str] = field(default_factory=set)


def claim(files: list[File]) -> list[File]:
    annotations = [file for file in files if file.suffix in SUFFIXES]
    stems = {file.path.stem.lower() for file in annotations}
    texts = [file for file in files if file.suffix == ".txt" and file.path.stem.lower() in stems]
    return annotations + texts


def read(files: list[File], log: Log) -> Iterator[Draft]:
    for draft, found in _documents(files, log):
        triggers = {key: arguments[0][1] for key, arguments in found.events.items()}
        draft.links = [
            Link(kind, triggers.get(head, head), triggers.get(tail, tail), where)
            for kind, head, tail, where in found.links
        ]
        yield draft


def read_adverse_effects(files: list[File], log: Log) -> Iterator[Draft]:
    """PHAEDRA's Adverse_effect events, as relations from each agent to each affected disorder."""
    for draft, found in _documents(files, log):
        pairs = {
            (agent, disorder): None
            for key, arguments in found.events.items()
            if arguments[0][0] == "Adverse_effect" and key not in found.negated
            for agent in _fillers(found, key, "has_agent")
            for disorder in _fillers(found, key, "affects")
        }
        draft.links = [Link("Adverse_effect", *pair, str(draft.path)) for pair in pairs]
        yield draft


def _fillers(found: Annotations, event: str, role: str) -> Iterator[str]:
    """An event stands for its participants, and "these drugs" for what it refers to."""
    for name, key in found.events[event][1:]:
        if name.rstrip("0123456789") != role:
            continue
        if key in found.events:
            yield from _fillers(found, key, "has_participant") if key != event else ()
        else:
            referents = [link.tail for link in found.links if link[:2] == ("Coreference", key)]
            yield from referents or [key]


def _documents(files: list[File], log: Log) -> Iterator[tuple[Draft, Annotations]]:
    annotations = [file for file in files if file.suffix in SUFFIXES]
    texts = [file for file in files if file.suffix == ".txt"]
    for text, own in texts_with_annotations(texts, annotations, log):
        found = _parse(own, log)
        yield Draft(text.path.stem, text.text, text.path, list(found.marks.values())), found


def _parse(files: list[File], log: Log) -> Annotations:
    found, concepts = Annotations(), defaultdict(list)
    for file in files:
        for number, padded in file.lines():
            if not (line := padded.strip()):
                continue
            where, (key, *words) = place(file.path, number), line.split()
            arguments = [(word.rpartition(":")[0], word.rpartition(":")[2]) for word in words]
            if key[0] == "T" and (match := MENTION.fullmatch(line)):
                ends = [int(offset) for offset in re.findall(r"\d+", match[3])]
                spans = tuple(zip(ends[::2], ends[1::2], strict=True))
                mark = Mark(key, match[2], spans, _quote(match[4] or "", spans), (), where)
                if key not in found.marks:
                    found.marks[key] = mark
                elif found.marks[key][:3] == mark[:3]:
                    log.repairs["repeated mention lines read once"] += 1
                else:
                    found.marks[where] = mark
            elif key[0] == "R" and len(words) >= 3:
                found.links.append(Link(words[0], arguments[1][1], arguments[2][1], where))
            elif key[0] == "E" and words:
                found.events[key] = arguments
            elif key[0] == "N" and len(words) >= 3:
                concepts[words[1]].append(words[2])
            elif key[0] in "AM" and len(words) >= 2:
                if words[0] == "Negated":
                    found.negated.add(words[1])
            elif key[0] == "*":
                log.repairs["sets (* lines) left aside, since they are not pairs"] += 1
            elif key[0] != "#":
                log.problem(where, "skipped a line that is not a standoff annotation")
    for key in concepts.keys() & found.marks.keys():
        found.marks[key] = found.marks[key]._replace(concepts=tuple(dict.fromkeys(concepts[key])))
    return found


def _quote(rest: str, spans: tuple[Span, ...]) -> str | None:
    """A tab starts an extra column, unless the offsets are wide enough to take it in."""
    width = sum(end - start + 1 for start, end in spans)
    return (rest if len(rest) <= width else rest.split("\t")[0]) or None
