"""Check a chunk of records, and pack what a study needs of them into one array of numbers."""

from collections.abc import Callable, Iterable
from itertools import dropwhile, takewhile
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike

from mien.datasets.classes import in_order
from mien.errors import InputError
from mien.files.tables import is_missing, unguard
from mien.files.times import LONGEST_SECONDS
from mien.measurements import Column
from mien.measurements.actions import actions
from mien.measurements.expression import BuiltinModel, probability_column
from mien.measurements.measurement import PROBABILITY_PREFIX
from mien.measurements.position import pose
from mien.measurements.readability import OBSTACLES
from mien.measurements.schema import ERROR, NO_FACE, OF_A_STUDY, OK, Schema, measurements_for
from mien.studies.results import LANDMARKS, REQUIRED, TEXT_COLUMNS, Source, Wanted
from mien.studies.timeline import REASONS, UNREADABLE

# The first columns of a packed row. The measures follow. With no face, the person is NaN.
# The obstacle is an index into the timeline's `REASONS`.
PLACE = ("time", "frame", "person", "obstacle", "duration", "x", "y", "width", "height")
TIME, FRAME, PERSON, OBSTACLE, DURATION = range(5)
BOX, MEASURES = slice(5, len(PLACE)), slice(len(PLACE), None)

_FLAGS = dict.fromkeys(("true", "1", "1.0", "wahr", "vrai", "verdadero"), 1.0) | dict.fromkeys(
    ("false", "0", "0.0", "falsch", "faux", "falso"), 0.0
)


class Packed(NamedTuple):
    """The rows of videos' frames with the file of each, and each failed file's message.

    `models` has a file for each model that measured some, and `texts` the measures that hold text.
    """

    files: np.ndarray
    rows: np.ndarray
    errors: dict[str, str]
    models: dict[str, str]
    texts: set[str]


def _declared() -> dict[str, Column]:
    """Every column that this process would write."""
    columns = Schema.of(measurements_for(BuiltinModel()), "").for_video.columns
    return {column.name: column for column in columns}


def wanted_columns() -> Wanted:
    """A test of whether a study may need a column of the results."""
    idle = {name for name, column in _declared().items() if not column.averaged}
    idle -= {*TEXT_COLUMNS, *PLACE, *LANDMARKS}
    return lambda name: name not in idle


def measures_in(names: Iterable[str]) -> tuple[Column, ...]:
    """The columns among these that a study averages, the probabilities first and the pose last.

    A measurement that another process registered is known by its place, before `duration`.
    """
    present, declared = list(names), _declared()
    classes = [
        n.removeprefix(PROBABILITY_PREFIX) for n in present if n.startswith(PROBABILITY_PREFIX)
    ]
    averaged = [
        column
        for name, column in declared.items()
        if column.averaged and name in present and not name.startswith(PROBABILITY_PREFIX)
    ]
    later = dropwhile(lambda name: name != actions.names[-1], present)
    foreign = takewhile(lambda name: name not in ("duration", "model"), later)
    others = (Column(name, object, "") for name in foreign if name not in {*declared, *OF_A_STUDY})
    rest = sorted([*averaged, *others], key=lambda column: column.name in pose.names)
    return *map(probability_column, in_order(classes)), *rest


