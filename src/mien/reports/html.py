"""Fill a template, as one HTML page that needs no other file."""

import base64
import io
import warnings
from collections.abc import Callable, Iterable, Iterator
from importlib.metadata import version
from types import ModuleType
from typing import Any, NamedTuple

import matplotlib as mpl
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure

from mien.errors import counted
from mien.jobs import batches
from mien.reports import plotting
from mien.reports.table import number, percent

_LIBRARIES = ("mien", "numpy", "numba", "scikit-learn", "onnxruntime")


class Picture(NamedTuple):
    """A plot's URL and width in inches, and the URL of its form for a phone if it has one."""

    url: str
    width: float
    narrow_url: str | None


def data_url(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def _svg_url(figure: Figure) -> str:
    """As an <img>, an SVG can run no script and load nothing. The browser draws its text."""
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "mien"}):
        # savefig would draw everything twice.
        FigureCanvasSVG(figure).print_svg(buffer := io.BytesIO(), metadata={"Date": None})
    return data_url("image/svg+xml", buffer.getvalue())


def _picture(plot: Callable[..., Figure], *arguments: Any, narrows: bool = True) -> Picture:
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # Of missing glyphs.
        figure, narrow_url = plot(*arguments), None
        if narrows and figure.get_figwidth() == plotting.WIDE:
            with plotting.for_a_phone():
                narrow_url = _svg_url(plot(*arguments))
        return Picture(_svg_url(figure), figure.get_figwidth(), narrow_url)


def render(page: str, modules: Iterable[ModuleType], **context: Any) -> Iterator[str]:
    """The template can call the `modules` by their own names."""
    environment = Environment(
        loader=PackageLoader("mien.reports"), autoescape=True, undefined=StrictUndefined
    )
    environment.filters |= {"percent": percent, "number": number}
    environment.globals |= {module.__name__.rpartition(".")[2]: module for module in modules}
    environment.globals |= {
        "picture": _picture,
        "batches": batches,
        "counted": counted,
        "versions": ", ".join(f"{name} {version(name)}" for name in _LIBRARIES),
    }
    return environment.get_template(f"{page}.html").generate(context)
