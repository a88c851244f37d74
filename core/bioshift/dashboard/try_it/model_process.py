"""The dashboard's end of the pipes to `worker.serve_model`, which all its sessions share.

The process ends when its input closes, so it cannot outlive the dashboard however that ends.
"""

import json
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from bioshift.corpora.model import Mention
from bioshift.errors import UserError
from bioshift.studies.stored_models import StoredModel

COMMAND = (sys.executable, "-P", "-m", "bioshift.worker.serve_model")
LONGEST_WAIT_SECONDS = 300  # enough to fetch an encoder's own files again


class ModelProcess:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self.process: subprocess.Popen[str] | None = None

    def ask(
        self,
        model: StoredModel,
        text: str,
        mentions: Sequence[Mention] = (),
        entities: StoredModel | None = None,
    ) -> dict[str, Any]:
        """`mentions`, `pairs` and `notes`, as `worker.apply.Found` has them but in rows."""
        request = {"text": text, "mentions": [mention[:3] for mention in mentions]}
        line = json.dumps(request | {"model": _named(model), "entities": _named(entities)})
        with self._lock:
            reply = self._exchange(line) or self._exchange(line)  # it may have died while idle
        if not reply:
            raise UserError(
                "The model's process ended twice without an answer, as it does when memory runs "
                "out. Close other programs or choose a smaller model, and run it again."
            )
        if "error" in reply:
            raise UserError(reply["error"])
        return reply

    def warm(self, model: StoredModel) -> None:
        """Load the model in the background, while the user is still pasting."""

        def load() -> None:
            with suppress(UserError):  # it is shown when the user asks
                self.ask(model, "a", [Mention(0, 1, kind) for kind in model.paired_types[:1]])

        if not self._lock.locked():
            threading.Thread(target=load, daemon=True).start()

    def _exchange(self, line: str) -> dict[str, Any] | None:
        pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL  # a traceback could quote the text
        process = self.process = self.process or subprocess.Popen(
            COMMAND, stdin=pipe, stdout=pipe, stderr=nowhere, text=True
        )
        assert process.stdin and process.stdout
        patience = threading.Timer(LONGEST_WAIT_SECONDS, process.kill)
        patience.daemon = True
        patience.start()
        try:
            print(line, file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())
        except (OSError, ValueError):
            self.stop()
            return None
        finally:
            patience.cancel()

    def stop(self) -> None:
        if self.process:
            with suppress(OSError), self.process:
                self.process.kill()
        self.process = None


def _named(model: StoredModel | None) -> list[str | int] | None:
    return [model.study.id, model.cell.model, model.source, model.cell.seed] if model else None


SHARED = ModelProcess()
