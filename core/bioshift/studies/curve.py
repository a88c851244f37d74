"""The runs of a learning curve: ever more of the target's documents, with and without the source.

Its two ends are runs of the transfer matrix, and are shared with it.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

from bioshift.corpora.model import CorpusInfo
from bioshift.errors import UserError
from bioshift.studies.design import Design
from bioshift.studies.study import Run
from bioshift.studies.type_mapping import shared_types
from bioshift.tasks import examples
from bioshift.tasks.subsets import Subset

SIZES = (10, 50, 200)  # beside none and all
FEWEST_STEPS = 200
MOST_EPOCHS = 100


def training_sets(
    design: Design, corpora: dict[str, CorpusInfo], parts: dict[str, Subset]
) -> Iterator[tuple[str, tuple[Subset, ...], int]]:
    """For each run: its curve's corpus, its parts, and how many target documents those hold."""
    (source, target), task, sizes = design.corpora, design.task, design.sizes
    from_source, whole = parts[source], parts[target]
    if from_source.corpus == whole.corpus:
        raise UserError(f"{source} and {target} are one corpus. Choose another source.")
    tags = [shared_types(corpus) if task == "entities" else {} for corpus in corpora.values()]
    if task == "entities" and set(tags[0].values()).isdisjoint(tags[1].values()):
        raise UserError(
            f"{source} and {target} share no entity type. Choose another source, or map "
            "their types on the Transfer page of a transfer study."
        )
    source_tags, target_tags = (tuple(sorted(mapping.items())) for mapping in tags)
    total = sum(corpora[target].documents.get(split, 0) for split in whole.splits)
    samples = {n: replace(whole, max_documents=n) for n in sorted(sizes or SIZES) if 0 < n < total}
    yield source, (from_source,), 0
    for size, sample in (samples | {total: whole}).items():
        both = replace(sample, renamed=target_tags), replace(from_source, renamed=source_tags)
        yield source, both, size
        yield target, (sample,), size


def with_enough_steps(run: Run) -> Run:
    """A few epochs of ten documents are a handful of steps, too few for any network to learn.

    So a run on a sample gets more epochs, though never more steps than the whole target would get.
    """
    sample, *source = run.sources
    if not (sample.max_documents and run.epochs and run.batch_size):
        return run
    steps, all_steps = (
        math.ceil(sum(len(examples.of_subset(run.task, p)[0]) for p in parts) / run.batch_size)
        for parts in (run.sources, (replace(sample, max_documents=None), *source))
    )
    wanted = min(FEWEST_STEPS, run.epochs * all_steps) // max(steps, 1)
    return replace(run, epochs=max(run.epochs, min(wanted, MOST_EPOCHS)))
