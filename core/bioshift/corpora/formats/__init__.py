"""One reader a format. `claim` picks the files that are in the format; `read` yields drafts."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from bioshift.corpora.draft import Draft, Log
from bioshift.corpora.files import File
from bioshift.corpora.formats import (
    bioc,
    chemprot,
    conll,
    i2b2,
    interaction,
    jsonl,
    made,
    pubtator,
    standoff,
    table,
)


class Format(NamedTuple):
    claim: Callable[[list[File]], list[File]]
    read: Callable[[list[File], Log], Iterator[Draft]]


# A file goes to the first format that claims it.
FORMATS = {
    "brat": Format(standoff.claim, standoff.read),
    "i2b2": Format(i2b2.claim, i2b2.read),
    "made": Format(made.claim, made.read),
    "bioc": Format(bioc.claim, bioc.read),
    "interaction": Format(interaction.claim, interaction.read),
    "jsonl": Format(jsonl.claim, jsonl.read),
    "pubtator": Format(pubtator.claim, pubtator.read),
    "chemprot": Format(chemprot.claim, chemprot.read),
    "conll": Format(conll.claim, conll.read),
    "table": Format(table.claim, table.read),
    "phaedra-ade": Format(standoff.claim, standoff.read_adverse_effects),
    "interaction-typed": Format(interaction.claim, interaction.read),  # see `schemas.propose`
}
DEFINING_PAIRS = {"interaction", "interaction-typed"}  # every two mentions, or those listed
NUMBERED_BY_PUBMED = {"pubtator", "bioc", "chemprot"}  # their documents' ids are meant as PMIDs
