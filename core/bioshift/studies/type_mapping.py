"""Which of the corpora's types mean the same thing. Editing it retrains no single source."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from operator import attrgetter

from bioshift import workspace
from bioshift.corpora.model import CorpusInfo, Schema
from bioshift.errors import UserError
from bioshift.tasks.base import Task
from bioshift.tasks.relations.matching import NONE

ENTITY_SYNONYMS = {
    "chemical": ("drug", "medication", "pharmacological_substance"),
    "disease": (
        *("disorder", "disease_disorder", "sign_symptom", "condition", "problem"),
        *("specificdisease", "diseaseclass", "adr", "ade", "di", "ssi", "wd"),
    ),
    "gene": ("protein", "individual_protein", "gene/protein/rna"),
    "procedure": ("therapeutic_procedure", "diagnostic_procedure"),
    "person": ("subject",),
}
# DrugProt's types under ChemProt's groups, and the corpora's names for an adverse effect.
RELATION_SYNONYMS = {
    "upregulates": ("cpr:3", "activator", "indirect-upregulator"),
    "downregulates": ("cpr:4", "inhibitor", "indirect-downregulator"),
    "agonist": ("cpr:5", "agonist-activator", "agonist-inhibitor"),
    "antagonist": ("cpr:6",),
    "substrate": ("cpr:9", "product-of", "substrate_product-of"),
    "causes": ("cid", "adverse_effect", "ade-drug", "adverse"),
}


@dataclass(frozen=True, eq=False)
class TypeMapping:
    noun: str
    file_name: str
    synonyms: Mapping[str, tuple[str, ...]]
    own: Callable[[Schema], tuple[str, ...]]

    def by_default(self, own: str) -> str:
        """A type with no known synonym is shared with its namesakes."""
        own = own.lower()
        return next((shared for shared, names in self.synonyms.items() if own in names), own)

    def of(self, corpus: CorpusInfo) -> dict[str, str]:
        """The corpus's own type -> its shared type. A type that is absent is not compared."""
        edits = self._edits().get(corpus.name, {})
        mapping = {own: edits.get(own, self.by_default(own)) for own in self.own(corpus.schema)}
        return {own: shared for own, shared in mapping.items() if shared}

    def checked(self, corpus: CorpusInfo, mapping: Mapping[str, str]) -> dict[str, str]:
        """The mapping under the corpus's own spellings. Raises `UserError` for another type."""
        own = self.own(corpus.schema)
        spelt = {name.casefold(): name for name in own} | {name: name for name in own}
        for name in mapping:
            if name.casefold() not in spelt:
                raise UserError(
                    f"{corpus.name} has no {self.noun} {name!r}. "
                    f"Choose from: {', '.join(own) or 'none'}."
                )
        return {spelt.get(name, spelt[name.casefold()]): to for name, to in mapping.items()}

    def edit(self, corpus_name: str, mapping: Mapping[str, str]) -> None:
        """An empty shared type leaves the corpus's type out of every comparison."""
        edits = self._edits()
        tidy = {own: shared.strip().lower() for own, shared in mapping.items()}
        if NONE in tidy.values():
            raise UserError(f"{NONE!r} stands for no type. To leave a type out, give it no name.")
        edits[corpus_name] = edits.get(corpus_name, {}) | tidy
        workspace.write_json(workspace.folder("settings") / self.file_name, edits)

    def _edits(self) -> dict[str, dict[str, str]]:
        file = workspace.folder("settings") / self.file_name
        return workspace.read_json(file) if file.exists() else {}


ENTITY_TYPES = TypeMapping(
    "entity type", "type-mapping.json", ENTITY_SYNONYMS, attrgetter("entity_types")
)
RELATION_TYPES = TypeMapping(
    "relation type", "relation-mapping.json", RELATION_SYNONYMS, attrgetter("relation_types")
)


def for_labels(task: Task) -> TypeMapping:
    """The mapping of what the task's models predict."""
    return RELATION_TYPES if task.relates_mentions else ENTITY_TYPES


def edit_both(
    corpus: CorpusInfo, entity_types: Mapping[str, str], relation_types: Mapping[str, str]
) -> dict[str, dict[str, str]]:
    """Store the changes, and return the corpus's `entity_types` and `relation_types` mappings.

    A shared name that is a known synonym, such as another corpus's own type, stands for that.
    """
    asked = {ENTITY_TYPES: entity_types, RELATION_TYPES: relation_types}
    for kind, changes in [(kind, kind.checked(corpus, each)) for kind, each in asked.items()]:
        if changes:
            kind.edit(corpus.name, {own: kind.by_default(to or "") for own, to in changes.items()})
    return {"entity_types": ENTITY_TYPES.of(corpus), "relation_types": RELATION_TYPES.of(corpus)}
