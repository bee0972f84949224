"""Grids of histograms over code maps, written once for every descriptor that makes codes."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import pairwise
from typing import Any

import cv2
import numpy as np
from numba import uint64

from mien.descriptors.base import Descriptor, Shape, as_stack
from mien.errors import MienError, check_whole
from mien.jobs import slices
from mien.kernels import kernel

Grid = int | tuple[int, int]

# Few enough to be still in the cache when counted, and enough that threads seldom need the GIL.
_CODES_AT_ONCE = 1 << 19


def grid_edges(grid: Any, shape: Shape) -> tuple[np.ndarray, np.ndarray]:
    """Where the rows and the columns of cells begin and end. Every pixel is in one cell."""
    counts = tuple(grid) if np.ndim(grid) else (grid, grid)
    if len(counts) != 2:
        raise MienError(f"The grid must be a number of rows and of columns, not {grid!r}.")
    rows, columns = (check_whole("Each side of the grid", count, 1, 10**6) for count in counts)
    if rows > shape[0] or columns > shape[1]:
        raise MienError(
            f"A grid of {rows}x{columns} is finer than the images, which are {shape[0]}x{shape[1]}."
        )
    return np.arange(rows + 1) * shape[0] // rows, np.arange(columns + 1) * shape[1] // columns


@cache
def uniform_bins() -> np.ndarray:
    """A bin for each code with at most two changes round the ring, and a 59th for the rest."""
    codes = np.arange(256)
    uniform = np.bitwise_count(codes ^ (codes >> 1 | (codes & 1) << 7)) <= 2
    return np.where(uniform, np.cumsum(uniform) - 1, 58).astype(np.uint16)


@kernel
def _count(
    codes: np.ndarray, rows: np.ndarray, columns: np.ndarray, bins: int, out: np.ndarray
) -> None:
    """Codes (n, maps, y, x) to shares (n, cells * maps * bins). Unsigned indices skip a branch."""
    maps, widths = codes.shape[1], np.diff(columns)
    first_bin = np.repeat(np.arange(len(widths)) * bins, widths).astype(np.uint32)
    counts = np.zeros((len(widths), bins), np.int32)
    tally, shares = counts.ravel(), out.reshape(len(codes), len(rows) - 1, len(widths), maps, bins)
    for n, band, m in np.ndindex(len(codes), len(rows) - 1, maps):
        top, height = rows[band], rows[band + 1] - rows[band]
        for y in range(height):
            line = codes[n, m, top + y]
            for x in range(uint64(len(first_bin))):
                tally[first_bin[x] + line[x]] += 1
        for cell, width in enumerate(widths):
            each = np.float32(1 / (height * width))
            count, share = counts[cell], shares[n, band, cell, m]
            for i in range(uint64(bins)):
                share[i], count[i] = np.float32(count[i]) * each, 0


@kernel
def _renumber(codes: np.ndarray, left: int, right: int, bins: int) -> tuple[np.ndarray, int]:
    """One cell's maps as one, without the bins that no image uses; and how many bins are left."""
    images, maps, height, _ = codes.shape
    cell = np.empty((images, 1, maps * height, right - left), np.uint32)
    number = np.zeros(maps * bins, np.uint32)
    for n, m, y in np.ndindex(images, maps, height):
        line, renumbered = codes[n, m, y, left:right], cell[n, 0, m * height + y]
        for x in range(uint64(len(line))):
            renumbered[x] = m * bins + line[x]
            number[renumbered[x]] = 1
    number = (np.cumsum(number) - 1).astype(np.uint32)
    flat = cell.ravel()
    for i in range(uint64(len(flat))):
        flat[i] = number[flat[i]]
    return cell, number[-1] + 1


