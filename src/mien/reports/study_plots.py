"""Plots of a study: its conditions, and each recording over time."""

from collections.abc import Mapping, Sequence
from pathlib import PureWindowsPath

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch, PathPatch, Rectangle
from matplotlib.path import Path

from mien.errors import known_name
from mien.measurements.actions import ACTION_PREFIX
from mien.reports import plotting
from mien.reports.plotting import (
    GREY,
    NARROW,
    canvas,
    class_colours,
    full_width,
    legend_above,
    styled,
)
from mien.reports.study_tables import measure_title
from mien.studies.event_table import CHANGE
from mien.studies.recording import Recording
from mien.studies.statistics import Course, Estimate
from mien.studies.study import Study
from mien.studies.timeline import Timeline

_MOST_POINTS = 600
_MOST_COURSES = 8
_TRACED_ACTIONS = 4
_UNSEEN, _UNREADABLE = "#eceef1", "#fbe9d5"


def _measure_index(study: Study, measure: str) -> int:
    """With a baseline, a measure's own name stands for its change."""
    names = [name.removesuffix(CHANGE).lower() for name in study.statistics.measures]
    return names.index(known_name(dict.fromkeys(names), measure.removesuffix(CHANGE), "measure"))


@styled
def plot_conditions(study: Study, measure: str = "valence") -> Figure:
    """One measure's mean in each condition, with its 95% interval, and each participant's own.

    Parameters
    ----------
    study
        What `summarize` gave with `events`.
    measure
        The name of one of its measures.

    Returns
    -------
    A Matplotlib figure.

    Examples
    --------
    >>> study = mien.summarize("study.csv", events="events.csv")
    >>> mien.reports.plot_conditions(study).savefig("plot.pdf")
    """
    statistics, index = study.statistics, _measure_index(study, measure)
    values = statistics.by_participant[..., index]
    estimate = Estimate.of(values)
    figure, axes = plotting.row_canvas(NARROW, statistics.conditions, 0.42)
    spread = np.linspace(0.12, 0.34, len(values))
    for place, colour in zip(range(values.shape[1]), plotting.colours(), strict=False):
        axes.plot(values[:, place], place + spread, ".", color=colour, alpha=0.45, markersize=4)
        axes.hlines(place - 0.1, estimate.low[place], estimate.high[place], colour, linewidth=2)
        axes.plot(estimate.mean[place], place - 0.1, "o", color=colour)
    axes.set_xlabel(measure_title(statistics.measures[index]))
    axes.locator_params("x", nbins=5)
    return figure


@styled
def plot_time_course(
    study: Study, measure: str = "valence", courses: Mapping[str, Course] | None = None
) -> Figure:
    """One measure from each condition's onset, with its 95% interval over participants.

    Parameters
    ----------
    study
        What `summarize` gave with `events`.
    measure
        The name of one of its measures.
    courses
        What `study.statistics.time_courses` gave, to save working it out for each plot.

    Returns
    -------
    A Matplotlib figure.

    Examples
    --------
    >>> study = mien.summarize("study.csv", events="events.csv")
    >>> mien.reports.plot_time_course(study).savefig("plot.pdf")
    """
    index = _measure_index(study, measure)
    courses = study.statistics.time_courses(study.sittings()) if courses is None else courses
    colours = dict(zip(study.statistics.conditions, plotting.colours(), strict=False))
    figure, axes = canvas(NARROW, 2.1)
    axes.axvline(0, color=GREY, linewidth=0.8)
    entries = []
    for name, (times, estimate) in list(courses.items())[:_MOST_COURSES]:
        low, mean, high = (each[:, index] for each in (estimate.low, estimate.mean, estimate.high))
        axes.fill_between(times, low, high, color=colours[name], alpha=0.18, linewidth=0)
        entries.append((axes.plot(times, mean, color=colours[name])[0], name))
    axes.set(
        xlabel="Seconds from onset",
        ylabel=plotting.wrapped(measure_title(study.statistics.measures[index])),
    )
    axes.grid()
    if entries:
        legend_above(figure, entries)
    return figure


def _spans(timeline: Timeline, mask: np.ndarray) -> list[tuple[float, float]]:
    """The start and the length of each run of frames in the mask."""
    starts = mask & (~np.roll(mask, 1) | timeline.after_gap | (np.arange(len(mask)) == 0))
    lengths = np.bincount(np.cumsum(starts)[mask], timeline.durations[mask])[1:]
    return list(zip(timeline.times[starts], lengths, strict=True))


def _draw_bars(
    axes: Axes, spans: Sequence[tuple[float, float]], rows: tuple[float, float], colour: str
) -> None:
    """As `broken_barh`, but as one shape, which is many times quicker to draw and to store."""
    if spans:
        starts, lengths = np.array(spans).T[..., None]
        x, y = starts + lengths * [0, 1, 1, 0], rows[0] + rows[1] * np.array([0, 0, 1, 1])
        bars = Path.make_compound_path_from_polys(np.dstack(np.broadcast_arrays(x, y)))
        axes.add_artist(PathPatch(bars, color=colour, linewidth=0, in_layout=False))


def _draw_episodes(
    axes: Axes, timeline: Timeline, rows: tuple[float, float], colours: Mapping[str, str]
) -> None:
    _draw_bars(axes, _spans(timeline, timeline.seen & ~timeline.readable), rows, _UNREADABLE)
    for name, colour in colours.items():
        runs = [(e.onset, e.offset - e.onset) for e in timeline.episodes if e.label == name]
        _draw_bars(axes, runs, rows, colour)


