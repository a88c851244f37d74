"""The pair classifier for typed relations: it reads each mention as the name of its type.

[CLS] @ drug @ raises levels of drug and # drug # [SEP]

Names then cannot be learnt in place of what is said of them, and lists of them are far shorter.
"""

from dataclasses import replace

import numpy as np

from bioshift.models.base import type_words
from bioshift.models.heads.pair_classifier import LONGEST_TYPE, PairClassifier
from bioshift.models.network import Features
from bioshift.tasks.examples import Examples
from bioshift.tasks.words import ranges


class MaskedPairClassifier(PairClassifier):
    def markers(self, entity_type: str) -> list[str]:
        return super().markers(entity_type) if self.placeholders else [" @", " @", " #", " #"]

    def features(self, examples: Examples) -> Features:
        return super().features(examples if self.placeholders else masked(examples))


def masked(examples: Examples) -> Examples:
    """The examples with one word, its type, in the place of each of their `mentions`."""
    mentions, words = examples.mentions, examples.words
    mentions = mentions[mentions["stop"] > mentions["first"]]
    types, names = mentions["type"].factorize()
    codes, is_kept = words.codes.copy(), np.ones(len(words.codes), bool)
    is_kept[ranges(mentions["first"], mentions["stop"])] = False
    is_kept[mentions["first"]] = True
    codes[mentions["first"]] = len(words.vocabulary) + types
    vocabulary = [*words.vocabulary, *(type_words(name[:LONGEST_TYPE]) for name in names)]
    places = np.append(0, np.cumsum(is_kept))
    edges = examples.table.filter(regex="(first|stop)$")
    return replace(
        examples,
        table=examples.table.assign(**{name: places[edges[name]] for name in edges}),
        words=replace(words, vocabulary=vocabulary, codes=codes[is_kept]),
    )
