"""ELAN's exports, delimited by tabs or commas, as the rows of a label table."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import combinations, product
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from mien.errors import InputError
from mien.files.tables import Row, open_table
from mien.media import is_video

# The ways in which ELAN writes a time, in the order of its columns.
_CLOCK, _SECONDS, _MILLISECONDS, _FRAMES = _FORMATS = (
    r"\d+:\d\d:\d\d[.,]\d+",
    r"\d+[.,]\d+",
    r"\d+",
    r"\d+(:\d\d){3}",
)
_TIME = re.compile("|".join(_FORMATS))
_MEDIA = re.compile(r"#(?:file:/*(?=/))?(.*?) -- offset: (-?\d+)")
_TIME_HEADING = re.compile(r"(Begin Time|End Time|Duration) - .*")
_FILE_HEADINGS = ("File", "File Path")


class _Line(NamedTuple):
    """An annotation's cells, with the video that it is of and the second at which that begins."""

    number: int
    cells: list[str]
    file: str
    origin: float


class _Layout(NamedTuple):
    """Rows have `start` names, and then `kinds` times (begin, end, duration) in each format."""

    start: int
    kinds: int
    formats: tuple[str, ...]

    @property
    def stop(self) -> int:
        return self.start + self.kinds * len(self.formats)

    def interval(self, cells: Sequence[str]) -> tuple[float, float] | None:
        """The row's begin and end, if its times fit this layout and agree with each other."""
        times, count = cells[self.start : self.stop], len(self.formats)
        if len(cells) <= self.stop or not all(map(re.fullmatch, self.formats * self.kinds, times)):
            return None
        readings = [
            [_seconds(time) for time in times[place::count]]
            for place, form in enumerate(self.formats)
            if form != _FRAMES
        ]
        begin, end, *_ = readings[0]
        expected = begin, end, end - begin
        agree = all(
            abs(a - b) < 0.002 for each in readings for a, b in zip(each, expected, strict=False)
        )
        return (begin, end) if agree and begin < end else None


def _seconds(time: str) -> float:
    if time.isdecimal():
        return float(time) / 1000
    return sum(
        60**n * float(part) for n, part in enumerate(time.replace(",", ".").split(":")[::-1])
    )


def is_elan_heading(heading: str) -> bool:
    return bool(_TIME_HEADING.fullmatch(heading))


def read_elan(path: Path) -> list[Row] | None:
    """Rows of file, onset, offset, label and subject, or None if this is no export of ELAN's.

    The file is empty where the export names none.
    """
    if path.suffix.lower() == ".eaf":
        raise InputError(f"{path}: export its tier from ELAN as tab-delimited text, and name that.")
    lines = _lines(path)
    if (first := next(lines, None)) is None:
        return None
    if is_elan_heading(first.cells[0]):
        tiers = [
            h for h in first.cells if h and not (_TIME_HEADING.fullmatch(h) or h in _FILE_HEADINGS)
        ]
        if len(tiers) != 1:
            raise InputError(
                f"{path}: export only the tier with the labels, and no descriptions, not "
                f"{', '.join(tiers)}."
            )
        return _rows(path, [*lines])
    has_times = sum(bool(_TIME.fullmatch(cell)) for cell in first.cells[:4]) >= 2
    return _rows(path, [first, *lines]) if has_times else None


def _lines(path: Path) -> Iterator[_Line]:
    """Each line with several cells. The lines above it, or its last cells, name its recording."""
    file, origin, is_after_rows = "", 0.0, False
    with open_table(path) as text:
        for number, line in enumerate(text, 1):
            line = line.rstrip("\r\n")
            # With tabs, ELAN quotes nothing, so a quotation mark is part of the value.
            cells = line.split("\t") if "\t" in line else next(csv.reader([line]), [])
            cells = [cell.strip() for cell in cells]
            note = cells[0].strip('"') if cells and not any(cells[1:]) else None
            if note is None and any(cells):
                source = next((cell for cell in reversed(cells) if _is_eaf(cell)), None)
                own = file or (source[: -len(".eaf")] if source else "")
                yield _Line(number, [c for c in cells if not _is_eaf(c)], own, origin)
                is_after_rows = True
            elif note:
                if is_after_rows:
                    file, origin, is_after_rows = "", 0.0, False
                if _is_eaf(note):
                    file = note.removeprefix("#")[: -len(".eaf")]
                elif (media := _MEDIA.match(note)) and is_video(media[1]) and not is_video(file):
                    file, origin = unquote(media[1]), int(media[2]) / 1000


def _is_eaf(cell: str) -> bool:
    return cell.lower().endswith(".eaf")


def _rows(path: Path, lines: list[_Line]) -> list[Row]:
    """A name or a value can look like a time, so all the rows together settle the layout."""
    subsets = [each for count in (1, 2, 3, 4) for each in combinations(_FORMATS, count)]
    layouts = [
        _Layout(*each) for each in product((0, 1, 2), (2, 3), subsets) if each[2] != (_FRAMES,)
    ]
    rows = []
    for line in lines:
        if not (layouts := [each for each in layouts if each.interval(line.cells)]):
            raise InputError(
                f"{path}, line {line.number}: export the begin and end times, as hh:mm:ss.ms or "
                "ss.msec, and do not edit them."
            )
    # A participant's number would be the same begin in every row.
    ranks = {
        each: (each.stop - each.start, len({line.cells[each.start] for line in lines}))
        for each in layouts
    }
    layout, *rivals = (each for each in layouts if ranks[each] == max(ranks.values()))
    if lines and rivals:
        raise InputError(f"{path}: its columns can be read in two ways, so export hh:mm:ss.ms too.")
    for number, cells, file, origin in lines:
        onset, offset = (f"{origin + time:.3f}" for time in layout.interval(cells) or ())
        # A vocabulary's description may follow the value.
        named = {"file": file, "label": cells[layout.stop], "onset": onset, "offset": offset}
        rows.append(Row(number, named | {"subject": cells[1] if layout.start == 2 else ""}))
    return rows
