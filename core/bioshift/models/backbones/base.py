"""What a head asks of a pretrained encoder."""

from torch import Tensor, nn

from bioshift.models.backbones.families import Family

LONGEST_WINDOW = 256  # subwords


class Backbone(nn.Module):
    """Any encoder gives `forward`. One with a `family` can also be frozen, adapted and exported."""

    family: Family | None = None
    vocabulary_size: int
    width: int
    limit: int  # the most subwords that it takes

    def forward(self, tokens: Tensor, read: Tensor | None = None, last: int = 1) -> list[Tensor]:
        """The `last` layers' states; the top one's only at the positions to `read`, if given."""
        raise NotImplementedError

    def train_only(self, subwords: Tensor) -> None:
        """Promise that only these rows of the embedding table will get a gradient, to save work."""

    def freeze(self, share: float) -> None:
        """Stop training the embeddings and this share of the layers, from the lowest up."""
        raise NotImplementedError

    def frozen_states(self, tokens: Tensor) -> Tensor:
        """The states of the top frozen layer."""
        raise NotImplementedError

    def above_frozen(self, states: Tensor, tokens: Tensor, read: Tensor) -> Tensor:
        """From `frozen_states`, the top layer's states at the positions to `read`."""
        raise NotImplementedError

    def trained_embeddings(self) -> Tensor:
        """The rows that `train_only` chose, to tie an output layer to."""
        raise NotImplementedError

    def named_weights(self) -> dict[str, Tensor]:
        """All its weights, under BERT's names."""
        raise NotImplementedError