def _draw_traces(
    axes: Axes, timeline: Timeline, values: np.ndarray, colours: Sequence[str]
) -> list:
    """A line for each column, broken where records are missing."""
    every = len(values) // _MOST_POINTS + 1
    times, values = timeline.times[::every], values[::every]
    breaks = 1 + np.flatnonzero(np.diff(np.cumsum(timeline.after_gap)[::every]))
    times, values = np.insert(times, breaks, np.nan), np.insert(values, breaks, np.nan, axis=0)
    axes.set_facecolor(_UNSEEN)
    for mask, colour in ((timeline.seen, _UNREADABLE), (timeline.readable, "white")):
        _draw_bars(axes, _spans(timeline, mask), (-0.02, 1.04), colour)
    axes.set_ylim(-0.02, 1.02)
    return [
        axes.plot(times, each, color=c, linewidth=1.2)[0]
        for each, c in zip(values.T, colours, strict=False)
    ]


def _key(colours: Mapping[str, str]) -> list[tuple[Patch, str]]:
    gaps = [(_UNSEEN, "not seen"), (_UNREADABLE, "unreadable")]
    return [(Patch(color=c), name) for c, name in [*((c, n) for n, c in colours.items()), *gaps]]


@styled
def plot_timeline(timeline: Timeline, limits: tuple[float, float] | None = None) -> Figure:
    """Episodes, smoothed probabilities and the actions that vary most, with the gaps shaded.

    Parameters
    ----------
    timeline
        One of a study's timelines.
    limits
        The seconds to show. By default, from the person's first frame to their last.

    Returns
    -------
    A Matplotlib figure.

    Examples
    --------
    >>> timeline = mien.summarize("study.csv")[0]
    >>> mien.reports.plot_timeline(timeline).savefig("plot.pdf")
    """
    colours = class_colours(timeline.classes)
    actions = [i for i, name in enumerate(timeline.others) if name.startswith(ACTION_PREFIX)]
    heights = [0.8, 6, 4] if actions and timeline.readable.any() else [0.8, 6]
    figure = Figure((full_width(), 0.6 + 0.27 * sum(heights)))
    strip, upper, *lower = panels = figure.subplots(
        len(heights), sharex=True, height_ratios=heights
    )
    _draw_episodes(strip, timeline, (0, 1), colours)
    strip.set_axis_off()
    _draw_traces(upper, timeline, timeline.smoothed, [*colours.values()])
    upper.set_ylabel("Probability")
    for axes in lower:
        spreads = timeline.other_values[timeline.readable].std(axis=0)
        shown = sorted(actions, key=lambda index: -spreads[index])[:_TRACED_ACTIONS]
        lines = _draw_traces(
            axes,
            timeline,
            timeline.other_values[:, shown],
            ["#1c2024", "#7b3294", "#008b8b", "#a6611a"],
        )
        names = [measure_title(timeline.others[index]) for index in shown]
        axes.legend(
            lines,
            names,
            loc="lower left",
            bbox_to_anchor=(0, 1),
            ncols=int(full_width() / 2.2),
            borderaxespad=0,
        )
        axes.set_ylabel("Action")
    own_limits = timeline.times[0], timeline.times[-1] + timeline.durations[-1]
    panels[-1].set(xlim=limits or own_limits, xlabel="Seconds")
    legend_above(figure, _key(colours))
    return figure


@styled
def plot_overview(recordings: Sequence[Recording], classes: Sequence[str], end: float) -> Figure:
    """Each person's episodes, on one time axis from 0 to `end` seconds."""
    rows: list[tuple[Recording, Timeline | None]] = []
    names = []
    for each in recordings:
        name = PureWindowsPath(each.file).name  # This splits at either kind of slash.
        several = len(each.timelines) > 1
        rows += [(each, timeline) for timeline in each.timelines] or [(each, None)]
        names += (
            [f"{name}, {timeline.person}" for timeline in each.timelines] if several else [name]
        )
    figure, axes = plotting.row_canvas(full_width(), names, 0.2)
    colours = class_colours(classes)
    for place, (recording, timeline) in enumerate(rows):
        band = place - 0.36, 0.72
        _draw_bars(axes, [(recording.start, recording.length)], band, _UNSEEN)
        if timeline:
            _draw_episodes(axes, timeline, band, colours)
    axes.set(xlim=(0, end or 1), xlabel="Seconds")
    legend_above(figure, _key(colours))
    return figure


@styled
def plot_places(recording: Recording) -> Figure:
    """Where each person mostly was in the picture, and in grey those who were passed over."""
    figure, axes = canvas(NARROW, 2.4)
    for each, colour in zip(recording.cast.everyone, plotting.colours(), strict=False):
        is_passed_over = each.person in recording.cast.passed_over
        colour, line = (GREY, ":") if is_passed_over else (colour, "-")
        x, y, half = each.centre.real, each.centre.imag, each.width / 2
        box = (x - half, y - half), each.width, each.width
        axes.add_patch(Rectangle(*box, fill=False, color=colour, linestyle=line))
        axes.text(x, y, str(each.person), color=colour, ha="center", va="center", weight="bold")
    axes.update_datalim([(0, 0)])
    axes.autoscale()
    axes.set(aspect="equal", xlim=(0, None), ylim=(0, None), xlabel="x, pixels", ylabel="y, pixels")
    axes.invert_yaxis()
    return figure
