"""The ways to cut a found face into the fixed-size array that a descriptor sees."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from mien.errors import check_number, check_whole
from mien.faces import landmarks
from mien.faces.face import Face
from mien.faces.geometry import Window, aligned_window, cut, eye_window
from mien.networks import Network, bundled

MAX_SIZE = 1024
_LIP_WINDOW = 0.7


@dataclass(frozen=True)
class Crop:
    """A rule for cutting a face to a square. Call it on a `Face`; a subclass gives `window`.

    Parameters
    ----------
    size
        The side of the square, in pixels.

    Examples
    --------
    >>> from mien.faces import EyeCrop
    >>> face = mien.faces.Detector().largest(grey_photo)
    >>> EyeCrop(64)(face).shape
    (64, 64)
    """

    size: int

    def __post_init__(self) -> None:
        check_whole("The size", self.size, 8, MAX_SIZE)

    def __call__(self, face: Face) -> np.ndarray:
        return self.stack([face])[0]

    def stack(self, faces: Sequence[Face]) -> np.ndarray:
        """The crops of one or more faces, as (n, size, size) uint8."""
        return np.array([cut(face.picture, self.window(face), self.size) for face in faces])

    def window(self, face: Face) -> Window:
        """Where the crop lies in the face's picture."""
        raise NotImplementedError


@dataclass(frozen=True)
class EyeCrop(Crop):
    """A square that is aligned by the eyes, as the papers' crops are.

    Parameters
    ----------
    size
        The side of the square, in pixels.
    width
        Its side in the picture, in eye distances.
    eye_level
        How far down it the eyes lie, as a share of its height.
    blur
        The standard deviation of a Gaussian blur, as a share of its width.

    Examples
    --------
    >>> face = mien.faces.Detector().largest(grey_photo)
    >>> mien.faces.EyeCrop(96, width=2.2)(face).shape
    (96, 96)
    """

    width: float = 2.0
    eye_level: float = 0.25
    blur: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("width", self.width, 0.5, 6)
        check_number("eye_level", self.eye_level, -1, 1)
        check_number("blur", self.blur, 0, 0.2)

    def stack(self, faces: Sequence[Face]) -> np.ndarray:
        crops = super().stack(faces)
        if not self.blur:
            return crops
        return np.array([cv2.GaussianBlur(crop, (0, 0), self.blur * self.size) for crop in crops])

    def window(self, face: Face) -> Window:
        return eye_window(face.refit().landmarks, self.width, self.eye_level)


@dataclass(frozen=True)
class AlignedCrop(Crop):
    """A crop that is aligned by the eyes and the mouth, and so is the same for a squashed picture.

    Parameters
    ----------
    size
        The side of the square, in pixels.

    Examples
    --------
    >>> face = mien.faces.Detector().largest(grey_photo)
    >>> mien.faces.AlignedCrop(48)(face).shape
    (48, 48)
    """

    def window(self, face: Face) -> Window:
        return aligned_window(face.landmarks)


@dataclass(frozen=True)
class BoxCrop(Crop):
    """The middle of the detector's box, not aligned.

    Parameters
    ----------
    size
        The side of the square, in pixels.
    keep
        The share of the box's side to keep.

    Examples
    --------
    >>> face = mien.faces.Detector().largest(grey_photo)
    >>> mien.faces.BoxCrop(60, keep=0.6)(face).shape
    (60, 60)
    """

    keep: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("keep", self.keep, 0.1, 2)

    def window(self, face: Face) -> Window:
        box = face.box.window
        return Window(box.centre, box.across * self.keep)


@dataclass(frozen=True)
class LipMask(Crop):
    """A level square around the mouth, with 1 inside the lips' outer outline and 0 outside.

    Parameters
    ----------
    size
        The side of the square, in pixels.
    network
        The network that finds the lips. A saved model keeps the one that it was trained with.

    Examples
    --------
    >>> face = mien.faces.Detector().largest(grey_photo)
    >>> np.unique(mien.faces.LipMask(96)(face)).tolist()
    [0, 1]
    """

    network: Network = field(default_factory=lambda: bundled("landmarks"))

    def stack(self, faces: Sequence[Face]) -> np.ndarray:
        faces = [face.refit() for face in faces]
        seen = np.array([cut(face.picture, face.window, landmarks.CROP_SIZE) for face in faces])
        (logits,) = self.network(seen, "lips")
        masks = [
            cut(lips, face.window.window_in_crop(self.window(face), len(lips)), self.size) > 0
            for face, lips in zip(faces, logits, strict=True)
        ]
        return np.array(masks, np.uint8)

    def window(self, face: Face) -> Window:
        face = face.refit()
        return Window(complex(face.landmarks[2:].mean()), face.window.across * _LIP_WINDOW)


# What the bundled expression network was trained on.
NETWORK_CROP = AlignedCrop(48)
# The rows and columns of that crop that show the face alone: from the eyes to the mouth.
INNER_FACE = slice(12, 42), slice(12, 36)
