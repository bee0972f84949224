"""The columns of a record, in order."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from mien.errors import MienError
from mien.measurements import landmarks
from mien.measurements.box import BOX
from mien.measurements.expression import FaceModel, expression
from mien.measurements.registry import MEASUREMENTS, Column, Measurement
from mien.measurements.rest import Rest

OK, NO_FACE, ERROR = "ok", "no_face", "error"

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


def measurements_for(model: FaceModel, rest: Rest | None = None) -> tuple[Measurement, ...]:
    """All that is measured of each face, in the order of the columns."""
    return BOX, expression(model, rest), *MEASUREMENTS.values()


@dataclass(frozen=True)
class Schema:
    """The columns that some measurements fill, among those that every record has."""

    measured: tuple[Column, ...]
    video: bool = False

    @classmethod
    def of(cls, measurements: Sequence[Measurement]) -> "Schema":
        schema = cls(tuple(column for each in measurements for column in each.columns))
        (name, count), *_ = Counter(schema.for_video.names).most_common()
        if count > 1:
            raise MienError(f"There is more than one column with the name '{name}'.")
        return schema

    @cached_property
    def for_video(self) -> "Schema":
        return replace(self, video=True)

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        split = self.measured.index(landmarks.COLUMNS[0])
        source = _SOURCE + VIDEO_COLUMNS if self.video else _SOURCE
        return *source, _FACE, *self.measured[:split], _MESSAGE, *self.measured[split:]

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    def record(self, values: Mapping[str, Any]) -> Any:
        """A `Record` of these values, with None in every other column."""
        return {column.name: column.cell(values.get(column.name)) for column in self.columns}

    def error_record(self, file: str, message: str) -> Any:
        return self.record({"file": file, "status": ERROR, "message": message})
