"""Times and intervals as people type them in tables."""

import math
import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from statistics import median

from mien.errors import InputError, MienError
from mien.files.tables import is_missing

# From a start to an end, in seconds.
Stretch = tuple[float, float]

LONGEST_SECONDS = 10**7
_HOUR, _DAY = 3600, 86_400
# An event that is this many times as long as its recording is in some other unit.
_FAR = 3
# So are events that mostly end this far past it, or that cover this many later ones.
_VERY_FAR, _MOST_AT_ONCE = 100, 20
# No video tells events apart that are fewer seconds apart than this.
_SHORTEST_GAP = 0.005
_FEWEST_MILLISECONDS = 99
# The other headings that each column goes by.
HEADINGS = {
    "onset": "start begin from start_time begin_time onset_time onset_s start_s onset_sec",
    "offset": "end stop to end_time stop_time offset_time offset_s end_s offset_sec",
    "duration": "dur length duration_s duration_sec",
}
_CLOCK = re.compile(r"(?:(\d+):)?(\d+):([0-5]?\d(?:\.\d*)?)")
_SECONDS = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?) ?(?:s|sec)?", re.IGNORECASE)
# 1,500 is one and a half in much of the world, and fifteen hundred in the rest.
_TWO_READINGS = re.compile(r"[1-9]\d{0,2},\d{3}")


def seconds(cell: str, name: str, where: str, decimal_comma: bool = False) -> float:
    """A time typed as seconds or as [h:]mm:ss. `decimal_comma` says that 1,500 is 1.5."""
    if _TWO_READINGS.fullmatch(cell) and not decimal_comma:
        raise InputError(f"{where}: the comma in the {name} '{cell}' could mean two things.")
    text = cell.replace(",", ".")
    if clock := _CLOCK.fullmatch(text):
        value = 3600 * float(clock[1] or 0) + 60 * float(clock[2]) + float(clock[3])
    elif plain := _SECONDS.fullmatch(text):
        value = float(plain[1])
    elif is_missing(cell):
        raise InputError(f"{where}: the {name} is missing.")
    else:
        raise InputError(f"{where}: the {name} '{cell}' is neither seconds nor [h:]mm:ss.")
    if abs(value) > LONGEST_SECONDS:
        raise InputError(f"{where}: the {name} '{cell}' is too long to be seconds.")
    return value


def stretch(given: str | Stretch, name: str) -> Stretch:
    """A stretch of seconds that is typed as START..END, or is given as two numbers."""
    ends = given.split("..") if isinstance(given, str) else given
    try:
        start, end = (seconds(str(each).strip(), "time", name) for each in ends)
    except (TypeError, ValueError):
        start = end = 0
    if start >= end:
        raise MienError(f"{name} takes seconds as START..END, such as 0..3, not {given!r}.")
    return start, end


def condition_or_stretch(given: str | Stretch, name: str) -> str | Stretch:
    """Text is a condition's name, unless it is two times with dots between them."""
    is_name = isinstance(given, str) and not re.fullmatch(r"[-+\d\s:.,]*\.\.[-+\d\s:.,]*", given)
    return given if is_name else stretch(given, name)


def has_decimal_commas(rows: list[dict[str, str]]) -> bool:
    """Whether some time in these rows has a comma that can only be a decimal one."""
    cells = (row.get(name, "") for row in rows for name in HEADINGS)
    return any(
        re.fullmatch(r"[\d:]+,\d+", cell) and not _TWO_READINGS.fullmatch(cell) for cell in cells
    )


def interval(cells: Mapping[str, str], where: str, decimal_comma: bool) -> tuple[float, float]:
    """A row's onset and offset, where it may give a duration in place of the offset."""
    onset = seconds(cells["onset"], "onset", where, decimal_comma)
    ends = [
        seconds(cells[name], name, where, decimal_comma) + (onset if name == "duration" else 0)
        for name in ("offset", "duration")
        if not is_missing(cells.get(name, ""))
    ]
    if not ends:
        raise InputError(f"{where}: there is neither an offset nor a duration.")
    if abs(ends[0] - ends[-1]) > 0.1:
        raise InputError(f"{where}: the onset and the duration do not add up to the offset.")
    if ends[0] < onset:
        raise InputError(f"{where}: the interval ends before it begins.")
    return onset, round(ends[0], 9)


def check_are_seconds(table: str, intervals: Sequence[Stretch], length: float) -> None:
    """Refuse one recording's intervals if they cannot be seconds of `length` seconds of video."""
    if intervals and length and (unit := _other_unit(intervals, length)):
        raise InputError(
            f"{table}: its times run to {max(end for _, end in intervals):g} in {length:.1f} s of "
            f"video, so they look like {unit}: give them as seconds from the recording's start."
        )


def _other_unit(intervals: Sequence[Stretch], length: float) -> str | None:
    """Some events may run past the end of a recording, but not most, nor may all come at once."""
    onsets, ends = sorted({onset for onset, _ in intervals}), [end for _, end in intervals]
    duration = median(end - onset for onset, end in intervals)
    gap = median([later - earlier for earlier, later in pairwise(onsets)] or [math.inf])
    if onsets[0] > max(length, _HOUR) and max(ends) < 2 * onsets[0]:
        return "times of day"
    if min(ends) > _FAR * length and all(time % 60 == 0 for time in (*onsets, *ends)):
        return "milliseconds, or minutes that a spreadsheet took for hours"
    has_long_decimals = any(round(time, 3) != time for time in (*onsets, *ends))
    # Typed as 0:03, three seconds are kept as 0.00003 of a day or, if taken for minutes, 0.002.
    is_at_once = gap < _SHORTEST_GAP or max(ends) < _FAR * length * 60 / _DAY
    if has_long_decimals and onsets[-1] < 1 and is_at_once:
        return "a spreadsheet's fractions of a day"
    are_piled_up = len(onsets) > 2 and duration > _MOST_AT_ONCE * gap
    is_too_long = duration > max(_FAR * length, _FEWEST_MILLISECONDS)
    if is_too_long or median(ends) > _VERY_FAR * length or are_piled_up:
        return "milliseconds"
    return None
