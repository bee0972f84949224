"""The landmark network: whether a window holds a face, which way up, and its eyes and mouth."""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from mien.faces.face import Box, Face
from mien.faces.geometry import Window, cut, face_window
from mien.networks import bundled

CROP_SIZE = 48
# Where the eyes and mouth corners usually lie in a tight crop of that size.
_USUAL_LANDMARKS = np.array([14.9 + 18.3j, 32.7 + 18.3j, 16.7 + 37j, 30.9 + 37j])
# Below this logit, the network's landmarks are worse than the usual ones.
UNSEEN_LOGIT = -2.0
_SIDEWAYS_DOUBT = 6.0
# The expression network needs no second look after one this sure, and this few widths off.
_SURE_LOGIT, _WELL_FRAMED = 10.0, 0.15


class Fit(NamedTuple):
    """Landmarks fitted in a view of a picture, with the logit that there is a face at all."""

    picture: np.ndarray
    view: Window
    landmarks: np.ndarray
    logit: float
    is_second: bool = False

    @property
    def score(self) -> float:
        return 0.5 + 0.5 * math.tanh(self.logit / 2)

    @property
    def window(self) -> Window:
        return face_window(self.landmarks)

    @property
    def is_settled(self) -> bool:
        centre, across, _ = self.window
        offset = abs(centre - self.view.centre) + abs(across - self.view.across)
        return self.logit > _SURE_LOGIT and offset < _WELL_FRAMED * abs(across)

    def face(self, box: Box | None = None) -> Face:
        box = box or Box.around(self.window, self.picture.shape)
        second_look = None if self.is_second else partial(_second_look, self)
        return Face(self.picture, box, self.landmarks, self.score, second_look)


def _second_look(first: Fit) -> np.ndarray:
    """How a second fit would move the landmarks."""
    (second,), _ = _run([(first.picture, first.window)])
    return second.landmarks - first.landmarks


def _run(regions: Sequence[tuple[np.ndarray, Window]]) -> tuple[list[Fit], list[int]]:
    """The fit of an upright face in each window, and the likeliest face's quarter turns."""
    if not regions:
        return [], []
    crops = np.array([cut(picture, window, CROP_SIZE) for picture, window in regions])
    logits, points = bundled("landmarks")(crops, "logits", "landmarks")
    fits, turns = [], []
    for (picture, window), (no_face, *by_turns), in_crop in zip(
        regions, logits.tolist(), points.astype(float).view(complex)[..., 0], strict=True
    ):
        upright, best = by_turns[0], max(by_turns)
        logit = upright - max(no_face, *by_turns[1:])
        fits.append(Fit(picture, window, window.to_picture(in_crop, CROP_SIZE), logit))
        turns.append(by_turns.index(best) if best > no_face else 0)
    return fits, turns


def fit_landmarks(regions: Sequence[tuple[np.ndarray, Window]]) -> list[Fit]:
    """Fit a face in a window of each picture. One that lies sideways is turned upright first."""
    fits, turns = _run(regions)
    turned = {
        index: (picture, Window(window.centre, window.across * 1j ** turns[index]))
        for index, (picture, window) in enumerate(regions)
        if turns[index]
    }
    for index, fit in zip(turned, _run(list(turned.values()))[0], strict=True):
        # Few faces lie that way, and every further look is another chance to see a false one.
        if fit.logit - _SIDEWAYS_DOUBT > fits[index].logit:
            fits[index] = fit._replace(logit=fit.logit - _SIDEWAYS_DOUBT)
    return fits


def refine(rough: Sequence[Fit]) -> list[Fit]:
    """Fit each unsettled face again, in a window placed by its landmarks. Logits are averaged."""
    fits = list(rough)
    unsettled = [index for index, fit in enumerate(fits) if not fit.is_settled]
    fine, _ = _run([(fits[index].picture, fits[index].window) for index in unsettled])
    for index, fit in zip(unsettled, fine, strict=True):
        fits[index] = fit._replace(logit=(fits[index].logit + fit.logit) / 2, is_second=True)
    return fits


def faces_in_boxes(boxes: Sequence[tuple[np.ndarray, Box]]) -> list[Face]:
    """The face that each box is known to hold. One that is not seen is taken to lie as usual."""
    fits = refine(fit_landmarks([(picture, box.window) for picture, box in boxes]))
    faces = []
    for (_, box), fit in zip(boxes, fits, strict=True):
        if fit.logit < UNSEEN_LOGIT:
            fit = fit._replace(landmarks=box.window.to_picture(_USUAL_LANDMARKS, CROP_SIZE))
        faces.append(fit.face(box))
    return faces


def whole_faces(pictures: Sequence[np.ndarray]) -> list[Face]:
    """The face of each picture that is already cropped to it."""
    return faces_in_boxes([(picture, Box(0, 0, *picture.shape[::-1])) for picture in pictures])
