"""Local phase quantisation (Ojansivu and Heikkilä 2008)."""

import numpy as np

from mien.descriptors.histograms import CodeHistogram, Grid, correlate, padded_rows
from mien.errors import MienError, check_whole

# On a flat patch a coefficient is zero but for rounding, which must not set a bit.
_ZERO = 1e-6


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
        padded = padded_rows(images, top, bottom, margin).astype(float)
        flat, wave = (
            np.ones(self.window),
            np.exp(2j * np.pi * np.r_[-margin : margin + 1] / self.window),
        )
        codes = np.zeros((len(images), bottom - top, images.shape[2]), np.uint16)
        frequencies = (flat, wave), (wave, flat), (wave, wave), (wave, wave.conj())
        for number, (down, across) in enumerate(frequencies):
            weights = np.outer(down, across)
            for bit, part in enumerate((weights.real, weights.imag), 2 * number):
                codes |= (correlate(padded, part, margin) > _ZERO) * np.uint16(1 << bit)
        return codes[:, None]
