"""Building blocks that the networks share."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from mien.faces.crops import INNER_FACE


def convolution(inputs: int, outputs: int, stride: int = 1, size: int = 3) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def standardise(grey: Tensor) -> Tensor:
    """(n, h, w) grey levels to (n, 1, h, w), with each crop's brightness and contrast removed."""
    return functional.instance_norm(grey[:, None].float(), eps=16)


def by_own_range(grey: Tensor) -> Tensor:
    """Aligned crops, stretched to the range of the face itself, which no ground can flatten."""
    inner = grey[:, INNER_FACE[0], INNER_FACE[1]].float()
    low, high = inner.amin((1, 2), keepdim=True), inner.amax((1, 2), keepdim=True)
    return 200 * torch.clamp((grey.float() - low) / (high - low + 1), -0.1, 1.1)
