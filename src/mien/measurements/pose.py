"""Which way the head points."""

import cmath
import math

from mien.faces import NETWORK_CROP
from mien.measurements.batch import FaceBatch
from mien.measurements.registry import Column, Values, register_measurement


@register_measurement(
    Column("yaw", float, "The head's turn towards the picture's right, in degrees.", decimals=1),
    Column("pitch", float, "The head's tilt upwards, in degrees.", decimals=1),
    Column("roll", float, "The head's lean clockwise in the picture, in degrees.", decimals=1),
)
def pose(faces: FaceBatch) -> Values:
    yaw, pitch = faces.outputs["pose"].T
    # The network sees a levelled crop, so the roll is the angle that levelled it.
    roll = [math.degrees(cmath.phase(NETWORK_CROP.window(face).across)) for face in faces]
    return {"yaw": yaw, "pitch": pitch, "roll": roll}
