"""Document-level relations: which relation, if any, does a document state between two concepts?"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from bioshift import workspace
from bioshift.corpora import library
from bioshift.corpora.model import Corpus, CorpusInfo, Document, Mention
from bioshift.errors import UserError
from bioshift.tasks.base import Preset
from bioshift.tasks.document_relations import pairing
from bioshift.tasks.document_relations.external import ConceptFormat
from bioshift.tasks.document_relations.inspector import ConceptInspector
from bioshift.tasks.document_relations.scorer import ConceptScorer, best_evidence, concept_names
from bioshift.tasks.examples import Examples
from bioshift.tasks.new_text import Predictor, Readings
from bioshift.tasks.relations import gold, matching, new_text
from bioshift.tasks.subsets import Subset
from bioshift.tasks.typed_relations import TypedRelations, classes
from bioshift.tasks.words import Words


class DocumentRelations(TypedRelations):
    """An example is a pair of mentions, labelled as its concepts are. Their answer is the mean."""

    name = "document-relations"
    title, short_title = "Document-level relation extraction", "Document-level relation"
    description = "document-level relation extraction between concepts, from gold entities"
    example = "concept pair"

    scorer = ConceptScorer()
    inspector, external = ConceptInspector(scorer), ConceptFormat(scorer)

    has_rules = False
    corrections = ()

    quick = Preset(("linear", "bert-tiny"), epochs=4, corpora=("bc5cdr",))

    def check(self, corpus: CorpusInfo) -> None:
        super().check(corpus)
        if not _relates_concepts(corpus.id):
            raise UserError(
                f"{corpus.name} has no relations between concepts: its related mentions have no "
                "concept ids. Use it with the typed-relations task."
            )

    def subset(self, corpus: CorpusInfo, subset: Subset, paper: bool, rule: str | None) -> Subset:
        if rule or paper:
            raise UserError(
                "Every two concepts in a document are a candidate. Drop --rule and --protocol."
            )
        return super().subset(corpus, subset, paper, rule)

    def describe_examples(self, paper: bool, rules: Mapping[str, str]) -> str:
        return (
            "Candidates were any two concepts in a document whose types can be related. Models "
            f"read up to {pairing.MOST_EVIDENCE} sentences that mention both, or else their "
            "nearest mentions, with cues such as how often and where each is mentioned. "
            "A pair's answer was the mean over what was read."
        )

    def candidates(self, corpus: Corpus, words: Words, subset: Subset) -> pd.DataFrame:
        return pairing.candidates(corpus, words)

    def annotated(
        self, corpus: Corpus, pairs: pd.DataFrame, words: Words, subset: Subset
    ) -> pd.DataFrame:
        return gold.of_concepts(corpus, words, subset)

    def with_mentions(self, document: Document, mentions: list[Mention]) -> Document:
        """Mentions with no ids stand for one concept wherever they have the same words."""
        names = (" ".join(document.text[m.start : m.end].casefold().split()) for m in mentions)
        named = zip(mentions, names, strict=True)
        mentions = [
            mention._replace(concepts=mention.concepts or (name,)) for mention, name in named
        ]
        return super().with_mentions(document, mentions)

    def decided(
        self, examples: Examples, probabilities: np.ndarray, types: Sequence[str]
    ) -> dict[str, object]:
        """Adds `evidence`: the probability that the row's own mentions were given."""
        table = matching.with_units(examples.table)
        is_backwards = (table.head_key > table.tail_key).to_numpy()[:, None]
        mirror = classes.mirrored(types)
        along = np.where(is_backwards, probabilities[:, mirror], probabilities)
        means = pd.DataFrame(along).groupby(table.example.to_numpy()).transform("mean").to_numpy()
        decided = classes.decided(np.where(is_backwards, means[:, mirror], means), types)
        return decided | {"evidence": (1 - probabilities[:, 0]).astype(np.float32)}

    def annotate(
        self, model: Predictor, documents: list[Document], readings: Readings
    ) -> pd.DataFrame:
        """A row for each pair of concepts, at its strongest mentions and with their `evidence`."""
        pairs = best_evidence(new_text.scored_pairs(model, documents, readings))
        pairs = matching.head_first(pairs.reset_index(drop=True))
        spans = pairs[["document", "start", "end"]].to_numpy()
        evidence = pd.array([documents[index].text[a:b] for index, a, b in spans], "str")
        found = new_text.described(pairs, documents).assign(
            predicted=pairs.label, evidence=evidence
        )
        return pd.concat(
            [found.document, concept_names(pairs, documents), found.iloc[:, 1:]], axis=1
        )


def _relates_concepts(corpus_id: str) -> bool:
    def look() -> bool:
        corpus = library.load(corpus_id)
        return any(gold.concept_relations(each, corpus.info.schema) for each in corpus.documents)

    return workspace.remembered("corpus-facts", ["relates concepts", corpus_id], look)


DOCUMENT_RELATIONS = DocumentRelations()
