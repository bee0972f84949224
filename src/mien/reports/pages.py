"""Results as one HTML page that needs no other file."""

import base64
import io
import warnings
from collections.abc import Callable
from importlib.metadata import version
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from PIL import Image

from mien.errors import counted
from mien.evaluation import Comparison, Evaluation, Reproduction
from mien.faces import Detector
from mien.faces.geometry import cut
from mien.faces.landmarks import whole_faces
from mien.files.kinds import REPORT
from mien.files.output import StrPath, write_text
from mien.jobs import batches
from mien.methods.cropping import read_pictures
from mien.reports import (
    comparison_plots,
    paper_plots,
    plotting,
    recording_plots,
    score_plots,
    score_tables,
    study_plots,
    study_tables,
    study_text,
)
from mien.reports.table import percent
from mien.studies import time_course
from mien.studies.study import Study

_LIBRARIES = ("mien", "numpy", "numba", "scikit-learn", "onnxruntime")
_MISTAKE_SIZE = 128


class Picture(NamedTuple):
    """A plot's URL and width in inches, and the URL of its form for a phone if it has one."""

    url: str
    width: float
    narrow_url: str | None


def _data_url(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def _svg_url(figure: Figure) -> str:
    """As an <img>, an SVG can run no script and load nothing. The browser draws its text."""
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "mien"}):
        # savefig would draw everything twice.
        FigureCanvasSVG(figure).print_svg(buffer := io.BytesIO(), metadata={"Date": None})
    return _data_url("image/svg+xml", buffer.getvalue())


def _picture(plot: Callable[..., Figure], *arguments: Any, narrows: bool = True) -> Picture:
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # Of missing glyphs.
        figure, narrow_url = plot(*arguments), None
        if narrows and figure.get_figwidth() == plotting.WIDE:
            with plotting.for_a_phone():
                narrow_url = _svg_url(plot(*arguments))
        return Picture(_svg_url(figure), figure.get_figwidth(), narrow_url)


def _mistakes(evaluation: Evaluation, count: int) -> list[dict[str, str]]:
    """The wrong answers that were given with most confidence."""
    wrong = np.flatnonzero(~evaluation.correct & (evaluation.predicted >= 0))
    shown = []
    for index in wrong[np.argsort(-evaluation.confidence[wrong], kind="stable")][:count]:
        example = evaluation.examples[index]
        (picture,) = read_pictures([example])
        if isinstance(picture, Exception):
            raise picture
        face = Detector().largest(picture) or whole_faces([picture])[0]
        Image.fromarray(cut(picture, face.box.window, _MISTAKE_SIZE)).save(
            buffer := io.BytesIO(), "jpeg"
        )
        said = (
            f"{evaluation.classes[evaluation.predicted[index]]} {evaluation.confidence[index]:.0%}"
        )
        url = _data_url("image/jpeg", buffer.getvalue())
        shown.append({"url": url, "name": example.name, "truth": example.label, "said": said})
    return shown


def _study_context(result: Study) -> dict[str, Any]:
    return {
        "study": result if result.has_events else None,
        "totals": result.totals,
        "notes": result.notes,
        "classes": result.classes,
        "recordings": result.recordings,
        "end": result.end,
    }


def write_report(
    result: Evaluation | Comparison | Reproduction | Study,
    path: StrPath,
    *,
    mistakes: int = 0,
) -> None:
    """Write a page with the tables and plots of a result.

    Parameters
    ----------
    result
        What `evaluate`, `compare`, `reproduce` or `summarize` gave.
    path
        The page's name, which ends in .html.
    mistakes
        How many of an evaluation's most confident mistakes to show. By default no face is shown.

    Examples
    --------
    >>> mien.reports.write_report(mien.evaluate("faces/", "hog"), "report.html")
    """
    context: dict[str, Any] = {"result": result}
    if isinstance(result, Evaluation):
        page, context["mistakes"] = "evaluation", _mistakes(result, mistakes)
    elif isinstance(result, Comparison | Reproduction):
        page = type(result).__name__.lower()
    else:
        page, context = "study", _study_context(result)
    environment = Environment(
        loader=PackageLoader("mien.reports"), autoescape=True, undefined=StrictUndefined
    )
    environment.filters |= {"percent": percent}
    modules = (
        score_tables,
        score_plots,
        comparison_plots,
        paper_plots,
        study_tables,
        study_plots,
        study_text,
        recording_plots,
        time_course,
    )
    environment.globals |= {module.__name__.rpartition(".")[2]: module for module in modules}
    environment.globals |= {
        "picture": _picture,
        "batches": batches,
        "counted": counted,
        "versions": ", ".join(f"{name} {version(name)}" for name in _LIBRARIES),
    }
    write_text(path, REPORT, environment.get_template(f"{page}.html").generate(context))
