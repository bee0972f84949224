"""Plots of a comparison."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter
from matplotlib.transforms import Bbox

from mien.errors import MienError
from mien.evaluation import Comparison, Evaluation
from mien.methods.degradation import KINDS, Degradation
from mien.reports import plotting
from mien.reports.plotting import GREY, canvas, full_width, legend_above, styled
from mien.resampling import SIGNIFICANCE

_MOST_NAMED_CURVES = 8


# Colours are kept for telling methods apart, so a mark's fill shows how a method compares.
_INK = "#1c2024"
_FILLS = {_INK: "Best, or no clear gap", "white": "Differs from the best", GREY: "Baseline"}


def _fill(comparison: Comparison, row: Evaluation) -> str:
    if row is comparison.baseline:
        return GREY
    return "white" if comparison.p_values.get(row.method, 1) < SIGNIFICANCE else _INK


@styled
def plot_ranking(comparison: Comparison) -> Figure:
    """Mean recall with its 95% interval; hollow where it differs from the best.

    Parameters
    ----------
    comparison
        What `compare` gave.

    Returns
    -------
    A Matplotlib figure.

    Examples
    --------
    >>> result = mien.compare("faces/", ["lbp", "hog"])
    >>> mien.reports.plot_ranking(result).savefig("plot.pdf")
    """
    rows = comparison.rows
    figure, axes = plotting.row_canvas(full_width(), [row.method for row in rows], 0.19)
    for place, row in enumerate(rows):
        axes.hlines(place, 100 * row.interval[0], 100 * row.interval[1], color=GREY)
        fill = _fill(comparison, row)
        axes.plot(100 * row.mean_recall, place, "o", color=_INK, markerfacecolor=fill, markersize=5)
    axes.set_xlabel(f"Mean recall, % (chance is {100 * rows[0].chance:.1f})")
    for fill, name in _FILLS.items():
        axes.plot([], [], "o", color=_INK, markerfacecolor=fill, label=name)
    legend_above(figure)
    return figure


@styled
def plot_speed(comparison: Comparison) -> Figure:
    """Mean recall against extraction time. Points are named as far as there is room.

    Parameters
    ----------
    comparison
        What `compare` gave.

    Returns
    -------
    A Matplotlib figure.

    Examples
    --------
    >>> result = mien.compare("faces/", ["lbp", "hog"])
    >>> mien.reports.plot_speed(result).savefig("plot.pdf")
    """
    figure, axes = canvas(full_width(), 4.2)
    rows = [row for row in comparison.rows if row.extraction_ms]
    points = [(row.extraction_ms or 0, 100 * row.mean_recall) for row in rows]
    times, recalls = np.transpose(points)
    axes.scatter(times, recalls, s=22, c=[_fill(comparison, row) for row in rows], edgecolors=_INK)
    axes.set(xscale="log", xlabel="Extraction, ms an image on one thread", ylabel="Mean recall, %")
    is_roomy = np.log10(times.max() / times.min()) < full_width() / 3
    ticks = LogLocator(subs=(1, 2, 5) if is_roomy else (1,))
    axes.xaxis.set(major_locator=ticks, minor_formatter=NullFormatter())
    axes.xaxis.set_major_formatter("{x:g}")
    axes.margins(0.1)
    axes.grid()
    figure.draw_without_rendering()
    taken = [Bbox.from_bounds(x - 3, y - 3, 6, 6) for x, y in axes.transData.transform(points)]
    for row, point in zip(rows, points, strict=True):
        for side, align in ((5, "left"), (-5, "right")):
            name = axes.annotate(
                row.method, point, (side, 0), textcoords="offset points", va="center", ha=align
            )
            room = name.get_window_extent()
            if not room.count_overlaps(taken) and axes.bbox.x0 < room.x0 < room.x1 < axes.bbox.x1:
                taken.append(room)
                break
            name.remove()
    return figure


def curves_in(comparison: Comparison) -> list[tuple[str, str | None]]:
    """Each kind of degradation that was tried, with each set that it was tried on."""
    firsts = (each[0] for each in comparison.conditions)
    return list(
        dict.fromkeys((row.degrade.partition("=")[0], row.test) for row in firsts if row.degrade)
    )


def _levels(
    comparison: Comparison, kind: str, test: str | None
) -> tuple[bool, list[Comparison], list[float]]:
    """Whether less is worse; the rankings from unharmed to worst; and the amounts of harm."""
    clean, *harmed = (each for each in comparison.conditions if each[0].test == test)
    by_amount = {
        level.amount: each
        for each in harmed
        if (level := Degradation.parse(str(each[0].degrade))).kind == kind
    }
    # For these kinds no amount stands for the unharmed image.
    falling = KINDS[kind].low > 0
    amounts = sorted(by_amount, reverse=falling)
    return falling, [clean, *(by_amount[amount] for amount in amounts)], amounts


def _named(comparison: Comparison, kind: str, test: str | None) -> list[str]:
    """In turn, the best methods under the worst harm, under the next, and unharmed."""
    rankings = reversed(_levels(comparison, kind, test)[1])
    names = (row.method for rows in zip(*rankings, strict=True) for row in rows)
    return list(dict.fromkeys(names))[:_MOST_NAMED_CURVES]


@styled
def plot_robustness(
    comparison: Comparison, kind: str | None = None, test: str | None = None
) -> Figure:
    """Each method's mean recall as one kind of degradation grows, by default the first tried.

    Parameters
    ----------
    comparison
        What `compare` gave with `degrade`.
    kind, test
        The degradation, and the set that was tested on if there were several.

    Returns
    -------
    A Matplotlib figure.

    Examples
    --------
    >>> result = mien.compare("faces/", ["lbp"], degrade=["noise=40"])
    >>> mien.reports.plot_robustness(result).savefig("plot.pdf")
    """
    tried = [
        pair
        for pair in curves_in(comparison)
        if kind in (None, pair[0]) and test in (None, pair[1])
    ]
    if not tried:
        raise MienError("This comparison has no such degradation to plot.")
    kind, test = tried[0]
    falling, (clean, *harmed), amounts = _levels(comparison, kind, test)
    places = range(len(amounts) + 1) if falling else [0, *amounts]
    figure, axes = canvas(plotting.NARROW, 2.8)
    # A method has one colour in all of a comparison's plots.
    everywhere = {name for pair in curves_in(comparison) for name in _named(comparison, *pair)}
    in_order = (row.method for row in comparison.rows if row.method in everywhere)
    colours = dict(zip(in_order, (c for c in plotting.colours() if c != GREY), strict=False))
    named, entries = _named(comparison, kind, test), []
    for row in clean.rows:
        same = [next(r for r in each.rows if r.method == row.method) for each in harmed]
        scores = [100 * each.mean_recall for each in (row, *same)]
        if row is clean.baseline:
            entries.append((axes.plot(places, scores, "--", color=GREY)[0], row.method))
        elif row.method in named:
            (line,) = axes.plot(places, scores, "o-", color=colours[row.method], markersize=3.5)
            entries.append((line, row.method))
        else:
            axes.plot(places, scores, color="#d5d8dc", linewidth=0.8, zorder=1)
    entries.append((axes.axhline(100 * clean[0].chance, color=GREY, linestyle=":"), "chance"))
    if falling:
        axes.set_xticks(places, ["unharmed", *(f"{amount:g}" for amount in amounts)])
    axes.set(xlabel=f"{kind.capitalize()}: {KINDS[kind].unit}", ylabel="Mean recall, %")
    axes.grid()
    legend_above(figure, entries)
    return figure
