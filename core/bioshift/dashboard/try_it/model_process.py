"""The child process that runs `worker.serve_model`, which all the dashboard's sessions share."""

import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from bioshift.corpora.model import Mention
from bioshift.errors import UserError
from bioshift.studies.stored_models import StoredModel
from bioshift.worker import process

ANSWER = "bioshift.worker.serve_model:answer"
LONGEST_WAIT_SECONDS = 300  # enough to fetch an encoder's own files again
IDLE_SECONDS = 3600

_turn = threading.Lock()  # one process holds the models, however many sessions ask


def ask(
    model: StoredModel,
    text: str,
    mentions: Sequence[Mention] = (),
    entities: StoredModel | None = None,
) -> dict[str, Any]:
    """`mentions`, `pairs` and `notes`, as `worker.apply.Found` has them but in rows."""
    arguments = (_named(model), text, [mention[:3] for mention in mentions], _named(entities))

    def check() -> None:
        if time.monotonic() > deadline:
            raise UserError("The model took too long. Try again, or choose a smaller one.")

    with _turn, suppress(process.DiedError):
        deadline = time.monotonic() + LONGEST_WAIT_SECONDS
        # Silent, since a traceback could quote the text.
        return process.call(ANSWER, *arguments, silent=True, idle_seconds=IDLE_SECONDS, check=check)
    raise UserError(
        "The model's process ended twice without an answer, as it does when memory runs "
        "out. Close other programs or choose a smaller model, and run it again."
    )


def warm(model: StoredModel) -> None:
    """Load the model in the background, while the user is still pasting."""

    def load() -> None:
        with suppress(UserError):  # it is shown when the user asks
            ask(model, "a", [Mention(0, 1, kind) for kind in model.paired_types[:1]])

    if not _turn.locked():
        threading.Thread(target=load, daemon=True).start()


def _named(model: StoredModel | None) -> list[str | int] | None:
    return [model.study.id, model.cell.model, model.source, model.cell.seed] if model else None
