"""A font that can draw a text, whatever its script."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path


@cache
def _usual_font() -> Path:
    # Matplotlib's font knows many scripts, and importing Matplotlib to find it would be slow.
    spec = find_spec("matplotlib")
    return Path(str(spec and spec.origin)).parent / "mpl-data/fonts/ttf/DejaVuSans.ttf"


@cache
def _font_with(characters: frozenset[str]) -> Path:
    from matplotlib import font_manager, ft2font

    for path in (str(_usual_font()), *sorted(font_manager.findSystemFonts())):
        try:
            font = ft2font.FT2Font(path)
        except (OSError, RuntimeError):
            continue
        if font.scalable and all(font.get_char_index(ord(each)) for each in characters | {"a"}):
            return Path(path)
    return _usual_font()


def font_file_for(text: str) -> Path:
    """The usual font or, if that lacks some of these characters, an installed one that has them."""
    unusual = frozenset(character for character in text if not character.isascii())
    return _font_with(unusual) if unusual else _usual_font()
