"""The one path from pictures to measured faces."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from mien.faces import Detector, Face
from mien.measurements import MEASUREMENTS, FaceBatch, Measurement
from mien.measurements.expression import FaceModel
from mien.measurements.rest import AGAINST_A_REST, Rest
from mien.measurements.schema import Schema, measurements_for
from mien.media import batches_of_pictures
from mien.networks import bundled_digest, digest
from mien.recognition.record import Record
from mien.recognition.results import Faces, Moment, Recognition

# A time in a video and the tracker's state at that time, in the types of JSON.
Bookmark = dict[str, Any]


class Passage(NamedTuple):
    """The records of a picture or a frame, and perhaps a bookmark from which to read the rest."""

    records: list[Record]
    bookmark: Bookmark | None = None


class Found(NamedTuple):
    """The faces of one picture or frame, before they are measured."""

    file: str
    faces: Sequence[Face]
    people: Sequence[int] | None = None
    moment: Moment | None = None


class Pipeline:
    """A detector, and the measurements that are taken of each face that it finds."""

    def __init__(
        self,
        detector: Detector,
        model: FaceModel,
        rest: Rest | None = None,
        own: Sequence[Measurement] = (),
    ) -> None:
        self.detector, self.model, self.rest = detector, model, rest
        self.measurements = measurements_for(model, rest, own)
        weights = f"{bundled_digest()} {model.digest} {detector.name}".encode(), detector.weights
        name = f"{model.name} {digest(*filter(None, weights))}{AGAINST_A_REST if rest else ''}"
        self.schema = Schema.of(self.measurements, name)
        # Whether another process could run it, with nothing of the user's but their files.
        is_our_class = type(model).__module__.startswith("mien.")
        self.is_portable = (
            is_our_class and not (own or MEASUREMENTS) and getattr(model, "is_portable", False)
        )

    def run(self, pictures: Iterable[tuple[str, np.ndarray]], cropped: bool) -> Iterator[Faces]:
        """Find and measure the faces of named grey pictures, many pictures at a time."""
        for batch in batches_of_pictures(pictures):
            names, grey = zip(*batch, strict=True)
            yield from self.measure(
                list(map(Found, names, self.detector.find_in_each(grey, cropped)))
            )

    def measure(self, pictures: Sequence[Found]) -> list[Faces]:
        """Measure the faces of all these pictures as one batch."""
        rows = self._rows([face for found in pictures for face in found.faces])
        results = []
        for found in pictures:
            people: Sequence[int | None] = found.people or [None] * len(found.faces)
            faces = tuple(map(Recognition, islice(rows, len(found.faces)), people))
            results.append(Faces(faces, self.schema, found.file, found.moment))
        return results

    def _rows(self, faces: list[Face]) -> Iterator[dict[str, object]]:
        if not faces:
            return iter(())
        batch, columns = FaceBatch(faces).run_network(), {}
        for measurement in self.measurements:
            columns.update(measurement(batch))
        return (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
