"""Follow faces from frame to frame, and search for new ones now and then."""

import math
from typing import Any

import numpy as np

from mien.errors import MienError
from mien.faces.detectors import Detector, find_builtin
from mien.faces.face import Face
from mien.faces.geometry import Window
from mien.faces.landmarks import fit_landmarks, refine
from mien.faces.people import People, Person
from mien.faces.proposals import overlap

SEARCH_EVERY = 0.4
_SEARCH_FOR_LOST_EVERY = 0.1
# A video gives a false face many chances, so starting a track takes more than keeping one.
_START_SCORE, _KEEP_SCORE = 0.995, 0.5


def _follow(picture: np.ndarray, windows: list[Window]) -> list[Face]:
    """The faces that are still at about these places."""
    fits = refine(fit_landmarks([(picture, window) for window in windows]))
    height, width = picture.shape
    faces: list[Face] = []
    for face in (fit.face() for fit in fits if fit.score > _KEEP_SCORE):
        inside = 0 <= face.window.centre.real < width and 0 <= face.window.centre.imag < height
        if inside and not any(overlap(face.window, other.window) for other in faces):
            faces.append(face)
    return faces


class Tracker:
    """Takes one video's grey frames in order. People are numbered from 0 as they appear."""

    def __init__(self, detector: Detector, cropped: bool = False) -> None:
        self._detector, self._cropped = detector, cropped
        # A model may crop by another detector's own box, which following would not give.
        self._follows = detector.name == "builtin" and not cropped
        self._people, self._searched = People(), -math.inf

    def update(self, picture: np.ndarray, time: float) -> dict[int, Face]:
        """Each person's face in this frame, in the order of their numbers."""
        if not math.isfinite(time):
            raise MienError(f"A frame's time must be a number of seconds, not {time}.")
        if not self._follows:
            return self._people.identify(self._detector.find(picture, self._cropped), 0, time)
        return self._people.identify(self._find(picture, time), _START_SCORE, time)

    def search_next_if_empty(self) -> None:
        """With nobody in view, search the next frame however soon it comes."""
        if not self._people.in_view:
            self._searched = -math.inf

    def state(self) -> dict[str, Any]:
        """All that the tracker remembers, in the types of JSON."""
        known = [person.state() for person in self._people.known]
        return vars(self._people) | {"known": known, "searched": self._searched}

    def restore(self, state: dict[str, Any]) -> None:
        """Go on as the tracker that gave this `state` would have."""
        self._people = People(
            [*map(Person.restored, state["known"])], state["count"], state["time"]
        )
        self._searched = state["searched"]

    def _find(self, picture: np.ndarray, time: float) -> list[Face]:
        in_view = self._people.in_view
        faces = _follow(picture, [person.motion.expected_window(time) for person in in_view])
        # Whoever has just gone may be back at once. With nobody in view there is time to look.
        is_one_lost = self._people.is_one_lost() if faces else bool(self._people.known)
        wait = _SEARCH_FOR_LOST_EVERY if is_one_lost else SEARCH_EVERY
        if len(faces) == len(in_view) and 0 <= time - self._searched < wait - 1e-3:
            return faces
        self._searched = time
        if not faces:
            return self._detector.find(picture)
        known = [face.window for face in faces]
        return faces + find_builtin(picture, self._detector.smallest(picture), known)
