"""MB-LBPUH: local binary patterns of block means (Wang, Li, Wan, Zhang and Wang 2020)."""

import numpy as np
from numba import int32, uint64

from mien.descriptors.histograms import CodeHistogram, Grid
from mien.errors import MienError, check_whole
from mien.kernels import kernel

_RING = np.array([(-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1)])


@kernel
def _block_codes(images: np.ndarray, top: int, bottom: int, scale: int) -> np.ndarray:
    """Block sums come from an integral image, so a larger block costs only its wider margin."""
    count, height, width = images.shape
    margin = scale + scale // 2
    stride, lines = width + 2 * margin + 1, bottom - top + 2 * margin + 1
    # Sums may wrap round, but the differences of four are small and come out right.
    integral = np.zeros(lines * stride + stride, np.int32)
    sums = np.zeros(lines * stride, np.int32)
    codes = np.empty((count, 1, bottom - top, width), np.uint16)
    for n in range(count):
        for y in range(1, lines):
            source, running = images[n, min(max(top + y - 1 - margin, 0), height - 1)], 0
            for x in range(1, stride):
                running += source[min(max(x - 1 - margin, 0), width - 1)]
                place = uint64(y * stride + x)
                integral[place] = integral[place - uint64(stride)] + running
        right, below = integral[scale:], integral[scale * stride :]
        both = below[scale:]
        for i in range(uint64((lines - scale) * stride)):
            sums[i] = both[i] - below[i] - right[i] + integral[i]
        for y in range(bottom - top):
            middle, line = (y + scale) * stride + scale, codes[n, 0, y]
            for x in range(width):
                code, centre = 0, int32(sums[uint64(middle + x)])
                for i in range(8):
                    offset = scale * (_RING[i, 0] * stride + _RING[i, 1])
                    code |= (sums[uint64(middle + x + offset)] >= centre) << i
                line[uint64(x)] = code
    return codes


class MultiBlockLBP(CodeHistogram):
    """At each pixel, compare the mean of a block with those of the eight blocks around it.

    Parameters
    ----------
    scale
        The side of a block: any odd number. At 1 this is plain LBP.
    grid
        Rows and columns of cells. The paper takes one histogram of the whole image.
    mapping
        "uniform" folds the 256 bins into 59. The "uniform" of the paper's name is not this.
    n_jobs
        The number of threads.

    Examples
    --------
    >>> mien.descriptors.MultiBlockLBP(scale=3).transform(crops).shape
    (4, 256)
    """

    def __init__(
        self,
        scale: int = 5,
        grid: Grid = (1, 1),
        *,
        mapping: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.scale = scale
        self.grid = grid
        self.mapping = mapping
        self.n_jobs = n_jobs

    def _maps_and_bins(self) -> tuple[int, int]:
        if not check_whole("scale", self.scale, 1, 1023) % 2:
            raise MienError(f"scale must be odd, not {self.scale}.")
        return 1, 256

    def _codes(self, images: np.ndarray, top: int, bottom: int) -> np.ndarray:
        return _block_codes(images, top, bottom, self.scale)
