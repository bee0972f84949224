"""Results as one HTML page that needs no other file."""

from typing import TYPE_CHECKING

from mien.files.kinds import REPORT
from mien.files.output import StrPath, write_text
from mien.reports import recording_plots, study_plots, study_tables, study_text
from mien.reports.html import render
from mien.studies import time_course
from mien.studies.study import Study

if TYPE_CHECKING:
    from mien.evaluation import Comparison, Evaluation, Reproduction


def write_report(
    result: "Evaluation | Comparison | Reproduction | Study",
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
    if isinstance(result, Study):
        modules = study_tables, study_plots, study_text, recording_plots, time_course
        page = render("study", modules, study=result)
    else:
        # Imported here, since a study need not wait a second for scikit-learn.
        from mien.reports.score_pages import score_page

        page = score_page(result, mistakes)
    write_text(path, REPORT, page)
