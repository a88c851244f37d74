"""What the transfer recipes of both tasks share: a network that can meet a target's text."""

from dataclasses import replace
from typing import Self

from bioshift.models.recipes import STANDARD
from bioshift.storage import store
from bioshift.tasks.base import Task
from bioshift.tasks.examples import Examples, of_subset
from bioshift.tasks.subsets import Subset
from bioshift.training import loop
from bioshift.training.neural import Neural

MOST_UNLABELLED = 6000  # examples, rounded up to whole documents


def unlabelled(task: Task, subset: Subset) -> Examples:
    """Whole documents of the subset. Neither their labels nor any choice made by them remains."""
    subset = replace(
        subset, all_related=False, max_examples=MOST_UNLABELLED, whole_documents=True, seed=0
    )
    return task.unlabelled(of_subset(task, subset)[0])


class Transfer(Neural):
    def adapted(self, text: Examples) -> Self:
        """A model for the corpus of this unlabelled text. The original is left as it is."""
        raise NotImplementedError

    def fit(self, examples: Examples) -> None:
        """The network is the standard recipe's, so one that is stored is not trained again."""
        standard = replace(self.run, recipe=STANDARD.name)
        if not self.run.is_fold and (record := store.record(standard.id, verify=True)):
            Neural.load(self, store.path(standard.id))
            self.history = loop.History(record["losses"], record["dev_scores"])
        else:
            super().fit(examples)
