"""Building blocks that the networks share."""

from torch import Tensor, nn
from torch.nn import functional


def convolution(inputs: int, outputs: int, stride: int = 1, size: int = 3) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def standardise(grey: Tensor) -> Tensor:
    """(n, h, w) grey levels to (n, 1, h, w), with each crop's brightness and contrast removed."""
    return functional.instance_norm(grey[:, None].float(), eps=16)
