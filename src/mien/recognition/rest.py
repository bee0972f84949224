"""Read a person's rest from photos or clips, and refuse one that cannot serve."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from mien.errors import InputError, MienError
from mien.measurements.measurement import PROBABILITY_PREFIX
from mien.measurements.rest import LEAST_READABLE, Rest, check_has_neutral, expression_at_rest
from mien.measurements.schema import ERROR, NO_FACE, OK
from mien.media import is_video, name_of
from mien.media.images import ImageLike, is_one_picture, read_grey
from mien.recognition.inputs import ReadOptions
from mien.recognition.pipeline import Pipeline
from mien.recognition.record import Record

_FRAMES_A_SECOND = 5
# In a clip, whoever is seen for less than this share of the main person's time was passing.
_PASSING_SHARE = 0.2


def read_rest(pipeline: Pipeline, sources: ImageLike | Iterable[ImageLike]) -> Rest:
    """The rest that one or more photos or clips show, as this pipeline measures them."""
    classes = pipeline.model.classes
    check_has_neutral(classes)
    several: Any = [sources] if is_one_picture(sources) else sources
    usual = []
    for number, source in enumerate(several):
        name = name_of(source) or f"The rest's picture {number}"
        records = _readable_of_one_person(name, _records(pipeline, name, source))
        probabilities = np.array(
            [[record.get(PROBABILITY_PREFIX + each) for each in classes] for record in records]
        )
        if shown := expression_at_rest(classes, probabilities):
            raise InputError(f"{name}: this face is not at rest, as {shown}, so choose another.")
        usual.append(probabilities)
    if not usual:
        raise MienError("A rest needs at least one photo or clip.")
    return Rest.of(classes, np.concatenate(usual))


def _records(pipeline: Pipeline, name: str, source: ImageLike) -> list[Record]:
    if not is_video(name):
        (faces,) = pipeline.run([(name, read_grey(source, name))], cropped=False)
        return faces.to_records()
    # Imported here, since photos need not wait for FFmpeg to load.
    from mien.recognition.videos import VideoReader

    reader = VideoReader(pipeline, name, source, ReadOptions(fps=_FRAMES_A_SECOND))  # type: ignore[arg-type]
    return [record for passage in reader.passages(None) for record in passage.records]


def _readable_of_one_person(name: str, records: list[Record]) -> list[Record]:
    if records[-1]["status"] == ERROR:
        raise InputError(str(records[-1]["message"]))
    faces = [record for record in records if record["status"] == OK]
    if not faces:
        raise InputError(f"{name}: no face was found, so it cannot serve as a rest.")
    (main, most), *others = Counter(map(_who, faces)).most_common()
    if others and others[0][1] >= _PASSING_SHARE * most:
        raise InputError(f"{name}: it shows several people, and a rest is of one, so crop it.")
    own = [record for record in faces if _who(record) == main]
    readable, frames = [r for r in own if r["readable"]], len({r.get("time") for r in records})
    if len(readable) < LEAST_READABLE * frames:
        obstacles = Counter(record["obstacle"] for record in own if not record["readable"])
        obstacles[NO_FACE] = frames - len(own)
        ((obstacle, _),) = obstacles.most_common(1)
        raise InputError(f"{name}: the face is not readable ({obstacle}), so choose another rest.")
    return readable


def _who(record: Record) -> int | None:
    return record.get("person", record["face"])
