"""The ways to cut a found face into the fixed-size array that a descriptor sees."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from mien.errors import MienError, check_whole
from mien.faces.face import Face
from mien.faces.geometry import Window, cut, eye_window
from mien.faces.parts import lip_mask, lip_window
from mien.networks import Network, bundled

MAX_SIZE = 1024


@dataclass(frozen=True)
class Crop:
    size: int

    def __post_init__(self) -> None:
        check_whole("The size", self.size, 8, MAX_SIZE)

    def __call__(self, face: Face) -> np.ndarray:
        return cut(face.picture, self.window(face), self.size)

    def window(self, face: Face) -> Window:
        raise NotImplementedError

    def _check(self, name: str, low: float, high: float) -> None:
        value = getattr(self, name)
        if not (isinstance(value, int | float) and low <= value <= high):
            raise MienError(f"{name} must be a number from {low} to {high}, not {value!r}.")


@dataclass(frozen=True)
class EyeCrop(Crop):
    """`width` eye distances wide, with level eyes `eye_level` of the way down.

    `blur` is the standard deviation of a Gaussian blur, as a share of the width.
    """

    width: float = 2.0
    eye_level: float = 0.25
    blur: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check("width", 0.5, 6)
        self._check("eye_level", -1, 1)
        self._check("blur", 0, 0.2)

    def __call__(self, face: Face) -> np.ndarray:
        crop = super().__call__(face)
        return cv2.GaussianBlur(crop, (0, 0), self.blur * self.size) if self.blur else crop

    def window(self, face: Face) -> Window:
        return eye_window(face.landmarks, self.width, self.eye_level)


@dataclass(frozen=True)
class BoxCrop(Crop):
    """The middle `keep` of the detector's box, not aligned."""

    keep: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check("keep", 0.1, 2)

    def window(self, face: Face) -> Window:
        centre, across, _ = face.box.window
        return Window(centre, across * self.keep)


@dataclass(frozen=True)
class LipMask(Crop):
    """1 inside the lips' outer outline and 0 outside, in a level square around the mouth."""

    network: Network = field(default_factory=lambda: bundled("parts"))

    def __call__(self, face: Face) -> np.ndarray:
        return lip_mask(face, self.window(face), self.size, self.network)

    def window(self, face: Face) -> Window:
        return lip_window(face)


# What the bundled expression network was trained on.
NETWORK_CROP = EyeCrop(64, width=2.2, eye_level=0.3)
