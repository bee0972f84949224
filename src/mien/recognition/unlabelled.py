"""A method's features for every face of pictures and videos that have no labels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mien.errors import MienError
from mien.faces import Detector
from mien.jobs import batches, ordered_map, require_memory
from mien.measurements.expression import BuiltinModel
from mien.media import is_video
from mien.media.images import read_grey
from mien.methods.method import Method
from mien.recognition.inputs import ReadOptions
from mien.recognition.pipeline import Found, Pipeline

# What says where each face was. For a picture, the first three are NaN.
PLACE = ("frame", "time", "person", "face", "x", "y", "width", "height")
_FRAMES_A_TASK = 8


class Rows(NamedTuple):
    """A row of `features` and of `places` for each face of one file, and any error in it."""

    features: np.ndarray
    places: np.ndarray
    error: str | None = None


@dataclass(frozen=True)
class FaceReader:
    """Gives the `Rows` of a file. A name that is not absolute is taken from `folder`."""

    method: Method
    detector: Detector
    options: ReadOptions
    folder: Path

    def __call__(self, file: str) -> Rows:
        pieces, size = [self._rows([])], 0
        problems: list[str] = []
        for piece in ordered_map(self._rows, batches(self._found(file, problems), _FRAMES_A_TASK)):
            pieces.append(piece)
            check_room(size := size + piece.features.nbytes)
        features, places, _ = zip(*pieces, strict=True)
        return Rows(np.concatenate(features), np.concatenate(places), next(iter(problems), None))

    def _found(self, file: str, problems: list[str]) -> Iterator[Found]:
        if is_video(file):
            # Imported here, since photos need not wait for FFmpeg to load.
            from mien.recognition.videos import VideoReader

            pipeline = Pipeline(self.detector, BuiltinModel())
            reader = VideoReader(pipeline, file, self.folder / file, self.options)
            yield from reader.faces()
            problems += filter(None, [reader.problem])
            return
        try:
            picture = read_grey(self.folder / file, file)
            yield Found(file, self.detector.find(picture, self.options.cropped))
        except MienError as error:
            problems.append(str(error))

    def _rows(self, frames: list[Found]) -> Rows:
        faces, places = [face for found in frames for face in found.faces], []
        for found in frames:
            when = found.moment[:2] if found.moment else (np.nan, np.nan)
            people: Sequence[float] = found.people or [np.nan] * len(found.faces)
            for number, (face, person) in enumerate(zip(found.faces, people, strict=True)):
                places.append((*when, person, number, *face.box))
        nothing = np.empty((0, self.method.length), np.float32)
        return Rows(
            self.method.stack(faces) if faces else nothing, np.reshape(places, (-1, len(PLACE)))
        )


def check_room(size: int) -> None:
    """Features are joined at the end, which takes as many bytes again."""
    require_memory(size, "Joining these features", "Use a lower --fps or a coarser --grid.")
