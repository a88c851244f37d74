"""Use a stored model on new text. Nothing is imported, and nothing is written to the workspace."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from bioshift.corpora.draft import UNTYPED_RELATION
from bioshift.corpora.model import Corpus, Document, Mention, Schema
from bioshift.corpora.reading import Options
from bioshift.corpora.schemas import PROTEIN, as_proteins, mention_types
from bioshift.corpora.sentences import enclosing
from bioshift.corpora.texts import of_strings, read_texts
from bioshift.errors import UserError
from bioshift.models.base import Prediction
from bioshift.studies.runs import Run
from bioshift.studies.stored_models import StoredModel
from bioshift.tasks.entities.tagging import SPAN
from bioshift.tasks.examples import Examples, of_corpus
from bioshift.tasks.new_text import mention_table
from bioshift.tasks.relations.matching import NONE
from bioshift.worker import evaluate, trained
from bioshift.worker.machine import Machine


@dataclass(frozen=True, eq=False)
class Found:
    """In both tables `document` is a document's id, and offsets index its text."""

    documents: list[Document]
    mentions: pd.DataFrame  # `start`, `end`, `type`, `text`, and a model's `score`
    pairs: pd.DataFrame | None = None  # the same for head and tail, `score` and `predicted`
    notes: tuple[str, ...] = ()
    concepts: dict[tuple[str, int, int, str], tuple[str, ...]] = field(default_factory=dict)

    @property
    def table(self) -> pd.DataFrame:
        return self.mentions if self.pairs is None else self.pairs

    @property
    def relations(self) -> pd.DataFrame:
        """The pairs that are predicted to be related, each with a `label`."""
        if self.pairs is None:
            return pd.DataFrame()
        labels = self.pairs.predicted.astype(object).replace({0: NONE, 1: UNTYPED_RELATION})
        return self.pairs.assign(label=labels)[labels != NONE]


def predict(
    model: StoredModel,
    *,
    files: Sequence[str | Path] = (),
    texts: Sequence[str] | Mapping[str, str] = (),
    entities: StoredModel | None = None,
    types: Mapping[str, str] | None = None,
    options: Options | None = None,
    machine: Machine | None = None,
    calibrate: bool = False,
) -> Found:
    """The mentions or relations that the model finds in `files`, or else in `texts`.

    Texts are numbered from 1 unless they come by id.
    A relation model pairs the files' own mentions, or those that the model `entities` finds.
    `types` says which of its types a mention's type stands for, where their names do not.
    With `calibrate`, a model of the transfer recipe first fits itself to these documents.
    """
    if files:
        paths = [files] if isinstance(files, str | Path) else files
        reading = read_texts(map(Path, paths), options)
    else:
        texts = [texts] if isinstance(texts, str) else texts
        named = texts if isinstance(texts, Mapping) else {str(n): t for n, t in enumerate(texts, 1)}
        reading = of_strings(named)
    if model.task.relates_mentions and not entities and model.readings(PROTEIN):
        proteins = as_proteins(mention_types(reading.documents), reading.formats)
        types = {kind: PROTEIN for kind in proteins if not model.readings(kind)} | dict(types or {})
    found = apply(model, reading.documents, entities, types, machine, calibrate)
    return replace(found, notes=(*reading.log.listed_problems(), *found.notes))


