"""Histograms of oriented gradients (Dalal and Triggs 2005), computed by OpenCV."""

import cv2
import numpy as np

from mien.descriptors.base import Descriptor, Shape
from mien.errors import MienError, check_whole


class HOG(Descriptor):
    """Unsigned gradient directions in square cells, normalised in overlapping 2x2 blocks.

    Parameters
    ----------
    cell
        The side of a cell in pixels. Pixels past the last whole cell are left out.
    orientations
        Bins for each cell. A 64x64 image gives 1,764 features by default.
    n_jobs
        The number of threads.

    Examples
    --------
    >>> mien.descriptors.HOG().transform(crops).shape
    (4, 900)
    """

    def __init__(self, cell: int = 8, orientations: int = 9, *, n_jobs: int | None = None) -> None:
        self.cell = cell
        self.orientations = orientations
        self.n_jobs = n_jobs

    def _engine(self, shape: Shape) -> cv2.HOGDescriptor:
        cell = check_whole("cell", self.cell, 2, 512)
        bins = check_whole("orientations", self.orientations, 2, 180)
        if 2 * cell > min(shape):
            raise MienError(f"Two cells of {cell} pixels do not fit in {shape[0]}x{shape[1]}.")
        window = shape[1] // cell * cell, shape[0] // cell * cell
        return cv2.HOGDescriptor(window, (2 * cell,) * 2, (cell,) * 2, (cell,) * 2, bins)

    def length(self, shape: Shape) -> int:
        return int(self._engine(shape).getDescriptorSize())

    def by_cell(self, values: np.ndarray, shape: Shape) -> np.ndarray:
        # OpenCV runs down the columns, of blocks and of the four cells in each.
        rows, columns = shape[0] // self.cell, shape[1] // self.cell
        blocks = values.reshape(columns - 1, rows - 1, 2, 2, -1).sum(axis=4)
        cells = np.zeros((columns, rows))
        for x, y in np.ndindex(2, 2):
            cells[x : x + columns - 1, y : y + rows - 1] += blocks[:, :, x, y]
        return cells.T

    def _fill(self, images: np.ndarray, features: np.ndarray) -> None:
        engine = self._engine(images.shape[1:])
        for image, row in zip(images, features, strict=True):
            row[:] = np.ravel(engine.compute(image))
