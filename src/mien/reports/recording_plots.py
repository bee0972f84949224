"""Plots of recordings: each person over time, and where they were."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from pathlib import PureWindowsPath

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch, PathPatch, Rectangle
from matplotlib.path import Path

from mien.measurements.actions import ACTION_PREFIX
from mien.reports import plotting
from mien.reports.plotting import (
    GREY,
    NARROW,
    WIDE,
    canvas,
    class_colours,
    full_width,
    legend_above,
    styled,
)
from mien.reports.study_tables import measure_title
from mien.studies.derived import Runs
from mien.studies.recording import Recording
from mien.studies.timeline import Timeline

_MOST_POINTS = 600
_ACTION_COLOURS = ("#1c2024", "#7b3294", "#008b8b", "#a6611a")
_UNSEEN, _UNREADABLE = "#eceef1", "#fbe9d5"


def _spans(timeline: Timeline, mask: np.ndarray) -> list[tuple[float, float]]:
    """The start and the length of each run of frames in the mask."""
    runs = Runs.of(mask, timeline.after_gap)
    return list(zip(timeline.times[runs.starts], runs.seconds(timeline.durations), strict=True))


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
    axes.set(ylim=(-0.02, 1.02), yticks=(0, 0.5, 1))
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
    actions = {
        name: values
        for name, values in timeline.recorded.items()
        if name.startswith(ACTION_PREFIX) and timeline.readable.any()
    }
    # A report has one of these for each person, and a layout engine would triple their time.
    height = 3.6 if actions else 2.4
    figure = plotting.Plot((WIDE, height))
    figure.set_layout_engine("none")
    has_gaps = not timeline.readable.all() or timeline.after_gap.any()
    legend_above(figure, _key(colours)[: None if has_gaps else len(colours)])
    margins = {"left": 0.06, "right": 0.985, "bottom": 0.45 / figure.get_figheight()}
    margins["top"] = (height - 0.1) / figure.get_figheight()
    upper, *lower = panels = figure.subplots(
        1 + bool(actions),
        sharex=True,
        squeeze=False,
        height_ratios=[7, 4][: 1 + bool(actions)],
        gridspec_kw=margins | {"hspace": 0.25},
    )[:, 0]
    _draw_traces(upper, timeline, timeline.smoothed, [*colours.values()])
    _draw_bars(upper, [(-1e9, 2e9)], (1.02, 0.2), "white")
    _draw_episodes(upper, timeline, (1.08, 0.14), colours)
    upper.set(ylabel="Probability", ylim=(-0.02, 1.22))
    upper.spines["left"].set_bounds(-0.02, 1.02)
    for axes in lower:
        shown = sorted(actions, key=lambda name: -np.nanstd(actions[name]))[: len(_ACTION_COLOURS)]
        values = np.column_stack([actions[name] for name in shown])
        lines = _draw_traces(axes, timeline, values, _ACTION_COLOURS)
        names = [*map(measure_title, shown)]
        axes.legend(lines, names, loc="lower left", bbox_to_anchor=(0, 1), ncols=4, borderaxespad=0)
        axes.set_ylabel("Action")
    own_limits = timeline.times[0], timeline.times[-1] + timeline.durations[-1]
    panels[-1].set(xlim=limits or own_limits, xlabel="Seconds")
    return figure


def _row_names(recordings: Sequence[Recording]) -> list[str]:
    """For each timeline, its participant if that is clear, and else its file and its number."""
    paths = [PureWindowsPath(each.file).parts for each in recordings]  # With either slash.
    folders = zip(*(parts[:-1] for parts in paths), strict=False)
    shared = len([*takewhile(lambda names: len({*names}) == 1, folders)])
    sittings = [sitting for each in recordings for sitting in each.sittings if sitting.is_sure]
    counts = Counter(sitting.participant for sitting in sittings)
    participants = {(s.file, s.key[2]): s.participant for s in sittings}
    names = []
    for recording, parts in zip(recordings, paths, strict=True):
        people: list[int | None] = [timeline.person for timeline in recording.timelines]
        for person in people or [None]:
            own = "/".join(parts[shared:]) + (f", person {person}" if len(people) > 1 else "")
            who = participants.get((recording.file, person))
            names.append(own if who is None else who if counts[who] == 1 else f"{who}, {own}")
    return names


@styled
def plot_overview(recordings: Iterable[Recording], end: float | None = None) -> Figure:
    """Each person's episodes, on one time axis.

    Parameters
    ----------
    recordings
        Some of a study's recordings.
    end
        The last second to show. By default, that of the longest.

    Returns
    -------
    A Matplotlib figure.

    Examples
    --------
    >>> mien.reports.plot_overview(mien.summarize("study.csv").recordings()).savefig("plot.pdf")
    """
    recordings = list(recordings)
    rows: list[tuple[Recording, Timeline | None]] = []
    for each in recordings:
        rows += [(each, timeline) for timeline in each.timelines] or [(each, None)]
    figure, axes = plotting.row_canvas(full_width(), _row_names(recordings), 0.2)
    end = end or max(each.start + each.length for each in recordings)
    colours = class_colours(next((t.classes for _, t in rows if t), ()))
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
    """Where each person mostly was in the picture, and in grey those who were passed over.

    Parameters
    ----------
    recording
        One of a study's recordings.

    Returns
    -------
    A Matplotlib figure.

    Examples
    --------
    >>> mien.reports.plot_places(next(mien.summarize("study.csv").recordings())).savefig("plot.pdf")
    """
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
