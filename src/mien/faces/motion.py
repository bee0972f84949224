"""Where a face was, and where it is heading."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from mien.faces.geometry import Window

# Someone who has been hidden for longer than this may have gone anywhere.
LONGEST_GAP = 2.0
_VELOCITY_MEMORY = 0.25


@dataclass
class Motion:
    """`window` is where the face was seen at `time`, and `position` where we believe it was."""

    time: float
    window: Window
    position: complex
    velocity: complex = 0

    def state(self) -> list[Any]:
        points = np.array([self.window.centre, self.window.across, self.position, self.velocity])
        return [self.time, points.view(float).tolist()]

    @classmethod
    def restored(cls, time: float, points: list[float]) -> "Motion":
        centre, across, position, velocity = np.array(points).view(complex).tolist()
        return cls(time, Window(centre, across), position, velocity)

    def moved(self, time: float) -> complex:
        return self.velocity * (time - self.time) if 0 < time - self.time <= LONGEST_GAP else 0

    def expected_window(self, time: float) -> Window:
        return Window(self.window.centre + self.moved(time), self.window.across)

    def mismatch(self, window: Window, time: float) -> float:
        """How unlike the expected place and size these are; inf if this is another place."""
        shift, moved = window.centre - self.position, self.moved(time)
        # Someone who was hidden may have gone on, or have stopped.
        away = min(abs(shift - moved), abs(shift) + 0.3 * abs(moved)) / self.window.width
        growth = abs(math.log(window.width / self.window.width))
        is_near = away < min(0.9 + abs(time - self.time), 1.5) and growth < 0.55
        return away + growth if is_near else math.inf

    def advance(self, window: Window, time: float, crowded: bool) -> None:
        step, expected = time - self.time, self.position + self.moved(time)
        if 0 < step <= LONGEST_GAP and self.mismatch(window, time) < math.inf:
            surprise, trust = window.centre - expected, -math.expm1(-step / _VELOCITY_MEMORY)
            # Where faces overlap, what is seen may be the other one, so motion counts for more.
            self.position = expected + surprise * (trust if crowded else 1)
            self.velocity += surprise / step * (trust**2 / 4 if crowded else trust)
        else:
            self.position, self.velocity = window.centre, 0
        self.time, self.window = time, window
