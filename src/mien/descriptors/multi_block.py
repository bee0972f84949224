"""MB-LBPUH: local binary patterns of block means (Wang, Li, Wan, Zhang and Wang 2020)."""

import cv2
import numpy as np

from mien.descriptors.histograms import CodeHistogram, Grid, padded_rows
from mien.errors import MienError, check_whole

_RING = (0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0)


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
        scale, (count, _, width) = self.scale, images.shape
        padded = padded_rows(images, top, bottom, scale + scale // 2)
        # The images are filtered as one tall picture. Their margins keep them apart.
        sums = cv2.boxFilter(
            padded.reshape(-1, padded.shape[2]), cv2.CV_32S, (scale, scale), normalize=False
        )
        sums = sums.reshape(padded.shape)[:, scale // 2 :, scale // 2 :]

        def blocks(row: int, column: int) -> np.ndarray:
            return sums[:, row * scale :, column * scale :][:, : bottom - top, :width]

        codes = np.zeros((count, bottom - top, width), np.uint16)
        for bit, place in enumerate(_RING):
            codes |= (blocks(*place) >= blocks(1, 1)) * np.uint16(1 << bit)
        return codes[:, None]