def apply(
    model: StoredModel,
    documents: list[Document],
    entities: StoredModel | None = None,
    types: Mapping[str, str] | None = None,
    machine: Machine | None = None,
    calibrate: bool = False,
    most_pairs: int | None = None,
) -> Found:
    """As `predict`, on documents that have been read. More than `most_pairs` are refused."""
    machine, task = machine or Machine(), model.task
    if not task.relates_mentions:
        if entities or types:
            raise UserError(f"{model.label} finds mentions itself. Drop --entities and --type.")
        return Found(documents, task.annotate(_Predictor(model, machine, calibrate), documents, {}))
    if entities and entities.task.relates_mentions:
        raise UserError(
            f"{entities.label} is a relation model. Find mentions with an entity model."
        )
    if entities:
        mentions = apply(entities, documents, machine=machine).mentions
    elif (mentions := _gold_mentions(documents)).empty:
        raise UserError(
            "A relation model needs mentions, and this text marks none. "
            "Name a study whose entity model finds them, with --entities STUDY."
        )
    readings = _readings(model, set(mentions["type"]), entities, types or {})
    unused = Counter(name for name in mentions["type"] if not readings[name])
    tally = ", ".join(f"{name} ({count:,})" for name, count in unused.most_common())
    note = f"The model pairs only {', '.join(model.paired_types)}. Left unpaired: {tally}."
    own: dict[str, list[Mention]] = {document.id: [] for document in documents}
    for name, start, end, kind in mentions[SPAN].itertuples(index=False):
        own[name].append(Mention(start, end, kind))
    marked = [_with_mentions(document, own[document.id], readings) for document in documents]
    marked = [task.with_mentions(document, document.mentions) for document in marked]
    concepts = {(d.id, *m[:3]): m.concepts for d in marked for m in d.mentions}
    pairs = task.annotate(_Predictor(model, machine, calibrate, most_pairs), marked, readings)
    return Found(documents, mentions, pairs, (note,) if unused else (), concepts)


@dataclass(frozen=True)
class _Predictor:
    model: StoredModel
    machine: Machine
    calibrate: bool
    most_pairs: int | None = None

    @property
    def schema(self) -> Schema:
        return self.model.schema

    def examples(self, documents: list[Document], schema: Schema) -> Examples:
        corpus = Corpus(replace(self.model.corpora[0], schema=schema), documents)
        return of_corpus(self.model.task, corpus, self.model.run.sources[0].rule)

    def predict(self, examples: Examples) -> tuple[pd.DataFrame, Prediction]:
        if self.most_pairs and len(examples) > self.most_pairs:
            raise UserError(
                f"These mentions make {len(examples):,} pairs, and at most {self.most_pairs:,} are "
                "scored here. Shorten the text, or use `bioshift predict`."
            )
        loaded = _loaded(self.model.run, self.machine)
        examples = replace(examples, by_word=loaded.by_word)
        if self.calibrate:
            if not hasattr(loaded.model, "adapted"):
                raise UserError(
                    f"{self.model.label} is not of the transfer recipe. Drop --calibrate."
                )
            if len(examples):
                loaded = loaded._replace(model=loaded.model.adapted(examples))
        return evaluate.predict(self.model.task, loaded, examples)


@lru_cache(maxsize=3)
def _loaded(run: Run, machine: Machine) -> trained.Trained:
    return trained.load(run, machine)


def _gold_mentions(documents: list[Document]) -> pd.DataFrame:
    distinct = ((d, sorted({mention[:3] for mention in d.mentions})) for d in documents)
    return mention_table([(d, *mention, np.nan) for d, own in distinct for mention in own])


def _readings(
    model: StoredModel, found: set[str], entities: StoredModel | None, types: Mapping[str, str]
) -> dict[str, list[str]]:
    """For each type that was found, those of the model's types that it can stand for."""
    asked = {name.casefold(): model.readings(own)[:1] for name, own in types.items()}
    choices = ", ".join(model.paired_types)
    if unknown := [own for name, own in types.items() if not asked[name.casefold()]]:
        raise UserError(f"{model.label} pairs no type {unknown[0]!r}. Choose from: {choices}.")
    shared = entities.shared if entities else {}
    readings = {
        name: asked.get(name.casefold()) or model.readings(name, shared.get(name, ""))
        for name in found
    }
    if not entities and not any(readings.values()):
        raise UserError(
            f"The mentions have the types {', '.join(sorted(found))}, and {model.label} pairs "
            f"{choices}. Say which is which, as in --type {min(found)}={model.paired_types[0]}."
        )
    return readings


def _with_mentions(
    document: Document, mentions: list[Mention], readings: dict[str, list[str]]
) -> Document:
    """Concepts stay, since a rule may pair only the nearest mentions of each."""
    concepts = {mention[:3]: mention.concepts for mention in document.mentions}
    mentions = [m._replace(concepts=concepts.get(m[:3], ())) for m in mentions]
    sentences = enclosing(document.sentences, (m[:2] for m in mentions if readings[m.type]))
    return Document(document.id, document.text, mentions, sentences=sentences)
