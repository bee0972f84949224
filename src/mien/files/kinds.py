"""The kinds of file that mien writes, and the one rule by which it knows them again.

A table is known by its first columns, and any other file by a mark. An output may replace an
earlier one of its kind, unless that has a column which mien would not have written.
"""

import csv
import mmap
import os
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain, groupby
from pathlib import Path
from typing import NamedTuple

from mien.errors import MienError, known_name
from mien.files.tables import holds_json, json_records, open_table

ANNOTATION_MARK, PLOT_MARK = "Annotated by mien", "Plotted by mien"
_DELIMITED = {".csv": "csv", ".tsv": "tsv"}
_JSON_LINES = {".jsonl": "jsonl", ".ndjson": "jsonl"}


class Layout(NamedTuple):
    """The columns that a table begins with, and others that come later in such a table."""

    start: list[str]
    later: list[str]

    @classmethod
    def of(cls, start: str, later: str = "") -> "Layout":
        return cls(start.split("|"), later.split("|") if later else [])


@dataclass(frozen=True)
class OutputKind:
    """`formats` gives the format for each suffix that such a file may have, where "" is none.

    A table has one of the `layouts`, and perhaps any of the `columns`. Its first run of columns
    that match `series` has one for each class or feature. Any other file has the `mark` somewhere
    in it or, if it is a zip, in its `marked_member`.
    """

    name: str
    formats: Mapping[str, str]
    layouts: tuple[Layout, ...] = ()
    series: str = ""
    columns: frozenset[str] = frozenset()
    mark: str = ""
    marked_member: str = ""

    def format_of(self, path: str | os.PathLike[str], asked: str | None = None) -> str:
        """The format that a name calls for. Only plain text, or no suffix, leaves a choice."""
        suffix = Path(path).suffix.lower()
        if suffix not in self.formats:
            *others, last = filter(None, self.formats)
            allowed = f"{', '.join(others)} or {last}" if others else last
            raise MienError(f"{path}: the name of {self.name} must end in {allowed}.")
        if asked is None:
            return self.formats[suffix]
        asked = known_name(dict.fromkeys(self.formats.values()), asked, "format")
        if suffix not in ("", ".txt") and asked != self.formats[suffix]:
            raise MienError(f"{path}: a {suffix} file cannot hold the format '{asked}'.")
        return asked

    def having(self, columns: Iterable[str]) -> "OutputKind":
        """The same kind, for an output that may have these columns too."""
        return replace(self, columns=self.columns.union(columns))

    def made(self, path: Path) -> bool:
        """Whether a file began as an output of this kind."""
        if not self.mark:
            return self._layout_of(first_columns(path)) is not None
        try:
            if self.marked_member:
                with zipfile.ZipFile(path) as archive, archive.open(self.marked_member) as member:
                    return self.mark.encode() in member.read(1024)
            with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as m:
                return m.find(self.mark.encode()) >= 0
        except Exception:  # A file of another kind may fail to open in any way.
            return False

    def added_column(self, path: Path) -> str | None:
        """A column of an earlier output that someone else added. It may be nameless."""
        if self.mark or not (layout := self._layout_of(first := first_columns(path))):
            return None
        runs = groupby(first, lambda name: bool(self.series and re.fullmatch(self.series, name)))
        series = next(([*run] for is_series, run in runs if is_series), [])
        known = {*self.columns, *layout.start, *layout.later, *series}
        known |= {f"{name}_change" for name in series}
        try:
            return next((n for names in _columns(path) for n in names if n not in known), None)
        except MienError:
            return ""

    def _layout_of(self, names: list[str]) -> Layout | None:
        return next((each for each in self.layouts if names[: len(each.start)] == each.start), None)


def first_columns(path: Path) -> list[str]:
    """A table's headings, or nothing if it is no table."""
    try:
        return next(_columns(path), [])
    except (OSError, MienError, zipfile.BadZipFile):
        return []


