"""What each kind of model is and can do. A new one is a file with its class, and an entry here.

A class is a `Model` or a `Network`. Its `__init__` gets whichever of `ARGUMENTS` it names.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any, NamedTuple

from bioshift.models.encoders import ENCODERS
from bioshift.models.names import ModelName
from bioshift.tasks import TASKS
from bioshift.tasks.subsets import OWN_SUBWORDS, PRECISE_DICTIONARY

ARGUMENTS = ("run", "task", "types", "paper", "pretrained", "corrections")
OF_MENTIONS, TYPED = ("relations", "typed-relations"), ("typed-relations", "document-relations")


class Settings(NamedTuple):
    epochs: int
    lr: float
    batch_size: int


Defaults = Callable[[str, bool, int], Settings]  # task, the paper's protocol, an encoder's width


@dataclass(frozen=True, eq=False)
class ModelSpec:
    name: str  # begins a run's `architecture`
    description: str  # completes "The model ... is" in a methods section
    classes: Mapping[str, str] = field(default_factory=dict)  # by task, as "module:Class"
    defaults: Defaults | None = None  # None if it has no epochs, rate or batches
    is_encoder: bool = False  # it is named by its checkpoint, and fine-tunes that
    reads_vectors: bool = False  # its checkpoint gives it frozen word vectors
    is_users: bool = False  # its class is in a user's file
    can_train: bool = True
    exports: tuple[str, ...] = ()  # the tasks for which it can be saved for `transformers`
    corrections: tuple[str, ...] = ()  # those in `studies.corrections` that concern it alone
    arguments: tuple[str, ...] = ARGUMENTS

    @property
    def is_pretrained(self) -> bool:
        return self.is_encoder or self.reads_vectors

    @property
    def is_named(self) -> bool:
        """Whether users choose it by `name`."""
        return bool(self.classes) and not self.is_encoder

    def can_do(self, task: str) -> bool:
        return self.is_users or task in self.classes

    def load(self, task: str) -> Any:
        """Its class for the task. This is when torch is imported, if it is needed."""
        return resolve_name(self.classes[task])


def _word_network(epochs: int, lr: float) -> Defaults:
    return lambda task, paper, width: Settings(10, 1e-3, 32) if paper else Settings(epochs, lr, 32)


def encoder_defaults(task: str, paper: bool, width: int) -> Settings:
    """Narrow encoders need, and bear, larger steps."""
    epochs, lr = (5, 5e-4) if width <= 256 else (3, 1.5e-4) if width <= 512 else (3, 5e-5)
    if TASKS[task].relates_mentions:
        return Settings(10, 2e-5, 32) if paper else Settings(epochs, lr / 2, 32)
    return Settings(10, 1e-5, 16) if paper else Settings(epochs, lr, 16)


ENCODER = ModelSpec(
    "encoder",
    "a pretrained encoder",
    {
        "relations": "bioshift.models.heads.pair_classifier:PairClassifier",
        "typed-relations": "bioshift.models.heads.masked_pairs:MaskedPairClassifier",
        "document-relations": "bioshift.models.heads.concept_classifier:ConceptClassifier",
        "entities": "bioshift.models.heads.tagger:Tagger",
    },
    encoder_defaults,
    is_encoder=True,
    exports=("entities",),
    corrections=(OWN_SUBWORDS,),
)
# Their runs' architectures are "own:HASH:Class" and "given:HASH".
OWN = ModelSpec(
    "own",
    "an architecture of our own",
    defaults=_word_network(6, 1e-3),
    is_users=True,
    arguments=("run", "types"),
)
EXTERNAL = ModelSpec(
    "given",
    "a system trained elsewhere, whose predictions were scored in the same way",
    can_train=False,
)
SPECS = {
    spec.name: spec
    for spec in (
        ModelSpec(
            "lstm-ca",
            "an LSTM with cross-attention",
            dict.fromkeys(OF_MENTIONS, "bioshift.models.lstm_ca:LstmCrossAttention"),
            _word_network(6, 1e-3),
            reads_vectors=True,
        ),
        ModelSpec(
            "cnn-a",
            "a convolutional network with attention",
            dict.fromkeys(OF_MENTIONS, "bioshift.models.cnn_a:CnnAttention"),
            _word_network(8, 2e-3),
            reads_vectors=True,
        ),
        ModelSpec(
            "linear",
            "a logistic regression on the mentions' types, distance and nearby words",
            {"relations": "bioshift.models.linear:Linear"}
            | dict.fromkeys(TYPED, "bioshift.models.linear:TypedLinear"),
        ),
        ModelSpec(
            "types-distance",
            "a logistic regression on the mentions' types and distance alone",
            {"relations": "bioshift.models.linear:TypesDistance"}
            | dict.fromkeys(TYPED, "bioshift.models.linear:TypedTypesDistance"),
        ),
        ModelSpec(
            "dictionary",
            "a dictionary of the training mentions",
            {"entities": "bioshift.models.dictionary:Dictionary"},
            corrections=(PRECISE_DICTIONARY,),
        ),
        ENCODER,
        OWN,
        EXTERNAL,
    )
}


def is_known(architecture: str) -> bool:
    return architecture.partition(":")[0] in SPECS


def of_architecture(architecture: str) -> ModelSpec:
    """The spec of a stored run."""
    return SPECS[architecture.partition(":")[0]]


def of_name(name: ModelName) -> ModelSpec:
    """The spec of a model as a user names it. Any name that is not another's is an encoder's."""
    if name.users_class:
        return OWN
    spec = SPECS.get(name.source.lower())
    return spec if spec and spec.is_named else ENCODER


def short_names(task: str | None = None) -> list[str]:
    """The short names of the models that can do this task, or any task."""
    able = [spec for spec in SPECS.values() if task is None or spec.can_do(task)]
    return [*(spec.name for spec in able if spec.is_named), *(ENCODERS if ENCODER in able else ())]
