"""A study's tables for people to read, on a terminal or in a report."""

import math
from collections.abc import Sequence

import pandas as pd

from mien.measurements.actions import ACTION_PREFIX
from mien.measurements.measurement import PROBABILITY_PREFIX
from mien.reports.table import Table, p_value, percent
from mien.studies.event_table import CHANGE
from mien.studies.recording import Recording
from mien.studies.study import Study
from mien.studies.timeline import Episode

# A terminal has room for these of the events' measures, and a file gets them all.
_LEADING = ("valence", "action_smile", "action_brow_lower")


def _number(value: float | None, decimals: int) -> str:
    return "" if value is None or math.isnan(value) else f"{value:.{decimals}f}"


def _text(value: object) -> str:
    return "" if pd.isna(value) else str(value)


def _interval(low: float, high: float) -> str:
    return "" if math.isnan(low) else f"{low:.3f} to {high:.3f}"


def _plain(table: pd.DataFrame) -> list[list[object]]:
    return [
        list(table.columns),
        *table.astype(object).where(table.notna(), None).to_numpy().tolist(),
    ]


def measure_title(name: str) -> str:
    """A measure's name in words."""
    plain = name.removesuffix(CHANGE)
    if plain.startswith(PROBABILITY_PREFIX):
        title = f"p({plain.removeprefix(PROBABILITY_PREFIX)})"
    else:
        title = plain.removeprefix(ACTION_PREFIX).replace("_", " ")
    return title if plain == name else f"{title}, change"


def leading_first(measures: Sequence[str]) -> list[str]:
    """The measures, with those that most studies ask about first."""
    leading = [name for each in _LEADING for name in measures if name.removesuffix(CHANGE) == each]
    return list(dict.fromkeys([*leading, *measures]))


def totals(records: Sequence[dict], classes: Sequence[str]) -> Table:
    """Each recording's length and coverage, and its seconds in each class."""
    # A column says which rows are adjusted, and one names any damage, only if there are such.
    remarks = [
        ", ".join(
            filter(None, [row["relative_to_neutral"] and "relative", row["damage"] and "damaged"])
        )
        for row in records
    ]
    rows = [
        [
            *(row["file"], _text(row["person"]), _number(row["length"], 1)),
            *(_number(row["seconds_seen"], 1), percent(row["coverage"], 0)),
            *(_number(row[f"seconds_{name}"], 1) for name in classes),
            *([remark] if any(remarks) else []),
        ]
        for row, remark in zip(records, remarks, strict=True)
    ]
    headings = ["file", "person", "length, s", "seen, s", "coverage %", *classes]
    return Table([*headings, "remark"] if any(remarks) else headings, rows)


def events(study: Study) -> Table:
    table = study.events
    probabilities = [PROBABILITY_PREFIX + name for name in study.classes]
    shown = [name for name in table if name.removesuffix(CHANGE) in _LEADING] or probabilities
    rows = [
        [
            *(_text(row[name]) for name in ("participant", "person", "condition")),
            *(_number(row["onset"], 1), _number(row["offset"], 1), percent(row["coverage"], 0)),
            *(_number(row[name], 3) for name in shown),
        ]
        for row in table.to_dict("records")
    ]
    leading = ["participant", "person", "condition", "onset", "offset", "coverage %"]
    return Table([*leading, *map(measure_title, shown)], rows)


def conditions(study: Study) -> Table:
    rows = [
        [measure_title(measure), condition, str(count), _number(mean, 3), _interval(low, high)]
        for measure, condition, count, mean, low, high in study.conditions.itertuples(index=False)
    ]
    return Table(
        ["measure", "condition", "n", "mean", "95% interval"], rows, _plain(study.conditions)
    )


def differences(study: Study) -> Table:
    rows = [
        [
            *(
                measure_title(row.measure.removesuffix(CHANGE)),
                f"{row.condition} \u2212 {row.versus}",
            ),
            *(str(row.participants), _number(row.mean, 3), _interval(row.low, row.high)),
            *(p_value(row.p), p_value(row.p_holm)),
        ]
        for row in study.differences.itertuples()
    ]
    headings = ["measure", "difference", "n", "mean", "95% interval", "p", "p (Holm)"]
    return Table(headings, rows, _plain(study.differences))


def left_out(study: Study) -> Table:
    return Table(["who", "why"], study.statistics.left_out())


def people(recording: Recording) -> Table:
    """Who each number of the results was taken for."""
    parts = {person: f"passed over: {why}" for person, why in recording.cast.passed_over.items()}
    for participant, seat, _, timeline, is_sure in recording.sittings:
        if timeline and is_sure:
            parts[timeline.person] = f"{participant}, in seat {seat}" if seat else participant
    rows = [
        [str(each.person), f"{each.seconds:.1f}", parts.get(each.person, "stays in view")]
        for each in recording.cast.everyone
    ]
    return Table(["person", "seen, s", "who"], rows)


def episodes(listed: Sequence[Episode]) -> Table:
    rows = [
        [
            str(each.person),
            f"{each.onset:.1f}",
            f"{each.offset:.1f}",
            each.label,
            percent(each.confidence, 0),
        ]
        for each in listed
    ]
    return Table(["person", "onset, s", "offset, s", "label", "probability %"], rows)
