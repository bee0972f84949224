"""Specific angle abundance entropy: the shape of the mouth (Li, An and Che 2020)."""

import cv2
import numpy as np
from scipy.special import xlogy

from mien.descriptors.base import Descriptor, Shape
from mien.errors import check_whole


class SAAE(Descriptor):
    """The entropy, in bits, of the contour's horizontal distances from its centroid, by sector.

    Takes masks, in which the largest non-zero region is the mouth. An empty sector gives 0.

    Parameters
    ----------
    sectors
        From 1 to 15 equal angles, clockwise from the right.
    n_jobs
        The number of threads.

    Examples
    --------
    >>> mien.descriptors.SAAE().transform(crops).shape
    (4, 10)
    """

    def __init__(self, sectors: int = 10, *, n_jobs: int | None = None) -> None:
        self.sectors = sectors
        self.n_jobs = n_jobs

    def length(self, shape: Shape) -> int:
        return check_whole("sectors", self.sectors, 1, 15)

    def _fill(self, images: np.ndarray, features: np.ndarray) -> None:
        for mask, row in zip(images, features, strict=True):
            contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
            row[:] = self._entropies(max(contours, key=cv2.contourArea)) if contours else 0

    def _entropies(self, contour: np.ndarray) -> np.ndarray:
        points = np.unique(contour[:, 0] @ np.array([1, 1j]))
        points -= points.mean()
        sector = np.floor(np.angle(points) / (2 * np.pi) * self.sectors).astype(int) % self.sectors
        distance = abs(points.real)
        totals = np.bincount(sector, distance, self.sectors)[sector]
        share = np.divide(distance, totals, out=np.zeros_like(distance), where=totals > 0)
        return abs(np.bincount(sector, xlogy(share, share), self.sectors)) / np.log(2)
