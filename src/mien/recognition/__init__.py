"""The recogniser: pictures and videos in, measured faces and their records out."""

from mien.errors import lazy_names

__getattr__, __dir__, __all__ = lazy_names(__name__, __file__)