class Chunk:
    """Some records, whose errors name the line of the first bad one."""

    def __init__(self, table: pd.DataFrame, source: Source) -> None:
        self._table, self._source = table, source

    def pack(self, measures: tuple[Column, ...]) -> Packed:
        files = self._texts("file", unguard)
        # Short texts of one width are compared without the GIL, which the parser needs.
        statuses = self._texts("status", str.lower, "U8")
        # Empty rows, and the headings of a second file that was joined on.
        is_record = ((files != "") | (statuses != "")) & (statuses != "status")
        self._refuse(
            is_record & ~np.isin(statuses, (OK, NO_FACE, ERROR)),
            f"expected a file, and the status {OK}, {NO_FACE} or {ERROR}.",
        )
        has_face = statuses == OK
        values = {name: self._numbers(name) for name in PLACE if name != "obstacle"}
        texts = {c.name for c in measures if c.type is object and self._holds_text(c.name)}
        values |= {
            c.name: np.full(len(files), np.nan)
            if c.name in texts
            else self._numbers(c.name, c.limits)
            for c in measures
        }
        is_frame = is_record & ~np.isnan(values["time"])
        self._refuse(~is_frame & ~np.isnan(values["frame"]), "time is missing.")
        self._refuse(values["duration"] < 0, "the duration is negative.")
        self._refuse(abs(values["time"]) > LONGEST_SECONDS, "the time is too large for seconds.")
        self._refuse(
            (values["person"] % 1 > 0) | (abs(values["person"]) > 1e9), "person is no whole number."
        )
        values["readable"] = self._readable(values)
        probabilities = [c.name for c in measures if c.name.startswith(PROBABILITY_PREFIX)]
        for name in (*REQUIRED[2:], *probabilities, "readable"):
            self._refuse(is_frame & has_face & np.isnan(values[name]), f"{name} is missing.")
        total = sum((values[name] for name in probabilities), np.zeros(len(files)))
        self._refuse(
            is_frame & has_face & (abs(total - 1) > 0.05), "the p_ columns do not add up to one."
        )
        values["obstacle"] = np.where(values["readable"] == 1, 0, self._obstacles())
        values["person"] = np.where(has_face, values["person"], np.nan)
        columns = [values[name][is_frame] for name in (*PLACE, *(c.name for c in measures))]
        failed = statuses == ERROR
        errors = dict(zip(files[failed], self._texts("message", unguard)[failed], strict=True))
        indices, names = self._cells("model")
        used, firsts = np.unique(indices[is_frame], return_index=True)
        models = {
            names[index]: files[is_frame][first] for index, first in zip(used, firsts, strict=True)
        }
        return Packed(files[is_frame], np.array(columns).T, errors, models, texts)

    def _holds_text(self, name: str) -> bool:
        is_numeric = name not in self._table or pd.api.types.is_numeric_dtype(self._table[name])
        return not is_numeric and np.inf in map(_typed_number, self._cells(name)[1])

    def _refuse(self, wrong: np.ndarray, cause: str) -> None:
        if wrong.any():
            raise InputError(f"{self._source.where(self._table.index[wrong.argmax()])}: {cause}")

    def _cells(self, name: str) -> tuple[np.ndarray, list[str]]:
        """Each row's index into the column's distinct cells, as text. The last is the empty one."""
        if name not in self._table:
            return np.full(len(self._table), -1), [""]
        try:
            indices, distinct = pd.factorize(self._table[name])
        except TypeError as error:
            raise InputError(
                f"{self._source.name}: a record's {name} is no plain value."
            ) from error
        return indices, [*(str(cell).strip() for cell in distinct), ""]

    def _texts(
        self, name: str, clean: Callable[[str], str], kind: DTypeLike = object
    ) -> np.ndarray:
        indices, distinct = self._cells(name)
        return np.array([clean(cell) for cell in distinct], kind)[indices]

    def _numbers(self, name: str, limits: tuple[float, float] | None = None) -> np.ndarray:
        """A column as floats, with NaN where it is empty."""
        try:
            numbers = self._table[name].to_numpy(float, na_value=np.nan)
        except (KeyError, TypeError, ValueError, OverflowError):
            indices, distinct = self._cells(name)
            numbers = np.array([_typed_number(cell) for cell in distinct])[indices]
        low, high = limits or (-1e15, 1e15)
        if (wrong := (numbers < low) | (numbers > high)).any():
            cell = self._table[name].iloc[wrong.argmax()]
            kind = f"number from {low} to {high}" if limits else "plain number"
            shown = f"{cell:g}" if isinstance(cell, float) else str(cell)[:40]
            self._refuse(wrong, f"{name} is '{shown}', which is no {kind}.")
        return numbers

    def _obstacles(self) -> np.ndarray:
        indices, distinct = self._cells("obstacle")
        named = (cell.lower() if cell.lower() in OBSTACLES else UNREADABLE for cell in distinct)
        return np.array([*map(REASONS.index, named)], float)[indices]

    def _readable(self, values: dict[str, np.ndarray]) -> np.ndarray:
        if "readable" not in self._table:
            points = np.column_stack([self._numbers(name) for name in LANDMARKS]).view(complex)
            return _readable_in_the_first_release(values["width"], values["height"], points)
        indices, distinct = self._cells("readable")
        return np.array([_FLAGS.get(cell.lower(), np.nan) for cell in distinct])[indices]


def _typed_number(cell: str) -> float:
    """NaN for an empty cell, and infinity for one that is no number."""
    try:
        # We write no thousands separators, so a comma is a decimal one.
        return (
            np.nan if is_missing(cell) else float(_FLAGS.get(cell.lower(), cell.replace(",", ".")))
        )
    except ValueError:
        return np.inf


def _readable_in_the_first_release(
    width: np.ndarray, height: np.ndarray, landmarks: np.ndarray
) -> np.ndarray:
    """Those results have no such column: a face counted if 40 pixels wide and within 40 degrees."""
    eyes, mouth = landmarks[:, :2], landmarks[:, 2:]
    across, down = abs(eyes[:, 1] - eyes[:, 0]), abs(mouth.mean(axis=1) - eyes.mean(axis=1))
    turned = across < np.cos(np.radians(40)) * 0.8 * down
    return ((np.minimum(width, height) >= 40) & ~turned).astype(float)
