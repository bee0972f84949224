"""Whether a face can be read, and if not, what is in the way."""

import cv2
import numpy as np

from mien.faces import Face
from mien.faces.crops import INNER_FACE
from mien.faces.geometry import feature_outline
from mien.measurements.batch import FaceBatch
from mien.measurements.measurement import Column, Measurement, Values

SMALLEST_WIDTH = 30  # pixels
GREATEST_YAW, GREATEST_PITCH = 55, 40  # degrees
# In grey levels, as standard deviations over the face. Below the first, rounding has left too
# little of any skin to read. Below the second, detail that the network misses was lost to noise.
LEAST_CONTRAST, LOW_CONTRAST = 0.3, 6
LEAST_LIT = 0.9  # The share of the face that is not pure black
# From the surest to judge to the least sure: a dark face also looks blurred, and so on.
OBSTACLES = ("small", "cut_off", "dark", "turned", "blurred", "covered")


def _readability(faces: FaceBatch) -> Values:
    poses, chances = faces.outputs["pose"].tolist(), faces.outputs["obstacles"].tolist()
    obstacles = []
    for face, crop, (yaw, pitch), (covered, blurred) in zip(
        faces, faces.crops, poses, chances, strict=True
    ):
        is_blurred = blurred > 0.5
        present = {
            "small": face.window.width < SMALLEST_WIDTH,
            "cut_off": _is_cut_off(face),
            "dark": _is_dark(crop[INNER_FACE], is_blurred),
            "turned": abs(yaw) > GREATEST_YAW or abs(pitch) > GREATEST_PITCH,
            "blurred": is_blurred,
            "covered": covered > 0.5,
        }
        obstacles.append(next((name for name in OBSTACLES if present[name]), None))
    return {"readable": [obstacle is None for obstacle in obstacles], "obstacle": obstacles}


readability = Measurement(
    (
        Column(
            "readable", bool, "Whether the face is seen well enough to trust its other columns."
        ),
        Column("obstacle", str, "Why the face is not readable.", choices=OBSTACLES),
    ),
    _readability,
)


def _is_dark(face: np.ndarray, is_blurred: bool) -> bool:
    level, contrast = (each.item() for each in cv2.meanStdDev(face))
    # In a face that is partly black, rounding and the ground make what contrast there is.
    is_lost = is_blurred or cv2.countNonZero(face) < LEAST_LIT * face.size
    return level < 128 and contrast < (LOW_CONTRAST if is_lost else LEAST_CONTRAST)


def _is_cut_off(face: Face) -> bool:
    height, width = face.picture.shape
    return not all(
        0 <= point.real + 0.5 <= width and 0 <= point.imag + 0.5 <= height
        for point in feature_outline(face.landmarks)
    )
