"""Start a network from the convolutions of an exported one, so that training can be carried on."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional

FILTER_SPREAD = 0.04


def _convolutions(path: Path) -> Iterator[tuple[Tensor, Tensor]]:
    """The filters and biases of each convolution in turn, however the file packs them."""
    graph = onnx.load(path).graph
    values = {each.name: onnx.numpy_helper.to_array(each) for each in graph.initializer}
    for node in graph.node:
        stored = [values[name].astype(np.float32) for name in node.input if name in values]
        if node.op_type == "Cast" and stored:
            values[node.output[0]] = stored[0]
        elif node.op_type == "DequantizeLinear" and node.input[0] in values:
            values[node.output[0]] = (stored[0].T * stored[1]).T
        elif node.op_type == "Conv" and "head" not in node.name:
            yield torch.from_numpy(stored[0].copy()), torch.from_numpy(stored[1].copy())


@torch.no_grad()
def warm_start(network: nn.Module, path: Path, grey: np.ndarray) -> None:
    """Give each convolution and its batch norm the function of the file's, as far as that has any.

    An exported convolution has its batch norm folded in. A batch of pictures unfolds it again.
    """
    exported = _convolutions(path)

    def take_over(layer: nn.Sequential, inputs: tuple[Tensor]) -> None:
        convolution, norm = layer
        assert isinstance(convolution, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d)
        filters, bias = next(exported, (None, None))
        if filters is None:
            # A block that the file lacks starts out by adding little.
            norm.weight.mul_(0.3)
            return
        if filters.shape[1] > convolution.in_channels:
            # The export made the first convolution read blocks of pixels.
            filters = functional.pixel_shuffle(filters, 2)[..., 1:, 1:]
        wanted = functional.conv2d(
            inputs[0], filters, bias, convolution.stride, convolution.padding
        )
        spreads = filters.std(dim=(1, 2, 3), keepdim=True).clamp(min=1e-8)
        convolution.weight.copy_(filters / spreads * FILTER_SPREAD)
        norm.weight.copy_(wanted.std(dim=(0, 2, 3)))
        norm.bias.copy_(wanted.mean(dim=(0, 2, 3)))

    layers = [
        m for m in network.modules() if isinstance(m, nn.Sequential) and isinstance(m[0], nn.Conv2d)
    ]
    hooks = [layer.register_forward_pre_hook(take_over) for layer in layers]
    network.train()(torch.from_numpy(grey))
    for hook in hooks:
        hook.remove()
