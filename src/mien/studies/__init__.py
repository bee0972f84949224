"""All that is made from records: timelines, events, baselines and their statistics."""

from mien.errors import lazy_names

__getattr__, __dir__, __all__ = lazy_names(__name__, __file__)
