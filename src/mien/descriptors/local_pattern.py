"""Any of the named local patterns as a scikit-learn transformer."""

from typing import Any

import numpy as np
from PIL import Image

from mien.descriptors.circular_lbp import CircularLBP
from mien.descriptors.histograms import CodeHistogram, Grid
from mien.descriptors.lpq import LPQ
from mien.descriptors.patterns import PARAMETERS, PATTERNS
from mien.descriptors.patterns.registry import Pattern
from mien.errors import known_name, look_up
from mien.faces import EyeCrop, Face

_CROP = EyeCrop(128, width=2.4, eye_level=0.33)


class LocalPattern(CodeHistogram):
    """Histograms of a local pattern's codes on a grid of cells.

    Parameters
    ----------
    name
        One of the patterns that `mien list` shows.
    grid
        Rows and columns of cells.
    mapping
        "uniform" folds the 256 bins of an 8-bit code into 59.
    threshold, distance, k, angle, factor
        For the patterns that have them; None is the pattern's default.
    n_jobs
        Threads; None is every core.

    Examples
    --------
    >>> mien.descriptors.LocalPattern("ltp", grid=(2, 2)).transform(crops).shape
    (4, 2048)
    """

    def __init__(
        self,
        name: str = "lbp",
        grid: Grid = (8, 8),
        *,
        mapping: str | None = None,
        threshold: int | None = None,
        distance: int | None = None,
        k: int | None = None,
        angle: int | None = None,
        factor: float | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.name = name
        self.grid = grid
        self.mapping = mapping
        self.threshold = threshold
        self.distance = distance
        self.k = k
        self.angle = angle
        self.factor = factor
        self.n_jobs = n_jobs

    @property
    def pattern(self) -> Pattern:
        return look_up(PATTERNS, self.name, "pattern")

    def _arguments(self) -> tuple[int, ...]:
        return self.pattern.arguments({key: getattr(self, key) for key in PARAMETERS})

    def _maps_and_bins(self) -> tuple[int, int]:
        return self.pattern.maps, self.pattern.bin_count(self._arguments())

    def _codes(self, images: np.ndarray, top: int, bottom: int) -> np.ndarray:
        return self.pattern.codes(images, top, bottom, self._arguments())


def code_maps(image: Any, name: str = "lbp", **parameters: Any) -> np.ndarray:
    """The code that a local pattern gives each pixel of one image.

    Parameters
    ----------
    image
        An (h, w) grey image.
    name
        One of the patterns that `mien list` shows, "circular-lbp" or "lpq".
    **parameters
        Those of `LocalPattern`, `CircularLBP` or `LPQ`.

    Returns
    -------
    The codes, as (maps, h, w) unsigned integers.

    Examples
    --------
    >>> mien.descriptors.code_maps(crops[0], "circular-lbp", points=8, radius=2).shape
    (1, 48, 48)
    """
    baselines: dict[str, type[CodeHistogram]] = {"circular-lbp": CircularLBP, "lpq": LPQ}
    name = known_name(PATTERNS | baselines, name, "pattern")
    descriptor = (
        baselines[name](**parameters) if name in baselines else LocalPattern(name, **parameters)
    )
    return descriptor.code_maps(image)


def code_pictures(crop: np.ndarray, name: str) -> np.ndarray:
    """A pattern's (maps, h, w) codes as grey levels, from black for 0 to white for the last bin."""
    descriptor = LocalPattern(name)
    return (descriptor.code_maps(crop) * (255 / max(descriptor.pattern.bins - 1, 1))).astype(
        np.uint8
    )


def face_beside_codes(face: Face, name: str) -> Image.Image:
    crop = _CROP(face)
    return Image.fromarray(np.hstack([crop, *code_pictures(crop, name)[:2]]))
