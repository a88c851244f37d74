"""The ways to train a pretrained model. Their code is in `training.recipes`."""

from collections.abc import Mapping
from dataclasses import dataclass, field

FEWEST_LAYERS_TO_FREEZE = 4  # an encoder with fewer keeps most of what it learns in its embeddings


@dataclass(frozen=True, eq=False)
class Recipe:
    name: str
    description: str = ""  # for a methods section
    frozen_share: float = 0.0  # of an encoder's layers
    lr_factor: float = 1
    # By task, the `Neural` that wraps the standard network and reads a target's unlabelled text.
    adapters: Mapping[str, str] = field(default_factory=dict)
    notes: Mapping[str, str] = field(default_factory=dict)  # by task, said beside its scores

    @property
    def reads_target(self) -> bool:
        return bool(self.adapters)

    def applies(self, task: str, can_freeze: bool) -> bool:
        """To a pretrained model, which may or may not be an encoder that can be frozen."""
        has_adapter = not self.adapters or task in self.adapters
        return has_adapter and (can_freeze or not self.frozen_share)


STANDARD = Recipe("standard")
RECIPES = {
    recipe.name: recipe
    for recipe in (
        STANDARD,
        Recipe(
            "fast",
            "with its embeddings and lower layers frozen",
            frozen_share=1 / 3,  # freezing half cost 1.5 to 4 points on entities
            lr_factor=3,  # fewer layers learn, so each must move further
        ),
        Recipe(
            "transfer",
            "with bioshift's transfer recipe, which also reads unlabelled text of each other "
            "corpus's training split",
            adapters={
                "relations": "bioshift.training.recipes.transfer_relations:RelationTransfer",
                "entities": "bioshift.training.recipes.transfer_entities:EntityTransfer",
            },
            notes={
                "relations": "The transfer recipe adds fixed rules on where the mentions stand, "
                "and reads the target's unlabelled text.",
                "entities": "The transfer recipe also reads the target's unlabelled text.",
            },
        ),
    )
}
