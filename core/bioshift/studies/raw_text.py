"""What the entity model trains on and tags, where relations are also scored from raw text."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bioshift.corpora.model import CorpusInfo
from bioshift.studies.runs import Run
from bioshift.studies.type_mapping import ENTITY_TYPES
from bioshift.tasks.subsets import Subset, Tagged


def tagger_sources(run: Run, corpora: Sequence[CorpusInfo]) -> Iterator[Subset]:
    """The relation run's documents. As in an entity study, a pool learns shared types."""
    for subset, corpus in zip(run.sources, corpora, strict=True):
        renamed = sorted(ENTITY_TYPES.of(corpus).items()) if len(corpora) > 1 else ()
        limits = {name: getattr(subset, name) for name in ("max_documents", "max_examples", "seed")}
        yield replace(tagger_target(subset), renamed=tuple(renamed), **limits)


def tagger_target(subset: Subset) -> Subset:
    """All its documents: a limit on pairs and one on sentences would choose different ones."""
    return Subset(subset.corpus, subset.splits, subset.folds, subset.fold)


def as_read(evaluation: str, tagger: Run, corpora: Sequence[CorpusInfo]) -> Tagged:
    """Each type that the tagger finds is read as the first source's name for it."""
    types: dict[str, str] = {}
    pairs = set()
    for subset, corpus in zip(tagger.sources, corpora, strict=True):
        found_as = dict(subset.renamed) or {name: name for name in corpus.schema.entity_types}
        for pair in corpus.schema.pairs:
            if set(pair) <= set(found_as):
                a, b = sorted(types.setdefault(found_as[own], own) for own in pair)
                pairs.add((a, b))
    return Tagged(evaluation, tuple(sorted(types.items())), tuple(sorted(pairs)))
