"""The eye model: convolutions from one eye's view and the head's angles to an estimate."""

from dataclasses import dataclass
from typing import NamedTuple

import torch  # type: ignore[import-not-found, unused-ignore]
from torch.nn import functional  # type: ignore[import-not-found, unused-ignore]

EMBEDDING = 16
# The network counts angles in this unit, so that they are near 1.
ANGLE_RAD = 0.2
# A view's cells are around this grey, with this deviation.
GREY, CONTRAST = 128.0, 32.0


@dataclass(frozen=True)
class Layer:
    """A convolution. It is followed by a ReLU unless it is the last."""

    name: str
    inputs: int
    outputs: int
    kernel: tuple[int, int] = (1, 1)
    stride: int = 1
    padding: int = 0
    # Whether a linear function of the head's angles is added to it.
    takes_head: bool = False

    @property
    def head(self) -> "Layer":
        return Layer(f"{self.name}_head", 2, self.outputs)


LAYERS = [
    Layer("edges", 1, 24, (5, 5), stride=2, padding=2),
    Layer("strokes", 24, 48, (3, 3), stride=2, padding=1),
    Layer("parts", 48, 48, (3, 3), padding=1),
    Layer("shapes", 48, 64, (3, 3), stride=2, padding=1),
    Layer("narrowed", 64, 24),
    Layer("whole", 24, 64, (4, 6), takes_head=True),
    Layer("mixed", 64, 64),
    Layer("estimate", 64, 5 + EMBEDDING, takes_head=True),
]

# A matrix with a row for each output, and a bias, by the layer's name.
Weights = dict[str, tuple[torch.Tensor, torch.Tensor]]


class Estimate(NamedTuple):
    """The last layer's outputs in their order, which `crates/vision` relies on."""

    angles: torch.Tensor
    log_deviation: torch.Tensor
    presence_logit: torch.Tensor
    embedding: torch.Tensor


def initial_weights() -> Weights:
    weights = {}
    for layer in LAYERS + [layer.head for layer in LAYERS if layer.takes_head]:
        inputs = layer.inputs * layer.kernel[0] * layer.kernel[1]
        gain = 2.0 if layer in LAYERS[:-1] else 0.05
        matrix = torch.randn(layer.outputs, inputs) * (gain / inputs) ** 0.5
        weights[layer.name] = matrix.requires_grad_(), torch.zeros(layer.outputs).requires_grad_()
    return weights


def kernels(layer: Layer, matrix: torch.Tensor) -> torch.Tensor:
    return matrix.view(layer.outputs, *layer.kernel, layer.inputs).permute(0, 3, 1, 2)


def convolve(layer: Layer, weights: Weights, maps: torch.Tensor) -> torch.Tensor:
    matrix, bias = weights[layer.name]
    if maps.shape[2:] == layer.kernel:
        # The same sum, but quicker to train.
        flat = maps.permute(0, 2, 3, 1).flatten(1).float()
        return functional.linear(flat, matrix, bias)[..., None, None]
    matrix, bias = matrix.to(maps.dtype), bias.to(maps.dtype)
    return functional.conv2d(maps, kernels(layer, matrix), bias, layer.stride, layer.padding)


def estimate(
    weights: Weights,
    pictures: torch.Tensor,
    head_rad: torch.Tensor,
    precision: torch.dtype = torch.float32,
) -> Estimate:
    """Angles and their deviation are in units of `ANGLE_RAD`."""
    maps = (pictures.flatten(0, -3)[..., None].to(precision) - GREY) / CONTRAST
    maps, head = maps.permute(0, 3, 1, 2), head_rad.reshape(-1, 2, 1, 1) / ANGLE_RAD
    for layer in LAYERS:
        maps = convolve(layer, weights, maps)
        if layer.takes_head:
            maps = maps + convolve(layer.head, weights, head)
        if layer != LAYERS[-1]:
            maps = maps.relu_()
    return Estimate(*maps.reshape(*pictures.shape[:-2], -1).split([2, 2, 1, EMBEDDING], -1))
