"""Crops to features. Each descriptor is a scikit-learn transformer of (n, h, w) grey images."""

from mien.descriptors.base import Descriptor, Pixels
from mien.descriptors.circular_lbp import CircularLBP
from mien.descriptors.embedding import Actions, Embedding
from mien.descriptors.gmrf import GMRF, SAAE
from mien.descriptors.local_pattern import LocalPattern, code_maps
from mien.descriptors.lpq import LPQ
from mien.descriptors.msflbp import MSFLBP
from mien.descriptors.multi_block import MultiBlockLBP
from mien.descriptors.oriented import HOG, Gabor
from mien.descriptors.patterns import PATTERNS, register_pattern

__all__ = [
    "GMRF",
    "HOG",
    "LPQ",
    "MSFLBP",
    "PATTERNS",
    "SAAE",
    "Actions",
    "CircularLBP",
    "Descriptor",
    "Embedding",
    "Gabor",
    "LocalPattern",
    "MultiBlockLBP",
    "Pixels",
    "code_maps",
    "register_pattern",
]
