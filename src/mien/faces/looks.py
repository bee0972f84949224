"""How a head looks, to tell the people of one recording apart. It names nobody.

A look is a grid of rooted LBP histograms, less the ways in which all heads vary most, such as by
light and pose. `training/looks.py` finds those.
"""

import base64
import math
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from mien.faces.face import Face
from mien.faces.geometry import cut, eye_window
from mien.networks import LOOKS

CELLS, BINS = 8, 59
_CELL, _RADIUS = 8, 2
_SIDE = CELLS * _CELL
_RING = _RADIUS * np.array([(0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0)])
_BITS = 1 << np.arange(8, dtype=np.uint8)[:, None, None]
_FIRST_BINS = BINS * np.arange(CELLS**2).reshape(CELLS, CELLS).repeat(_CELL, 0).repeat(_CELL, 1)
# Grey levels within this share of the face's contrast are equal, so that noise counts for little.
_TOLERANCE, _MIDDLE = 0.2, slice(17, 51)
# A look is kept in bytes, and has this length.
_LENGTH = 1000
# Two heads that are both turned by 45 degrees seem more alike by this much.
_TURNED_ALIKE = 0.1


class Look(NamedTuple):
    """`turn` is the head's yaw, roughly, where 1 is 45 degrees."""

    values: np.ndarray
    turn: float

    @classmethod
    def of(cls, face: Face) -> "Look":
        weights = _weights()
        own = histograms(face, weights["bins"]) - weights["mean"]
        turn = float(weights["turn"] @ own)
        own -= weights["shared"] @ own @ weights["shared"]
        own *= _LENGTH / (math.sqrt(own @ own) or 1)
        return cls(own.round().clip(-127, 127).astype(np.int8), turn)

    def state(self) -> tuple[str, float]:
        return base64.b64encode(self.values.data).decode(), self.turn

    @classmethod
    def restored(cls, values: str, turn: float) -> "Look":
        return cls(np.frombuffer(base64.b64decode(values), np.int8), turn)

    @property
    def is_turned(self) -> bool:
        return abs(self.turn) > 0.4

    def likeness(self, other: "Look") -> float:
        """1 for the same picture, and about 0 for different people."""
        cosine = self.values.astype(np.float32) @ other.values.astype(np.float32) / _LENGTH**2
        return float(cosine) - _TURNED_ALIKE * min(max(self.turn * other.turn, 0), 1)


@cache
def _weights() -> dict[str, np.ndarray]:
    with LOOKS.open("rb") as file, np.load(file) as arrays:
        return {name: arrays[name].astype(np.float32) for name in arrays} | {"bins": arrays["bins"]}


def _head(face: Face, side: int) -> np.ndarray:
    return cut(face.picture, eye_window(face.landmarks, 3, 0.55), side)


def histograms(face: Face, bins: np.ndarray) -> np.ndarray:
    """Of the head's codes in each cell, given each code's bin. The descriptors would need Numba."""
    head = _head(face, _SIDE + 2 * _RADIUS)
    ring = np.array([head[y : y + _SIDE, x : x + _SIDE] for y, x in _RING.tolist()])
    centres = head[_RADIUS:-_RADIUS, _RADIUS:-_RADIUS]
    tolerance = int(_TOLERANCE * cv2.meanStdDev(head[_MIDDLE, _MIDDLE])[1].item())
    codes = ((ring >= centres.clip(tolerance) - tolerance) * _BITS).sum(axis=0, dtype=np.uint8)
    counts = np.bincount((_FIRST_BINS + bins.take(codes)).ravel(), minlength=CELLS**2 * BINS)
    return np.sqrt(counts, dtype=np.float32)


def thumbnail(face: Face) -> np.ndarray:
    """A few pixels of the head. The product of two is their correlation."""
    pixels = _head(face, 16).ravel()
    centred = pixels - cv2.mean(pixels)[0]
    return centred / (math.sqrt(centred @ centred) or 1)
