"""Check every mention against its text, and mend offsets that were counted another way."""

import re
import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise, product
from sys import intern

from bioshift.corpora.draft import Draft, Link, Log, Mark, concept_ids
from bioshift.corpora.model import Document, Mention, Relation, Span

Spans = tuple[Span, ...]
Placed = list[tuple[Mention, str]]  # each mention with its key
NEARBY, FURTHEST = 20, 10_000  # characters by which a mention may miss its text

# A way of counting: the characters that it treats differently, and how much more each counts.
Counting = tuple[str, str, Callable[[str], int]]
AS_WRITTEN: Counting = ("", "", len)
LINE_ENDS: tuple[Counting, ...] = (
    ("a line end as two characters", r"(?<!\r)\n", lambda _: 1),
    ("CRLF as one character", r"\r(?=\n)", lambda _: -1),
)
UNITS: tuple[Counting, ...] = (
    ("bytes", r"[^\x00-\x7f]", lambda letter: len(letter.encode(errors="replace")) - 1),
    ("an emoji as two characters", r"[\U00010000-\U0010ffff]", lambda _: 1),
    ("a letter and its accent as one character", r"[\u0300-\u036f]", lambda _: -1),
)
SHIFTS = {
    "": (0, 0),
    "the last character as the end": (0, 1),
    "from 1, or a byte-order mark": (-1, -1),
    "from 1 to the last character": (-1, 0),
}


def checked_document(draft: Draft, log: Log) -> Document:
    """The draft's mentions at their true places, in order, with the relations between them."""
    by_base = defaultdict(list)
    for mark in draft.marks:
        by_base[mark.base].append(mark)
    placed: Placed = []
    bases = [*sorted(by_base), len(draft.text)]
    for base, limit in pairwise(bases):
        marks = by_base[base]
        text = draft.text[base:limit] if base else draft.text
        for mark, counted in zip(marks, _recount(text, marks, log), strict=True):
            if spans := _settle(text, mark, counted, log):
                spans = tuple((start + base, end + base) for start, end in spans)
                fragments = spans if len(spans) > 1 else ()
                mention = Mention(
                    spans[0][0], spans[-1][1], intern(mark.type), mark.concepts, fragments
                )
                placed.append((mention, mark.key))
    placed = _with_whole_ids(placed, draft)
    placed.sort(key=lambda pair: pair[0])
    listed = _relations(draft.candidates or [], placed, Log())  # the lost mention is listed
    pairs = sorted({(min(pair[1:]), max(pair[1:])) for pair in listed if pair.head != pair.tail})
    return Document(
        draft.id,
        draft.text,
        [mention for mention, _ in placed],
        _relations(draft.links, placed, log),
        sorted(draft.concept_relations),
        split=draft.split,
        group=draft.group,
        pubmed_id=draft.pubmed_id,
        candidates=None if draft.candidates is None else pairs,
    )


def _with_whole_ids(placed: Placed, draft: Draft) -> Placed:
    """A relation may name an id that holds separators, such as a complex of two genes."""
    for whole in sorted({end for relation in draft.concept_relations for end in relation[1:]}):
        if len(parts := set(concept_ids(whole))) > 1:
            placed = [
                (m._replace(concepts=(*m.concepts, whole)), key)
                if parts <= set(m.concepts) and whole not in m.concepts
                else (m, key)
                for m, key in placed
            ]
    return placed


def _relations(links: list[Link], placed: Placed, log: Log) -> list[Relation]:
    places: dict[str, int | None] = {}
    first: dict[str, Mention] = {}
    for index, (mention, key) in enumerate(placed):
        if first.setdefault(key, mention) == mention:
            places.setdefault(key, index)
        else:
            places[key] = None
    relations = []
    for link in links:
        head, tail = places.get(link.head), places.get(link.tail)
        if head is None or tail is None:
            key = link.head if head is None else link.tail
            fault = "names several mentions" if key in places else "is missing or was left out"
            log.problem(link.where, f"left out a {link.type} relation, since {key} {fault}")
        else:
            relations.append(Relation(link.type, head, tail))
    return sorted(relations)


def _recount(text: str, marks: list[Mark], log: Log) -> list[Spans]:
    """The marks' spans under the way of counting that fits most of them."""
    written = [mark.spans for mark in marks]
    best, best_name = written, ""
    most = sum(_fits(text, mark, mark.spans) for mark in marks)
    if most == len(marks):
        return written
    quoted = all(mark.quote is not None for mark in marks)
    for name, convert in _countings(text, may_shift=quoted):
        spans = [tuple(map(convert, mark.spans)) for mark in marks]
        fitting = sum(map(_fits, [text] * len(marks), marks, spans))
        # Word edges are weaker evidence than quotes, so they must agree on every mention.
        if fitting > most and (quoted or fitting == len(marks)):
            best, best_name, most = spans, name, fitting
            if most == len(marks):
                break
    if best_name:
        moved = sum(new != old for new, old in zip(best, written, strict=True))
        log.repairs[f"mentions whose offsets counted {best_name}"] += moved
    return best


