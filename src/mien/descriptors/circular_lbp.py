"""LBP on a circle of any radius and number of points (Ojala, Pietikäinen and Mäenpää 2002)."""

from functools import lru_cache
from typing import Any

import numpy as np
from numba import uint64

from mien.descriptors.histograms import CodeHistogram, Grid
from mien.errors import MienError, check_number, check_whole, look_up
from mien.kernels import kernel

MAX_POINTS, MAX_POINTS_WITHOUT_UNIFORM = 24, 16
UNIFORM, ROTATION_INVARIANT, BOTH = "uniform", "rotation-invariant", "rotation-invariant-uniform"
# Each mapping, also by its names in the paper and in scikit-image.
MAPPINGS = (
    dict.fromkeys((UNIFORM, "u2", "nri_uniform"), UNIFORM)
    | dict.fromkeys((ROTATION_INVARIANT, "ri", "ror"), ROTATION_INVARIANT)
    | dict.fromkeys((BOTH, "riu2"), BOTH)
)


@kernel
def _ring_codes(
    padded: np.ndarray, offsets: np.ndarray, weights: np.ndarray, out: np.ndarray
) -> None:
    """Each point is a weighted sum of four pixels. An image is one flat run, for speed."""
    pixels, length = np.empty(padded.shape[1], np.float32), uint64(out.shape[1])
    for n in range(len(padded)):
        source, codes = padded[n], out[n]
        for i in range(uint64(len(pixels))):
            pixels[i] = source[i]
        centre = pixels[offsets[-1, 0] :]
        for point in range(len(weights)):
            a, b = pixels[offsets[point, 0] :], pixels[offsets[point, 1] :]
            c, d = pixels[offsets[point, 2] :], pixels[offsets[point, 3] :]
            (wa, wb, wc, wd), bit = weights[point], np.uint32(1 << point)
            for i in range(length):
                # Differences from the centre make a flat patch an exact tie.
                m = centre[i]
                rise = wa * (a[i] - m) + wb * (b[i] - m) + wc * (c[i] - m) + wd * (d[i] - m)
                codes[i] |= bit if rise >= 0 else np.uint32(0)


@lru_cache(maxsize=64)
def _ring(points: int, radius: float, stride: int, margin: int) -> tuple[np.ndarray, np.ndarray]:
    """The offsets and bilinear weights of each point's four pixels, and last the centre's."""
    angles = 2 * np.pi * np.arange(points) / points
    rows, columns = np.round([-radius * np.sin(angles), radius * np.cos(angles)], 5) + margin
    down, right = rows % 1, columns % 1
    offsets = [
        r * stride + c
        for r in (np.floor(rows), np.ceil(rows))
        for c in (np.floor(columns), np.ceil(columns))
    ]
    weights = [r * c for r in (1 - down, down) for c in (1 - right, right)]
    centre = [[margin * (stride + 1)] * 4]
    return (
        np.vstack([np.transpose(offsets), centre]).astype(np.int64),
        np.ascontiguousarray(np.transpose(weights), np.float32),
    )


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
        count, height, width = images.shape
        margin = int(np.ceil(self.radius))
        stride, first, last = width + 2 * margin, max(top - margin, 0), min(bottom + margin, height)
        # One spare row lets the flat run end in the margin.
        padded = np.zeros((count, bottom - top + 2 * margin + 1, stride), np.uint8)
        padded[:, first - top + margin : last - top + margin, margin:-margin] = images[
            :, first:last
        ]
        codes = np.zeros((count, (bottom - top) * stride), np.uint32)
        ring = _ring(int(self.points), float(self.radius), stride, margin)
        _ring_codes(padded.reshape(count, -1), *ring, codes)
        if self._mapping:
            codes = _bins(int(self.points), self._mapping)[0].take(codes)
        return codes.reshape(count, 1, bottom - top, stride)

    def code_maps(self, image: Any) -> np.ndarray:
        """The (1, h, w) codes of one grey image, numbered as scikit-image numbers them."""
        bins = super().code_maps(image)
        if self._mapping == ROTATION_INVARIANT:
            return _bins(int(self.points), self._mapping)[1].take(bins)
        return bins
