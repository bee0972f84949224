"""Local phase quantisation (Ojansivu and Heikkilä 2008)."""

import numpy as np
from numba import uint64

from mien.descriptors.histograms import CodeHistogram, Grid
from mien.errors import MienError, check_whole
from mien.kernels import kernel

# On a flat patch a coefficient is zero but for rounding, which must not set a bit.
_ZERO = 1e-6


@kernel
def _convolve(values: np.ndarray, taps: np.ndarray, step: int, out: np.ndarray) -> None:
    """Along rows with a step of 1, or down columns with a step of a row's length."""
    out[:] = 0
    for k in range(len(taps)):
        shifted, tap = values[(len(taps) - 1 - k) * step :], taps[k]
        for i in range(uint64(len(values) - (len(taps) - 1) * step)):
            out[i] += tap * shifted[i]


@kernel
def _phase_codes(padded: np.ndarray, stride: int, waves: np.ndarray, out: np.ndarray) -> None:
    """`waves` are 1, the cosine and the negative sine. `sums[a, b]` has a across and b down."""
    across, sums = np.empty(padded.shape[1]), np.empty((3, 3, padded.shape[1]))
    for n in range(len(padded)):
        pixels, codes = padded[n].astype(np.float64), out[n]
        for a in range(3):
            _convolve(pixels, waves[a], 1, across)
            for b in range(0 if a else 1, 3):
                _convolve(across, waves[b], stride, sums[a, b])
        for i in range(uint64(len(codes))):
            cc, cs, sc, ss = sums[1, 1, i], sums[1, 2, i], sums[2, 1, i], sums[2, 2, i]
            code = (sums[1, 0, i] > _ZERO) | (sums[2, 0, i] > _ZERO) << 1
            code |= (sums[0, 1, i] > _ZERO) << 2 | (sums[0, 2, i] > _ZERO) << 3
            code |= (cc - ss > _ZERO) << 4 | (cs + sc > _ZERO) << 5
            codes[i] = code | (cc + ss > _ZERO) << 6 | (cs - sc > _ZERO) << 7


class LPQ(CodeHistogram):
    """The signs of four low-frequency Fourier coefficients of each pixel's window.

    The frequencies, across and down, are (a, 0), (0, a), (a, a) and (-a, a), with a = 1 / window.
    Each gives a bit for its real part and then one for its imaginary part. They are not
    decorrelated. Symmetric blur leaves the code as it is.

    Parameters
    ----------
    window
        The side of the window: an odd number of pixels.
    grid
        Rows and columns of cells.
    n_jobs
        The number of threads.

    Examples
    --------
    >>> mien.descriptors.LPQ(5, grid=2).transform(crops).shape
    (4, 1024)
    """

    mapping = None

    def __init__(self, window: int = 7, grid: Grid = (8, 8), *, n_jobs: int | None = None) -> None:
        self.window = window
        self.grid = grid
        self.n_jobs = n_jobs

    def _maps_and_bins(self) -> tuple[int, int]:
        if not check_whole("window", self.window, 3, 63) % 2:
            raise MienError(f"window must be odd, not {self.window}.")
        return 1, 256

    def _codes(self, images: np.ndarray, top: int, bottom: int) -> np.ndarray:
        margin = self.window // 2
        rows = np.arange(top - margin, bottom + margin).clip(0, images.shape[1] - 1)
        padded = np.pad(images[:, rows], ((0, 0), (0, 0), (margin, margin)), "edge")
        angles = 2 * np.pi * np.arange(-margin, margin + 1) / self.window
        waves = np.array([np.ones(self.window), np.cos(angles), -np.sin(angles)])
        count, _, stride = padded.shape
        codes = np.empty((count, (bottom - top) * stride), np.uint16)
        _phase_codes(padded.reshape(count, -1), stride, waves, codes)
        return codes.reshape(count, 1, bottom - top, stride)
