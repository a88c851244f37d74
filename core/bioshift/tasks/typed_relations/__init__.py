"""Typed relation extraction: which relation, if any, holds between these two gold mentions?"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from bioshift.corpora.draft import NO_RELATION
from bioshift.corpora.model import Corpus, CorpusInfo, Document
from bioshift.errors import UserError
from bioshift.tasks.base import Preset
from bioshift.tasks.examples import Examples
from bioshift.tasks.new_text import Predictor, Readings
from bioshift.tasks.relations import Relations, gold, matching, new_text
from bioshift.tasks.relations.matching import NONE
from bioshift.tasks.relations.pairing import ROLES
from bioshift.tasks.subsets import Subset
from bioshift.tasks.typed_relations import classes
from bioshift.tasks.typed_relations.external import TypedFormat
from bioshift.tasks.typed_relations.inspector import TypedInspector
from bioshift.tasks.typed_relations.scorer import TypedScorer
from bioshift.tasks.words import Words
from bioshift.wording import sentences

if TYPE_CHECKING:
    from bioshift.models.base import Prediction


class TypedRelations(Relations):
    """An example's `gold` says whether it is related, and its `gold_class` how."""

    name = "typed-relations"
    title, short_title = "Typed relation extraction", "Typed relation"
    description = "typed relation extraction between gold entities"
    positive = "relation"

    scorer: TypedScorer = TypedScorer()
    inspector, external = TypedInspector(scorer), TypedFormat(scorer)

    maps_types = True

    paper = Preset(())

    def check(self, corpus: CorpusInfo) -> None:
        super().check(corpus)
        if negative := next(filter(NO_RELATION.fullmatch, corpus.schema.relation_types), None):
            raise UserError(
                f"{corpus.name} has the relation type {negative!r}, which reads as no relation. "
                "Name the real types with `bioshift corpus schema --relation-type`."
            )

    def subset(self, corpus: CorpusInfo, subset: Subset, paper: bool, rule: str | None) -> Subset:
        return replace(super().subset(corpus, subset, paper, rule), directed=corpus.schema.directed)

    def describe_examples(self, paper: bool, rules: Mapping[str, str]) -> str:
        return sentences(
            super().describe_examples(paper, rules),
            "Each was given one relation type or none, and a direction if its type has one.",
            not paper and "Any encoder read each mention as the name of its type.",
        )

    def examples(self, corpus: Corpus, words: Words, subset: Subset) -> Examples:
        pairs = self.candidates(corpus, words, subset)
        relations = self.annotated(corpus, pairs, words, subset)
        # A pair with two labels trains on the first.
        labels = matching.with_units(relations).sort_values("label").drop_duplicates("example")
        own = labels.set_index("example").reindex(matching.with_units(pairs).example)
        ways = own.way.fillna(0).to_numpy(np.int64) * np.sign(pairs.tail_key - pairs.head_key)
        names = pd.array(list(map(classes.name, own.label.fillna(NONE), ways)), "str")
        fields = ["first", "stop", "type"]
        ends = (pairs[[f"{role}_{k}" for k in fields]].set_axis(fields, axis=1) for role in ROLES)
        return Examples(
            pairs.assign(gold=(names != NONE).astype("int64"), gold_class=names, source=0),
            words,
            types=(classes.of_types(corpus.info.schema.relation_types, subset.directed),),
            relations=relations,
            mentions=pd.concat(ends).drop_duplicates().sort_values(fields, ignore_index=True),
        )

    def candidates(self, corpus: Corpus, words: Words, subset: Subset) -> pd.DataFrame:
        """The table of `pairing.candidates`, with the keys that `gold` describes."""
        pairs = super().candidates(corpus, words, subset)
        return pairs.assign(head_key=pairs["head"], tail_key=pairs["tail"])

    def annotated(
        self, corpus: Corpus, pairs: pd.DataFrame, words: Words, subset: Subset
    ) -> pd.DataFrame:
        return gold.of_mentions(corpus, pairs, words, subset)

    def renamed(self, examples: Examples, shared: Mapping[str, str]) -> Examples:
        own = {name: classes.parsed(name) for name in examples.types[0]}
        names = {k: classes.name(shared[t], way) for k, (t, way) in own.items() if t in shared}
        renamed = examples.table.gold_class.map(names).fillna(NONE).astype("str")
        table = examples.table.assign(gold=(renamed != NONE).astype("int64"), gold_class=renamed)
        return replace(examples, table=table, types=(tuple(sorted(set(names.values()))),))

    def unlabelled(self, examples: Examples) -> Examples:
        table = examples.table.assign(gold=0, gold_class=NONE)
        return replace(examples, table=table, relations=examples.relations[:0])

    def missing_class(self, examples: Examples) -> str:
        """A corpus may list only related pairs, whose types can still be learnt."""
        return "" if examples.table.gold_class.nunique() > 1 else super().missing_class(examples)

    def class_weights(self, examples: Examples) -> tuple[float, ...]:
        """All types weigh the same, as they do in micro-F1."""
        none, related = super().class_weights(examples)
        return none, *[related] * len({name for names in examples.types for name in names})

    def constant(self, examples: Examples, positive: bool) -> np.ndarray:
        return np.zeros(len(examples))

    def decode(self, examples: Examples, values: np.ndarray, types: Sequence[str]) -> pd.DataFrame:
        """The examples' columns, with `score`, and the predicted `label` and `direction`.

        `values` has each class's probability, or in one dimension that of the first type.
        """
        if values.ndim == 1:
            values = np.column_stack([1 - values, values, *[0 * values] * (len(types) - 1)])
        if values.shape[1] != 1 + len(types):
            raise UserError(
                f"The model gave {values.shape[1]} probabilities for a pair. It must give "
                f"{1 + len(types)}: one for no relation, then one for each of its `types`."
            )
        return examples.table.assign(**self.decided(examples, values, types), candidate=1)

    def decided(
        self, examples: Examples, probabilities: np.ndarray, types: Sequence[str]
    ) -> dict[str, object]:
        return classes.decided(probabilities, types)

    def dev_score(self, examples: Examples, predictions: pd.DataFrame) -> float:
        rows = matching.outcomes(examples.relations, predictions)
        hits = ((rows.gold == rows.predicted) & (rows.gold != NONE)).sum()
        return 2 * hits / max(1, (rows.gold != NONE).sum() + (rows.predicted != NONE).sum())

    def gold_tables(
        self, examples: Examples, output: "Prediction", types: Sequence[str], seen: set[str]
    ) -> dict[str, pd.DataFrame]:
        return {"gold": examples.relations}

    def annotate(
        self, model: Predictor, documents: list[Document], readings: Readings
    ) -> pd.DataFrame:
        """`predicted` is a relation type or "none". A directed relation has its head first."""
        pairs = matching.head_first(new_text.scored_pairs(model, documents, readings))
        return new_text.described(pairs, documents).assign(predicted=pairs.label)


TYPED_RELATIONS = TypedRelations()
