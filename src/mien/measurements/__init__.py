"""Measurements: each takes a batch of faces, and gives columns that it declares once."""

from mien.measurements.batch import FaceBatch
from mien.measurements.registry import MEASUREMENTS, Column, Measurement, register_measurement

# The order of these imports is the order of the columns.
# isort: off
from mien.measurements import landmarks, readability, pose, actions

__all__ = [
    "MEASUREMENTS",
    "Column",
    "FaceBatch",
    "Measurement",
    "actions",
    "landmarks",
    "pose",
    "readability",
    "register_measurement",
]