def _countings(text: str, may_shift: bool) -> Iterator[tuple[str, Callable[[Span], Span]]]:
    def applicable(countings: tuple[Counting, ...]) -> list[Counting]:
        return [AS_WRITTEN, *(way for way in countings if re.search(way[1], text))]

    shifts = SHIFTS if may_shift else [""]
    for shift, *ways in product(shifts, applicable(UNITS), applicable(LINE_ENDS)):
        if name := " and ".join(filter(None, [*(way[0] for way in ways), shift])):
            yield name, _converter(text, [way for way in ways if way[0]], SHIFTS[shift])


def _converter(text: str, ways: list[Counting], shift: Span) -> Callable[[Span], Span]:
    odd = sorted(
        (match.end(), extra(match[0]))
        for _, pattern, extra in ways
        for match in re.finditer(pattern, text)
    )
    counted_places, surpluses = [], [0]
    for position, extra in odd:
        surpluses.append(surpluses[-1] + extra)
        counted_places.append(position + surpluses[-1])

    def true_place(offset: int) -> int:
        return offset - surpluses[bisect_right(counted_places, offset)]

    return lambda span: (true_place(span[0] + shift[0]), true_place(span[1] + shift[1]))


def _fits(text: str, mark: Mark, spans: Spans) -> bool:
    if not _inside(text, spans):
        return False
    if mark.quote is None:
        return all(is_whole_words(text, start, end) for start, end in _trimmed(text, spans))
    found = _covered(text, spans)
    return found == mark.quote or "".join(found.split()) == "".join(mark.quote.split())


def _inside(text: str, spans: Spans) -> bool:
    return bool(spans) and all(0 <= start < end <= len(text) for start, end in spans)


def _covered(text: str, spans: Spans) -> str:
    return " ".join(text[start:end] for start, end in spans)


def is_whole_words(text: str, start: int, end: int) -> bool:
    return not any(
        0 < edge < len(text) and text[edge - 1 : edge + 1].isalnum() for edge in (start, end)
    )


def _settle(text: str, mark: Mark, spans: Spans, log: Log) -> Spans:
    """Where the mention finally lies; nowhere, with a problem logged, if that cannot be told."""
    quote = mark.quote
    if quote is not None and not _fits(text, mark, spans):
        if moved := _find(text, quote.strip(), spans):
            log.repairs["mentions moved to where their text is"] += 1
            spans = moved
        elif _inside(text, spans) and _resembles(text, spans, quote):
            log.repairs["mentions quoted with other case, punctuation or gaps"] += 1
        elif _inside(text, spans) and _resembles(text, _widened(text, spans), quote):
            log.repairs["mentions widened to the whole words that they quote"] += 1
            spans = _widened(text, spans)
        else:
            found = _covered(text, spans)[:80]
            log.problem(
                mark.where, f"left out the mention {quote[:80]!r}, since its offsets hold {found!r}"
            )
            return ()
    trimmed = _trimmed(text, spans) if _inside(text, spans) else ()
    if not trimmed:
        offsets = ", ".join(f"{start} to {end}" for start, end in mark.spans)
        log.problem(mark.where, f"left out a {mark.type} mention, since {offsets} holds no text")
        return ()
    if trimmed != spans:
        log.repairs["mentions trimmed of white space"] += 1
    return trimmed if len(trimmed) == 1 else _joined(text, trimmed)


def _find(text: str, quote: str, spans: Spans) -> Spans:
    """The quote's only whole-word occurrence near its stated place, or else further off."""
    if len(spans) != 1 or not quote:
        return ()
    stated = spans[0][0]
    for reach in (NEARBY, FURTHEST):
        low, high = max(0, stated - reach), stated + len(quote) + reach
        found: list[Span] = []
        while len(found) < 2 and (low := text.find(quote, low, high)) >= 0:
            if is_whole_words(text, low, low + len(quote)):
                found.append((low, low + len(quote)))
            low += 1
        if len(found) == 1:
            return tuple(found)
        if found or _resembles(text, spans, quote):
            break
    return ()


def _resembles(text: str, spans: Spans, quote: str) -> bool:
    def letters(value: str) -> str:
        return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", value).casefold()))

    ordered = tuple(sorted(spans))
    readings = (spans, ordered, ((ordered[0][0], ordered[-1][1]),))
    wanted = letters(quote)
    return bool(wanted) and any(letters(_covered(text, way)) == wanted for way in readings)


def _widened(text: str, spans: Spans) -> Spans:
    widened = []
    for start, end in spans:
        while not is_whole_words(text, start, start):
            start -= 1
        while not is_whole_words(text, end, end):
            end += 1
        widened.append((start, end))
    return tuple(widened)


def _trimmed(text: str, spans: Spans) -> Spans:
    trimmed = []
    for start, end in spans:
        piece = text[start:end]
        if core := piece.strip():
            start += len(piece) - len(piece.lstrip())
            trimmed.append((start, start + len(core)))
    return tuple(trimmed)


def _joined(text: str, spans: Spans) -> Spans:
    """Fragments with only white space between them are one: brat cuts mentions at line ends."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and not text[joined[-1][1] : start].strip():
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return tuple(joined)
