"""Grids of histograms over code maps, written once for every descriptor that makes codes."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import pairwise
from typing import Any

import numpy as np
from numba import uint64

from mien.descriptors.base import Descriptor, Shape, as_stack
from mien.errors import MienError, check_whole
from mien.jobs import slices
from mien.kernels import kernel

Grid = int | tuple[int, int]

# Few enough to be still in the cache when counted, and enough that threads seldom need the GIL.
_CODES_AT_ONCE = 1 << 20
_BLOCK_COLUMNS = 2048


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
    """Codes (n, y, x, maps) to shares (n, cells * maps * bins). Unsigned indices skip a branch."""
    maps, stride = codes.shape[3], codes.shape[2]
    per_cell = maps * bins
    counts = np.empty((len(columns) - 1) * per_cell, np.int32)
    first_bin = np.empty(columns[-1] * maps, np.uint32)
    for cell in range(len(columns) - 1):
        for x in range(columns[cell], columns[cell + 1]):
            for m in range(maps):
                first_bin[x * maps + m] = cell * per_cell + m * bins
    for n in range(len(codes)):
        flat = codes[n].ravel()
        for band in range(len(rows) - 1):
            counts[:] = 0
            for y in range(rows[band], rows[band + 1]):
                line = flat[y * stride * maps :]
                for x in range(uint64(columns[0] * maps), uint64(len(first_bin))):
                    counts[uint64(first_bin[x]) + uint64(line[x])] += 1
            shares = out[n, band * len(counts) :]
            for cell in range(len(columns) - 1):
                area = (rows[band + 1] - rows[band]) * (columns[cell + 1] - columns[cell])
                each = np.float32(1 / area)
                for i in range(uint64(cell * per_cell), uint64((cell + 1) * per_cell)):
                    shares[i] = np.float32(counts[i]) * each


@kernel
def _renumber(codes: np.ndarray, left: int, right: int, bins: int) -> tuple[np.ndarray, int]:
    """One cell's codes, numbered so that bins which no image uses are left out; and how many."""
    images, height, _, maps = codes.shape
    cell = np.empty((images, height, (right - left) * maps, 1), np.uint32)
    first_bin = (np.arange(cell.shape[2]) % maps * bins).astype(np.uint32)
    number = np.zeros(maps * bins, np.uint32)
    for n in range(images):
        for y in range(height):
            line = codes[n, y, left:right].ravel()
            for x in range(uint64(len(line))):
                cell[n, y, x, 0] = first_bin[x] + line[x]
                number[cell[n, y, x, 0]] = 1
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
        """(n, bottom - top, at least w, maps) unsigned codes for these rows of the images."""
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
        return look_up_codes(codes, uniform_bins()) if self.mapping else codes

    def length(self, shape: Shape) -> int:
        rows, columns = grid_edges(self.grid, shape)
        maps, bins = self._layout()
        return (len(rows) - 1) * (len(columns) - 1) * maps * bins

    def code_maps(self, image: Any) -> np.ndarray:
        """The (maps, h, w) codes of one grey image."""
        images = as_stack(np.asarray(image)[None])
        self._layout()
        codes = self._mapped(images, 0, images.shape[1])[0, :, : images.shape[2]]
        return np.ascontiguousarray(codes.transpose(2, 0, 1))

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
        if maps * bins * (len(columns) - 1) <= _BLOCK_COLUMNS:
            block = np.empty((len(images), maps * bins * (len(columns) - 1)), np.float32)
            _count(codes, rows, columns, bins, block)
            yield block
            return
        for left, right in pairwise(columns):
            cell, used = _renumber(codes, left, right, bins)
            block = np.empty((len(images), used), np.float32)
            _count(cell, rows, np.array([0, cell.shape[2]]), used, block)
            yield block * np.float32(maps) if maps > 1 else block


@kernel
def look_up_codes(codes: np.ndarray, table: np.ndarray) -> np.ndarray:
    """Replace each code, in place, by its entry in a table."""
    flat = codes.ravel()
    for i in range(uint64(len(flat))):
        flat[i] = table[flat[i]]
    return codes
