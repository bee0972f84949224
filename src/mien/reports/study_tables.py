"""A study's tables for people to read, on a terminal or in a report."""

import math
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

import pandas as pd

from mien.measurements.actions import ACTION_PREFIX
from mien.measurements.measurement import PROBABILITY_PREFIX
from mien.reports.table import Table, number, p_value, percent
from mien.studies.analysis import CHANGE, PAIRED
from mien.studies.exclusions import LEFT_OUT, Trials
from mien.studies.recording import Recording
from mien.studies.study import Study
from mien.studies.timeline import Episode

# A terminal has room for these of the events' measures, and a file gets them all.
_LEADING = ("valence", "action_smile", "action_brow_lower")


def _text(value: object) -> str:
    return "" if pd.isna(value) else str(value)


def _interval(low: float, high: float) -> str:
    return "" if math.isnan(low) else f"{number(low, 3)} to {number(high, 3)}"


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


def comparison_title(row: Any) -> str:
    """For a row of `Study.differences`."""
    return f"{measure_title(row.measure.removesuffix(CHANGE))}: {row.condition} \u2212 {row.versus}"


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
            *(row["file"], _text(row["person"]), number(row["length"], 1)),
            *(number(row["seconds_seen"], 1), percent(row["coverage"], 0)),
            *(number(row[f"seconds_{name}"], 1) for name in classes),
            *([remark] if any(remarks) else []),
        ]
        for row, remark in zip(records, remarks, strict=True)
    ]
    headings = ["file", "person", "length, s", "seen, s", "coverage %", *classes]
    return Table([*headings, "remark"] if any(remarks) else headings, rows)


def events(study: Study) -> Table:
    table = study.events
    probabilities = [PROBABILITY_PREFIX + name for name in study.classes]
    wanted = [name.removesuffix(CHANGE) for name in study.chosen] or _LEADING
    shown = [name for name in table if name.removesuffix(CHANGE) in wanted] or probabilities
    reasons = [LEFT_OUT] if table[LEFT_OUT].notna().any() else []
    rows = [
        [
            *(_text(row[name]) for name in ("participant", "person", "condition")),
            *(number(row["onset"], 1), number(row["offset"], 1), percent(row["coverage"], 0)),
            *(number(row[name], 3) for name in shown),
            *(_text(row[name]) for name in reasons),
        ]
        for row in table.to_dict("records")
    ]
    leading = ["participant", "person", "condition", "onset", "offset", "coverage %"]
    return Table([*leading, *map(measure_title, shown + reasons)], rows)


def _leading_rows(table: pd.DataFrame, study: Study) -> list[Any]:
    order = study.chosen or leading_first(study.statistics.measures)
    return sorted(table.itertuples(), key=lambda row: order.index(row.measure))


def conditions(study: Study) -> Table:
    rows = [
        [
            *(measure_title(row.measure), row.condition, str(row.participants)),
            *(number(row.mean, 3), number(row.sd, 3), _interval(row.low, row.high)),
        ]
        for row in _leading_rows(study.conditions, study)
    ]
    headings = ["measure", "condition", "n", "mean", "SD", "95% interval"]
    return Table(headings, rows, _plain(study.conditions))


def differences(study: Study) -> Table:
    """The p values come next to the label, where a phone still shows them."""
    rows = [
        [
            comparison_title(row),
            *(p_value(row.p), p_value(row.p_holm)),
            *(number(row.mean, 3), _interval(row.low, row.high), number(row.sd, 3)),
            *(number(row.effect_size, 2), number(row.t, 2), number(row.df, 1).removesuffix(".0")),
            str(row.participants) if row.test == PAIRED else f"{row.n_condition} + {row.n_versus}",
            _text(row.test),
        ]
        for row in _leading_rows(study.differences, study)
    ]
    headings = "difference,p,p (Holm),mean,95% interval,SD,d,t,df,n,test".split(",")
    return Table(headings, rows, _plain(study.differences))


def _trials(trials: Trials | None) -> str:
    if trials is None:
        return "no events"
    reasons = "".join(f"; {why}: {count}" for why, count in trials.reasons.most_common())
    return f"{trials.kept} of {trials.events}, {percent(trials.coverage, 0)}%{reasons}"


def participants(study: Study) -> Table:
    """Each one's events of each condition: those kept, their coverage, and why others were not."""
    statistics = study.statistics
    names, unmatched = statistics.conditions, statistics.table.schedule.unmatched
    rows = [[who, *(_trials(own.get(c)) for c in names)] for who, own in statistics.trials.items()]
    for name, who in unmatched.items():
        rows.append(
            [name if who in ("", name) else f"{who} ({name})", *["no recording"] * len(names)]
        )
    counts = statistics.kept.groupby("condition")["participant"].nunique()
    rows.append(["n", *(str(counts.get(name, 0)) for name in names)])
    return Table(["participant", *names], rows)


def recording_name(recording: Recording) -> str:
    """Its participants, as the events' table names them, and its file."""
    names = dict.fromkeys(sitting.participant for sitting in recording.sittings)
    others = [name for name in names if name not in (recording.file, PurePath(recording.file).stem)]
    return f"{', '.join(others)} ({recording.file})" if others else recording.file


def people(recording: Recording) -> Table:
    """Who each number of the results was taken for."""
    parts = {person: f"passed over: {why}" for person, why in recording.cast.passed_over.items()}
    for _, participant, seat, _, timeline, is_sure in recording.sittings:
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
            number(each.onset, 1),
            number(each.offset, 1),
            each.label,
            percent(each.confidence, 0),
        ]
        for each in listed
    ]
    return Table(["person", "onset, s", "offset, s", "label", "probability %"], rows)
