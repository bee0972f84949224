"""Tables as spreadsheets save them, and CSV that is safe to open in one."""

import csv
import io
import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from mien.errors import InputError

TEXT_SUFFIXES = (".csv", ".tsv", ".tab", ".txt")
SPREADSHEET_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")
_BLANK = ("", "n/a", "#n/a", "#div/0!", "#value!", "#ref!", "#name?")
MISSING = (*_BLANK, "na", "nan", "null")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")
_HEADER_LINES = 20
DELIMITERS = {"csv": ",", "tsv": "\t"}
_END = "\x03end of table"

# For each column, the other headings that it goes by, with spaces between them.
Synonyms = Mapping[str, str]


class MissingColumnError(InputError):
    """A table lacks a column that it needs."""

    def __init__(self, path: Path, column: str) -> None:
        super().__init__(f"{path}: the table has no column '{column}'.")
        self.column = column


class Row(NamedTuple):
    line: int
    cells: dict[str, str]


class Header(NamedTuple):
    """The line of a table's headings, its delimiter, and each column's name and typed heading."""

    line: int
    delimiter: str
    columns: list[str]
    headings: list[str]


def is_blank(cell: str) -> bool:
    """Whether a cell has no name. NA may be one: someone's initials, or negative affect."""
    return cell.lower() in _BLANK


def is_missing(cell: str) -> bool:
    """Whether a cell has no number."""
    return cell.lower() in MISSING


def _is_formula(text: str) -> bool:
    return text.lstrip("' ").startswith(_FORMULA_STARTS) and not _NEGATIVE_NUMBER.fullmatch(text)


def guard(cell: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{cell}" if isinstance(cell, str) and _is_formula(cell) else cell


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _is_formula(cell) else cell


def printable(text: str) -> str:
    """Text that cannot steer a terminal: control characters are shown as escapes."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], text)


def csv_text(rows: Iterable[Iterable[object]], delimiter: str = ",") -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(map(guard, row) for row in rows)
    return text.getvalue()


def _squashed(heading: str) -> str:
    """A heading's letters and digits, without a unit of seconds after them."""
    return re.sub(r"[(\[](s|sec|seconds)[)\]]$|[\W_]", "", heading.strip().lower())


def _columns(headings: list[str], synonyms: Synonyms) -> list[str]:
    """Headings in lower case with underscores. A synonym stands in only for an absent column."""
    plain = [re.sub(r"[\s_-]+", "_", heading.strip().lower()) for heading in headings]
    columns = list(plain)
    for column, words in synonyms.items():
        others = {_squashed(word) for word in (column, *words.split())}
        for index, heading in enumerate(headings):
            if column not in plain and _squashed(heading) in others:
                columns[index] = column
    return columns


@contextmanager
def open_table(path: Path) -> Iterator[TextIO]:
    """A table's text. Whatever goes wrong in reading it becomes an error that names the file."""
    if path.suffix.lower() in SPREADSHEET_SUFFIXES:
        raise InputError(f"{path}: mien does not read spreadsheets, so save it as 'CSV UTF-8'.")
    try:
        with path.open(encoding="utf-8-sig", newline="") as text:
            yield text
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: this is not UTF-8 text, so save it as 'CSV UTF-8'.") from error
    except csv.Error as error:
        raise InputError(f"{path}: this is not a CSV table ({error}).") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error


def holds_json(path: Path) -> str:
    """For JSON Lines "lines", for a JSON list "list", and for any other table nothing."""
    with open_table(path) as text:
        return {"{": "lines", "[": "list"}.get(text.read(4096).lstrip()[:1], "")


def json_records(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each record of JSON Lines with its line, or of a JSON list with its number, lazily."""
    import ijson

    is_list, number = holds_json(path) == "list", 0
    with open_table(path) as text:
        try:
            if is_list:
                text.buffer.seek(text.buffer.read(4096).index(b"["))
                items = ijson.items(text.buffer, "item", multiple_values=True, use_float=True)
                for number, record in enumerate(items, 1):
                    yield number, dict(record)
                return
            for number, line in enumerate(text, 1):
                if line.strip():
                    yield number, dict(json.loads(line.lstrip("\ufeff")))
        except UnicodeDecodeError:
            raise
        except (ValueError, TypeError, RecursionError, ijson.JSONError) as error:
            where = f"after record {number}" if is_list else f"line {number}"
            raise InputError(f"{path}, {where}: this is not a whole JSON record.") from error


def read_header(path: Path, required: Collection[str], synonyms: Mapping[str, str] = {}) -> Header:
    """The line with most of the `required` columns, which may follow a title."""
    with open_table(path) as text:
        lines = list(islice(text, _HEADER_LINES))
        if not any(map(str.strip, lines)):
            raise InputError(f"{path}: the table is empty.")
        candidates = []
        for number, line in enumerate(lines, 1):
            for delimiter in ",;\t|":
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
                headings = [unguard(cell.strip()) for cell in cells]
                candidates.append(Header(number, delimiter, _columns(headings, synonyms), headings))
    header = max(candidates, key=lambda each: len({*each.columns} & {*required}))
    if missing := [name for name in required if name not in header.columns]:
        if any(f"{missing[0]}ms" in map(_squashed, each.headings) for each in candidates):
            raise InputError(f"{path}: its times are in milliseconds, so give them as seconds.")
        raise MissingColumnError(path, missing[0])
    if twice := [name for name in header.columns if name and header.columns.count(name) > 1]:
        raise InputError(f"{path}: more than one column could be '{twice[0]}', so rename one.")
    return header


def _records(
    path: Path, lines: Iterable[str], delimiter: str, start: int
) -> Iterator[tuple[int, list[str]]]:
    """Each row with its first line. An open quote would swallow all later rows, and our last."""
    reader = csv.reader(chain(lines, [_END]), delimiter=delimiter, skipinitialspace=True)
    line = start + 1
    for row in reader:
        if row == [_END]:
            return
        has_swallowed_rows = any("\n" in c and c.count(delimiter) >= len(row) - 1 > 0 for c in row)
        if has_swallowed_rows or (row and row[-1].endswith(_END)):
            raise InputError(f"{path}, line {line}: a quotation mark is never closed in its cell.")
        yield line, row
        line = start + reader.line_num + 1


def read_rows(path: Path, header: Header) -> Iterator[Row]:
    """The rows below the header, lazily, without empty ones or repeats of the header."""
    width = len(header.columns)
    with open_table(path) as text:
        for line, row in _records(
            path, islice(text, header.line, None), header.delimiter, header.line
        ):
            cells = [unguard(cell.strip().lstrip("\ufeff")) for cell in row]
            if any(cells[width:]):
                raise InputError(f"{path}, line {line}: there are more cells than columns.")
            if any(cells) and cells != header.headings:
                cells += [""] * (width - len(cells))
                yield Row(line, dict(zip(header.columns, cells, strict=False)))
