"""Start a network from the convolutions of an exported one, so that training can be carried on."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional

FILTER_SPREAD = 0.04


def stored_by(path: Path, module: str) -> list[Tensor]:
    """The weights of a module that the export left in floating point, in PyTorch's order."""
    graph = onnx.load(path).graph
    values = {each.name: onnx.numpy_helper.to_array(each) for each in graph.initializer}
    return [
        torch.tensor(values[name].T if node.op_type == "MatMul" else values[name])
        for node in graph.node
        for name in node.input
        if node.name.startswith(f"/{module}/") and name in values
    ]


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
def warm_start(network: nn.Module, path: Path, grey: np.ndarray, heads: Sequence[str] = ()) -> None:
    """Give each convolution, and each of the `heads`, the function of the file's, if that has any.

    An exported convolution has its batch norm folded in. A batch of pictures unfolds it again.
    """
    for name in heads:
        head = network.get_submodule(name)
        head.load_state_dict(dict(zip(head.state_dict(), stored_by(path, name), strict=True)))
    exported = _convolutions(path)

    def take_over(layer: nn.Sequential, inputs: tuple[Tensor]) -> None:
        convolution, norm = layer[0], layer[1]
        assert isinstance(convolution, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d)
        filters, bias = next(exported, (None, None))
        if filters is None:
            # A block that the file lacks starts out by adding little.
            norm.weight.mul_(0.3)
            return
        if filters.shape[1] > convolution.in_channels:
            # The export made the first convolution read blocks of pixels.
            size = convolution.kernel_size[0]
            kept = slice(size // 2 % 2, size // 2 % 2 + size)
            filters = functional.pixel_shuffle(filters, 2)[..., kept, kept]
        wanted = functional.conv2d(
            inputs[0], filters, bias, convolution.stride, convolution.padding
        )
        spreads = filters.std(dim=(1, 2, 3), keepdim=True).clamp(min=1e-8)
        convolution.weight.copy_(filters / spreads * FILTER_SPREAD)
        norm.weight.copy_(wanted.std(dim=(0, 2, 3)))
        norm.bias.copy_(wanted.mean(dim=(0, 2, 3)))
        variances, means = torch.var_mean(convolution(inputs[0]), dim=(0, 2, 3))
        norm.get_buffer("running_mean").copy_(means)
        norm.get_buffer("running_var").copy_(variances)

    layers = [
        m for m in network.modules() if isinstance(m, nn.Sequential) and isinstance(m[0], nn.Conv2d)
    ]
    hooks = [layer.register_forward_pre_hook(take_over) for layer in layers]
    network.eval()(torch.from_numpy(grey))
    for hook in hooks:
        hook.remove()
