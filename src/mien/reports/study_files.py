"""A study's tables as files for programs: pandas, R and ELAN."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from typing import Any
from urllib.parse import quote

import pandas as pd

from mien.files.tables import csv_text
from mien.reports import study_tables
from mien.studies import Episode, Study
from mien.studies.event_table import CHANGE

_DELIMITERS = {"csv": ",", "tsv": "\t"}


def own_columns(study: Study, form: str) -> set[str]:
    """The columns of these results' measures, with or without a baseline, and of their events."""
    measures = [name + end for name in study.measures for end in ("", CHANGE)]
    if form == "table":
        return {*map(study_tables.measure_title, measures), *study.classes}
    return {*measures, *(study.events if study.has_events else ())}


def summary_text(study: Study, form: str) -> Iterable[str]:
    """The events' table or, without events, the totals."""
    if form == "table":
        table = (
            study_tables.events(study)
            if study.has_events
            else study_tables.totals(study.totals, study.classes)
        )
        return [table.text() + "\n"]
    if form == "json":
        return [
            json.dumps(_records(study.events) if study.has_events else study.totals, indent=2)
            + "\n"
        ]
    if study.has_events:
        return delimited([study.events], form)
    return [csv_text([study.totals[0], *map(dict.values, study.totals)], _DELIMITERS[form])]


def _records(table: pd.DataFrame) -> list[Any]:
    return table.astype(object).where(table.notna(), None).to_dict("records")


def delimited(tables: Iterable[pd.DataFrame], form: str) -> Iterator[str]:
    """Tables with the same columns, as one. This is several times as fast as pandas' own writer."""
    delimiter = _DELIMITERS[form]
    for number, table in enumerate(tables):
        if number == 0:
            yield csv_text([table.columns], delimiter)
        runs: list[list[str]] = []
        for are_floats, run in groupby(table.dtypes.items(), lambda pair: pair[1].kind == "f"):
            names = [name for name, _ in run]
            if are_floats:
                runs.append(_float_cells(table[names], delimiter))
            else:
                runs += [_text_cells(table[name], delimiter) for name in names]
        yield "".join(delimiter.join(cells) + "\r\n" for cells in zip(*runs, strict=True))


def _float_cells(table: pd.DataFrame, delimiter: str) -> list[str]:
    pattern = delimiter.join(["%.12g"] * table.shape[1])
    return [(pattern % tuple(row)).replace("nan", "") for row in table.to_numpy().tolist()]


def _text_cells(column: pd.Series, delimiter: str) -> list[str]:
    indices, distinct = pd.factorize(column)
    # Whole numbers and truth values need no quoting, and may be as many as the rows.
    is_text = not pd.api.types.is_numeric_dtype(column)
    cells = [
        csv_text([[cell]], delimiter).removesuffix("\r\n") if is_text else str(cell)
        for cell in distinct
    ]
    cells.append("")
    return [cells[index] for index in indices.tolist()]


def episodes_text(study: Study, form: str) -> Iterator[str]:
    """Times are in seconds. `tier` names each person's tier in ELAN."""
    delimiter = _DELIMITERS[form]

    def plain(text: str) -> str:
        """ELAN splits at every delimiter, quoted or not, so those are written as in a URL."""
        return re.sub(f'[{delimiter}"\r\n]', lambda match: quote(match[0]), text)

    yield csv_text([[*Episode._fields, "tier"]], delimiter)
    for file, person, onset, offset, label, confidence in chain.from_iterable(
        t.episodes for t in study
    ):
        times, tier = (f"{onset:.3f}", f"{offset:.3f}"), f"{plain(file)} person {person}"
        yield csv_text([[plain(file), person, *times, plain(label), confidence, tier]], delimiter)
