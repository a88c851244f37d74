"""How far a model's training bears on a pair, judged by the words that each type's mentions use."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bioshift.models.base import type_words
from bioshift.models.cues import hashes
from bioshift.tasks.examples import Examples
from bioshift.tasks.words import ranges
from bioshift.training.recipes.structure import mentions


def profiles(examples: Examples) -> pd.DataFrame:
    """For each `type` and hashed `word` of its mentions, the `root` of the word's share."""
    found, _ = mentions(examples.table)
    vocabulary = examples.words.lowered()
    codes = examples.words.codes[ranges(found["first"], found["stop"])]
    types = np.repeat(found["type"].map(type_words).to_numpy(), found["stop"] - found["first"])
    uses = pd.DataFrame({"type": types, "word": hashes(vocabulary)[codes]})
    uses = uses[np.array([word.isalnum() for word in vocabulary])[codes]]
    return np.sqrt(uses.groupby("type").word.value_counts(normalize=True)).reset_index(name="root")


def type_pairs(examples: Examples) -> list[tuple[str, ...]]:
    ends = (map(type_words, examples.table[f"{role}_type"]) for role in ("head", "tail"))
    return [tuple(sorted(pair)) for pair in zip(*ends, strict=True)]


@dataclass(frozen=True, eq=False)
class Familiarity:
    pairs: frozenset[tuple[str, ...]]  # of types, that the model trained on
    words: pd.DataFrame  # the source's profiles
    matches: pd.DataFrame | None = None  # by a target's type: the `known` type, and its `likeness`

    @classmethod
    def of(cls, source: Examples) -> "Familiarity":
        return cls(frozenset(type_pairs(source)), profiles(source))

    def matched(self, target: Examples) -> "Familiarity":
        """Likeness is the Bhattacharyya coefficient: 0 for no word in common, 1 for equal use."""
        both = profiles(target).merge(self.words, on="word", suffixes=("", "_known"))
        both = both.assign(likeness=both.root * both.root_known, known=both.type_known)
        sums = both.groupby(["type", "known"]).likeness.sum().reset_index("known")
        return replace(self, matches=sums.sort_values("likeness").groupby("type").last())

    def translate(self, examples: Examples) -> tuple[Examples, np.ndarray]:
        """The examples under the source's names for their types, and each pair's familiarity.

        That is the likeness of its less familiar type, or 0 if the model never saw the two paired.
        """
        table, likeness = examples.table, np.ones(len(examples))
        trained_on = {name for pair in self.pairs for name in pair}
        for column in ("head_type", "tail_type"):
            names = table[column].map(type_words)
            if self.matches is not None:
                new = ~names.isin(trained_on) & names.isin(self.matches.index)
                likeness = np.minimum(likeness, names.map(self.matches.likeness).where(new, 1))
                known = names[new].map(self.matches.known.str[1:])
                table = table.assign(**{column: table[column].mask(new, known)})
        renamed = replace(examples, table=table)
        paired = np.array([pair in self.pairs for pair in type_pairs(renamed)])
        return renamed, np.asarray(likeness) * paired
