"""The texture and the shape features of Li, An and Che (2020): GMRF and SAAE."""

from collections.abc import Sequence
from itertools import pairwise
from math import isqrt

import cv2
import numpy as np
from numba import uint64
from scipy.special import xlogy

from mien.descriptors.base import Descriptor, Shape
from mien.descriptors.histograms import grid_edges
from mien.errors import MienError, check_flag, check_number, check_whole
from mien.kernels import kernel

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
# A column's sum of products must fit in 32 bits.
MAX_HEIGHT = 8192


@kernel
def _variables(padded: np.ndarray, pairs: np.ndarray, rings: np.ndarray, out: np.ndarray) -> None:
    """Each regressor and the pixel itself, as flat images with the padded one's stride."""
    stride, pixels = padded.shape[1], padded.ravel()
    first, length = _MARGIN * (stride + 1), uint64(out.shape[1] - 2 * _MARGIN)
    centre, inner = pixels[first:], padded[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN]
    # A whole grey level reaches the mean exactly when it reaches the mean's ceiling.
    mean = np.uint8(-(-np.int64(inner.sum()) // inner.size))
    for v in range(len(pairs)):
        offset = pairs[v, 0] * stride + pairs[v, 1]
        one, other, row = pixels[first + offset :], pixels[first - offset :], out[v]
        for i in range(length):
            row[i] = one[i] + other[i]
    for v in range(len(rings)):
        lbp, gbp = out[len(pairs) + 2 * v], out[len(pairs) + 2 * v + 1]
        lbp[:] = gbp[:] = 0
        for k in range(8):
            neighbour, bit = pixels[first + rings[v, k, 0] * stride + rings[v, k, 1] :], 1 << k
            for i in range(length):
                lbp[i] |= bit if neighbour[i] >= centre[i] else 0
                gbp[i] |= bit if neighbour[i] >= mean else 0
    for i in range(length):
        out[-2, i] = centre[i]


@kernel
def _moments(
    variables: np.ndarray, stride: int, rows: np.ndarray, columns: np.ndarray, out: np.ndarray
) -> None:
    """Sums of products over all pixels above and left of each crossing of the cell borders.

    Only the upper triangle is filled. Integers keep it exact.
    """
    count, width = len(variables), uint64(columns[-1])
    down = np.empty(width, np.int32)
    for i in range(count):
        for j in range(i, count):
            one, other = variables[i], variables[j]
            down[:] = 0
            for r in range(1, len(rows)):
                for y in range(rows[r - 1], rows[r]):
                    start = uint64(y * stride)
                    for x in range(width):
                        down[x] += one[start + x] * other[start + x]
                across = 0
                for c in range(1, len(columns)):
                    for x in range(uint64(columns[c - 1]), uint64(columns[c])):
                        across += down[x]
                    out[r, c, i, j] = across


@kernel
def _solve(moments: np.ndarray, ridge: float, out: np.ndarray) -> None:
    """One block's coefficients, by Gaussian elimination on its centred moments."""
    count = len(out)
    ones, trace = count + 1, 0.0
    for i in range(count):
        mean = moments[i, ones] / moments[ones, ones]
        for j in range(i, count + 1):
            moments[i, j] -= mean * moments[j, ones]
        trace += moments[i, i]
    # The tiny part picks the least-norm solution when regressors are constant or collinear.
    penalty = ridge * moments[ones, ones] + 1e-11 * trace + 1e-6
    for i in range(count):
        moments[i, i] += penalty
    for i in range(count):
        pivot = moments[i]
        for j in range(i + 1, count):
            row, factor = moments[j], pivot[j] / pivot[i]
            for k in range(uint64(j), uint64(count + 1)):
                row[k] -= factor * pivot[k]
    for i in range(count - 1, -1, -1):
        for j in range(i + 1, count):
            moments[i, count] -= moments[i, j] * moments[j, count]
        moments[i, count] /= moments[i, i]
        out[i] = moments[i, count]


@kernel
def _fit_blocks(
    padded: np.ndarray,
    pairs: np.ndarray,
    rings: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    blocks: np.ndarray,
    ridge: float,
    out: np.ndarray,
) -> None:
    count, stride = out.shape[2], padded.shape[2]
    # The last variable stays 1, so that its products give the counts and the plain sums.
    variables = np.ones((count + 2, rows[-1] * stride), np.int16)
    sums = np.zeros((len(rows), len(columns), count + 2, count + 2))
    block = np.empty((count + 2, count + 2))
    flat, table = block.ravel(), sums.reshape(len(rows), len(columns), -1)
    for n in range(len(padded)):
        _variables(padded[n], pairs, rings, variables)
        _moments(variables, stride, rows, columns, sums)
        for b in range(len(blocks)):
            top, bottom, left, right = blocks[b]
            whole, above = table[bottom, right], table[top, right]
            beside, corner = table[bottom, left], table[top, left]
            for i in range(uint64(len(flat))):
                flat[i] = whole[i] - above[i] - beside[i] + corner[i]
            _solve(block, ridge, out[n, b])


class GMRF(Descriptor):
    """In each block, the least-squares fit of a pixel to the sums of its symmetric neighbours.

    The fit has an intercept, which is no feature. All grids come from one pass over the pixels.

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
        check_whole("The images' height", shape[0], 1, MAX_HEIGHT)
        blocks = sum((len(rows) - 1) ** 2 for rows, _ in self._edges(shape))
        return blocks * (len(pairs) + 2 * len(rings))

    def _fill(self, images: np.ndarray, features: np.ndarray) -> None:
        edges = self._edges(images.shape[1:])
        rows, columns = (np.unique(np.concatenate(axis)) for axis in zip(*edges, strict=True))
        blocks = np.array(
            [
                (*vertical, *horizontal)
                for ys, xs in edges
                for vertical in pairwise(np.searchsorted(rows, ys).tolist())
                for horizontal in pairwise(np.searchsorted(columns, xs).tolist())
            ]
        )
        padded = np.pad(images, ((0, 0), (_MARGIN, _MARGIN), (_MARGIN, _MARGIN)), "edge")
        out = features.reshape(len(images), len(blocks), -1)
        _fit_blocks(padded, *self._regressors(), rows, columns, blocks, float(self.ridge), out)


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
