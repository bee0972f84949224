"""Folders, tables and known layouts to images, labels and subjects."""

from mien.errors import lazy_names

__getattr__, __dir__, __all__ = lazy_names(__name__, __file__)
