"""What the Try it page's child process does with a text.

It writes no file and no log, so the text that it is given stays in memory.
"""

from typing import Any

from bioshift.corpora.model import Mention
from bioshift.corpora.texts import of_strings
from bioshift.studies import stored_models
from bioshift.worker.apply import apply
from bioshift.worker.machine import Machine

MOST_PAIRS = 2000
MACHINE = Machine("cpu")  # a few sentences need no GPU, and a study may be using its memory


def answer(model: list, text: str, mentions: list[list], entities: list | None) -> dict[str, Any]:
    """`model` and `entities` are arguments of `stored_models.choose`."""
    (document,) = of_strings({"text": text}).documents
    document.mentions = [Mention(*mention) for mention in mentions]
    chosen = stored_models.choose(*model)
    tagger = stored_models.choose(*entities) if entities else None
    found = apply(chosen, [document], tagger, machine=MACHINE, most_pairs=MOST_PAIRS)
    pairs = None if found.pairs is None else found.pairs.to_dict("records")
    tables = {"mentions": found.mentions, "relations": found.relations}
    rows = {name: table.to_dict("records") for name, table in tables.items()}
    return rows | {"pairs": pairs, "notes": found.notes}
