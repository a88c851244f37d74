"""Mentions from the words that a user types, and examples from a model's own corpus."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from bioshift.corpora import library
from bioshift.corpora.model import Document, Mention, Schema, Span
from bioshift.studies.stored_models import StoredModel
from bioshift.tasks.relations import pairing

EXAMPLES = 20
EXAMPLE_LENGTHS = range(60, 260)
EXAMPLE_MENTIONS = range(2, 7)


def marked(text: str, typed: Mapping[str, str]) -> tuple[list[Mention], list[str]]:
    """Every occurrence of each type's listed phrases, and the phrases that occur nowhere."""
    mentions, absent = [], []
    for kind, listed in typed.items():
        spans = set()
        for phrase in _phrases(text, listed):
            spans.update(found := _occurrences(text, phrase))
            absent += [] if found else [phrase]
        reach = 0
        for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
            if end > reach:  # "failure" inside "renal failure" is not a second mention
                mentions.append(Mention(start, end, kind))
                reach = end
    return sorted(mentions), absent


def _phrases(text: str, listed: str) -> Iterator[str]:
    """A comma separates too, unless the text has it there, as in "1,2-dichloroethane"."""
    for phrase in re.split(r";|,\s", listed):
        parts = [phrase] if _occurrences(text, phrase) else phrase.split(",")
        yield from filter(None, map(str.strip, parts))


def _occurrences(text: str, phrase: str) -> list[Span]:
    words = r"\s+".join(map(re.escape, phrase.split()))
    matches = re.finditer(rf"(?<![^\W_]){words}(?![^\W_])", text, re.IGNORECASE) if words else ()
    return [match.span() for match in matches]


class Example(NamedTuple):
    text: str
    typed: dict[str, str]  # what a user would type to mark its annotated mentions
    origin: str

    def is_behind(self, text: str) -> bool:
        """Whether the text is this example, perhaps edited."""
        words = set(self.text.split())
        return len(words.intersection(text.split())) > len(words) / 3


def example_after(last: Example | None, model: StoredModel) -> Example | None:
    """A sentence from the model's corpus: one that it has not trained on, if there are any."""
    corpus = model.corpora[0]
    documents = library.load(corpus.id).documents
    trained = model.run.sources[0].splits
    unseen = [document for document in documents if document.split not in trained]
    unseen = [d for d in unseen if d.split == model.study.design.score_on] or unseen or documents
    for choosy in (True, False):
        found = (
            Example(
                text, typed, f"the {document.split} split of {corpus.name}, document {document.id}"
            )
            for document in unseen
            for text, typed in islice(_sentences(document, corpus.schema, model, choosy), 1)
        )
        if examples := list(islice(found, EXAMPLES)):
            following = (n + 1 for n, one in enumerate(examples) if last and one.text == last.text)
            return examples[max(following, default=0) % len(examples)]
    return None


def _sentences(
    document: Document, schema: Schema, model: StoredModel, choosy: bool
) -> Iterator[tuple[str, dict[str, str]]]:
    is_relations = model.task.relates_mentions
    wanted = model.paired_types if is_relations else schema.entity_types
    related = pairing.annotated(document, schema)
    for start, end in document.sentences:
        inside = {
            index: kind
            for index, mention in enumerate(document.mentions)
            if start <= mention.start < end and (kind := schema.studied_type(mention)) in wanted
        }
        pairs = (pairing.claimed(document, a, b) for a in inside for b in inside if a < b)
        is_apt = end - start in EXAMPLE_LENGTHS and len(inside) in EXAMPLE_MENTIONS
        if (is_apt or (inside and not choosy)) and (
            not is_relations or any(related & claimed for claimed in pairs)
        ):
            phrases: dict[str, dict[str, None]] = {}
            for index, kind in inside.items():
                words = document.text[slice(*document.mentions[index][:2])]
                phrases.setdefault(str(kind), {})[words] = None
            yield document.text[start:end], {k: "; ".join(own) for k, own in phrases.items()}
