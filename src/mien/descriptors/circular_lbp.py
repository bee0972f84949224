"""LBP on a circle of any radius and number of points (Ojala, Pietikäinen and Mäenpää 2002)."""

from functools import lru_cache
from typing import Any

import numpy as np

from mien.descriptors.histograms import CodeHistogram, Grid, correlate
from mien.errors import MienError, check_number, check_whole, look_up

MAX_POINTS, MAX_POINTS_WITHOUT_UNIFORM = 24, 16
UNIFORM, ROTATION_INVARIANT, BOTH = "uniform", "rotation-invariant", "rotation-invariant-uniform"
# Each mapping, also by its names in the paper and in scikit-image.
MAPPINGS = (
    dict.fromkeys((UNIFORM, "u2", "nri_uniform"), UNIFORM)
    | dict.fromkeys((ROTATION_INVARIANT, "ri", "ror"), ROTATION_INVARIANT)
    | dict.fromkeys((BOTH, "riu2"), BOTH)
)
# A flat patch is a tie, whichever way its sum is rounded.
_TIE = -1e-9


def _ring(points: int, radius: float, margin: int) -> np.ndarray:
    """For each point, the weights that give its bilinear value less the centre's."""
    angles = 2 * np.pi * np.arange(points) / points
    places = np.round([-radius * np.sin(angles), radius * np.cos(angles)], 5)
    down, across = (1 - abs(np.arange(-margin, margin + 1) - places[..., None])).clip(0)
    weights = down[:, :, None] * across[:, None]
    weights[:, margin, margin] -= 1
    return weights


@lru_cache(maxsize=8)
def _bins(points: int, mapping: str) -> tuple[np.ndarray, np.ndarray]:
    """Each code's bin, and each bin's code as scikit-image numbers it."""
    everything = (1 << points) - 1

    def turned(codes: np.ndarray, steps: np.ndarray) -> np.ndarray:
        return (codes >> steps | codes << (points - steps)) & everything

    if mapping == ROTATION_INVARIANT:
        least = turned(np.arange(everything + 1), np.arange(points)[:, None]).min(axis=0)
        values, bins = np.unique(least, return_inverse=True)
        return bins.astype(np.uint16), values
    # A uniform code is one run of ones, of some length and turned by some steps.
    ones, steps = np.arange(1, points)[:, None], np.arange(points)
    last = points * (points - 1) + 2 if mapping == UNIFORM else points + 1
    bins = np.full(everything + 1, last, np.uint16)
    bins[turned((1 << ones) - 1, steps)] = (
        1 + (ones - 1) * points + steps if mapping == UNIFORM else ones
    )
    bins[[0, everything]] = 0, last - 1
    return bins, np.arange(last + 1)


class CircularLBP(CodeHistogram):
    """Compare each pixel with points on a circle around it, as scikit-image does.

    Bit 0 is the point on the right, and the others follow anticlockwise. Past the image's edge,
    pixels are black.

    Parameters
    ----------
    points
        The number of points: up to 16, or 24 with one of the uniform mappings.
    radius
        The circle's radius in pixels.
    grid
        Rows and columns of cells.
    mapping
        None, "uniform" (u2), "rotation-invariant" (ri) or "rotation-invariant-uniform" (riu2).
        scikit-image calls these "default", "nri_uniform", "ror" and "uniform".
    n_jobs
        The number of threads.

    Examples
    --------
    >>> mien.descriptors.CircularLBP(8, 2, grid=2, mapping="uniform").transform(crops).shape
    (4, 236)
    """

    def __init__(
        self,
        points: int = 8,
        radius: float = 1,
        grid: Grid = (8, 8),
        *,
        mapping: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.points = points
        self.radius = radius
        self.grid = grid
        self.mapping = mapping
        self.n_jobs = n_jobs

    @property
    def _mapping(self) -> str | None:
        return None if self.mapping is None else look_up(MAPPINGS, self.mapping, "mapping")

    def _layout(self) -> tuple[int, int]:
        points = check_whole("points", self.points, 2, MAX_POINTS)
        check_number("radius", self.radius, 0, 64, above=True)
        if points > MAX_POINTS_WITHOUT_UNIFORM and self._mapping not in (UNIFORM, BOTH):
            raise MienError(f"{points} points need the mapping '{UNIFORM}' or '{BOTH}'.")
        return 1, len(_bins(points, self._mapping)[1]) if self._mapping else 1 << points

    def _mapped(self, images: np.ndarray, top: int, bottom: int) -> np.ndarray:
        margin = int(np.ceil(self.radius))
        padded = np.pad(images, [(0, 0), (margin, margin), (margin, margin)])
        padded = padded[:, top : bottom + 2 * margin].astype(float)
        codes = np.zeros((len(images), 1, bottom - top, images.shape[2]), np.uint32)
        for bit, weights in enumerate(_ring(self.points, self.radius, margin)):
            codes[:, 0] |= (correlate(padded, weights, margin) > _TIE) * np.uint32(1 << bit)
        return _bins(int(self.points), self._mapping)[0].take(codes) if self._mapping else codes

    def code_maps(self, image: Any) -> np.ndarray:
        """The (1, h, w) codes of one grey image, numbered as scikit-image numbers them."""
        bins = super().code_maps(image)
        if self._mapping == ROTATION_INVARIANT:
            return _bins(int(self.points), self._mapping)[1].take(bins)
        return bins
