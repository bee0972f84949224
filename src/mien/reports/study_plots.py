"""Plots of a study's conditions."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from mien.errors import MienError
from mien.reports import plotting
from mien.reports.plotting import GREY, NARROW, canvas, legend_above, styled
from mien.reports.study_tables import leading_first, measure_title
from mien.studies.analysis import find_measure
from mien.studies.derived import SMILE_LATENCY
from mien.studies.study import Study
from mien.studies.t_tests import Estimate
from mien.studies.time_course import Course, span, time_courses


def _measure(study: Study, name: str | None) -> str:
    measures = study.statistics.measures
    return find_measure(name, measures) if name else (study.chosen or leading_first(measures))[0]


@styled
def plot_conditions(study: Study, measure: str | None = None) -> Figure:
    """One measure's mean in each condition, with its 95% interval, and each participant's own.

    Parameters
    ----------
    study
        What `summarize` gave with `events`.
    measure
        The name of one of its measures. By default the first that was chosen, or valence.

    Returns
    -------
    A Matplotlib figure.

    Examples
    --------
    >>> study = mien.summarize("study.csv", events="events.csv")
    >>> mien.reports.plot_conditions(study).savefig("plot.pdf")
    """
    statistics, measure = study.statistics, _measure(study, measure)
    conditions = statistics.shown_for(measure)
    values = statistics.values([measure], conditions)[:, 0]
    estimate = Estimate.of(values)
    figure, axes = plotting.row_canvas(NARROW, conditions, 0.42)
    spread = np.linspace(0.12, 0.34, len(values))
    for place, colour in zip(range(values.shape[1]), plotting.colours(), strict=False):
        axes.plot(values[:, place], place + spread, ".", color=colour, alpha=0.45, markersize=4)
        axes.hlines(place - 0.1, estimate.low[place], estimate.high[place], colour, linewidth=2)
        axes.plot(estimate.mean[place], place - 0.1, "o", color=colour)
    axes.set_xlabel(measure_title(measure))
    axes.locator_params("x", nbins=5)
    return figure


@styled
def plot_time_course(
    study: Study, measure: str | None = None, courses: Mapping[str, Course] | None = None
) -> Figure:
    """One measure around each condition's onset, with its 95% interval over participants.

    Parameters
    ----------
    study
        What `summarize` gave with `events`.
    measure
        The name of one of its measures. By default the first that was chosen, or valence.
    courses
        The time courses, where several plots share them.

    Returns
    -------
    A Matplotlib figure.

    Examples
    --------
    >>> study = mien.summarize("study.csv", events="events.csv")
    >>> mien.reports.plot_time_course(study).savefig("plot.pdf")
    """
    statistics, measure = study.statistics, _measure(study, measure)
    if measure == SMILE_LATENCY:
        raise MienError(f"{measure} is one number for each event, and has no time course.")
    index = statistics.measures.index(measure)
    courses = time_courses(statistics, study.sittings()) if courses is None else courses
    colours = dict(zip(statistics.shown, plotting.colours(), strict=False))
    figure, axes = canvas(NARROW, 2.1)
    axes.axvline(0, color=GREY, linewidth=0.8)
    entries = []
    for name, (times, estimate) in courses.items():
        low, mean, high = (each[:, index] for each in (estimate.low, estimate.mean, estimate.high))
        axes.fill_between(times, low, high, color=colours[name], alpha=0.18, linewidth=0)
        entries.append((axes.plot(times, mean, color=colours[name])[0], name))
    axes.set(
        xlim=span(statistics),
        xlabel="Seconds from onset",
        ylabel=plotting.wrapped(measure_title(measure)),
    )
    axes.grid()
    if entries:
        legend_above(figure, entries)
    return figure
