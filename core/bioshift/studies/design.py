"""What a user asks for: the same on the page, on the command line and in a study file."""

import math
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import msgspec
import tomli_w

from bioshift.errors import UserError
from bioshift.models.recipes import RECIPES
from bioshift.tasks import TASKS
from bioshift.tasks.relations.pairing import RULES

CHOICES: dict[str, Iterable[str]] = {
    "task": TASKS,
    "protocol": ("sound", "paper"),
    "recipe": RECIPES,
    "rule": RULES,
    "score_on": ("test", "dev", "all"),
}
LEAST = {"seeds": 1, "folds": 2, "epochs": 1, "batch_size": 1, "max_train": 1, "max_test": 1}
MOST = {"seeds": 100, "folds": 100}
MOST_SIZES = 50
# At their defaults these are no part of a study's id, so ids from before them hold.
OPTIONAL = ("sizes", "targets", "metric", "keep_overlap", "entities")


@dataclass(frozen=True)
class Design:
    """A setting that is None takes the default that suits each model and the protocol."""

    kind: str = "transfer"
    task: str = "relations"
    corpora: tuple[str, ...] = ()
    models: tuple[str, ...] = ()  # `model+recipe` gives one model a recipe of its own
    name: str = ""
    seeds: int = 1
    folds: int = 5
    pooled: bool = False
    protocol: str = "sound"
    recipe: str = "standard"
    rule: str | None = None
    score_on: str = "test"
    epochs: int | None = None
    lr: float | None = None
    batch_size: int | None = None
    max_train: int | None = None  # examples from each source corpus
    max_test: int | None = None  # examples from each target, rounded up to whole documents
    vectors: str | None = None  # for lstm-ca and cnn-a: an encoder, or a word2vec file
    sizes: tuple[int, ...] | None = None  # a curve's target documents, beside none and all
    targets: tuple[str, ...] = ()  # corpora that are scored whole, and never trained on
    metric: str | None = None  # the score that leads, if not the task's `f1`
    keep_overlap: bool = False  # test documents that a model trained on are scored too
    entities: str | None = None  # an entity model, to score relations from raw text as well

    @property
    def all_corpora(self) -> tuple[str, ...]:
        return *self.corpora, *self.targets

    @property
    def is_paper(self) -> bool:
        return self.protocol == "paper"

    def check(self) -> None:
        """Raises `UserError` for a setting that no study can have. `kinds.checked` does more."""
        for name, choices in CHOICES.items():
            if (value := getattr(self, name)) not in (None, *choices):
                raise UserError(f"{name} cannot be {value!r}. Choose from {', '.join(choices)}.")
        for name, least in LEAST.items():
            if (value := getattr(self, name)) is not None and value < least:
                raise UserError(f"{name} must be at least {least}, not {value}.")
        for name, most in MOST.items():
            if (value := getattr(self, name)) > most:
                raise UserError(f"{name} can be at most {most}, not {value}.")
        if self.lr is not None and not 0 < self.lr < math.inf:
            raise UserError(f"lr must be above 0, not {self.lr}.")
        if not self.corpora:
            raise UserError("Choose at least one corpus. `bioshift corpus list` names them.")
        if self.sizes and (min(self.sizes) < 0 or len(self.sizes) > MOST_SIZES):
            raise UserError(
                f"sizes must be at most {MOST_SIZES} numbers of documents, none below 0."
            )
        if both := set(map(str.casefold, self.corpora)) & set(map(str.casefold, self.targets)):
            raise UserError(
                f"{min(both)} is a target, which is never trained on, and a corpus too. To train "
                "on it and score all of it, drop the target and score on all."
            )
        if self.entities and not TASKS[self.task].relates_mentions:
            raise UserError("Only a study of relations takes an entity model. Drop entities.")

    @property
    def lead(self) -> str:
        """The column of the score that leads. `metric` may also be its name in `compare`."""
        scorer = TASKS[self.task].scorer
        metrics = scorer.metrics
        offered = [key for key, m in scorer.metrics_for(bool(self.entities)).items() if m.name]
        names = {name: key for key in offered for name in (metrics[key].option, key)}
        asked = (self.metric or "f1").lower()
        if found := names.get(asked) or names.get(asked.replace("-", "_")):
            return found
        remedy = "" if asked not in metrics else " That one needs an entity model (--entities)."
        raise UserError(
            f"metric cannot be {self.metric!r}. Choose from {', '.join(offered)}.{remedy}"
        )

    def stated(self) -> dict[str, object]:
        """Its settings as plain values, less the `OPTIONAL` ones that it does not use."""
        settings = msgspec.to_builtins(self)
        return {key: value for key, value in settings.items() if value or key not in OPTIONAL}

    def to_toml(self) -> str:
        return tomli_w.dumps({k: value for k, value in self.stated().items() if value is not None})


def with_targets(settings: dict[str, Any]) -> dict[str, Any]:
    """Settings in which `target`, as the option is spelt, or one bare name has become `targets`."""
    named = settings.get("targets", settings.get("target", ()))
    rest = {key: value for key, value in settings.items() if key != "target"}
    return rest | {"targets": [named] if isinstance(named, str) else named}


def read_design(path: Path) -> Design:
    """The design that a TOML file describes."""
    from charset_normalizer import from_bytes

    try:
        written = tomllib.loads(str(from_bytes(path.read_bytes()).best()))
        settings = {key.lower().replace("-", "_"): value for key, value in written.items()}
        settings, known = with_targets(settings), [field.name for field in fields(Design)]
        if unknown := sorted(set(settings) - set(known)):
            raise ValueError(f"{unknown[0]!r} is not one of the settings ({', '.join(known)})")
        return msgspec.convert(settings, Design, strict=False)
    except (OSError, ValueError) as error:
        raise UserError(f"Cannot read the study file {path}: {error}.") from error
