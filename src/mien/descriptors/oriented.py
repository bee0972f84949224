"""Descriptors of oriented structure: Gabor magnitudes, and histograms of gradients."""

from functools import lru_cache

import cv2
import numpy as np
from scipy import fft

from mien.descriptors.base import Descriptor, Shape
from mien.errors import MienError, check_whole

HIGHEST_FREQUENCY = 0.25
# Sigma times frequency, for a bandwidth of one octave.
_SPREAD = 3 * np.sqrt(np.log(2) / 2) / np.pi


@lru_cache(maxsize=16)
def _spectra(shape: Shape, scale: int, directions: int) -> tuple[int, np.ndarray]:
    """How far one scale's filters reach, and their spectra at the size of the padded image."""
    frequency = HIGHEST_FREQUENCY / np.sqrt(2) ** scale
    sigma = _SPREAD / frequency
    reach = int(np.ceil(3 * sigma))
    y, x = np.ogrid[-reach : reach + 1, -reach : reach + 1]
    angles = np.pi * np.arange(directions)[:, None, None] / directions
    envelope = np.exp(-(x**2 + y**2) / (2 * sigma**2)) / (2 * np.pi * sigma**2)
    filters = envelope * np.exp(2j * np.pi * frequency * (x * np.cos(angles) + y * np.sin(angles)))
    size = [fft.next_fast_len(length + 2 * reach) for length in shape]
    return reach, fft.fft2(filters, size).astype(np.complex64)


class Gabor(Descriptor):
    """The response's magnitude at every pixel, for every filter.

    Parameters
    ----------
    scales
        Frequencies, from 0.25 cycles a pixel down in steps of half an octave.
    directions
        Spread over 180 degrees. A 64x64 image gives 163,840 features by default.
    n_jobs
        The number of threads.

    Examples
    --------
    >>> mien.descriptors.Gabor(scales=2, directions=4).transform(crops).shape
    (4, 18432)
    """

    def __init__(self, scales: int = 5, directions: int = 8, *, n_jobs: int | None = None) -> None:
        self.scales = scales
        self.directions = directions
        self.n_jobs = n_jobs

    def length(self, shape: Shape) -> int:
        scales = check_whole("scales", self.scales, 1, 8)
        return scales * check_whole("directions", self.directions, 1, 32) * shape[0] * shape[1]

    def _fill(self, images: np.ndarray, features: np.ndarray) -> None:
        height, width = images.shape[1:]
        maps = features.reshape(len(images), self.scales, self.directions, height, width)
        for scale in range(self.scales):
            reach, spectra = _spectra((height, width), scale, self.directions)
            for image, out in zip(images, maps[:, scale], strict=True):
                padded = np.pad(image / np.float32(255), reach, "symmetric")
                product = fft.fft2(padded, spectra.shape[1:]) * spectra
                rows = fft.ifft(product, axis=1, overwrite_x=True)[:, 2 * reach :][:, :height]
                np.abs(fft.ifft(rows, overwrite_x=True)[..., 2 * reach :][..., :width], out=out)


class HOG(Descriptor):
    """Unsigned gradient directions in square cells, normalised in overlapping 2x2 blocks.

    This is Dalal and Triggs's descriptor of 2005, computed by OpenCV.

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
