"""The multi-scale featured LBP (Yasmin, Pathan, Biswas, Khandaker and Faruque 2020).

The paper shows its kernels only in figures that we have not seen, so all here are stand-ins.
"""

from typing import Any

import numpy as np

from mien.descriptors.histograms import CodeHistogram, Grid, correlate, padded_rows
from mien.errors import MienError, look_up

_BINOMIAL = np.array([1, 4, 6, 4, 1])
UNSHARP = 2 * np.pad([[1.0]], 2) - np.outer(_BINOMIAL, _BINOMIAL) / 256

_LBP = np.array([[0, 0, 0], [0, -1, 1], [0, 0, 0]])
_KIRSCH = np.array([[-3, -3, 5], [-3, 0, 5], [-3, -3, 5]])
_ONLY_THE_RIM = np.pad(np.zeros((3, 3)), 1, constant_values=1)

# Pairs of a 3x3 and a 5x5 kernel, both facing east.
KERNELS = {
    "lbp": (_LBP, np.outer([0, 0, 1, 0, 0], [0, 0, -1, 0, 1])),
    "sobel": (np.outer([1, 2, 1], [-1, 0, 1]), np.outer(_BINOMIAL, [-1, -2, 0, 2, 1])),
    "kirsch": (_KIRSCH, _ONLY_THE_RIM * [-5, -5, -5, -5, 11]),
}


def turned(weights: np.ndarray, eighths: int) -> np.ndarray:
    """A square kernel turned clockwise, by moving each ring's weights along that ring."""
    result, middle = weights.copy(), len(weights) // 2
    for radius in range(1, middle + 1):
        side = np.arange(-radius, radius) - 1j * radius
        ring = np.concatenate([side * 1j**quarter for quarter in range(4)])
        places = ring.imag.astype(int) + middle, ring.real.astype(int) + middle
        result[places] = np.roll(weights[places], eighths * radius)
    return result


class MSFLBP(CodeHistogram):
    """Sharpen; then bit k is set where both kernels, turned to face neighbour k, give at least 0.

    Parameters
    ----------
    grid
        Rows and columns of cells. The paper says 6x6 in its method and 64 in its conclusion.
    kernels
        "lbp" (LBP at radius 1 AND at radius 2), "sobel", "kirsch", or your own pair of a 3x3 and
        a 5x5 kernel that face east.
    sharpen
        True for the usual 5x5 unsharp mask, False for none, or your own 5x5 kernel.
    mapping
        "uniform" for the paper's 59 bins, or None for all 256.
    n_jobs
        The number of threads.

    Examples
    --------
    >>> mien.descriptors.MSFLBP(grid=2).transform(crops).shape
    (4, 236)
    """

    def __init__(
        self,
        grid: Grid = (8, 8),
        *,
        kernels: Any = "kirsch",
        sharpen: Any = True,
        mapping: str | None = "uniform",
        n_jobs: int | None = None,
    ) -> None:
        self.grid = grid
        self.kernels = kernels
        self.sharpen = sharpen
        self.mapping = mapping
        self.n_jobs = n_jobs

    def _weights(self) -> tuple[np.ndarray, ...]:
        pair, mask = self.kernels, self.sharpen
        if isinstance(pair, str):
            pair = look_up(KERNELS, pair, "kernel pair")
        if isinstance(mask, bool | np.bool_):
            mask = UNSHARP if mask else np.pad([[1]], 2)
        wrong = MienError(
            "kernels must be a 3x3 and a 5x5 array, and sharpen a 5x5 array or a bool."
        )
        try:
            weights = tuple(np.array(each, np.float32) for each in (*pair, mask))
        except (TypeError, ValueError) as error:
            raise wrong from error
        if [each.shape for each in weights] != [(3, 3), (5, 5), (5, 5)]:
            raise wrong
        return weights

    def _maps_and_bins(self) -> tuple[int, int]:
        self._weights()
        return 1, 256

    def _codes(self, images: np.ndarray, top: int, bottom: int) -> np.ndarray:
        small, large, mask = self._weights()
        sharp = np.rint(correlate(padded_rows(images, 0, images.shape[1], 2), mask, 2)).clip(0, 255)
        sharp = padded_rows(sharp, top, bottom, 2)
        codes = np.zeros((len(images), bottom - top, images.shape[2]), np.uint16)
        for k in range(8):
            near, far = (correlate(sharp, turned(each, k - 3), 2) for each in (small, large))
            codes |= (np.minimum(near, far) >= 0) * np.uint16(1 << k)
        return codes[:, None]
