"""Binary relation extraction: is this pair of gold mentions related?"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from bioshift.corpora.catalogue import entry_of
from bioshift.corpora.draft import UNTYPED_RELATION
from bioshift.corpora.model import Corpus, CorpusInfo, Document
from bioshift.errors import UserError
from bioshift.tasks.base import Preset, Task
from bioshift.tasks.count_scores import THRESHOLD, confusion
from bioshift.tasks.examples import Examples
from bioshift.tasks.external import ExternalFormat
from bioshift.tasks.inspector import Inspector
from bioshift.tasks.new_text import Predictor, Readings
from bioshift.tasks.relations import gold, new_text, pairing
from bioshift.tasks.relations.external import PairFormat
from bioshift.tasks.relations.inspector import PairInspector
from bioshift.tasks.relations.scorer import PairScorer
from bioshift.tasks.scorer import Scorer
from bioshift.tasks.subsets import DISTINCT_PAIRS, Subset
from bioshift.tasks.words import Words
from bioshift.wording import all_listed, sentences

RULE_DESCRIPTIONS = {
    "sentence": "any two mentions in one sentence whose types can be related",
    "gu": "chosen by Gu et al.'s rule (the nearest mentions of two entities)",
    "xu": "chosen by Xu et al.'s rule (under 1,000 characters and at most 3 mentions apart)",
}
RULE_DESCRIPTIONS |= {
    f"listed {name}": f"those that the corpus lists, {rule}"
    for name, rule in RULE_DESCRIPTIONS.items()
} | {"listed sentence": "those that the corpus lists"}


class Relations(Task):
    name = "relations"
    title, short_title = "Relation extraction", "Relation"
    description = "binary relation extraction between gold entities"
    example, positive = "pair", "related pair"

    baseline = "types-distance"
    scorer: Scorer = PairScorer()
    inspector: Inspector = PairInspector()
    external: ExternalFormat = PairFormat()

    relates_mentions = has_rules = True
    corrections: tuple[str, ...] = (DISTINCT_PAIRS,)

    quick = Preset(("linear", "cnn-a", "bert-tiny"), epochs=4, vectors="bert-tiny")
    paper = Preset(
        ("lstm-ca", "cnn-a", "biobert"),
        kind="transfer",
        corpora=("bc5cdr", "phaedra", "i2b2-2010", "made"),
    )
    paper_caveat = (
        "The paper's protocol limits the distance of unrelated pairs only, so distance alone "
        "gives some labels away."
    )

    def check(self, corpus: CorpusInfo) -> None:
        if not (corpus.schema.pairs and corpus.schema.relation_types):
            raise UserError(
                f"{corpus.name} has no relations to study. Use it with the entities task."
            )

    def subset(self, corpus: CorpusInfo, subset: Subset, paper: bool, rule: str | None) -> Subset:
        known = entry_of(corpus)
        usual = ((known and known.paper_rule) or "gu") if paper else subset.rule
        return replace(subset, rule=rule or usual, all_related=paper)

    def describe_examples(self, paper: bool, rules: Mapping[str, str]) -> str:
        users: dict[str, list[str]] = {}
        for corpus, rule in rules.items():
            users.setdefault(RULE_DESCRIPTIONS.get(rule, rule), []).append(corpus)
        each = [f"{rule} in {all_listed(corpora)}" for rule, corpora in users.items()]
        return sentences(
            f"Candidate pairs were {all_listed(each if len(each) > 1 else list(users))}.",
            paper
            and "As in Alimova et al. (2021), every annotated pair was added whatever its "
            "distance, and encoders read type placeholders for the mentions.",
        )

    def examples(self, corpus: Corpus, words: Words, subset: Subset) -> Examples:
        return Examples(self.candidates(corpus, words, subset).assign(source=0), words)

    def candidates(self, corpus: Corpus, words: Words, subset: Subset) -> pd.DataFrame:
        """The table of `pairing.candidates`."""
        distinct = DISTINCT_PAIRS in subset.corrections
        return pairing.candidates(corpus, subset.rule, subset.all_related, words, distinct)

    def annotated(
        self, corpus: Corpus, pairs: pd.DataFrame, words: Words, subset: Subset
    ) -> pd.DataFrame:
        return gold.of_mentions(corpus, pairs, words, subset).assign(label=UNTYPED_RELATION)

    def missing_class(self, examples: Examples) -> str:
        if examples.table.gold.nunique() > 1:
            return ""
        return "unrelated pair" if examples.table.gold.any() else "related pair"

    def class_weights(self, examples: Examples) -> tuple[float, ...]:
        """Halfway to balanced classes, which suits macro-F1."""
        shares = np.bincount(examples.table.gold, minlength=2).clip(1) / len(examples)
        return tuple((shares**-0.5 / np.sqrt(shares).sum()).tolist())

    def decode(self, examples: Examples, values: np.ndarray, types: Sequence[str]) -> pd.DataFrame:
        """The columns of `pairing.candidates`, with `score` and `predicted`."""
        scores = values.astype(np.float32)
        return examples.table.assign(score=scores, predicted=(scores > THRESHOLD).astype(np.int64))

    def dev_score(self, examples: Examples, predictions: pd.DataFrame) -> float:
        totals = confusion(predictions, np.unique(predictions.document)).sum(0)
        return float(self.scorer.f1(totals)) if totals[0] else 0.0

    def annotate(
        self, model: Predictor, documents: list[Document], readings: Readings
    ) -> pd.DataFrame:
        pairs = new_text.scored_pairs(model, documents, readings)
        return new_text.described(pairs, documents).assign(predicted=pairs.predicted)


RELATIONS = Relations()
