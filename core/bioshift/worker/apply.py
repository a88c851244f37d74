"""Use a stored model on new text. Nothing is imported, and nothing is written to the workspace."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

from bioshift.corpora.model import Corpus, Document, Mention, Schema
from bioshift.corpora.reading import Options
from bioshift.corpora.schemas import PROTEIN, as_proteins, mention_types
from bioshift.corpora.sentences import enclosing
from bioshift.corpora.texts import of_strings, read_texts
from bioshift.errors import UserError
from bioshift.models.base import Prediction
from bioshift.studies.stored_models import StoredModel
from bioshift.studies.study import Run
from bioshift.tasks import examples
from bioshift.tasks.words import ranges
from bioshift.worker import evaluate, trained
from bioshift.worker.launch import Machine

MENTION = ["start", "end", "type", "text"]
ROLES = ("head", "tail")
Runner = Callable[[examples.Examples], tuple[pd.DataFrame, Prediction]]


@dataclass(frozen=True, eq=False)
class Found:
    """In both tables `document` is a document's id, and offsets index its text."""

    documents: list[Document]
    mentions: pd.DataFrame  # `MENTION` and `score`, which is missing where no model gave one
    pairs: pd.DataFrame | None = None  # `MENTION` for head and tail, `score` and `predicted`
    notes: tuple[str, ...] = ()

    @property
    def table(self) -> pd.DataFrame:
        return self.mentions if self.pairs is None else self.pairs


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
    """Reads `files`, or else `texts`, which are numbered from 1 unless they come by id.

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
    if model.run.task == "relations" and not entities and model.readings(PROTEIN):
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
    machine = machine or Machine()
    run_model = partial(_run, model, machine, calibrate)
    if model.run.task == "entities":
        if entities or types:
            raise UserError(f"{model.label} finds mentions itself. Drop --entities and --type.")
        return Found(documents, _find_mentions(model, documents, run_model))
    if entities and entities.run.task != "entities":
        raise UserError(
            f"{entities.label} is a relation model. Find mentions with an entity model."
        )
    if entities:
        mentions = _find_mentions(entities, documents, partial(_run, entities, machine, False))
    elif (mentions := _given(documents)).empty:
        raise UserError(
            "A relation model needs mentions, and this text marks none. "
            "Name a study whose entity model finds them, with --entities STUDY."
        )
    readings = _readings(model, set(mentions["type"]), entities, types or {})
    unused = Counter(name for name in mentions["type"] if not readings[name])
    tally = ", ".join(f"{name} ({count:,})" for name, count in unused.most_common())
    note = f"The model pairs only {', '.join(model.paired_types)}. Left unpaired: {tally}."
    pairs = _score_pairs(model, documents, mentions, readings, run_model, most_pairs)
    return Found(documents, mentions, pairs, (note,) if unused else ())


@lru_cache(maxsize=3)
def _loaded(run: Run, machine: Machine) -> trained.Trained:
    return trained.load(run, machine)


def _run(
    model: StoredModel, machine: Machine, calibrate: bool, data: examples.Examples
) -> tuple[pd.DataFrame, Prediction]:
    loaded = _loaded(model.run, machine)
    data = replace(data, by_word=loaded.by_word)
    if calibrate:
        if not hasattr(loaded.model, "adapted"):
            raise UserError(f"{model.label} is not of the transfer recipe. Drop --calibrate.")
        if len(data):
            loaded = loaded._replace(model=loaded.model.adapted(data))
    return evaluate.predict(model.run.task, loaded, data)


def _examples(model: StoredModel, documents: list[Document], schema: Schema) -> examples.Examples:
    corpus = Corpus(replace(model.corpora[0], schema=schema), documents)
    return examples.of_corpus(model.run.task, corpus, model.run.sources[0].rule)


def _mention_table(rows: list[tuple[Document, int, int, str, float]]) -> pd.DataFrame:
    cells = [(d.id, start, end, kind, d.text[start:end], p) for d, start, end, kind, p in rows]
    kinds = {"document": "str", "start": int, "end": int, "type": "str", "text": "str"}
    return pd.DataFrame(cells, columns=[*kinds, "score"]).astype(kinds | {"score": float})


def _given(documents: list[Document]) -> pd.DataFrame:
    distinct = ((d, sorted({mention[:3] for mention in d.mentions})) for d in documents)
    return _mention_table([(d, *mention, np.nan) for d, own in distinct for mention in own])


def _find_mentions(model: StoredModel, documents: list[Document], run: Runner) -> pd.DataFrame:
    """A mention's score is the lowest probability of any of its words' tags."""
    bare = [Document(d.id, d.text, sentences=d.sentences) for d in documents]
    if not any(document.sentences for document in bare):
        return _mention_table([])
    data = _examples(model, bare, model.schema)
    spans, output = run(data)
    confidence = np.full(len(data.words.codes), np.nan)
    if output.confidence is not None:
        confidence[ranges(data.table["first"], data.table["stop"])] = output.confidence
    found = spans[["document", "start", "end", "type", "first", "stop"]].itertuples(index=False)
    return _mention_table(
        [(documents[d], a, b, kind, confidence[i:j].min()) for d, a, b, kind, i, j in found]
    )


def _readings(
    model: StoredModel, given: set[str], entities: StoredModel | None, types: Mapping[str, str]
) -> dict[str, list[str]]:
    """For each given type, those of the model's types that it can stand for."""
    asked = {name.casefold(): model.readings(own)[:1] for name, own in types.items()}
    choices = ", ".join(model.paired_types)
    if unknown := [own for name, own in types.items() if not asked[name.casefold()]]:
        raise UserError(f"{model.label} pairs no type {unknown[0]!r}. Choose from: {choices}.")
    shared = entities.shared if entities else {}
    readings = {
        name: asked.get(name.casefold()) or model.readings(name, shared.get(name, ""))
        for name in given
    }
    if not entities and not any(readings.values()):
        raise UserError(
            f"The mentions have the types {', '.join(sorted(given))}, and {model.label} pairs "
            f"{choices}. Say which is which, as in --type {min(given)}={model.paired_types[0]}."
        )
    return readings


