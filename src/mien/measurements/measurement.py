"""What a measurement is: some columns, and the function that fills them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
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
    """Some columns, and the function that fills them.

    Parameters
    ----------
    columns
        What it adds to each record.
    measure
        Takes a `FaceBatch`, and gives a sequence or an array for each column's name, with a value
        for each face.

    Examples
    --------
    >>> column = mien.Column("brightness", float, "The mean grey level.")
    >>> mean = mien.Measurement([column], lambda faces: {"brightness": faces.crops.mean((1, 2))})
    >>> mien.Recognizer(measurements=[mean]).predict("photo.jpg")[0].values["brightness"] > 100
    True
    """

    columns: Sequence[Column]
    measure: Measure

    def __post_init__(self) -> None:
        if not (isinstance(self.columns, Sequence) and callable(self.measure)):
            raise MienError("A Measurement takes a list of columns, and then a function.")

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    def __call__(self, faces: FaceBatch) -> dict[str, list[Any]]:
        """Each column's values as plain Python ones, with one for each face."""
        given, count, values = self.measure(faces), len(faces), {}
        for name in self.names:
            found = given.get(name, ())
            values[name] = found.tolist() if isinstance(found, np.ndarray) else list(found)
            if len(found) != count:
                raise MienError(f"The measurement of '{name}' must give a value for each face.")
        return values
