"""The tables of an evaluation, a comparison and a reproduction."""

from collections.abc import Sequence

from mien.evaluation import Evaluation, Reproduction
from mien.reports.table import Table, percent
from mien.splits.protocols import PROTOCOLS


def interval_text(interval: tuple[float, ...]) -> str:
    return " to ".join(map(percent, interval))


def setting(evaluation: Evaluation) -> str:
    """One sentence on how the figures were measured."""
    protocol = PROTOCOLS.get(evaluation.protocol, "a finished model").format(unit=evaluation.unit)
    folds = f" ({evaluation.folds} folds)" if evaluation.folds > 1 else ""
    people = "" if evaluation.people is None else f" of {evaluation.people} people"
    harm = f" with {evaluation.degrade}" if evaluation.degrade else ""
    return (
        f"{protocol.capitalize()}{folds}: {evaluation.images} test images{people}{harm}, "
        f"{evaluation.no_face} with no face found, which count as wrong."
    )


def where(evaluations: Sequence[Evaluation]) -> str:
    """The sets that gave the figures, for a title."""
    tests = ", ".join(dict.fromkeys(each.test for each in evaluations if each.test))
    return (
        f"on {tests}, trained on {evaluations[0].dataset}"
        if tests
        else f"on {evaluations[0].dataset}"
    )


def headline(evaluation: Evaluation) -> Table:
    rows = [
        ("mean recall", evaluation.mean_recall, evaluation.interval, evaluation.chance),
        ("accuracy", evaluation.accuracy, evaluation.accuracy_interval, evaluation.chance_accuracy),
    ]
    return Table(
        [evaluation.method, "%", "95% interval", "chance"],
        [
            [name, percent(score), interval_text(span), percent(chance)]
            for name, score, span, chance in rows
        ],
    )


def per_class(evaluation: Evaluation) -> Table:
    rows = [
        [
            name,
            *(percent(scores[key]) for key in ("precision", "recall", "f1")),
            str(scores["images"]),
        ]
        for name, scores in evaluation.per_class.items()
    ]
    return Table(["class", "precision", "recall", "F1", "images"], rows)


def confusion(evaluation: Evaluation) -> Table:
    rows = [
        [name, *map(str, counts), str(support - counts.sum())]
        for name, counts, support in zip(
            evaluation.classes, evaluation.confusion_matrix, evaluation.support, strict=True
        )
    ]
    return Table(["true \\ predicted", *evaluation.classes, "no face"], rows)


def agreement(evaluation: Evaluation) -> str:
    kappa = "not defined" if evaluation.kappa is None else f"{evaluation.kappa:.3f}"
    return f"Cohen's kappa is {kappa}."


def settings(evaluation: Evaluation) -> str:
    return ", ".join(f"{key}={value}" for key, value in evaluation.settings.items())


def reproduction_lead(result: Reproduction) -> list[str]:
    """Paragraphs on the paper, its headline beside ours, and what ours was measured on."""
    protocol = f"The paper's protocol: {result.protocol}."
    if result.headline is None:
        return [protocol]
    row, interval, images, people, no_face = result.headline
    unread = f" {len(result.errors)} files could not be read, and were left out."
    return [
        f"{result.citation}.",
        f"On {result.dataset} the paper reports {percent(row.paper, 2)}% for {row.row}. We measure "
        f"{percent(row.measured, 2)}% (95% interval over people, {interval_text(interval)}), and "
        f"{percent(row.new_people)}% on new people. {result.headline.verdict}",
        f"{protocol} There are {images} images of {people} people; in {no_face} no face was found, "
        f"which counts as wrong.{unread if result.errors else ''}",
    ]


def reproduction(result: Reproduction) -> Table:
    rows = [[row.row, *(percent(figure, 2) for figure in row[1:])] for row in result.rows]
    return Table(
        [f"{result.paper} on {result.dataset}, %", "paper", "ours", "ours, new people"], rows
    )
