"""Let a transformer multiply in 8 bits, which is faster on a processor."""

from collections.abc import Iterable
from typing import Any

import torch

LARGEST = 127


class EightBitLinear(torch.nn.Module):
    """A linear layer. Each row has its own scale, so that one outlier does not flatten a whole batch."""

    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        weights, scales = _rounded(layer.weight.detach())
        self.weights, self.scales = weights.t(), scales[:, 0]
        self.bias = torch.zeros(layer.out_features) if layer.bias is None else layer.bias.detach()

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        """What the original layer gives, but for rounding."""
        rows, scales = _rounded(inputs.reshape(-1, inputs.shape[-1]))
        products = torch._int_mm(rows, self.weights).float().mul_(scales)
        return torch.addcmul(self.bias, products, self.scales, out=products).view(*inputs.shape[:-1], -1)


def _rounded(rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    scales = torch.maximum(rows.amax(1, True), -rows.amin(1, True)).clamp_(min=1e-6) / LARGEST
    return (rows / scales).round_().to(torch.int8), scales


def use_eight_bits(transformers: Iterable[Any]) -> None:
    """Replace the linear layers of these spaCy components, unless they run on a graphics card."""
    networks = [shim._model for pipe in transformers for node in pipe.model.walk() for shim in node.shims]
    for module in [module for network in networks for module in network.modules()]:
        for name, child in module.named_children():
            if isinstance(child, torch.nn.Linear) and child.weight.is_cpu:
                setattr(module, name, EightBitLinear(child))
