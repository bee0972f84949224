"""A reproduction against its paper, and the papers' own figures with our numbers."""

import numpy as np
from matplotlib.figure import Figure

from mien.datasets.classes import in_order
from mien.evaluation import Reproduction
from mien.reports.plotting import (
    BLUE,
    GREEN,
    GREY,
    NARROW,
    ORANGE,
    Plot,
    canvas,
    class_colours,
    full_width,
    legend_above,
    row_canvas,
    styled,
)


@styled
def plot_reproduction(result: Reproduction) -> Figure:
    """The paper's figure, ours, and ours on new people, for each row.

    Parameters
    ----------
    result
        What `reproduce` gave.

    Returns
    -------
    A Matplotlib figure.

    Examples
    --------
    >>> result = mien.reproduce("fusion-vote", "jaffe/", repeats=1)
    >>> mien.reports.plot_reproduction(result).savefig("plot.pdf")
    """
    figure, axes = row_canvas(full_width(), [row.row for row in result.rows], 0.19)
    values = 100 * np.array([row[1:] for row in result.rows], float)
    places = np.arange(len(values))
    axes.hlines(places, np.nanmin(values, axis=1), np.nanmax(values, axis=1), color="#d5d8dc")
    series = ("Paper", "D", GREY), ("Ours", "o", BLUE), ("Ours, on new people", "s", ORANGE)
    for column, (name, marker, colour) in zip(values.T, series, strict=True):
        axes.plot(column, places, marker, color=colour, label=name, markersize=4.5)
    axes.set_xlabel("Per cent")
    legend_above(figure)
    return figure


@styled
def plot_scales(result: Reproduction) -> Figure:
    """fusion-vote: the nested cross-validation score of MB-LBPUH alone, by scale.

    Parameters
    ----------
    result
        What `reproduce` gave.

    Returns
    -------
    A Matplotlib figure.

    Examples
    --------
    >>> result = mien.reproduce("fusion-vote", "jaffe/", repeats=1)
    >>> mien.reports.plot_scales(result).savefig("plot.pdf")
    """
    scales = result.figures["by_scale"]
    figure, axes = canvas(NARROW, 3)
    axes.plot(list(scales), [100 * score for score in scales.values()], "o-", color=BLUE)
    axes.set(xticks=list(scales), xlabel="Block side, pixels", ylabel="Mean recall, %")
    axes.grid()
    return figure


@styled
def plot_spaces(result: Reproduction) -> Figure:
    """fusion-vote: the training faces along the first three directions of each LDA space.

    Parameters
    ----------
    result
        What `reproduce` gave.

    Returns
    -------
    A Matplotlib figure.

    Examples
    --------
    >>> result = mien.reproduce("fusion-vote", "jaffe/", repeats=1)
    >>> mien.reports.plot_spaces(result).savefig("plot.pdf")
    """
    spaces, labels = result.figures["spaces"]
    figure, colours = Plot((full_width(), full_width() / 3)), class_colours(in_order(labels))
    for place, (scale, points) in enumerate(spaces.items(), 1):
        axes = figure.add_subplot(1, len(spaces), place, projection="3d")
        padded = np.pad(points, ((0, 0), (0, 3 - points.shape[1])))
        for name, colour in colours.items():
            axes.scatter(*padded[labels == name].T, s=7, color=colour, label=name, linewidths=0)
        axes.set(title=f"Scale {scale}", xticklabels=[], yticklabels=[], zticklabels=[])
    legend_above(figure)
    return figure


@styled
def plot_saae_curves(result: Reproduction) -> Figure:
    """gmrf-saae: each class's mean entropy in each sector of the mouth.

    Parameters
    ----------
    result
        What `reproduce` gave.

    Returns
    -------
    A Matplotlib figure.

    Examples
    --------
    >>> result = mien.reproduce("gmrf-saae", "jaffe/", repeats=1)
    >>> mien.reports.plot_saae_curves(result).savefig("plot.pdf")
    """
    curves = result.figures["saae_curves"]
    figure, axes = canvas(NARROW, 2.8)
    for name, colour in class_colours(curves).items():
        sectors = range(1, len(curves[name]) + 1)
        axes.plot(sectors, curves[name], "o-", color=colour, label=name, markersize=3)
    axes.set(xticks=sectors, xlabel="Sector, clockwise from the right", ylabel="Entropy, bits")
    axes.grid()
    legend_above(figure)
    return figure


@styled
def plot_grids(result: Reproduction) -> Figure:
    """gmrf-saae: mean recall by the number of blocks, for single and for joined grids.

    Parameters
    ----------
    result
        What `reproduce` gave.

    Returns
    -------
    A Matplotlib figure.

    Examples
    --------
    >>> result = mien.reproduce("gmrf-saae", "jaffe/", repeats=1)
    >>> mien.reports.plot_grids(result).savefig("plot.pdf")
    """
    figure, axes = canvas(full_width(), 3.2)
    variants = dict.fromkeys(name.partition(",")[0] for name in result.figures["by_grid"])
    colours = dict(zip(variants, (GREY, BLUE, GREEN), strict=False))
    for name, scores in result.figures["by_grid"].items():
        style = "o-" if name.endswith("2") else "s--"
        percents = [100 * score for score in scores.values()]
        axes.plot(
            list(scores),
            percents,
            style,
            color=colours[name.partition(",")[0]],
            label=name,
            markersize=4,
        )
    axes.tick_params("x", rotation=45)
    axes.set(xlabel="Blocks", ylabel="Mean recall, %")
    axes.grid()
    legend_above(figure)
    return figure
