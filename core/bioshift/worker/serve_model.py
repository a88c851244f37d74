"""The process behind the Try it page: a JSON line in, a JSON line out, until its input closes.

It writes no file and no log, so the text that it is given stays in memory.
"""

import json
import os
import sys
from typing import Any

from bioshift.corpora.model import Mention
from bioshift.corpora.texts import of_strings
from bioshift.errors import UserError
from bioshift.studies import stored_models
from bioshift.worker.apply import apply
from bioshift.worker.machine import Machine

MOST_PAIRS = 2000
MACHINE = Machine("cpu")  # a few sentences need no GPU, and a study may be using its memory


def answer(request: dict[str, Any]) -> dict[str, Any]:
    """`model` and `entities` are arguments of `stored_models.choose`."""
    (document,) = of_strings({"text": request["text"]}).documents
    document.mentions = [Mention(*mention) for mention in request["mentions"]]
    model = stored_models.choose(*request["model"])
    entities = stored_models.choose(*request["entities"]) if request["entities"] else None
    found = apply(model, [document], entities, machine=MACHINE, most_pairs=MOST_PAIRS)
    pairs = None if found.pairs is None else found.pairs.to_dict("records")
    return {"mentions": found.mentions.to_dict("records"), "pairs": pairs, "notes": found.notes}


def main() -> None:
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what a library prints is not a reply
    for line in sys.stdin:
        try:
            reply = answer(json.loads(line))
        except UserError as error:
            reply = {"error": str(error)}
        except Exception as error:
            reply = {"error": f"The model failed: {error!r}. If that recurs, please report it."}
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    main()
