"""What a measurement is, and the list of those that every record has."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from mien.errors import MienError
from mien.measurements.batch import FaceBatch

Values = Mapping[str, Sequence[Any] | np.ndarray]
Measure = Callable[[FaceBatch], Values]

PROBABILITY_PREFIX = "p_"


@dataclass(frozen=True)
class Column:
    """One field of a record. Files, the HTTP schema, the manual and summaries all follow from it.

    Parameters
    ----------
    name
        Its heading.
    type
        float, int, bool or str. Any value may also be None.
    meaning
        What it holds, in a sentence.
    decimals
        How many of a float's decimals a record keeps.
    limits
        The least and the greatest value of a number, if it has such.
    choices
        The only values of a text, if they are few.
    averaged
        Whether `mien summarize` gives its mean over each event.

    Examples
    --------
    >>> mien.Column("brightness", float, "The mean grey level.", decimals=1).cell(101.26)
    101.3
    """

    name: str
    type: type
    meaning: str
    _: KW_ONLY
    decimals: int = 4
    limits: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()
    averaged: bool = False

    def cell(self, value: Any) -> Any:
        """A value as a record holds it: plain, rounded, and None in place of NaN."""
        if value is None or value != value:
            return None
        # Adding zero turns -0.0 into 0.0.
        return round(float(value), self.decimals) + 0.0 if self.type is float else self.type(value)


@dataclass(frozen=True)
class Measurement:
    """Some columns, and the function that fills them."""

    columns: tuple[Column, ...]
    measure: Measure

    def __call__(self, faces: FaceBatch) -> dict[str, list[Any]]:
        """Each column's values as plain Python ones, with one for each face."""
        given = self.measure(faces)
        values = {}
        for column in self.columns:
            found = given.get(column.name, ())
            if len(found) != len(faces):
                raise MienError(
                    f"The measurement of '{column.name}' must give a value for each face."
                )
            values[column.name] = found.tolist() if isinstance(found, np.ndarray) else list(found)
        return values


# By the name of each one's first column.
MEASUREMENTS: dict[str, Measurement] = {}


def register_measurement(*columns: Column) -> Callable[[Measure], Measure]:
    """Add columns to the records of every `Recognizer` that is made from now on.

    Parameters
    ----------
    *columns
        The columns that the decorated function fills. It takes a `FaceBatch`, and gives a sequence
        or an array for each column's name, with a value for each face.

    Returns
    -------
    A decorator, which leaves the function as it is.

    Examples
    --------
    >>> @mien.register_measurement(mien.Column("brightness", float, "The mean grey level."))
    ... def brightness(faces):
    ...     return {"brightness": faces.crops.mean(axis=(1, 2))}
    >>> mien.Recognizer().predict("photo.jpg").to_records()[0]["brightness"] > 100
    True
    """
    if not columns:
        raise MienError("A measurement needs at least one column.")
    for column in columns:
        if not re.fullmatch(rf"(?!{PROBABILITY_PREFIX})[a-z][a-z0-9_]*", column.name):
            raise MienError(
                "A column's name must be of small letters, digits and underscores, and must not "
                f"start with '{PROBABILITY_PREFIX}', so '{column.name}' will not do."
            )
        if column.type not in (float, int, bool, str):
            raise MienError(f"The type of '{column.name}' must be float, int, bool or str.")

    def register(measure: Measure) -> Measure:
        MEASUREMENTS[columns[0].name] = Measurement(columns, measure)
        return measure

    return register
