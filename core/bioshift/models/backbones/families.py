"""The families of encoder that the packed BERT computes, and how their checkpoints differ."""

from typing import Any, NamedTuple


class Family(NamedTuple):
    prefix: str  # of its weights' names
    class_name: str  # begins its classes' names in transformers
    # Its language-model head's dense layer, norm, output layer, and that layer's bias.
    head: tuple[str, str, str, str]
    has_segments: bool = True
    counts_from_padding: bool = False  # its first position follows the padding's id
    marks_spaces: bool = False  # its subwords hold their leading space, and are never lower-cased
    renames: tuple[tuple[str, str], ...] = ()  # BERT's names -> its own, in this order


_ROBERTA = Family(
    "roberta",
    "Roberta",
    ("lm_head.dense", "lm_head.layer_norm", "lm_head.decoder", "lm_head.bias"),
    counts_from_padding=True,
    marks_spaces=True,
)
FAMILIES = {
    "bert": Family(
        "bert",
        "Bert",
        (
            "cls.predictions.transform.dense",
            "cls.predictions.transform.LayerNorm",
            "cls.predictions.decoder",
            "cls.predictions.bias",
        ),
    ),
    "distilbert": Family(
        "distilbert",
        "DistilBert",
        ("vocab_transform", "vocab_layer_norm", "vocab_projector", "vocab_projector.bias"),
        has_segments=False,
        renames=(
            ("encoder.", "transformer."),
            (".self.query.", ".q_lin."),
            (".self.key.", ".k_lin."),
            (".self.value.", ".v_lin."),
            (".attention.output.dense.", ".attention.out_lin."),
            (".attention.output.LayerNorm.", ".sa_layer_norm."),
            (".intermediate.dense.", ".ffn.lin1."),
            (".output.dense.", ".ffn.lin2."),
            (".output.LayerNorm.", ".output_layer_norm."),
        ),
    ),
    "roberta": _ROBERTA,
    "xlm-roberta": _ROBERTA._replace(class_name="XLMRoberta"),
    "camembert": _ROBERTA._replace(class_name="Camembert"),
}


def family_of(config: dict[str, Any]) -> Family | None:
    """The family that a checkpoint's config describes, or None if only `transformers` runs it."""
    is_plain = (
        config.get("hidden_act", config.get("activation", "gelu")) == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
    )
    return FAMILIES.get(config.get("model_type", "bert")) if is_plain else None
