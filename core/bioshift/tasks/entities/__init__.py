"""Entity recognition: which spans of a sentence are mentions, and of which type?"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from bioshift.corpora.catalogue import entry_of
from bioshift.corpora.model import Corpus, CorpusInfo, Document, Schema
from bioshift.errors import UserError
from bioshift.tasks.base import Preset, Task
from bioshift.tasks.entities import tagging
from bioshift.tasks.entities.external import SpanFormat
from bioshift.tasks.entities.inspector import SpanInspector
from bioshift.tasks.entities.scorer import SpanScorer
from bioshift.tasks.entities.tagging import SPAN
from bioshift.tasks.examples import Examples
from bioshift.tasks.new_text import Predictor, Readings, mention_table
from bioshift.tasks.subsets import Subset
from bioshift.tasks.words import Words, ranges

if TYPE_CHECKING:
    from bioshift.models.base import Prediction


class Entities(Task):
    name = "entities"
    title, short_title = "Entity recognition", "Entity"
    description = "entity recognition"
    example, positive = "sentence", "mention"

    baseline = "dictionary"
    scorer, inspector, external = SpanScorer(), SpanInspector(), SpanFormat()

    maps_types = True
    fewest_steps = 1000

    quick = Preset(("bert-tiny",))
    paper = Preset(
        (
            *("bert", "biobert", "pubmedbert", "bluebert-pubmed", "bioclinicalbert"),
            *("biodischargebert", "bluebert-mimic", "bertweet", "bioredditbert"),
        ),
        kind="crossval",
        corpora=(
            *("bc5cdr", "drugprot-dev", "ncbi-disease", "nlmchem-test", "i2b2-2010"),
            *("n2c2-2018", "bc7-tweets", "cometa", "deepademiner"),
        ),
    )
    paper_shuffles_sentences = True

    def check(self, corpus: CorpusInfo) -> None:
        if not corpus.schema.entity_types:
            raise UserError(f"{corpus.name} has no entity types to study. Edit its schema.")

    def subset(self, corpus: CorpusInfo, subset: Subset, paper: bool, rule: str | None) -> Subset:
        known = entry_of(corpus)
        keeps_types = bool(paper and subset.folds and known and known.paper_keeps_types)
        return replace(subset, unmerged=keeps_types)

    def describe_examples(self, paper: bool, rules: Mapping[str, str]) -> str:
        tags = "a type on every subword" if paper else "BIO tags on words"
        return f"Text was tagged a sentence at a time; encoders predicted {tags}."

    def examples(self, corpus: Corpus, words: Words, subset: Subset) -> Examples:
        if subset.unmerged:
            studied = corpus.info.schema.studied_type
            own = {m.type for document in corpus.documents for m in document.mentions if studied(m)}
            corpus = replace(corpus, info=replace(corpus.info, schema=Schema.of(own)))
        table, spans = tagging.sentences(corpus, words), tagging.gold_spans(corpus, words)
        home = np.searchsorted(table["first"], spans["first"], "right") - 1
        spans["sentence_first"] = table["first"].to_numpy()[home.clip(0)]
        return Examples(table.assign(source=0), words, spans, (corpus.info.schema.entity_types,))

    def renamed(self, examples: Examples, shared: Mapping[str, str]) -> Examples:
        spans = examples.spans.assign(type=examples.spans["type"].map(shared)).dropna()
        return replace(examples, spans=spans, types=(tuple(sorted(set(shared.values()))),))

    def unlabelled(self, examples: Examples) -> Examples:
        return replace(examples, spans=examples.spans[:0], types=())

    def missing_class(self, examples: Examples) -> str:
        return "" if examples.spans.expressible.any() else "mention"

    def training_mentions(self, examples: Examples) -> set[str]:
        return set(tagging.surface_forms(examples.spans, examples.words))

    def constant(self, examples: Examples, positive: bool) -> np.ndarray:
        return np.zeros((examples.table["stop"] - examples.table["first"]).sum(), np.int64)

    def decode(self, examples: Examples, values: np.ndarray, types: Sequence[str]) -> pd.DataFrame:
        """Each predicted span's `document`, `start`, `end`, `type`, `first` and `stop`."""
        return tagging.to_spans(values, types, examples.table, examples.words)

    def dev_score(self, examples: Examples, predictions: pd.DataFrame) -> float:
        matches = len(predictions[SPAN].merge(examples.spans[SPAN].drop_duplicates()))
        return 2 * matches / max(1, len(predictions) + len(examples.spans))

    def gold_tables(
        self, examples: Examples, output: "Prediction", types: Sequence[str], seen: set[str]
    ) -> dict[str, pd.DataFrame]:
        """`gold` has `tagging.gold_spans` and whether each was `seen` in training. `subwords`,
        from an encoder, has a `count` by `document`, `gold` type and `predicted` type."""
        forms = tagging.surface_forms(examples.spans, examples.words)
        tables = {"gold": examples.spans.assign(seen=np.array([f in seen for f in forms], bool))}
        if output.subword_counts is not None and output.subword_tags is not None:
            counts, tags = output.subword_counts, output.subword_tags
            tables["subwords"] = _subword_confusion(examples, counts, tags, types)
        return tables

    def annotate(
        self, model: Predictor, documents: list[Document], readings: Readings
    ) -> pd.DataFrame:
        """A mention's score is the lowest probability of any of its words' tags."""
        bare = [Document(d.id, d.text, sentences=d.sentences) for d in documents]
        if not any(document.sentences for document in bare):
            return mention_table([])
        data = model.examples(bare, model.schema)
        spans, output = model.predict(data)
        confidence = np.full(len(data.words.codes), np.nan)
        if output.confidence is not None:
            confidence[ranges(data.table["first"], data.table["stop"])] = output.confidence
        found = spans[[*SPAN, "first", "stop"]].itertuples(index=False)
        return mention_table(
            [(documents[d], a, b, kind, confidence[i:j].min()) for d, a, b, kind, i, j in found]
        )


def _subword_confusion(
    examples: Examples, counts: np.ndarray, tags: np.ndarray, types: Sequence[str]
) -> pd.DataFrame:
    """Outside is "", and subwords that are outside on both sides are left out."""
    table, gold_types = examples.table, examples.types[0]
    gold = tagging.to_tags(examples.spans, gold_types, len(examples.words.codes))
    gold = np.repeat(gold[ranges(table["first"], table["stop"])], counts)
    documents = np.repeat(table.document.to_numpy(), table["stop"] - table["first"])
    inside = (gold > 0) | (tags > 0)
    subwords = {
        "document": np.repeat(documents, counts)[inside],
        "gold": np.array(["", *gold_types], object)[(gold[inside] + 1) // 2],
        "predicted": np.array(["", *types], object)[(tags[inside] + 1) // 2],
    }
    return pd.DataFrame(subwords).value_counts(sort=False).reset_index()


ENTITIES = Entities()
