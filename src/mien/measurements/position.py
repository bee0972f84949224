"""Where each face is, where its eyes and mouth corners are, and which way the head points."""

import cmath
import math

import numpy as np

from mien.faces import NETWORK_CROP, Box
from mien.measurements.batch import FaceBatch
from mien.measurements.measurement import Column, Measurement, Values

POINTS = {
    "left_eye": "the eye on the left, as one looks at the face",
    "right_eye": "the eye on the right",
    "left_mouth": "the mouth corner on the left",
    "right_mouth": "the mouth corner on the right",
}


def _box(faces: FaceBatch) -> Values:
    sides = zip(*(face.box for face in faces), strict=True)
    return dict(zip(Box._fields, sides, strict=True), face_score=tuple(f.score for f in faces))


box = Measurement(
    (
        Column("x", int, "The left edge of the face's box, in pixels of the upright picture."),
        Column("y", int, "The top edge of the box."),
        Column("width", int, "The width of the box."),
        Column("height", int, "The height of the box."),
        Column("face_score", float, "How sure mien is that this is a face.", limits=(0, 1)),
    ),
    _box,
)


def _landmarks(faces: FaceBatch) -> Values:
    coordinates = np.array([face.landmarks for face in faces]).view(float)
    return dict(zip(landmarks.names, coordinates.T.tolist(), strict=True))


landmarks = Measurement(
    tuple(
        Column(f"{name}_{axis}", float, f"The {axis} of {place}.", decimals=1)
        for name, place in POINTS.items()
        for axis in "xy"
    ),
    _landmarks,
)


def _pose(faces: FaceBatch) -> Values:
    yaw, pitch = faces.outputs["pose"].T.tolist()
    # The network sees a levelled crop, so the roll is the angle that levelled it.
    roll = [math.degrees(cmath.phase(NETWORK_CROP.window(face).across)) for face in faces]
    return {"yaw": yaw, "pitch": pitch, "roll": roll}


ANGLES = {
    "yaw": "The head's turn towards the picture's right",
    "pitch": "The head's tilt upwards",
    "roll": "The head's lean clockwise in the picture",
}
pose = Measurement(
    tuple(
        Column(name, float, f"{meaning}, in degrees.", decimals=1, averaged=True)
        for name, meaning in ANGLES.items()
    ),
    _pose,
)