class CodeHistogram(Descriptor):
    """A histogram of each code map in each cell, summing to one.

    Features are ordered by row of cells, column, map and bin. A subclass gives `_maps_and_bins`
    and `_codes`.
    """

    grid: Grid
    mapping: str | None

    def _maps_and_bins(self) -> tuple[int, int]:
        raise NotImplementedError

    def _codes(self, images: np.ndarray, top: int, bottom: int) -> np.ndarray:
        """(n, maps, bottom - top, at least w) unsigned codes for these rows of the images."""
        raise NotImplementedError

    def _layout(self) -> tuple[int, int]:
        maps, bins = self._maps_and_bins()
        if self.mapping not in (None, "uniform"):
            raise MienError(f"The mapping must be 'uniform' or none, not {self.mapping!r}.")
        if self.mapping and bins != 256:
            raise MienError(f"The uniform mapping is for 8-bit codes, and these have {bins} bins.")
        return maps, 59 if self.mapping else bins

    def _mapped(self, images: np.ndarray, top: int, bottom: int) -> np.ndarray:
        codes = self._codes(images, top, bottom)
        return uniform_bins().take(codes) if self.mapping else codes

    def length(self, shape: Shape) -> int:
        rows, columns = grid_edges(self.grid, shape)
        maps, bins = self._layout()
        return (len(rows) - 1) * (len(columns) - 1) * maps * bins

    def code_maps(self, image: Any) -> np.ndarray:
        """The (maps, h, w) codes of one grey image."""
        images = as_stack(np.asarray(image)[None])
        self._layout()
        codes = self._mapped(images, 0, images.shape[1])
        return np.ascontiguousarray(codes[0, ..., : images.shape[2]])

    def _fill(self, images: np.ndarray, features: np.ndarray) -> None:
        rows, columns = grid_edges(self.grid, images.shape[1:])
        maps, bins = self._layout()
        for some in slices(len(images), _CODES_AT_ONCE // (maps * images[0].size)):
            _count(self._mapped(images[some], 0, rows[-1]), rows, columns, bins, features[some])

    def by_cell(self, values: np.ndarray, shape: Shape) -> np.ndarray:
        rows, columns = grid_edges(self.grid, shape)
        return values.reshape(len(rows) - 1, len(columns) - 1, -1).sum(axis=2)

    def blocks(self, images: np.ndarray) -> list[Callable[[], Iterator[np.ndarray]]]:
        """Independent tasks that each yield some of the feature columns, for all the images.

        Columns may come in any order, and those that are zero throughout may be left out: this
        is for inner products of features too many to hold.
        """
        rows, columns = grid_edges(self.grid, images.shape[1:])
        return [partial(self._band, images, top, bottom, columns) for top, bottom in pairwise(rows)]

    def _band(
        self, images: np.ndarray, top: int, bottom: int, columns: np.ndarray
    ) -> Iterator[np.ndarray]:
        maps, bins = self._layout()
        codes, rows = self._mapped(images, top, bottom), np.array([0, bottom - top])
        for left, right in pairwise(columns):
            cell, used = _renumber(codes, left, right, bins)
            block = np.empty((len(images), used), np.float32)
            _count(cell, maps * rows, np.array([0, right - left]), used, block)
            yield block * np.float32(maps) if maps > 1 else block


def padded_rows(images: np.ndarray, top: int, bottom: int, margin: int) -> np.ndarray:
    """Some rows of each image, with a margin all round in which the edge pixels repeat."""
    rows = images.take(np.arange(top - margin, bottom + margin), axis=1, mode="clip")
    return np.pad(rows, [(0, 0), (0, 0), (margin, margin)], "edge")


def correlate(padded: np.ndarray, weights: np.ndarray, margin: int) -> np.ndarray:
    """Filter a padded stack as one tall picture, in the weights' precision, and drop the margin."""
    tall = np.asarray(padded, weights.dtype).reshape(-1, padded.shape[2])
    return cv2.filter2D(tall, -1, weights).reshape(padded.shape)[:, margin:-margin, margin:-margin]
