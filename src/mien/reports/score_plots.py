"""Plots of an evaluation."""

import numpy as np
from matplotlib.figure import Figure

from mien.evaluation import Evaluation
from mien.reports.plotting import (
    BLUE,
    GREEN,
    GREY,
    NARROW,
    ORANGE,
    canvas,
    legend_above,
    lines_in,
    row_canvas,
    styled,
    wrapped,
)

_MOST_NAMED_PEOPLE = 26


@styled
def plot_confusion(evaluation: Evaluation) -> Figure:
    """Counts, shaded by their share of the true class.

    Parameters
    ----------
    evaluation
        What `evaluate` gave.

    Returns
    -------
    A Matplotlib figure.

    Examples
    --------
    >>> result = mien.evaluate("faces/", "hog")
    >>> mien.reports.plot_confusion(result).savefig("plot.pdf")
    """
    counts, names = evaluation.confusion_matrix, [wrapped(name, 16) for name in evaluation.classes]
    predicted = list(names)
    if evaluation.no_face:
        counts = np.column_stack([counts, evaluation.support - counts.sum(axis=1)])
        predicted.append("no face")
    shares = counts / evaluation.support.clip(1)[:, None]
    # The cells keep their size, and the figure grows by what the names need.
    cells = min(max(max(0.33, 0.15 * lines_in(names)) * len(predicted), 2.4), 24)
    margin = 0.5 + 0.075 * min(max(map(len, predicted)), 16)
    figure, axes = canvas(max(cells + margin, NARROW), cells + margin)
    is_wrapped = lines_in(names) > 1
    axes.pcolormesh(range(len(predicted)), range(len(counts)), shares, cmap="Blues", vmin=0, vmax=1)
    for row, column in np.argwhere(counts):
        colour = "white" if shares[row, column] > 0.55 else "black"
        axes.text(column, row, counts[row, column], ha="center", va="center", color=colour)
    axes.set_xticks(
        range(len(predicted)),
        predicted,
        rotation=90 if is_wrapped else 40,
        ha="right",
        va="center" if is_wrapped else "top",
        rotation_mode="anchor",
        parse_math=False,
    )
    axes.set_yticks(range(len(counts)), names, parse_math=False)
    axes.set(xlabel="Predicted", ylabel="True", aspect="equal")
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    return figure


@styled
def plot_classes(evaluation: Evaluation) -> Figure:
    """Precision, recall and F1 of each class.

    Parameters
    ----------
    evaluation
        What `evaluate` gave.

    Returns
    -------
    A Matplotlib figure.

    Examples
    --------
    >>> result = mien.evaluate("faces/", "hog")
    >>> mien.reports.plot_classes(result).savefig("plot.pdf")
    """
    rows = np.arange(len(evaluation.classes))
    figure, axes = row_canvas(NARROW, evaluation.classes, max(0.42, 2 / len(rows)))
    scores = {"Precision": evaluation.precision, "Recall": evaluation.recall, "F1": evaluation.f1}
    for place, ((name, values), colour) in enumerate(
        zip(scores.items(), (BLUE, ORANGE, GREEN), strict=True)
    ):
        axes.barh(rows + (place - 1) * 0.26, 100 * values, 0.24, color=colour, label=name)
    axes.set(xlim=(0, 100), xlabel="Per cent")
    legend_above(figure)
    return figure


@styled
def plot_people(evaluation: Evaluation) -> Figure:
    """Each person's accuracy, from the worst up.

    Parameters
    ----------
    evaluation
        What `evaluate` gave.

    Returns
    -------
    A Matplotlib figure.

    Examples
    --------
    >>> result = mien.evaluate("faces/", "hog")
    >>> mien.reports.plot_people(result).savefig("plot.pdf")
    """
    people = sorted(evaluation.by_person.items(), key=lambda person: person[1])
    scores, mean = [100 * score for _, score in people], 100 * evaluation.accuracy
    if len(people) <= _MOST_NAMED_PEOPLE:
        figure, axes = row_canvas(NARROW, [name for name, _ in people], 0.19)
        figure.set_figheight(figure.get_figheight() + 0.3)
        axes.barh(range(len(people)), scores, color=BLUE)
        axes.axvline(mean, color=ORANGE, label="All images")
        axes.set(xlim=(0, 100), xlabel="Accuracy, %")
    else:
        figure, axes = canvas(NARROW, 3.2)
        axes.bar(range(len(people)), scores, color=BLUE)
        axes.axhline(mean, color=ORANGE, label="All images")
        axes.set(xticks=[], xlabel=f"{len(people)} people, worst first")
        axes.set(ylim=(0, 100), ylabel="Accuracy, %")
    figure.legend(loc="outside upper right")
    return figure


@styled
def plot_calibration(evaluation: Evaluation) -> Figure:
    """How often answers of each confidence were right. A dot's area is its number of images.

    Parameters
    ----------
    evaluation
        What `evaluate` gave.

    Returns
    -------
    A Matplotlib figure.

    Examples
    --------
    >>> result = mien.evaluate("faces/", "hog")
    >>> mien.reports.plot_calibration(result).savefig("plot.pdf")
    """
    confidence, accuracy, counts = evaluation.calibration.T
    figure, axes = canvas(NARROW, 3.2)
    axes.plot([0, 100], [0, 100], color=GREY, linestyle="--", label="Perfect calibration")
    area = 8 + 250 * counts / counts.max(initial=1)
    axes.scatter(100 * confidence, 100 * accuracy, area, BLUE, alpha=0.8, clip_on=False, zorder=3)
    axes.set(xlim=(0, 100), ylim=(0, 100), xlabel="Confidence, %", ylabel="Right, %")
    axes.grid()
    figure.legend(loc="outside upper right")
    return figure
