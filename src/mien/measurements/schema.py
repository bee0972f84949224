"""What a record holds: the measurements, and their columns in order."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from mien.errors import MienError
from mien.measurements.actions import actions
from mien.measurements.expression import BuiltinModel, FaceModel, expression
from mien.measurements.measurement import PROBABILITY_PREFIX, Column, Measure, Measurement
from mien.measurements.position import box, landmarks, pose
from mien.measurements.readability import readability
from mien.measurements.rest import Rest

OK, NO_FACE, ERROR = "ok", "no_face", "error"

# A study's tables have these of their own, so no measurement can.
OF_A_STUDY = (
    *("participant", "condition", "onset", "offset", "coverage", "left_out", "time_in_event"),
    *("valence", "blink_rate", "smile_share", "smile_latency"),
)

_SOURCE = (
    Column("file", str, "The input, as it was named."),
    Column(
        "status",
        str,
        "Whether the record is of a face, of a picture without one, or of a failure.",
        choices=(OK, NO_FACE, ERROR),
    ),
)
VIDEO_COLUMNS = (
    Column("frame", int, "Video only: the frame's number, from 0."),
    Column("time", float, "Video only: seconds from the start, as a player counts.", decimals=6),
    Column("person", int, "Video only: a number that follows one face through the file, from 0."),
)
_FACE = Column("face", int, "The face's number within its picture or frame, from 0.")
_MESSAGE = Column("message", str, "For an error, the file and the cause.")
_DURATION = Column(
    "duration", float, "Video only: the seconds for which this sampled frame stands.", decimals=6
)
_MODEL = Column(
    "model", str, "What measured it: the model's name, and a digest of all the weights."
)


# In the order of their columns, which follow those of the expression.
BUILTIN = landmarks, readability, pose, actions
# Those of `register_measurement`, by their columns, so that one that is run again replaces itself.
MEASUREMENTS: dict[tuple[str, ...], Measurement] = {}


def measurements_for(
    model: FaceModel, rest: Rest | None = None, own: Iterable[Measurement] = ()
) -> tuple[Measurement, ...]:
    """All that is measured of each face, in the order of the columns."""
    added = *MEASUREMENTS.values(), *own
    _check_added(added)
    return box, expression(model, rest), *BUILTIN, *added


def _check_added(added: Sequence[Measurement]) -> None:
    ours = Schema.of([box, expression(BuiltinModel(), None), *BUILTIN], "").for_video
    taken = {*ours.names}
    for column in (column for each in added for column in each.columns):
        if not re.fullmatch(rf"(?!{PROBABILITY_PREFIX})[a-z][a-z0-9_]*", column.name):
            raise MienError(
                "A column's name must be of small letters, digits and underscores, and must not "
                f"start with '{PROBABILITY_PREFIX}', so '{column.name}' will not do."
            )
        if column.type not in (float, int, bool, str):
            raise MienError(f"The type of '{column.name}' must be float, int, bool or str.")
        if column.name in taken or (column.averaged and column.name in OF_A_STUDY):
            raise MienError(
                f"There would be more than one column with the name '{column.name}': rename yours."
            )
        taken.add(column.name)


def register_measurement(*columns: Column) -> Callable[[Measure], Measure]:
    """Add columns to the records of every `Recognizer` that is made from now on.

    For one recogniser alone, give it a `Measurement` instead.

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

    def register(measure: Measure) -> Measure:
        added = Measurement(columns, measure)
        _check_added([*(MEASUREMENTS | {added.names: added}).values()])
        MEASUREMENTS[added.names] = added
        return measure

    return register


@dataclass(frozen=True)
class Schema:
    """The columns that some measurements fill, among those that every record has."""

    measured: tuple[Column, ...]
    model: str
    video: bool = False

    @classmethod
    def of(cls, measurements: Sequence[Measurement], model: str) -> "Schema":
        return cls(tuple(column for each in measurements for column in each.columns), model)

    @cached_property
    def for_video(self) -> "Schema":
        return replace(self, video=True)

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        split = self.measured.index(landmarks.columns[0])
        source = _SOURCE + VIDEO_COLUMNS if self.video else _SOURCE
        last = (_DURATION, _MODEL) if self.video else (_MODEL,)
        return *source, _FACE, *self.measured[:split], _MESSAGE, *self.measured[split:], *last

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    def record(self, values: Mapping[str, Any]) -> Any:
        """A `Record` of these values, with None in every other column."""
        cells = {column.name: column.cell(values.get(column.name)) for column in self.columns}
        return cells | {_MODEL.name: self.model}

    def error_record(self, file: str, message: str) -> Any:
        return self.record({"file": file, "status": ERROR, "message": message})
