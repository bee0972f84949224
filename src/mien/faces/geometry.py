"""Where a face lies in its picture, and how to cut it out.

Points are complex numbers, x + iy, with pixel centres at whole numbers. A face's four landmarks
are the eye on the picture's left, the other eye, and the mouth corners in the same order.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

Landmarks = Sequence[complex] | np.ndarray


# From the eyes down to the mouth, in eye distances, in a typical face.
_USUAL_MOUTH_DROP = 1.09


class Window(NamedTuple):
    """A rectangle at any angle: its centre, the vector along its top edge, and height / width."""

    centre: complex
    across: complex
    aspect: float = 1.0

    @property
    def width(self) -> float:
        return abs(self.across)

    def to_picture(self, points: np.ndarray, size: int) -> np.ndarray:
        """Map pixels of a `size` x `size` crop to pixels of the picture."""
        offsets = points - (size - 1) / 2 * (1 + 1j)
        offsets.imag *= self.aspect
        return self.centre + offsets * (self.across / size)

    def to_crop(self, points: np.ndarray, size: int) -> np.ndarray:
        """Map pixels of the picture to pixels of a `size` x `size` crop."""
        offsets = (points - self.centre) * (size / self.across)
        return offsets.real + 1j / self.aspect * offsets.imag + (size - 1) / 2 * (1 + 1j)

    def window_in_crop(self, other: "Window", size: int) -> "Window":
        """Where another window of the picture lies in a `size` x `size` crop of this one."""
        centre = complex(self.to_crop(np.array(other.centre), size))
        return Window(centre, other.across * size / self.across)


def _axes(landmarks: Landmarks) -> tuple[complex, complex, complex]:
    """The point between the eyes, the vector from eye to eye, and the one down to the mouth."""
    left, right, mouth_left, mouth_right = np.asarray(landmarks, complex).tolist()
    bridge = (left + right) / 2
    return bridge, right - left, (mouth_left + mouth_right) / 2 - bridge


def _direction(vector: complex) -> complex:
    return vector / abs(vector) if vector else 1


def face_window(landmarks: Landmarks) -> Window:
    """The square from forehead to chin. Its size holds steady as the head turns."""
    bridge, eyes, down = _axes(landmarks)
    side = 2.6 * max(abs(eyes), 0.92 * abs(down), 1)
    return Window(bridge + 0.4 * down, side * _direction(eyes - 1j * down))


def eye_window(landmarks: Landmarks, width: float, eye_level: float) -> Window:
    """The square `width` eye distances wide, with level eyes `eye_level` of the way down."""
    bridge, eyes, down = _axes(landmarks)
    # The eyes of a turned head close up; the distance to the mouth makes up for what is lost.
    eyes += -1j * _direction(down) * max(0, 0.8 * abs(down) - abs(eyes))
    across = width * (eyes or 1)
    return Window(bridge + 1j * across * (0.5 - eye_level), across)


def aligned_window(landmarks: Landmarks) -> Window:
    """The level rectangle from brows to chin that the expression network sees.

    Its width follows the eyes and its height the mouth, which undoes most of the distortion of a
    squashed picture or a turned head. A fifth of each comes from the other, to steady it.
    """
    bridge, eyes, down = _axes(landmarks)
    tall = max(abs(down) / _USUAL_MOUTH_DROP, 0.6 * abs(eyes), 1)
    wide = max(abs(eyes), 0.6 * tall)
    # In profile the eyes all but coincide, so the way to the mouth must say what is level.
    level = _direction(eyes - 1j * _direction(down) * (wide - abs(eyes)))
    return Window(bridge + 0.35 * down, 2.4 * wide**0.8 * tall**0.2 * level, (tall / wide) ** 0.6)


def feature_outline(landmarks: Landmarks) -> list[complex]:
    """Points around the eyes and the mouth: the eyes' outer corners and lids, and the lips."""
    left, right, mouth_left, mouth_right = np.asarray(landmarks, complex).tolist()
    outwards, down = 0.2 * (right - left), _axes(landmarks)[2]
    lower_lip = (mouth_left + mouth_right) / 2 + 0.17 * down
    lid = -0.1 * down
    return [left - outwards + lid, right + outwards + lid, mouth_left, mouth_right, lower_lip]


def halve(picture: np.ndarray) -> np.ndarray:
    """Average 2x2 blocks, dropping an odd last row or column."""
    height, width = picture.shape[0] // 2, picture.shape[1] // 2
    even = picture[: 2 * height, : 2 * width]
    return cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA)


def cut(picture: np.ndarray, window: Window, size: int) -> np.ndarray:
    """Resample a window to `size` x `size` without aliasing; edge pixels repeat past the border."""
    centre, across, aspect = window
    shrinking = abs(across) > 1.2 * size
    sampled = 2 * size if shrinking else size
    if abs(across) > 1.5 * sampled:
        reach = (abs(across.real) + abs(across.imag)) * 0.55 * max(aspect, 1)
        left = min(max(int(centre.real - reach), 0), picture.shape[1] - 1)
        top = min(max(int(centre.imag - reach), 0), picture.shape[0] - 1)
        picture = picture[top : top + int(2 * reach), left : left + int(2 * reach)]
        centre -= complex(left, top)
        while abs(across) > 1.5 * sampled and min(picture.shape) > 1:
            picture, centre, across = halve(picture), (centre - 0.5 - 0.5j) / 2, across / 2
    right = across / sampled
    down = 1j * aspect * right
    origin = centre - (right + down) * (sampled - 1) / 2
    crop = cv2.warpAffine(
        picture,
        np.array([[right.real, down.real, origin.real], [right.imag, down.imag, origin.imag]]),
        (sampled, sampled),
        flags=(cv2.INTER_LINEAR if shrinking else cv2.INTER_CUBIC) | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return halve(crop) if shrinking else crop
