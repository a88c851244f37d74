"""Default epochs suit a large corpus. On a small one they are too few steps to learn from."""

import math
from dataclasses import replace

from bioshift.studies import costs
from bioshift.studies.study import Run
from bioshift.tasks import examples
from bioshift.tasks.subsets import Subset

# Chosen on dev. More steps did not help the word networks.
FEWEST = {"entities": 1000, "relations": 200}
MOST_EPOCHS = 40


def with_enough(run: Run) -> Run:
    """With more than its default epochs, if those would not take an encoder `FEWEST` steps."""
    if run.architecture != "encoder" or run.protocol == "paper" or not run.epochs:
        return run
    steps = math.ceil(
        sum(_examples(run.task, subset) for subset in run.sources) / (run.batch_size or 1)
    )
    wanted = math.ceil(FEWEST[run.task] / max(steps, 1))
    return replace(run, epochs=max(run.epochs, min(wanted, MOST_EPOCHS)))


def _examples(task: str, subset: Subset) -> int:
    if subset.max_documents:
        return len(examples.of_subset(task, subset)[0])
    by_split = costs.sizes(task, subset)["examples"]
    count = int(sum(by_split.get(split, 0) for split in subset.splits))
    return min(count, subset.max_examples or count)
