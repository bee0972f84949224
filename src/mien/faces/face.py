"""A found face, with all that any method may ask of it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mien.faces.geometry import Window, face_window


class Box(NamedTuple):
    """A face's box, in whole pixels of the upright picture.

    Parameters
    ----------
    x, y
        The top left corner.
    width, height
        The size.

    Examples
    --------
    >>> x, y, width, height = mien.faces.Box(10, 20, 64, 64)
    """

    x: int
    y: int
    width: int
    height: int

    @classmethod
    def around(cls, window: Window, shape: tuple[int, ...]) -> "Box":
        """The upright square of a window's size, as far as it lies in a picture of this shape."""
        half = window.width / 2

        def extent(middle: float, length: int) -> tuple[int, int]:
            low = min(max(round(middle + 0.5 - half), 0), length - 1)
            return low, max(min(round(middle + 0.5 + half), length) - low, 1)

        x, width = extent(window.centre.real, shape[1])
        y, height = extent(window.centre.imag, shape[0])
        return cls(x, y, width, height)

    @property
    def window(self) -> Window:
        centre = complex(self.x + (self.width - 1) / 2, self.y + (self.height - 1) / 2)
        return Window(centre, (self.width + self.height) / 2)


@dataclass(frozen=True, eq=False)
class Face:
    """A face that a `Detector` found, with the picture that it lies in.

    Parameters
    ----------
    picture
        The whole grey picture.
    box
        Where the face is.
    landmarks
        As complex numbers x + iy: the eye on the left of the upright face, the other eye, and the
        mouth corners in the same order.
    score
        From 0 to 1, how sure the landmark network is that this is a face.
    second_look
        If the landmarks were fitted only once, a function that gives what a second fit adds to
        them. `refit` adds that, for the crops that need the utmost precision.

    Examples
    --------
    >>> mien.faces.Detector().largest(grey_photo).landmarks.shape
    (4,)
    """

    picture: np.ndarray
    box: Box
    landmarks: np.ndarray
    score: float
    second_look: Callable[[], np.ndarray] | None = field(default=None, repr=False)

    def refit(self) -> "Face":
        """The face with its landmarks fitted a second time, which may run the landmark network."""
        if self.second_look is None:
            return self
        return replace(self, landmarks=self.landmarks + self.second_look(), second_look=None)

    @cached_property
    def window(self) -> Window:
        return face_window(self.landmarks)
