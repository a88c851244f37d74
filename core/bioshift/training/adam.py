"""Fused Adam with gradient clipping folded in.

It calls torch's functional form: the class imports the compiler, which takes seconds, and its state
is not plain tensors.
"""

import torch
from torch import Tensor, nn
from torch.optim.adam import adam


class Adam:
    def __init__(self, network: nn.Module, clips: bool) -> None:
        self.parameters = [p for p in network.parameters() if p.requires_grad]
        self.clips = clips
        self.moments = {
            "mean": [torch.zeros_like(p) for p in self.parameters],
            "square": [torch.zeros_like(p) for p in self.parameters],
            "steps": [p.new_zeros(()) for p in self.parameters],
        }

    def state(self) -> dict[str, Tensor]:
        return {f"{name}.{i}": x for name, xs in self.moments.items() for i, x in enumerate(xs)}

    def clear(self) -> None:
        for parameter in self.parameters:
            parameter.grad = None

    @torch.no_grad()
    def step(self, lr: float) -> None:
        used = {i: p.grad for i, p in enumerate(self.parameters) if p.grad is not None}
        gradients = list(used.values())
        mean, square, steps = ([xs[i] for i in used] for xs in self.moments.values())
        norm = nn.utils.get_total_norm(gradients).clamp(min=1) if self.clips else None
        adam(
            [self.parameters[i] for i in used],
            *(gradients, mean, square, [], steps),
            fused=True,
            grad_scale=norm,
            lr=lr,
            beta1=0.9,
            beta2=0.999,
            eps=1e-8,
            weight_decay=0.0,
            amsgrad=False,
            maximize=False,
        )
        self.clear()
