"""The page of an evaluation, a comparison or a reproduction."""

import io
from collections.abc import Iterator

import numpy as np
from PIL import Image

from mien.evaluation import Comparison, Evaluation, Reproduction
from mien.faces import Detector
from mien.faces.geometry import cut
from mien.faces.landmarks import whole_faces
from mien.methods.cropping import digest_of, read_pictures
from mien.methods.degradation import Degradation
from mien.reports import comparison_plots, paper_plots, score_plots, score_tables
from mien.reports.html import data_url, render

_MISTAKE_SIZE = 128


def _mistakes(evaluation: Evaluation, count: int) -> list[dict[str, str]]:
    """The wrong answers that were given with most confidence."""
    wrong = np.flatnonzero(~evaluation.correct & (evaluation.predicted >= 0))
    shown = []
    for index in wrong[np.argsort(-evaluation.confidence[wrong], kind="stable")][:count]:
        example = evaluation.examples[index]
        (picture,) = read_pictures([example])
        if isinstance(picture, Exception):
            raise picture
        face = Detector().largest(picture, evaluation.cropped) or whole_faces([picture])[0]
        if evaluation.degrade:
            face = Degradation.parse(evaluation.degrade)(
                face, (evaluation.seed, digest_of(picture))
            )
        Image.fromarray(cut(face.picture, face.box.window, _MISTAKE_SIZE)).save(
            buffer := io.BytesIO(), "jpeg"
        )
        said = (
            f"{evaluation.classes[evaluation.predicted[index]]} {evaluation.confidence[index]:.0%}"
        )
        url = data_url("image/jpeg", buffer.getvalue())
        shown.append({"url": url, "name": example.name, "truth": example.label, "said": said})
    return shown


def score_page(result: Evaluation | Comparison | Reproduction, mistakes: int) -> Iterator[str]:
    modules = score_tables, score_plots, comparison_plots, paper_plots
    shown = _mistakes(result, mistakes) if isinstance(result, Evaluation) else []
    return render(type(result).__name__.lower(), modules, result=result, mistakes=shown)
