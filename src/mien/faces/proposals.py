"""The first stage of the builtin detector: squares that may hold a face."""

import math
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from mien.faces.geometry import Window, halve
from mien.networks import Network

# The network sees faces of 15 to 36 pixels, so a pyramid of halvings covers all larger ones.
SMALLEST_SIDE, LARGEST_SIDE = 16, 36
TYPICAL_SIDE = 24
STRIDE = 8
_GAMMA, _DIMMEST_HIGHLIGHT = 0.6, 20
# A coarser level has fewer cells, and so fewer chances of a false face.
_PER_HALVING, _MOST_HALVINGS = 0.5, 3
_BAND = 512
_REACH = 32
_NEAR = np.ones((3, 3), np.uint8)


class Proposal(NamedTuple):
    """An upright square, and the logit that it holds a face."""

    window: Window
    logit: float


def overlap(one: Window, other: Window) -> bool:
    """Whether two squares are too close to hold different faces."""
    return abs(one.centre - other.centre) < 0.4 * max(one.width, other.width)


@cache
def _tone_curve(highlight: int) -> np.ndarray:
    return np.rint(255 * (np.arange(256) / highlight).clip(max=1) ** _GAMMA).astype(np.uint8)


def _lift_shadows(picture: np.ndarray) -> np.ndarray:
    """The network needs contrast, which a face lacks in shade or in an underexposed picture."""
    return cv2.LUT(picture, _tone_curve(max(int(picture.max()), _DIMMEST_HIGHLIGHT)))


def _levels(picture: np.ndarray, min_face: float) -> Iterator[tuple[np.ndarray, float]]:
    """Each level of the pyramid, with how many of the picture's pixels one of its own spans."""
    scale, wanted = 1.0, min_face / SMALLEST_SIDE
    while 2 * scale <= wanted * 1.05 and min(picture.shape) > 1:
        picture, scale = halve(picture), 2 * scale
    if min(picture.shape) * scale < 0.75 * min_face:
        return
    if not 0.95 < wanted / scale < 1.05:
        picture, scale = cv2.resize(picture, None, fx=scale / wanted, fy=scale / wanted), wanted
    picture = _lift_shadows(picture)
    yield picture, scale
    while min(picture.shape) >= LARGEST_SIDE:
        picture, scale = halve(picture), 2 * scale
        yield picture, scale


def _scan(level: np.ndarray, network: Network) -> np.ndarray:
    """The network's (rows, columns, 4) map, run in bands so that memory stays small."""
    # The network takes whole cells only.
    below, right = (-side % STRIDE for side in level.shape)
    padded = cv2.copyMakeBorder(level, 0, below, 0, right, cv2.BORDER_REPLICATE)
    bands = []
    for top in range(0, len(padded), _BAND):
        start = max(top - _REACH, 0)
        (cells,) = network(padded[None, start : top + _BAND + _REACH], "cells")
        bands.append(cells[0, (top - start) // STRIDE :][: _BAND // STRIDE])
    return np.concatenate(bands)


def propose(
    picture: np.ndarray, min_face: float, min_logit: float, network: Network
) -> list[Proposal]:
    """The squares that may hold a face, likeliest first."""
    found = []
    for halvings, (level, scale) in enumerate(_levels(picture, min_face)):
        cells = _scan(level, network)
        logits = cells[..., 0] + _PER_HALVING * min(halvings, _MOST_HALVINGS)
        for peak in np.flatnonzero(
            logits >= np.maximum(cv2.dilate(logits, _NEAR), min_logit)
        ).tolist():
            row, column = divmod(peak, logits.shape[1])
            logit, (_, x, y, log_side) = logits.item(peak), cells[row, column].tolist()
            centre = complex(column + x, row + y) * STRIDE
            centre = (centre + 0.5 + 0.5j) * scale - 0.5 - 0.5j
            found.append(Proposal(Window(centre, TYPICAL_SIDE * math.exp(log_side) * scale), logit))
    return sorted(found, key=lambda proposal: -proposal.logit)
