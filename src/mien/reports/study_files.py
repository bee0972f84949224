"""A study's tables as files for programs: pandas, R and ELAN."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import quote

import pandas as pd

from mien.files.tables import DELIMITERS, csv_text, guard
from mien.reports import study_tables
from mien.studies.analysis import CHANGE
from mien.studies.derived import SMILE_LATENCY
from mien.studies.study import Study
from mien.studies.timeline import Episode


def own_columns(study: Study, form: str) -> set[str]:
    """The columns of these results' measures, with or without a baseline, and of their events."""
    measures = [name + end for name in study.measures for end in ("", CHANGE)] + [SMILE_LATENCY]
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
    return [csv_text([study.totals[0], *map(dict.values, study.totals)], DELIMITERS[form])]


def _records(table: pd.DataFrame) -> list[Any]:
    return table.astype(object).where(table.notna(), None).to_dict("records")


def delimited(tables: Iterable[pd.DataFrame], form: str) -> Iterator[str]:
    """Tables with the same columns, as one."""
    for number, table in enumerate(tables):
        texts = {name: table[name].map(guard) for name in table.select_dtypes(["object", "string"])}
        yield (
            table.assign(**texts)
            .rename(columns=guard)
            .to_csv(sep=DELIMITERS[form], header=number == 0, index=False, lineterminator="\r\n")
        )


def episodes_text(study: Study, form: str) -> Iterator[str]:
    """Times are in seconds. `tier` names the tiers in ELAN: three for each person."""
    delimiter = DELIMITERS[form]

    def plain(text: str) -> str:
        """ELAN splits at every delimiter, quoted or not, so those are written as in a URL."""
        return re.sub(f'[{delimiter}"\r\n]', lambda match: quote(match[0]), text)

    yield csv_text([[*Episode._fields, "tier"]], delimiter)
    for timeline in study:
        tiers = {"": timeline.episodes, " blinks": timeline.blinks, " smiles": timeline.smiles}
        file, person = plain(timeline.file), timeline.person
        for kind, episodes in tiers.items():
            tier = f"{file} person {person}{kind}"
            rows = (
                [file, person, f"{onset:.3f}", f"{offset:.3f}", plain(label), confidence, tier]
                for *_, onset, offset, label, confidence in episodes
            )
            yield csv_text(rows, delimiter)
