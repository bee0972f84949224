"""Tables, plots, HTML pages and annotated pictures. Each plot returns a Matplotlib figure."""

from mien.errors import lazy_names

__getattr__, __dir__, __all__ = lazy_names(__name__, __file__)
