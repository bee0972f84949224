"""A table of events, as labs type it or as BIDS lays it down."""

import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from mien.datasets.classes import identifier
from mien.datasets.label_table import PERSON_HEADINGS
from mien.errors import InputError
from mien.files import times
from mien.files.tables import Header, is_blank, is_missing, read_header, read_rows
from mien.jobs import log
from mien.studies import bids
from mien.studies.cast import SIDES, Seat

SYNONYMS = times.HEADINGS | {
    "condition": "trial_type cond",
    "file": "filename filepath path recording",
    "participant": PERSON_HEADINGS,
    "seat": "",
}


class Event(NamedTuple):
    """`file` and `participant` are as typed, or "". `extras` are the table's other columns."""

    file: str
    participant: str
    condition: str | None
    onset: float
    offset: float
    extras: dict[str, str | None]
    seat: Seat | None = None


def read_events(path: Path, recordings: Sequence[str], taken: Collection[str]) -> list[Event]:
    """The events of one table, or of the tables in a BIDS folder.

    Another column whose name is among the `taken` is carried through with "event_" before it.
    """
    if path.is_dir():
        events = [*_of_tables(bids.tables_under(path), path, recordings, taken)]
    elif bids.is_table(path) and _names_decide(path, recordings):
        events = [*_of_tables([path], path.parent, recordings, taken)]
    else:
        events = _read_table(path, taken)
    if not events:
        raise InputError(f"{path}: it holds no events.")
    return events


def _names_decide(table: Path, recordings: Sequence[str]) -> bool:
    """Whether a lone BIDS table goes by entities. Recordings may be named in another way."""
    entities = bids.entities_of(table.name)
    is_of_one_among_many = "sub" in entities and len(recordings) > 1
    keys = {key for recording in recordings for key in bids.entities_of(recording)}
    return is_of_one_among_many or bool(keys & {"sub", *entities})


def _of_tables(
    tables: list[Path], root: Path, recordings: Sequence[str], taken: Collection[str]
) -> Iterator[Event]:
    named = [table for table in tables if bids.is_table(table)]
    # Any other, such as p01_events.tsv, is named after its recording.
    others = {t: [t.name.removesuffix(f"_{bids.ENDING}")] for t in tables if not bids.is_table(t)}
    for table, files in (bids.applicable(named, root, recordings) | others).items():
        for event in _read_table(table, taken):
            if event.file or (event.participant and table in named):
                yield event
            else:
                yield from (event._replace(file=file) for file in files or [table.name])


def _header(path: Path) -> Header:
    """The table's columns, where any that is not among the `SYNONYMS` is carried through."""
    if not bids.is_table(path):
        return read_header(path, ["onset"], SYNONYMS)
    # No other column may displace what BIDS' own columns, or the table's name, have settled.
    typed = read_header(path, ["onset"], {"onset": SYNONYMS["onset"]}).columns
    settled = {
        "offset": "duration" in typed,
        "condition": "trial_type" in typed,
        "file": path.name != bids.ENDING,
        "participant": bool(bids.participant_of(path.name)),
    }
    synonyms = SYNONYMS | ({"participant": "participant_id"} if settled["file"] else {})
    header = read_header(path, ["onset"], {c: w for c, w in synonyms.items() if not settled.get(c)})
    renamed = {c: f"event_{c}" for c in settled if settled[c]} | {"trial_type": "condition"}
    columns = [renamed.get(column, column) for column in header.columns]
    headings = [
        renamed.get(c, heading) for c, heading in zip(header.columns, header.headings, strict=True)
    ]
    return header._replace(columns=columns, headings=headings)


def _read_table(path: Path, taken: Collection[str]) -> list[Event]:
    header = _header(path)
    # BIDS lets trial_type be left out. A lab's table without it has it under some other name.
    if "condition" not in header.columns and not (
        path.name.endswith(bids.ENDING) or bids.is_table(path)
    ):
        raise InputError(f"{path}: the table has no column 'condition' or 'trial_type'.")
    rows, extras = list(read_rows(path, header)), _extra_columns(header, taken)
    decimal_comma = header.delimiter == ";" or times.has_decimal_commas([row.cells for row in rows])
    names = [c for c in ("file", "participant") if any(row.cells.get(c) for row in rows)]
    events = []
    for line, cells in rows:
        where = f"{path}, line {line}"
        if empty := [name for name in names if not cells[name]]:
            raise InputError(f"{where}: the {empty[0]} is missing.")
        if cells["onset"] == "n/a" and bids.is_table(path):
            log.warning("%s: the event has no onset, and is left out.", where)
            continue
        # A moment, such as a key press, has no length.
        if all(is_missing(cells.get(name, "")) for name in ("offset", "duration")):
            cells["duration"] = "0"
        condition = cells.get("condition", "")
        events.append(
            Event(
                cells.get("file", ""),
                cells.get("participant", ""),
                None if is_blank(condition) else condition,
                *times.interval(cells, where, decimal_comma),
                {name: _carried(cells[column], decimal_comma) for column, name in extras.items()},
                _seat(cells.get("seat", ""), where),
            )
        )
    return events


def _seat(cell: str, where: str) -> Seat | None:
    if is_missing(cell):
        return None
    if (seat := identifier(cell)) in SIDES:
        return seat
    if not (seat.isdecimal() and int(seat)):
        raise InputError(
            f"{where}: the seat '{cell}' is neither a number from 1 nor left or right."
        )
    return int(seat)


def _extra_columns(header: Header, taken: Collection[str]) -> dict[str, str]:
    return {
        column: f"event_{column}" if column in taken else heading
        for column, heading in zip(header.columns, header.headings, strict=True)
        if column and column not in SYNONYMS
    }


def _carried(cell: str, decimal_comma: bool) -> str | None:
    """A cell as it was typed, but with a number in the form that pandas and R read."""
    if is_blank(cell):
        return None
    if re.fullmatch(r"[-\u2212]?\d+([.,]\d+)?" if decimal_comma else r"\u2212[\d.]+", cell):
        return cell.replace(",", ".").replace("\u2212", "-")
    return cell