def _score_pairs(
    model: StoredModel,
    documents: list[Document],
    mentions: pd.DataFrame,
    readings: dict[str, list[str]],
    run: Runner,
    most_pairs: int | None,
) -> pd.DataFrame:
    """The pairs are made as in training. The model reads its own names for their types."""
    seen = {*model.schema.pairs, *((b, a) for a, b in model.schema.pairs)}
    as_read = {}
    for a in readings:
        for b in readings:
            options = ((x, y) for x in readings[a] for y in readings[b] if (x, y) in seen)
            if pair := next(options, None):
                as_read[a, b] = pair
    own: dict[str, list[Mention]] = {document.id: [] for document in documents}
    for name, start, end, kind in mentions[["document", *MENTION[:3]]].itertuples(index=False):
        own[name].append(Mention(start, end, kind))
    marked = [_with_mentions(document, own[document.id], readings) for document in documents]
    data = _examples(model, marked, Schema.of(readings, pairs=as_read))
    if most_pairs and len(data) > most_pairs:
        raise UserError(
            f"These mentions make {len(data):,} pairs, and at most {most_pairs:,} are scored here. "
            "Shorten the text, or use `bioshift predict`."
        )
    given = data.table
    read = [as_read[pair] for pair in zip(given.head_type, given.tail_type, strict=True)]
    table = given.assign(head_type=[a for a, _ in read], tail_type=[b for _, b in read])
    scored, _ = run(replace(data, table=table))
    owners = [documents[index] for index in given.document]
    columns: dict[str, object] = {"document": pd.array([d.id for d in owners], "str")}
    for role in ROLES:
        columns |= {f"{role}_{name}": given[f"{role}_{name}"] for name in MENTION[:3]}
        spans = zip(owners, given[f"{role}_start"], given[f"{role}_end"], strict=True)
        columns[f"{role}_text"] = pd.array([d.text[start:end] for d, start, end in spans], "str")
    return pd.DataFrame(columns).assign(
        score=scored.score.astype(float), predicted=scored.predicted
    )


def _with_mentions(
    document: Document, mentions: list[Mention], readings: dict[str, list[str]]
) -> Document:
    """Concepts stay, since a rule may pair only the nearest mentions of each."""
    concepts = {mention[:3]: mention.concepts for mention in document.mentions}
    mentions = [m._replace(concepts=concepts.get(m[:3], ())) for m in mentions]
    sentences = enclosing(document.sentences, (m[:2] for m in mentions if readings[m.type]))
    return Document(document.id, document.text, mentions, sentences=sentences)
