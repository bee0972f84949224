"""The tables of a comparison."""

from mien.evaluation import Comparison, Evaluation
from mien.evaluation.ranking import SIGNIFICANCE, definition_of
from mien.reports import score_tables
from mien.reports.table import Table, p_value, percent

_PLAIN_HEADINGS = (
    "method test degrade mean_recall low high accuracy against_best p_holm features extraction_ms"
).split()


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
            *(row.method, percent(row.mean_recall), score_tables.interval_text(row.interval)),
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


def settings(comparison: Comparison) -> Table:
    return Table(
        ["method", "settings"],
        [[row.method, score_tables.settings(row)] for row in comparison.rows],
    )
