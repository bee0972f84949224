"""The texture and the shape features of Li, An and Che (2020): GMRF and SAAE."""

from collections.abc import Sequence
from itertools import pairwise, product
from math import isqrt

import cv2
import numpy as np
from scipy.special import xlogy

from mien.descriptors.base import Descriptor, Shape
from mien.descriptors.histograms import grid_edges, padded_rows
from mien.errors import MienError, check_flag, check_number, check_whole
from mien.jobs import slices

# One of each symmetric pair of neighbours, nearest first. Order 2 takes the first four.
PAIRS = np.array(
    [(0, 1), (1, 0), (1, 1), (1, -1), (0, 2), (2, 0),
     (1, 2), (1, -2), (2, 1), (2, -1), (2, 2), (2, -2)]
)  # fmt: skip
# The pixels of each 8-bit code: the inner ring, then the outer ring's two halves.
RINGS = np.array(
    [
        [(-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1)],
        [(-2, -2), (-2, -1), (-2, 0), (-2, 1), (-2, 2), (-1, 2), (0, 2), (1, 2)],
        [(2, 2), (2, 1), (2, 0), (2, -1), (2, -2), (1, -2), (0, -2), (-1, -2)],
    ]
)
_MARGIN = 2
_IMAGES_AT_ONCE = 8


def _variables(images: np.ndarray, pairs: np.ndarray, rings: np.ndarray) -> np.ndarray:
    """Each regressor and then the pixel itself, as (n, variables, h, w)."""
    _, height, width = images.shape
    padded = padded_rows(images, 0, height, _MARGIN).astype(np.int16)
    mean = np.ceil(images.mean(axis=(1, 2), keepdims=True)).astype(np.int16)

    def at(row: int, column: int) -> np.ndarray:
        return padded[:, _MARGIN + row :, _MARGIN + column :][:, :height, :width]

    sums = [at(*pair) + at(*-pair) for pair in pairs]
    codes = [
        sum((at(*place) >= level) * np.int16(1 << bit) for bit, place in enumerate(ring))
        for ring in rings
        for level in (at(0, 0), mean)
    ]
    return np.stack([*sums, *codes, at(0, 0)], axis=1)


def _coefficients(block: np.ndarray, ridge: float) -> np.ndarray:
    """For each image, the least-squares fit of the last variable to the others."""
    values = block.astype(float).reshape(*block.shape[:2], -1)
    values -= values.mean(axis=2, keepdims=True)
    moments = values @ values.mT
    scatter, products = moments[:, :-1, :-1], moments[:, :-1, -1:]
    # The tiny part picks the least-norm solution when regressors are constant or collinear.
    penalty = ridge * values.shape[2] + 1e-11 * np.linalg.trace(scatter) + 1e-6
    identity = np.eye(scatter.shape[1])
    return np.linalg.solve(scatter + penalty[:, None, None] * identity, products)[..., 0]


class GMRF(Descriptor):
    """In each block, the least-squares fit of a pixel to the sums of its symmetric neighbours.

    The fit has an intercept, which is no feature.

    Parameters
    ----------
    order
        2 for the 3x3 window (4 coefficients), or 5 for the 5x5 window (12).
    grids
        The number of blocks in each grid, each a square number. Their features are joined.
    improved
        Add LBP and GBP codes as regressors, giving 6 or 18 coefficients.
    ridge
        Added to each regressor's variance, in squared grey levels. 0 is the paper's plain fit.
    n_jobs
        The number of threads.

    Examples
    --------
    >>> mien.descriptors.GMRF(grids=9).transform(crops).shape
    (4, 54)
    """

    def __init__(
        self,
        order: int = 2,
        grids: int | Sequence[int] = (9, 16, 25, 36),
        *,
        improved: bool = True,
        ridge: float = 0.0,
        n_jobs: int | None = None,
    ) -> None:
        self.order = order
        self.grids = grids
        self.improved = improved
        self.ridge = ridge
        self.n_jobs = n_jobs

    def _regressors(self) -> tuple[np.ndarray, np.ndarray]:
        if self.order not in (2, 5):
            raise MienError(f"order must be 2 or 5, not {self.order!r}.")
        check_number("ridge", self.ridge, 0)
        pairs, rings = (4, 1) if self.order == 2 else (12, 3)
        return PAIRS[:pairs], RINGS[: rings if check_flag("improved", self.improved) else 0]

    def _edges(self, shape: Shape) -> list[tuple[np.ndarray, np.ndarray]]:
        counts = [check_whole("Each of grids", count, 1, 4096) for count in np.ravel(self.grids)]
        if not counts or any(isqrt(count) ** 2 != count for count in counts):
            raise MienError(f"grids must be square numbers, such as 9,16,25, not {self.grids!r}.")
        return [grid_edges(isqrt(count), shape) for count in counts]

    def length(self, shape: Shape) -> int:
        pairs, rings = self._regressors()
        blocks = sum((len(rows) - 1) ** 2 for rows, _ in self._edges(shape))
        return blocks * (len(pairs) + 2 * len(rings))

    def _fill(self, images: np.ndarray, features: np.ndarray) -> None:
        blocks = [
            np.s_[..., top:bottom, left:right]
            for rows, columns in self._edges(images.shape[1:])
            for (top, bottom), (left, right) in product(pairwise(rows), pairwise(columns))
        ]
        for some in slices(len(images), _IMAGES_AT_ONCE):
            variables = _variables(images[some], *self._regressors())
            features[some] = np.hstack([_coefficients(variables[b], self.ridge) for b in blocks])


class SAAE(Descriptor):
    """The entropy, in bits, of the contour's horizontal distances from its centroid, by sector.

    Takes masks, in which the largest non-zero region is the mouth. An empty sector gives 0.

    Parameters
    ----------
    sectors
        From 1 to 15 equal angles, clockwise from the right.
    n_jobs
        The number of threads.

    Examples
    --------
    >>> mien.descriptors.SAAE().transform(crops).shape
    (4, 10)
    """

    def __init__(self, sectors: int = 10, *, n_jobs: int | None = None) -> None:
        self.sectors = sectors
        self.n_jobs = n_jobs

    def length(self, shape: Shape) -> int:
        return check_whole("sectors", self.sectors, 1, 15)

    def _fill(self, images: np.ndarray, features: np.ndarray) -> None:
        for mask, row in zip(images, features, strict=True):
            contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
            row[:] = self._entropies(max(contours, key=cv2.contourArea)) if contours else 0

    def _entropies(self, contour: np.ndarray) -> np.ndarray:
        points = np.unique(contour[:, 0] @ np.array([1, 1j]))
        points -= points.mean()
        sector = np.floor(np.angle(points) / (2 * np.pi) * self.sectors).astype(int) % self.sectors
        distance = abs(points.real)
        totals = np.bincount(sector, distance, self.sectors)[sector]
        share = np.divide(distance, totals, out=np.zeros_like(distance), where=totals > 0)
        return abs(np.bincount(sector, xlogy(share, share), self.sectors)) / np.log(2)
