"""What was recognised in one picture, as objects."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, overload

from mien.faces import Box
from mien.measurements.actions import ACTION_PREFIX
from mien.measurements.measurement import PROBABILITY_PREFIX
from mien.measurements.position import POINTS
from mien.measurements.schema import NO_FACE, OK, Schema
from mien.recognition.record import Record


class Moment(NamedTuple):
    """A frame's number, its time, and the seconds for which it stands, if that is known yet."""

    frame: int
    time: float
    duration: float | None = None


@dataclass(frozen=True, repr=False)
class Recognition:
    """All that was measured of one face.

    Parameters
    ----------
    values
        Each measured column of its record, not rounded. The properties read from these.
    person
        In a video, the number that follows this face.

    Examples
    --------
    >>> face = mien.Recognizer().predict("photo.jpg")[0]
    >>> face.label, face.readable, face.actions["smile"] > 0.5
    ('happiness', True, True)
    """

    values: Mapping[str, Any]
    person: int | None = None

    def __repr__(self) -> str:
        names = "label", "confidence", "obstacle", "box", "person"
        return f"Recognition({', '.join(f'{name}={getattr(self, name)!r}' for name in names)})"

    @property
    def box(self) -> Box:
        """Where the face is."""
        return Box(*(self.values[name] for name in Box._fields))

    @property
    def score(self) -> float:
        """From 0 to 1, how sure mien is that this is a face."""
        return self.values["face_score"]

    @property
    def landmarks(self) -> dict[str, tuple[float, float]]:
        """The x and y of the eyes and mouth corners. Left is as one looks at the face."""
        return {name: (self.values[f"{name}_x"], self.values[f"{name}_y"]) for name in POINTS}

    @property
    def label(self) -> str:
        """The likeliest class."""
        return self.values["label"]

    @property
    def confidence(self) -> float:
        """The label's probability."""
        return self.values["confidence"]

    @property
    def probabilities(self) -> dict[str, float]:
        """Each class's probability."""
        return self._starting_with(PROBABILITY_PREFIX)

    @property
    def actions(self) -> dict[str, float]:
        """Each facial action's strength, from 0 to 1."""
        return self._starting_with(ACTION_PREFIX)

    @property
    def readable(self) -> bool:
        """Whether the face is seen well enough to trust the rest."""
        return self.values["readable"]

    @property
    def obstacle(self) -> str | None:
        """Why the face is not readable: small, cut_off, dark, turned, blurred or covered."""
        return self.values["obstacle"]

    @property
    def yaw(self) -> float:
        """The head's turn towards the picture's right, in degrees."""
        return self.values["yaw"]

    @property
    def pitch(self) -> float:
        """The head's tilt upwards, in degrees."""
        return self.values["pitch"]

    @property
    def roll(self) -> float:
        """The head's lean clockwise, in degrees."""
        return self.values["roll"]

    def _starting_with(self, prefix: str) -> dict[str, float]:
        return {
            name.removeprefix(prefix): value
            for name, value in self.values.items()
            if name.startswith(prefix)
        }


@dataclass(frozen=True)
class Faces(Sequence[Recognition]):
    """The faces of one picture, largest first, or of one frame, by person. There may be none.

    Parameters
    ----------
    items
        The faces.
    schema
        The columns of their records.
    file
        The picture's name.
    moment
        For a frame, its number, time and duration.

    Examples
    --------
    >>> faces = mien.Recognizer().predict("photo.jpg")
    >>> [face.label for face in faces], faces.to_records()[0]["status"]
    (['happiness'], 'ok')
    """

    items: tuple[Recognition, ...]
    schema: Schema = field(repr=False)
    file: str = ""
    moment: Moment | None = None

    def __len__(self) -> int:
        return len(self.items)

    @overload
    def __getitem__(self, index: int) -> Recognition: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Recognition]: ...
    def __getitem__(self, index: int | slice) -> Recognition | Sequence[Recognition]:
        return self.items[index]

    def to_records(self) -> list[Record]:
        """A flat record for each face, or one that says that there is none."""
        schema, source = self.schema, dict[str, Any](file=self.file)
        if self.moment is not None:
            schema, source = schema.for_video, source | self.moment._asdict()
        records = [
            schema.record({**source, "status": OK, "face": n, "person": face.person, **face.values})
            for n, face in enumerate(self)
        ]
        return records or [schema.record({**source, "status": NO_FACE})]