def _columns(path: Path) -> Iterator[list[str]]:
    """The headings of a table in any format that mien writes, and then those of later rows."""
    if path.suffix.lower() == ".npz":
        with zipfile.ZipFile(path) as arrays:
            yield [name.removesuffix(".npy") for name in arrays.namelist()]
        return
    if holds_json(path):
        yield from (list(record) for _, record in json_records(path))
        return
    with open_table(path) as text:
        first = text.readline()
        if not (start := re.match(r'"?\w+"?([,;\t])', first)):
            yield re.split(r"  +", first.strip())
            return
        rows = csv.reader(chain([first], text), delimiter=start[1])
        yield (headings := next(rows))
        yield from ([""] for row in rows if any(row[len(headings) :]))


RESULTS = OutputKind(
    "a file of results",
    _DELIMITED | _JSON_LINES | {".json": "json", ".txt": "table", "": "csv"},
    (
        Layout.of("file|status|face"),
        Layout.of("file|status|frame|time|person|face", "duration"),
        Layout.of("file|face|label|confidence|x, y, width, height"),
        Layout.of("file|time|person|face|label|confidence|x, y, width, height"),
    ),
    series="p_.+",
)
SUMMARY = OutputKind(
    "a summary",
    {".json": "json", ".txt": "table"} | _DELIMITED | {"": "csv"},
    (
        Layout.of(
            "file|person|first_seen|last_seen|seconds_seen|readable_share",
            "relative_to_neutral|length|coverage|damage",
        ),
        Layout.of("file|person|participant|condition|onset|offset|coverage", "left_out|seat"),
        Layout.of("file|person|length, s|seen, s|coverage %", "remark"),
        Layout.of("participant|person|condition|onset|offset|coverage %", "left out"),
    ),
    series="(p|seconds)_(?!seen$).+",
)
EPISODES = OutputKind(
    "a table of episodes",
    _DELIMITED | {"": "csv", ".txt": "csv"},
    (Layout.of("file|person|onset|offset|label|confidence|tier"),),
)
FRAMES = OutputKind(
    "a table of frames",
    _DELIMITED | {"": "csv"},
    (
        Layout.of(
            "file|person|frame|time|readable|participant|condition|onset|time_in_event",
            "left_out|seat",
        ),
        Layout.of("file|person|frame|time|readable"),
    ),
    series="p_.+",
)
FEATURE_TABLE = OutputKind(
    "a table of features",
    {".npz": "npz"} | _DELIMITED,
    (
        Layout.of("file|label|subject|f0"),
        Layout.of("file|frame|time|person|face|x|y|width|height|f0"),
        Layout.of("features|files|labels|subjects|no_face", "frames|times|people|faces|boxes"),
    ),
    series=r"f\d+",
)
COMPARISON_ROWS = OutputKind(
    "a comparison's rows", _JSON_LINES | {"": "jsonl"}, (Layout.of("method|protocol"),)
)
PREDICTIONS = OutputKind(
    "a table of predictions",
    _DELIMITED,
    (Layout.of("file|subject|fold|truth|label"),),
    series="p_.+",
)
_TABLES = PREDICTIONS, RESULTS, SUMMARY, EPISODES, FRAMES, FEATURE_TABLE, COMPARISON_ROWS

MODEL_FILE = OutputKind(
    "a model",
    dict.fromkeys((".mien", ".zip", ""), "model"),
    mark='"format": "mien-model"',
    marked_member="model.json",
)
REPORT = OutputKind("a report", {".html": "html", ".htm": "html"}, mark="<footer>Made with mien ")
PLOT = OutputKind("a plot", {".png": "png", ".pdf": "pdf", ".svg": "svg"}, mark=PLOT_MARK)
ANNOTATED_COPY = OutputKind(
    "an annotated copy",
    {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".mp4": "mp4"},
    mark=ANNOTATION_MARK,
)


def began_as_our_table(path: Path) -> bool:
    """Whether a table is one of mien's, even with columns added, moved or, in results, deleted."""
    columns = {*first_columns(path)}
    starts = (layout.start for kind in _TABLES for layout in kind.layouts)
    return "face_score" in columns or any(columns.issuperset(start) for start in starts)
