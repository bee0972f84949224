"""Whether a face can be read, and if not, what is in the way."""

import numpy as np

from mien.measurements.batch import FaceBatch
from mien.measurements.registry import Column, Values, register_measurement

SMALLEST_WIDTH = 30  # pixels
GREATEST_YAW, GREATEST_PITCH = 55, 40  # degrees
# A face is dark if nearly all of it is below this grey level. Well-lit dark skin has highlights.
DARKEST_HIGHLIGHT, HIGHLIGHT_SHARE = 32, 0.05
# From the surest to judge to the least sure: a dark face also looks blurred, and so on.
OBSTACLES = ("small", "dark", "turned", "blurred", "covered")


@register_measurement(
    Column("readable", bool, "Whether the face is seen well enough to trust its other columns."),
    Column("obstacle", str, "Why the face is not readable.", choices=OBSTACLES),
)
def readability(faces: FaceBatch) -> Values:
    poses, chances = faces.outputs["pose"].tolist(), faces.outputs["obstacles"].tolist()
    obstacles = []
    for face, crop, (yaw, pitch), (covered, blurred) in zip(
        faces, faces.crops, poses, chances, strict=True
    ):
        present = {
            "small": face.window.width < SMALLEST_WIDTH,
            "dark": np.count_nonzero(crop >= DARKEST_HIGHLIGHT) < HIGHLIGHT_SHARE * crop.size,
            "turned": abs(yaw) > GREATEST_YAW or abs(pitch) > GREATEST_PITCH,
            "blurred": blurred > 0.5,
            "covered": covered > 0.5,
        }
        obstacles.append(next((name for name in OBSTACLES if present[name]), None))
    return {"readable": [obstacle is None for obstacle in obstacles], "obstacle": obstacles}
