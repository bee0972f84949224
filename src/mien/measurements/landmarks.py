"""The eyes and the mouth corners."""

import numpy as np

from mien.measurements.batch import FaceBatch
from mien.measurements.registry import Column, Values, register_measurement

LANDMARKS = {
    "left_eye": "the eye on the left, as one looks at the face",
    "right_eye": "the eye on the right",
    "left_mouth": "the mouth corner on the left",
    "right_mouth": "the mouth corner on the right",
}
COLUMNS = tuple(
    Column(f"{name}_{axis}", float, f"The {axis} of {place}.", decimals=1)
    for name, place in LANDMARKS.items()
    for axis in "xy"
)


@register_measurement(*COLUMNS)
def landmarks(faces: FaceBatch) -> Values:
    coordinates = np.array([face.landmarks for face in faces]).view(float)
    return {column.name: values for column, values in zip(COLUMNS, coordinates.T, strict=True)}
