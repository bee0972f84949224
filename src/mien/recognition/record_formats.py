"""Records as lines of text, one at a time, so that nothing need be held."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from mien.files.tables import csv_text, printable
from mien.measurements.readability import OBSTACLES
from mien.measurements.schema import ERROR, OK, Schema
from mien.recognition.record import Record

_WIDEST_FILE = 60
_UNREADABLE_WIDTH = len("()") + max(map(len, OBSTACLES))


class RecordFormat(NamedTuple):
    """`separator` stands between two records."""

    header: str
    line: Callable[[Record], str]
    separator: str = ""
    footer: str = ""


def _delimited(delimiter: str, schema: Schema, _: Sequence[str]) -> RecordFormat:
    return RecordFormat(
        csv_text([schema.names], delimiter),
        lambda record: csv_text([map(record.get, schema.names)], delimiter),
    )


def _json_lines(schema: Schema, _: Sequence[str]) -> RecordFormat:
    blank = dict.fromkeys(schema.names)
    return RecordFormat("", lambda record: json.dumps({**blank, **record}) + "\n")


def _json(schema: Schema, _: Sequence[str]) -> RecordFormat:
    blank = dict.fromkeys(schema.names)
    return RecordFormat("[\n", lambda record: json.dumps({**blank, **record}), ",\n", "\n]\n")


def _table(schema: Schema, files: Sequence[str]) -> RecordFormat:
    file_width = min(max(map(len, ["file", *files])), _WIDEST_FILE)
    classes = schema.columns[schema.names.index("label")].choices
    label_width = max(_UNREADABLE_WIDTH, *map(len, classes))

    def start(file: str, time: str, person: object) -> str:
        return f"{file:{file_width}}  " + (f"{time:>9}  {person:>6}  " if schema.video else "")

    def line(record: Record) -> str:
        time, person = record.get("time"), record.get("person")
        text = start(
            record["file"], "" if time is None else f"{time:.3f}", "" if person is None else person
        )
        if record["status"] == OK:
            label, confidence = record["label"], f"{record['confidence']:.0%}"
            if not record["readable"]:
                label, confidence = f"({record['obstacle']})", ""
            box = "{x}, {y}, {width}, {height}".format_map(record)
            text += f"{record['face']:>4}  {label:{label_width}}  {confidence:>10}  {box}"
        else:
            text += f"error: {record['message']}" if record["status"] == ERROR else "no face"
        return printable(text) + "\n"

    header = f"face  {'label':{label_width}}  confidence  x, y, width, height\n"
    return RecordFormat(start("file", "time", "person") + header, line)


FORMATS: dict[str, Callable[[Schema, Sequence[str]], RecordFormat]] = {
    "table": _table,
    "csv": partial(_delimited, ","),
    "tsv": partial(_delimited, "\t"),
    "jsonl": _json_lines,
    "json": _json,
}
