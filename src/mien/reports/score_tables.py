"""The tables of an evaluation, a comparison and a reproduction."""

from collections.abc import Iterator, Sequence

from mien.errors import counted
from mien.evaluation import Comparison, Evaluation, Reproduction
from mien.evaluation.ranking import definition_of
from mien.reports.table import Table, number, p_value, percent
from mien.resampling import SIGNIFICANCE
from mien.splits.protocols import PROTOCOLS

_PLAIN_HEADINGS = (
    "method test degrade mean_recall low high accuracy against_best p_holm features extraction_ms"
).split()


def interval_text(interval: tuple[float, ...]) -> str:
    return " to ".join(map(percent, interval))


def setting(evaluation: Evaluation) -> str:
    """One sentence on how the figures were measured."""
    protocol = PROTOCOLS.get(evaluation.protocol, "a finished model").format(unit=evaluation.unit)
    folds = f" ({evaluation.folds} folds)" if evaluation.folds > 1 else ""
    people = "" if evaluation.people is None else f" of {counted(evaluation.people, 'person')}"
    images = counted(evaluation.images, "test image")
    harm = f" with {evaluation.degrade}" if evaluation.degrade else ""
    return (
        f"{protocol.capitalize()}{folds}: {images}{people}{harm}, "
        f"{evaluation.no_face} with no face found, which counts as wrong."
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


def predictions(evaluation: Evaluation) -> Iterator[list[object]]:
    """The headings, and each test image's answer. One with no face has no label."""
    classes, probabilities, folds = evaluation.classes, evaluation.probabilities, evaluation.fold
    assert probabilities is not None and folds is not None
    yield ["file", "subject", "fold", "truth", "label", *(f"p_{name}" for name in classes)]
    rows = zip(
        evaluation.examples, folds, evaluation.predicted, probabilities.round(6), strict=True
    )
    for example, fold, predicted, chances in rows:
        answer = (
            [classes[predicted], *chances.tolist()] if predicted >= 0 else [""] * (1 + len(classes))
        )
        yield [example.name, example.subject, int(fold), example.label, *answer]


def agreement(evaluation: Evaluation) -> str:
    kappa = "not defined" if evaluation.kappa is None else number(evaluation.kappa, 3)
    return f"Cohen's kappa is {kappa}."


def settings(evaluation: Evaluation) -> str:
    return ", ".join(f"{key}={value}" for key, value in evaluation.settings.items())


def reproduction_lead(result: Reproduction) -> list[str]:
    """Paragraphs on the paper, its headline beside ours, and what ours was measured on."""
    protocol = f"The paper's protocol: {result.protocol}."
    row, interval, images, people, no_face = result.headline
    unread = f" Left out as unreadable: {counted(len(result.errors), 'file')}."
    return [
        f"{result.citation}.",
        f"On {result.dataset} the paper reports {percent(row.paper, 2)}% for {row.row}. We measure "
        f"{percent(row.measured, 2)}% (95% interval over people, {interval_text(interval)}), and "
        f"{percent(row.new_people)}% on new people. {result.headline.verdict}",
        f"{protocol} There are {images} images of {counted(people or 0, 'person')}; in {no_face} "
        f"no face was found, which counts as wrong.{unread if result.errors else ''}",
    ]


def reproduction(result: Reproduction) -> Table:
    rows = [[row.row, *(percent(figure, 2) for figure in row[1:])] for row in result.rows]
    return Table(
        [f"{result.paper} on {result.dataset}, %", "paper", "ours", "ours, new people"], rows
    )


def _verdict(comparison: Comparison, row: Evaluation) -> str:
    if row is comparison.best:
        return "best"
    return "differs" if comparison.p_values[row.method] < SIGNIFICANCE else "no clear gap"


def _plain(*comparisons: Comparison) -> list[list[object]]:
    rows: list[list[object]] = [
        [
            *(row.method, row.test, row.degrade),
            *(round(score, 6) for score in (row.mean_recall, *row.interval, row.accuracy)),
            *(_verdict(comparison, row), comparison.p_values.get(row.method)),
            *(row.features, row.extraction_ms and round(row.extraction_ms, 6)),
        ]
        for comparison in comparisons
        for row in comparison.rows
    ]
    return [[*_PLAIN_HEADINGS], *rows]


def ranking(comparison: Comparison) -> Table:
    rows = [
        [
            *(row.method, percent(row.mean_recall), interval_text(row.interval)),
            *(_verdict(comparison, row), p_value(comparison.p_values.get(row.method))),
            "" if row.features is None else f"{row.features:,}",
            "" if row.extraction_ms is None else f"{row.extraction_ms:.3f}",
            "baseline" if row is comparison.baseline else definition_of(row) or "",
        ]
        for row in comparison.rows
    ]
    rows.append(["chance", percent(comparison[0].chance), *[""] * 5, "baseline"])
    headings = (
        "method,mean recall %,95% interval,against best,p (Holm),features,ms an image,definition"
    )
    return Table(headings.split(","), rows, _plain(comparison))


def by_condition(comparison: Comparison) -> Table:
    """Each method's mean recall on each set and under each degradation."""
    conditions = comparison.conditions
    scores = [{row.method: percent(row.mean_recall) for row in each.rows} for each in conditions]
    rows = [[row.method, *(each[row.method] for each in scores)] for row in comparison.rows]
    rows.append(["chance", *(percent(each[0].chance) for each in conditions)])
    headings = ["mean recall %", *(each.condition or "unharmed" for each in conditions)]
    return Table(headings, rows, _plain(*conditions))


def settings_by_row(comparison: Comparison) -> Table:
    return Table(
        ["method", "settings"],
        [[row.method, settings(row)] for row in comparison.rows],
    )
