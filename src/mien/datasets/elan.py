"""ELAN's tab-delimited export, as the rows of a label table."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

from mien.errors import InputError
from mien.files.tables import Row, open_table

_TIME = re.compile(r"\d+(:\d\d){2,3}([.,]\d+)?|\d+([.,]\d+)?")
_MEDIA_LINE = re.compile(r"#file:(.*?) -- ")
_TIME_HEADING = re.compile(r"(Begin Time|End Time|Duration)( - .*)?")
_FILE_HEADINGS = ("File", "File Path")


def read_elan(path: Path) -> list[Row] | None:
    """Rows of file, onset, offset, label and subject, or None if this is no export of ELAN's.

    The file is empty where the export names none.
    """
    with open_table(path) as text:
        lines = list(enumerate(csv.reader(text, delimiter="\t"), 1))
    media = [match[1] for _, cells in lines if cells and (match := _MEDIA_LINE.match(cells[0]))]
    lines = [(n, cells) for n, cells in lines if any(cells) and not cells[0].startswith("#")]
    if not lines:
        return None
    if lines[0][1][0].startswith("Begin Time - "):
        rows = list(_with_a_column_for_each_tier(path, lines[0][1], lines[1:]))
    elif _times_in(lines[0][1]):
        rows = [_with_a_tier_in_each_row(path, line, cells) for line, cells in lines]
    else:
        return None
    for _, cells in rows:
        cells["file"] = cells["file"] or (PureWindowsPath(unquote(media[0])).name if media else "")
    return rows


def _times_in(cells: list[str]) -> list[str]:
    """The times in a row of: tier, perhaps a participant, times, annotation, perhaps its file."""
    cells = [cell for cell in cells if not cell.lower().endswith(".eaf")]
    # The participant's column is there by default, and a tier's name is never a time.
    for times in (cells[2:-1], cells[1:-1]):
        if len(times) >= 2 and all(map(_TIME.fullmatch, times)):
            return times
    return []


def _interval(path: Path, line: int, times: list[str]) -> dict[str, str]:
    """Each time comes in every chosen format: hh:mm:ss.ms, seconds, or whole milliseconds."""
    clock = [time for time in times if time.count(":") == 2]
    decimal = [time.replace(",", ".") for time in times if ":" not in time and not time.isdecimal()]
    whole = [f"{int(time)}e-3" for time in times if time.isdecimal()]
    for begin_end_duration in (clock, decimal, whole):
        if len(begin_end_duration) >= 2:
            return dict(zip(("onset", "offset"), begin_end_duration, strict=False))
    raise InputError(
        f"{path}, line {line}: export the begin and end times, as hh:mm:ss.ms or ss.msec."
    )


def _with_a_tier_in_each_row(path: Path, line: int, cells: list[str]) -> Row:
    times = _times_in(cells)
    sources = [PureWindowsPath(cell).stem for cell in cells if cell.lower().endswith(".eaf")]
    own = cells[: len(cells) - len(sources)]
    participant = own[1] if len(own) - len(times) > 2 else ""
    named = {
        "file": next(iter(sources), ""),
        "label": own[-1].strip(),
        "subject": participant.strip(),
    }
    return Row(line, named | _interval(path, line, times))


def _with_a_column_for_each_tier(
    path: Path, headings: list[str], lines: list[tuple[int, list[str]]]
) -> Iterator[Row]:
    tiers = [h for h in headings if h and not (_TIME_HEADING.fullmatch(h) or h in _FILE_HEADINGS)]
    if len(tiers) != 1:
        raise InputError(f"{path}: export only the tier with the labels, not {', '.join(tiers)}.")
    for line, values in lines:
        cells = dict(zip(headings, values, strict=False))
        times = [
            cells[h] for h in cells if _TIME_HEADING.fullmatch(h) and _TIME.fullmatch(cells[h])
        ]
        named = {
            "file": PureWindowsPath(cells.get("File", "")).stem,
            "label": cells.get(tiers[0], ""),
        }
        yield Row(line, named | _interval(path, line, times))
