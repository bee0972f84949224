"""Measurements: each takes a batch of faces, and gives columns that it declares once."""

from mien.measurements.batch import FaceBatch
from mien.measurements.measurement import Column, Measurement
from mien.measurements.schema import MEASUREMENTS, register_measurement

__all__ = ["MEASUREMENTS", "Column", "FaceBatch", "Measurement", "register_measurement"]
