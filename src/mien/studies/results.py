"""Read back the records that `mien predict` wrote, even after a spreadsheet has saved them."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from mien.datasets.classes import class_name
from mien.errors import InputError
from mien.files.output import StrPath
from mien.files.tables import (
    MISSING,
    Header,
    MissingColumnError,
    holds_json,
    json_records,
    open_table,
    read_header,
)
from mien.jobs import batches, read_ahead
from mien.measurements.measurement import PROBABILITY_PREFIX
from mien.measurements.position import landmarks

Results = StrPath | Iterable[Mapping[str, Any]]
Wanted = Callable[[str], bool]

REQUIRED = ("file", "status", "time", "person", "width", "height")
TEXT_COLUMNS = ("file", "status", "message", "readable", "obstacle", "model")
# Only results without the column "readable" need these.
LANDMARKS = landmarks.names
_ROWS_OF_A_TABLE, _ROWS_OF_OBJECTS = 25_000, 5000
_MISSING = [*MISSING, *map(str.upper, MISSING), "NaN"]


class Source(NamedTuple):
    """Records in chunks, whose index is each one's number: its line, in a file."""

    name: str
    counted_in: str
    chunks: Iterator[pd.DataFrame]

    def where(self, number: object) -> str:
        return f"{self.name}, {self.counted_in} {number}"


def open_results(results: Results, wanted: Wanted) -> Source:
    """The `wanted` columns, as far as the results have them, unchecked."""
    if not isinstance(results, str | os.PathLike):
        # Copies, since an iterator may fill one dictionary again and again.
        return Source(
            "The results", "record", _of_objects(enumerate(map(dict, results), 1), wanted)
        )
    path = Path(results)
    with open_table(path) as text:
        start = text.read(4096)
    if form := holds_json(path):
        counted_in = "record" if form == "list" else "line"
        return Source(str(path), counted_in, _of_objects(json_records(path), wanted))
    try:
        header = read_header(path, REQUIRED)
    except MissingColumnError as error:
        if error.column != "time":
            raise
        raise InputError(f"{error} Only the results of videos can be summarised.") from error
    decimal = "," if header.delimiter != "," and re.search(r"\d,\d", start) else "."
    # On the main thread, pandas would take Ctrl-C for a fault of the file's.
    return Source(str(path), "line", read_ahead(_of_table(path, header, decimal, wanted)))


def _of_objects(
    numbered: Iterable[tuple[int, Mapping[str, Any]]], wanted: Wanted
) -> Iterator[pd.DataFrame]:
    for batch in batches(numbered, _ROWS_OF_OBJECTS):
        numbers, records = zip(*batch, strict=True)
        names = [
            name
            for name in dict.fromkeys(chain.from_iterable(records))
            if isinstance(name, str) and wanted(name)
        ]
        columns = {name: [record.get(name) for record in records] for name in names}
        yield pd.DataFrame(columns, list(numbers), dtype=object)


def _of_table(path: Path, header: Header, decimal: str, wanted: Wanted) -> Iterator[pd.DataFrame]:
    # A class keeps its spelling, which the names of columns do not.
    names = [
        PROBABILITY_PREFIX + class_name(heading[len(PROBABILITY_PREFIX) :])
        if name.startswith(PROBABILITY_PREFIX)
        else name or f"unnamed {place}"
        for place, (name, heading) in enumerate(zip(header.columns, header.headings, strict=True))
    ]
    idle = LANDMARKS if "readable" in names else ()
    used = {
        name: heading
        for name, heading in zip(names, header.headings, strict=True)
        if heading and wanted(name) and name not in idle
    }
    texts = [name for name in used if name in TEXT_COLUMNS]
    # Where files were joined, their headings come again, and must not turn numbers into text.
    missing = {name: [*_MISSING, heading] for name, heading in used.items() if name not in texts}
    is_joined = False
    try:
        with open_table(path) as text:
            for _ in range(header.line - 1):
                text.readline()
            for chunk in pd.read_csv(
                text,
                sep=header.delimiter,
                skipinitialspace=True,
                decimal=decimal,
                header=0,
                names=names,
                usecols=list(used),
                index_col=False,
                dtype=dict.fromkeys(texts, "category"),
                keep_default_na=False,
                na_values=missing,
                skip_blank_lines=False,
                low_memory=False,
                chunksize=_ROWS_OF_A_TABLE,
            ):
                if not is_joined and (
                    is_joined := used["status"] in chunk["status"].cat.categories
                ):
                    _check_same_headings(path, header)
                yield chunk.set_axis(chunk.index + header.line + 1)
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"{path}: this is not a CSV table ({str(error).strip()}).") from error


def _check_same_headings(path: Path, header: Header) -> None:
    """Files that were joined end to end must have had the same columns."""
    with open_table(path) as text:
        for number, line in enumerate(text, 1):
            cells = [cell.strip(' "\r\n\ufeff') for cell in line.split(header.delimiter, 2)[:2]]
            if (
                cells == header.headings[:2]
                and line.count(header.delimiter) != len(header.headings) - 1
            ):
                raise InputError(
                    f"{path}, line {number}: results with other columns were joined on here, so "
                    "run predict again on all the recordings with the same version and model."
                )
