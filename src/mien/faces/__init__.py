"""Detect faces, locate their eyes and lips, align them, and follow them through a video."""

from mien.faces.crops import NETWORK_CROP, AlignedCrop, BoxCrop, Crop, EyeCrop, LipMask
from mien.faces.detectors import Detector
from mien.faces.face import Box, Face

__all__ = [
    "NETWORK_CROP",
    "AlignedCrop",
    "Box",
    "BoxCrop",
    "Crop",
    "Detector",
    "EyeCrop",
    "Face",
    "LipMask",
]
