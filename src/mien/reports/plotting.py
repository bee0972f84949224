"""The look that all plots share, applied without touching Matplotlib's own settings."""

import colorsys
import textwrap
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache, wraps
from itertools import chain, count
from typing import Any, ParamSpec

import matplotlib as mpl
from matplotlib import font_manager, ft2font
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.text import Text

from mien.datasets.classes import EXPRESSIONS

P = ParamSpec("P")

BLUE, ORANGE, GREEN, GREY = "#0072b2", "#d55e00", "#009e73", "#8a8f98"
# Distinct for most colour-blind readers; an expression keeps its colour in every plot.
PALETTE = (GREY, "#e69f00", "#56b4e9", BLUE, ORANGE, GREEN, "#cc79a7", "#3d3d3d")
# In inches. On a phone, a plot of the narrow width shows its text at full size.
WIDE, NARROW = 8.8, 4.4
_GOLDEN_TURN = 0.381966
_STYLE: dict = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.axisbelow": True,
    "axes.titlesize": 10,
    "grid.color": "#e6e8eb",
    "font.size": 9,
    "legend.frameon": False,
    "legend.columnspacing": 1.2,
    "legend.handlelength": 1.3,
    # A label with dollar signs is text, and no formula.
    "text.parse_math": False,
    "figure.constrained_layout.use": True,
}

_full_width = ContextVar("full_width", default=WIDE)


def full_width() -> float:
    """The width of a plot that fills the page."""
    return _full_width.get()


@contextmanager
def for_a_phone() -> Iterator[None]:
    """Inside, plots that fill the page are narrow."""
    token = _full_width.set(NARROW)
    try:
        yield
    finally:
        _full_width.reset(token)


def styled(plot: Callable[P, Figure]) -> Callable[P, Figure]:
    @wraps(plot)
    def in_style(*args: P.args, **kwargs: P.kwargs) -> Figure:
        with mpl.rc_context(_STYLE):
            figure = plot(*args, **kwargs)
        for text in figure.findobj(Text):
            if not text.get_text().isascii():
                _add_fallback_font(text)
        return figure

    return in_style


@cache
def font_file_for(text: str) -> str:
    """Matplotlib's own font or, if that lacks some of these characters, one that has them."""
    usual = font_manager.findfont("DejaVu Sans")
    for path in (usual, *sorted(font_manager.findSystemFonts())):
        with suppress(OSError, RuntimeError):
            font = ft2font.FT2Font(path)
            if font.scalable and all(font.get_char_index(ord(c)) for c in text if c.isprintable()):
                return path
    return usual


def _add_fallback_font(text: Text) -> None:
    path = font_file_for(text.get_text())
    family = font_manager.get_font(path).family_name
    if family not in font_manager.get_font_names():
        font_manager.fontManager.addfont(path)
    text.set_fontfamily(["DejaVu Sans", family, "sans-serif"])


class Plot(Figure):
    """Is saved with TrueType fonts, since journals refuse Matplotlib's usual Type 3."""

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with mpl.rc_context({"pdf.fonttype": 42, "ps.fonttype": 42}):
            super().savefig(*args, **kwargs)


def canvas(width: float, height: float) -> tuple[Figure, Axes]:
    figure = Plot((width, height))
    return figure, figure.subplots()


def wrapped(name: str, width: int = 20) -> str:
    """A long name on several lines, so that it cannot squeeze its plot away."""
    from rich.cells import cell_len

    # Chinese characters and the like are twice as wide as letters.
    characters = max(width * len(name) // max(cell_len(name), 1), 1)
    return textwrap.fill(name, characters)


def lines_in(names: Iterable[str]) -> int:
    return max((name.count("\n") + 1 for name in names), default=1)


def colours() -> Iterator[str]:
    """Ever more colours, none of which comes twice."""
    further = (
        to_hex(colorsys.hls_to_rgb((0.75 + step * _GOLDEN_TURN) % 1, 0.35 + 0.15 * (step % 3), 0.6))
        for step in count()
    )
    return chain((BLUE, ORANGE, GREEN, *PALETTE[1:3], *PALETTE[6:], GREY), further)


def class_colours(classes: Iterable[str]) -> dict[str, str]:
    names = list(classes)
    usual = dict(zip(EXPRESSIONS, PALETTE, strict=True))
    free = (colour for colour in colours() if colour not in map(usual.get, names))
    return {name: usual.get(name) or next(free) for name in names}


def legend_above(figure: Figure, entries: Iterable[tuple[Any, str]] | None = None) -> None:
    """A legend with as many columns as fit, for which the figure grows taller."""
    if entries is None:
        entries = zip(*figure.axes[0].get_legend_handles_labels(), strict=True)
    handles, names = zip(*((handle, wrapped(name, 26)) for handle, name in entries), strict=True)
    longest = max(len(line) for name in names for line in name.splitlines() or [""])
    columns = max(int(figure.get_figwidth() / (0.4 + 0.07 * longest)), 1)
    rows = -(-len(names) // columns)
    figure.set_figheight(figure.get_figheight() + 0.18 * rows * lines_in(names))
    place: Any = "outside upper center" if figure.get_constrained_layout() else "upper center"
    figure.legend(handles, names, loc=place, ncols=columns)


def row_canvas(width: float, names: Iterable[str], row_height: float) -> tuple[Figure, Axes]:
    """A plot with a named row for each name, from the top down."""
    labels = [wrapped(name, int(4.6 * width)) for name in names]
    height = max(row_height, 0.15 * lines_in(labels))
    figure, axes = canvas(width, 0.8 + height * len(labels))
    axes.set_yticks(range(len(labels)), labels, parse_math=False)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.grid(axis="x")
    axes.tick_params(axis="y", length=0)
    return figure, axes
