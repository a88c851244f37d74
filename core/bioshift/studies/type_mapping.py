"""Which of the corpora's entity types mean the same thing. Editing it retrains no single source."""

from pathlib import Path

from bioshift import workspace
from bioshift.corpora.model import CorpusInfo

SYNONYMS = {
    "chemical": ("drug", "medication", "pharmacological_substance"),
    "disease": (
        *("disorder", "disease_disorder", "sign_symptom", "condition", "problem"),
        *("specificdisease", "diseaseclass", "adr", "ade", "di", "ssi", "wd"),
    ),
    "gene": ("protein", "individual_protein", "gene/protein/rna"),
    "procedure": ("therapeutic_procedure", "diagnostic_procedure"),
    "person": ("subject",),
}
SHARED_BY_DEFAULT = {
    own: shared for shared, synonyms in SYNONYMS.items() for own in (shared, *synonyms)
}


def shared_types(corpus: CorpusInfo) -> dict[str, str]:
    """The corpus's own type -> its shared type. A type that is absent is not compared.

    Unless the user says otherwise, a type with no known synonym is shared with its namesakes.
    """
    edits = _edits().get(corpus.name, {})
    mapping = {
        own: edits.get(own, SHARED_BY_DEFAULT.get(own.lower(), own.lower()))
        for own in corpus.schema.entity_types
    }
    return {own: shared for own, shared in mapping.items() if shared}


def edit(corpus_name: str, mapping: dict[str, str]) -> None:
    """An empty shared type leaves the corpus's type out of every comparison."""
    edits = _edits()
    tidy = {own: shared.strip().lower() for own, shared in mapping.items()}
    edits[corpus_name] = edits.get(corpus_name, {}) | tidy
    workspace.write_json(_file(), edits)


def _file() -> Path:
    return workspace.folder("settings") / "type-mapping.json"


def _edits() -> dict[str, dict[str, str]]:
    return workspace.read_json(_file()) if _file().exists() else {}
