"""A table of events, as labs type it or as BIDS lays it down."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from mien.datasets.classes import one_spelling
from mien.datasets.label_table import PERSON_HEADINGS
from mien.errors import InputError
from mien.files import times
from mien.files.search import walk
from mien.files.tables import Header, is_missing, read_table

SYNONYMS = times.HEADINGS | {
    "condition": "trial_type cond",
    "file": "filename filepath path recording",
    "participant": PERSON_HEADINGS,
}
BIDS_ENDING = "_events.tsv"


class Event(NamedTuple):
    """`file` and `participant` are as typed, or "". `extras` are the table's other columns."""

    file: str
    participant: str
    condition: str | None
    onset: float
    offset: float
    extras: dict[str, str | None]


def read_events(path: Path, taken: Collection[str]) -> list[Event]:
    """The events of one table, or of each BIDS events file in a folder.

    Another column whose name is among the `taken` is carried through with "event_" before it.
    """
    if not path.is_dir():
        events = _read_table(path, taken)
    else:
        tables = [each for each in walk(path) if each.name.endswith(BIDS_ENDING)]
        events = [
            _named_by(table, event) for table in tables for event in _read_table(table, taken)
        ]
    if not events:
        raise InputError(f"{path}: it holds no events.")
    spelling = one_spelling(event.condition for event in events if event.condition)
    return [event._replace(condition=spelling.get(event.condition or "")) for event in events]


def _named_by(table: Path, event: Event) -> Event:
    """In BIDS, a table's name says whose events it has, and of which recording."""
    name = table.name.removesuffix(BIDS_ENDING)
    subject = name.partition("_")[0] if name.startswith("sub-") else ""
    return event._replace(file=event.file or name, participant=event.participant or subject)


def _read_table(path: Path, taken: Collection[str]) -> list[Event]:
    header, lazy_rows = read_table(path, ["onset"], SYNONYMS)
    if not {"offset", "duration"} & {*header.columns}:
        raise InputError(f"{path}: the table has neither the column 'offset' nor 'duration'.")
    # BIDS lets trial_type be left out. A lab's table without it has it under some other name.
    if "condition" not in header.columns and not path.name.endswith("events.tsv"):
        raise InputError(f"{path}: the table has no column 'condition' or 'trial_type'.")
    rows, extras = list(lazy_rows), _extra_columns(header, taken)
    decimal_comma = header.delimiter == ";" or times.has_decimal_commas([row.cells for row in rows])
    names = [c for c in ("file", "participant") if any(row.cells.get(c) for row in rows)]
    events = []
    for line, cells in rows:
        where = f"{path}, line {line}"
        if empty := [name for name in names if not cells[name]]:
            raise InputError(f"{where}: the {empty[0]} is missing.")
        # BIDS gives a moment, such as a key press, this duration.
        if cells.get("duration") == "n/a" and "offset" not in cells:
            cells["duration"] = "0"
        condition = cells.get("condition", "")
        events.append(
            Event(
                cells.get("file", ""),
                cells.get("participant", ""),
                None if is_missing(condition) else condition,
                *times.interval(cells, where, decimal_comma),
                {name: _carried(cells[column], decimal_comma) for column, name in extras.items()},
            )
        )
    return events


def _extra_columns(header: Header, taken: Collection[str]) -> dict[str, str]:
    return {
        column: f"event_{column}" if column in taken else heading
        for column, heading in zip(header.columns, header.headings, strict=True)
        if column and column not in SYNONYMS
    }


def _carried(cell: str, decimal_comma: bool) -> str | None:
    """A cell as it was typed, but with a number in the form that pandas and R read."""
    if is_missing(cell):
        return None
    if re.fullmatch(r"[-\u2212]?\d+([.,]\d+)?" if decimal_comma else r"\u2212[\d.]+", cell):
        return cell.replace(",", ".").replace("\u2212", "-")
    return cell
