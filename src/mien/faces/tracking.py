"""Follow faces from frame to frame, and number people by position and motion alone."""

import math
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from mien.errors import MienError
from mien.faces.detectors import Detector, find_builtin
from mien.faces.face import Face
from mien.faces.geometry import Window, cut, eye_window, halve
from mien.faces.landmarks import fit_landmarks, refine
from mien.faces.proposals import overlap

SEARCH_EVERY = 0.4
LONGEST_GAP = 2.0
_SEARCH_FOR_LOST_EVERY = 0.1
# A video gives a false face many chances, so starting a track takes more than keeping one.
_START_SCORE, _KEEP_SCORE, _CLEAR_SCORE = 0.995, 0.5, 0.9999
_VELOCITY_MEMORY = 0.25
_SCENE_SIZE = (32, 24)


def _scene(picture: np.ndarray) -> np.ndarray:
    coarse = cv2.resize(picture, [4 * side for side in _SCENE_SIZE])
    return halve(halve(coarse)).astype(np.int16)


def _is_cut(before: np.ndarray, after: np.ndarray) -> bool:
    """Whether much of the picture has changed, other than by growing lighter or darker."""
    change = after - before
    usual = round(cv2.mean(change)[0])
    return bool(np.count_nonzero(abs(change - usual) > 20) > 0.4 * change.size)


def _clear_view(face: Face) -> np.ndarray | None:
    """A thumbnail of the head above the mouth, which an expression hardly changes."""
    if face.score <= _CLEAR_SCORE:
        return None
    view = cut(face.picture, eye_window(face.landmarks, 3, 0.55), 16).ravel()
    # With no mean and a length of one, the product of two views is their correlation.
    centred = view - cv2.mean(view)[0]
    return centred / (math.sqrt(centred @ centred) or 1)


@dataclass(eq=False)
class _Track:
    """`window` is where the face was last seen, and `position` where we believe it was."""

    person: int
    time: float
    window: Window
    position: complex
    scene: np.ndarray
    view: np.ndarray | None = None
    velocity: complex = 0

    def state(self) -> list[Any]:
        points = np.array([self.window.centre, self.window.across, self.position, self.velocity])
        view = None if self.view is None else self.view.tolist()
        return [self.person, self.time, points.view(float).tolist(), self.scene.tolist(), view]

    @classmethod
    def restored(cls, state: list[Any]) -> "_Track":
        person, time, points, scene, view = state
        centre, across, position, velocity = np.array(points).view(complex).tolist()
        scene, view = np.array(scene, np.int16), None if view is None else np.array(view)
        return cls(person, time, Window(centre, across), position, scene, view, velocity)

    def moved(self, time: float) -> complex:
        return self.velocity * (time - self.time)

    def widths_from(self, point: complex, time: float) -> float:
        return abs(self.position + self.moved(time) - point) / self.window.width

    def mismatch(self, face: Face, time: float) -> float:
        """How unlike the expected place and size a face's are; inf if it cannot be this one."""
        centre = face.window.centre
        # Someone who was hidden may have gone on, or have stopped.
        stopped = (abs(centre - self.position) + 0.3 * abs(self.moved(time))) / self.window.width
        away = min(self.widths_from(centre, time), stopped)
        growth = abs(math.log(abs(face.window.across / self.window.across)))
        near = away < min(0.9 + time - self.time, 1.5) and growth < 0.55
        return away + growth if near else math.inf

    def jumps_to(self, view: np.ndarray | None, time: float) -> bool:
        """A cut between like shots changes only the head, by more than one frame could."""
        if view is None or self.view is None or time - self.time > 0.15:
            return False
        return bool(view @ self.view < 0.89 - (time - self.time))

    def advance(self, centre: complex, time: float, crowded: bool) -> None:
        if (step := time - self.time) <= 0:
            return
        expected, trust = self.position + self.moved(time), -math.expm1(-step / _VELOCITY_MEMORY)
        # Where faces overlap, what is seen may be the other one, so motion counts for more.
        self.position = expected + (centre - expected) * (trust if crowded else 1)
        self.velocity += (centre - expected) / step * (trust**2 / 4 if crowded else trust)

    def expected_window(self, time: float) -> Window:
        return Window(self.window.centre + self.moved(time), self.window.across)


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
        self._tracks: list[_Track] = []
        self._people = 0
        self._time = self._searched = -math.inf

    def update(self, picture: np.ndarray, time: float) -> dict[int, Face]:
        """Each person's face in this frame, in the order of their numbers."""
        if not math.isfinite(time):
            raise MienError(f"A frame's time must be a number of seconds, not {time}.")
        if time < self._time:
            self._tracks, self._searched = [], -math.inf
        oldest, scene = min(time - LONGEST_GAP, self._time), _scene(picture)
        self._tracks = [track for track in self._tracks if track.time >= oldest]
        tracks = [track for track in self._tracks if not _is_cut(track.scene, scene)]
        faces = self._find(picture, time, tracks)
        pairs = _match(tracks, faces, time)
        people = {}
        for face in faces:
            if face in pairs or face.score > _START_SCORE or not self._follows:
                others = [track for track in tracks if track is not pairs.get(face)]
                people[self._record(pairs.get(face), others, face, time, scene)] = face
        self._time = time
        return dict(sorted(people.items()))

    def state(self) -> dict[str, Any]:
        """All that the tracker remembers, in the types of JSON."""
        tracks = [track.state() for track in self._tracks]
        return {"tracks": tracks, "people": self._people, "times": [self._time, self._searched]}

    def restore(self, state: dict[str, Any]) -> None:
        """Go on as the tracker that gave this `state` would have."""
        self._tracks = [_Track.restored(track) for track in state["tracks"]]
        self._people = state["people"]
        self._time, self._searched = state["times"]

    def _find(self, picture: np.ndarray, time: float, tracks: list[_Track]) -> list[Face]:
        if not self._follows:
            return self._detector.find(picture, self._cropped)
        in_view = [track for track in tracks if track.time == self._time]
        faces = _follow(picture, [track.expected_window(time) for track in in_view])
        just_lost = len(faces) < sum(track.time == self._time for track in self._tracks)
        wait = _SEARCH_FOR_LOST_EVERY if len(faces) < len(self._tracks) else SEARCH_EVERY
        if not just_lost and time - self._searched < wait - 1e-3:
            return faces
        self._searched = time
        if not faces:
            return self._detector.find(picture)
        known = [face.window for face in faces]
        return faces + find_builtin(picture, self._detector.smallest(picture), known)

    def _record(
        self, track: _Track | None, others: list[_Track], face: Face, time: float, scene: np.ndarray
    ) -> int:
        centre = face.window.centre
        nearest = min((other.widths_from(centre, time) for other in others), default=math.inf)
        view = _clear_view(face) if nearest > 2 else None
        if track and track.jumps_to(view, time):
            self._tracks.remove(track)
            track = None
        if track is None:
            track = _Track(self._people, time, face.window, centre, scene)
            self._tracks.append(track)
            self._people += 1
        track.advance(centre, time, crowded=nearest < 1.2)
        track.time, track.window, track.scene, track.view = time, face.window, scene, view
        return track.person


def _match(tracks: list[_Track], faces: list[Face], time: float) -> dict[Face, _Track]:
    options = [(track.mismatch(face, time), face, track) for face in faces for track in tracks]
    pairs: dict[Face, _Track] = {}
    for mismatch, face, track in sorted(options, key=lambda option: option[0]):
        if mismatch < math.inf and face not in pairs and track not in pairs.values():
            pairs[face] = track
    return pairs
