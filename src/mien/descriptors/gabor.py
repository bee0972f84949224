"""Magnitudes of a bank of Gabor filters, by multiplication in the frequency domain."""

from functools import lru_cache

import numpy as np
from scipy import fft

from mien.descriptors.base import Descriptor, Shape
from mien.errors import check_whole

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
