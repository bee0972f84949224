"""The bundled weights, and the one way to run them."""

import os
import zlib
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache, reduce
from importlib.resources import files
from typing import Any, Literal, get_args

import numpy as np

from mien.errors import InputError
from mien.jobs import slices

# ONNX Runtime reports to its maker unless this is set before its first import.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

onnxruntime.disable_telemetry_events()

Name = Literal["detector", "landmarks", "expression"]
LOOKS = files(__name__) / "looks.npz"

# The layers of a larger batch no longer fit in a core's cache.
_LARGEST_BATCH = 8


@lru_cache(maxsize=8)
def _load(weights: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # Work is shared out by picture, so the runtime's own pool would only compete for cores.
    options.intra_op_num_threads = 1
    # Planned memory is kept for every input shape, which grows without end on mixed photos.
    options.enable_mem_pattern = False
    options.log_severity_level = 4
    try:
        return onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
    except Exception as error:  # The runtime's errors share no narrower base.
        raise InputError(f"A network's weights cannot be loaded: {error}") from error


@dataclass(frozen=True)
class Network:
    """An ONNX network that takes (n, h, w) uint8 pictures. One instance serves many threads."""

    weights: bytes = field(repr=False)

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        return Network, (self.weights,)

    def __deepcopy__(self, _: dict[int, Any]) -> "Network":
        return self

    @cached_property
    def _session(self) -> onnxruntime.InferenceSession:
        return _load(self.weights)

    @cached_property
    def _batch_size(self) -> int:
        """The networks in model files of format 1 take one picture at a time."""
        declared = self._session.get_inputs()[0].shape[0]
        return declared if isinstance(declared, int) else _LARGEST_BATCH

    @cached_property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        """The shape of the input and of each output, for one picture."""
        ends = *self._session.get_inputs(), *self._session.get_outputs()
        return {end.name: tuple(end.shape[1:]) for end in ends}

    def __call__(self, pictures: np.ndarray, *outputs: str) -> list[np.ndarray]:
        """The named outputs for one or more pictures."""
        if len(pictures) <= self._batch_size:
            return self._session.run(outputs, {"grey": np.ascontiguousarray(pictures)})
        results = [
            self(pictures[rows], *outputs) for rows in slices(len(pictures), self._batch_size)
        ]
        return [np.concatenate(output) for output in zip(*results, strict=True)]


def digest(*weights: bytes) -> str:
    """Eight characters that tell one set of weights from another."""
    return f"{reduce(lambda before, each: zlib.crc32(each, before), weights, 0):08x}"


@cache
def bundled_digest() -> str:
    return digest(*(bundled(name).weights for name in get_args(Name)), LOOKS.read_bytes())


@cache
def bundled(name: Name) -> Network:
    """One of the networks that come with mien."""
    return Network((files(__name__) / f"{name}.onnx").read_bytes())
