"""Write a trained network as an ONNX file with 8-bit convolutions."""

import io
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime import quantization
from torch import nn

from training.trainer import Run

QUANTISED_OPERATORS = ["Conv", "Relu", "Add", "MaxPool"]


class _Samples(quantization.CalibrationDataReader):
    def __init__(self, batches: Iterable[np.ndarray]) -> None:
        self._batches = iter(batches)

    def get_next(self) -> dict[str, np.ndarray] | None:
        batch = next(self._batches, None)
        return None if batch is None else {"grey": batch}


def network_path(run: Run, name: str) -> Path:
    return run.work / "networks" / f"{name}.onnx"


def _from_the_heads_on(model: onnx.ModelProto) -> list[str]:
    """The nodes of modules with "head" in their names, and all that follow from them."""
    names, values = [], set[str]()
    for node in model.graph.node:
        if "head" in node.name or values.intersection(node.input):
            names.append(node.name)
            values.update(node.output)
    return names


def _declare_shapes(model: onnx.ModelProto, examples: Sequence[torch.Tensor]) -> None:
    """The exporter leaves some outputs' lengths unknown, and mien reads them from the file."""
    for output, example in zip(model.graph.output, examples, strict=True):
        dimensions = output.type.tensor_type.shape.dim
        for dimension, length in zip(dimensions[1:], example.shape[1:], strict=True):
            dimension.dim_value = length


def block_first_convolution(model: onnx.ModelProto) -> None:
    """Let a quantised convolution of one channel at stride 2 read 2x2 blocks as four channels.

    The sums are the same, but integer convolutions are several times slower on one channel.
    """
    graph = model.graph
    makers = {name: node for node in graph.node for name in node.output}
    convolution = next(node for node in graph.node if node.op_type == "Conv")
    pixels, weights = (makers[name].input[0] for name in convolution.input[:2])
    stored = next(each for each in graph.initializer if each.name == weights)
    filters = onnx.numpy_helper.to_array(stored)
    count, channels, size, _ = filters.shape
    if channels > 1:
        return
    # A row and a column of zeros make the filters start and end where blocks do.
    odd, side = size // 2 % 2, (size + 1) // 2
    filters = np.pad(filters[:, 0], [(0, 0), (odd, 1 - odd), (odd, 1 - odd)])
    blocks = filters.reshape(count, side, 2, side, 2).transpose(0, 2, 4, 1, 3)
    stored.CopyFrom(onnx.numpy_helper.from_array(blocks.reshape(count, 4, side, side), weights))
    del convolution.attribute[:]
    pads = [side // 2] * 2 + [(side - 1) // 2] * 2
    convolution.attribute.append(onnx.helper.make_attribute("pads", pads))

    rounding = makers[pixels]
    to_blocks = onnx.helper.make_node("SpaceToDepth", rounding.input[:1], ["blocks"], blocksize=2)
    rounding.input[0] = "blocks"
    graph.node.insert(list(graph.node).index(rounding), to_blocks)
    del graph.value_info[:]


def export(
    network: nn.Module,
    path: Path,
    outputs: Sequence[str],
    samples: Sequence[np.ndarray],
    any_size: bool = False,
) -> None:
    """Write a network that takes batches of uint8 pictures like the `samples`.

    The samples set the range of each layer's values. The heads stay in floating point, so that the
    outputs are not rounded to 256 steps.
    """
    axes = {0: "batch", 1: "height", 2: "width"} if any_size else {0: "batch"}
    network = network.eval().cpu().to(memory_format=torch.contiguous_format)  # type: ignore[call-overload]
    torch.onnx.export(
        network,
        (torch.from_numpy(samples[0]),),
        buffer := io.BytesIO(),  # type: ignore[arg-type]
        input_names=["grey"],
        output_names=list(outputs),
        dynamic_axes={"grey": axes} | {name: {0: "batch"} for name in outputs},
        opset_version=17,
        dynamo=False,
    )
    model = onnx.load_from_string(buffer.getvalue())
    if not any_size:
        _declare_shapes(model, network(torch.from_numpy(samples[0])))
    path.parent.mkdir(exist_ok=True)
    quantization.quantize_static(
        model,
        path,
        _Samples(samples),
        op_types_to_quantize=QUANTISED_OPERATORS,
        nodes_to_exclude=_from_the_heads_on(model),
        per_channel=True,
        # With 7-bit weights no sum can overflow on CPUs without VNNI, so all give the same answer.
        reduce_range=True,
        activation_type=quantization.QuantType.QUInt8,
        extra_options={"CalibMovingAverage": True, "CalibMovingAverageConstant": 0.1},
    )
    block_first_convolution(model := onnx.load(path))
    onnx.save(model, path)
    print(f"{path}: {path.stat().st_size / 1e6:.2f} MB")
