"""The survey's 46 local patterns, a file for each family. Importing a family registers it."""

from mien.descriptors.patterns import (  # noqa: F401
    binary,
    compass,
    edges,
    graphs,
    shapes,
    symmetric,
    ternary,
    triplets,
)
from mien.descriptors.patterns.registry import PARAMETERS, PATTERNS, register_pattern

__all__ = ["PARAMETERS", "PATTERNS", "register_pattern"]
