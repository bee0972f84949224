"""Read a data set once: find each image's face, and keep only what methods ask for of it."""

import hashlib
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from mien.cluster import map_on
from mien.datasets.dataset import Dataset, Example, VideoFrame
from mien.errors import InputError, MienError, counted
from mien.faces import AlignedCrop, Detector, Face
from mien.jobs import batches, log, progress
from mien.media import batches_of_pictures
from mien.media.images import read_grey
from mien.methods.degradation import Degradation
from mien.splits import duplicates
from mien.splits.protocols import Items

_PHOTOS_A_TASK, _FRAMES_A_TASK = 16, 256
# Each task reads its video's packets from the start, so a video has only so many.
_TASKS_A_VIDEO = 8
_ALIGNED = AlignedCrop(duplicates.CROP_SIZE)


def tasks_of(examples: Iterable[Example]) -> Iterator[list[Example]]:
    """Runs of examples that are read together: a few photos, or some frames of one video."""
    runs: list[list[Example]] = []
    for example in examples:
        if not (runs and _follows(runs[-1][-1].image, example.image)):
            runs.append([])
        runs[-1].append(example)
    for run in runs:
        frames = max(_FRAMES_A_TASK, math.ceil(len(run) / _TASKS_A_VIDEO))
        yield from batches(run, frames if isinstance(run[0].image, VideoFrame) else _PHOTOS_A_TASK)


def _follows(last: object, image: object) -> bool:
    if isinstance(last, VideoFrame) and isinstance(image, VideoFrame):
        return last.path == image.path and last.time <= image.time
    return not (isinstance(last, VideoFrame) or isinstance(image, VideoFrame))


def read_pictures(task: Sequence[Example]) -> Iterator[np.ndarray | MienError]:
    """The grey picture of each example of one task, or the error that says why there is none."""
    sources: Iterable[Any] = (example.image for example in task)
    if frames := [each.image for each in task if isinstance(each.image, VideoFrame)]:
        # Imported here, since photos need not wait for FFmpeg to load.
        from mien.media.video import frames_at

        sources = frames_at(frames[0].path, [frame.time for frame in frames])
    for source in sources:
        try:
            if isinstance(source, MienError):
                raise source
            yield source.pixels() if frames else read_grey(source)
        except MienError as error:
            yield error


def portable(example: Example) -> Example:
    """The example by its absolute path, since a cluster's workers have folders of their own."""
    image = example.image
    if isinstance(image, VideoFrame):
        return example._replace(image=image._replace(path=image.path.absolute()))
    return example._replace(image=image.absolute()) if isinstance(image, Path) else example


class Extractor(Protocol):
    """Anything that gives an array for each face, as a `Crop` does."""

    def stack(self, faces: Sequence[Face]) -> np.ndarray: ...


class _Reading(NamedTuple):
    """Of one image: its two signatures, a hash of its pixels, and each wanted array of its face."""

    signatures: np.ndarray
    digest: int
    arrays: list[np.ndarray] | None


@dataclass(frozen=True)
class FaceSet:
    """`data` holds the images that could be read, and `errors` says why the others could not.

    `found` marks the images with a face. `arrays` has, for each degradation or None and then for
    each extractor, a row for each of those alone.
    """

    data: Dataset
    found: np.ndarray
    signatures: np.ndarray
    digests: np.ndarray
    arrays: dict[Degradation | None, dict[Any, np.ndarray]]
    errors: list[str]

    @property
    def clean(self) -> dict[Any, np.ndarray]:
        return self.arrays[None]

    @property
    def items(self) -> Items:
        data = self.data
        recordings = np.array([example.recording for example in data.examples])
        return Items(data.labels, self.signatures, data.subjects, recordings, data.splits)

    def rows(self, images: np.ndarray) -> np.ndarray:
        """The rows in `arrays` of those of these images that have a face."""
        return (np.cumsum(self.found) - 1)[images[self.found[images]]]

    def subset(self, keep: np.ndarray) -> "FaceSet":
        arrays = {
            level: {extractor: rows[keep[self.found]] for extractor, rows in each.items()}
            for level, each in self.arrays.items()
        }
        by_image = self.found[keep], self.signatures[keep], self.digests[keep]
        return FaceSet(self.data.subset(keep), *by_image, arrays, self.errors)

    def followed_by(self, other: "FaceSet", data: Dataset) -> "FaceSet":
        """Both sets' images, which `data` lists. Ours stand in unharmed for any level we lack."""
        arrays = {
            level: {
                extractor: np.concatenate([self.arrays.get(level, self.clean)[extractor], rows])
                for extractor, rows in each.items()
            }
            for level, each in other.arrays.items()
        }
        return FaceSet(
            data,
            np.concatenate([self.found, other.found]),
            np.concatenate([self.signatures, other.signatures]),
            np.concatenate([self.digests, other.digests]),
            arrays,
            self.errors + other.errors,
        )


@dataclass(frozen=True)
class _Reader:
    detector: Detector
    cropped: bool
    extractors: Sequence[Extractor]
    levels: Sequence[Degradation | None]
    seed: int

    def __call__(self, task: list[Example]) -> list[_Reading | str]:
        readings: dict[int, _Reading | str] = {}

        def pictures() -> Iterator[tuple[int, np.ndarray]]:
            for index, picture in enumerate(read_pictures(task)):
                if isinstance(picture, MienError):
                    readings[index] = str(picture)
                else:
                    yield index, picture

        for batch in batches_of_pictures(pictures()):
            indices, grey = zip(*batch, strict=True)
            readings.update(zip(indices, self._read(grey), strict=True))
        return [readings[index] for index in range(len(task))]

    def _read(self, pictures: Sequence[np.ndarray]) -> Iterator[_Reading]:
        largest = [found[:1] for found in self.detector.find_in_each(pictures, self.cropped)]
        digests = [digest_of(picture) for picture in pictures]
        seeded = [
            (f, (self.seed, d)) for found, d in zip(largest, digests, strict=True) for f in found
        ]
        columns = []
        for level in self.levels if seeded else ():
            faces = [level(face, seed) if level else face for face, seed in seeded]
            columns += [extractor.stack(faces) for extractor in self.extractors]
        rows = iter(range(len(seeded)))
        for found, digest in zip(largest, digests, strict=True):
            signatures = np.zeros((2, duplicates.LENGTH), np.float32)
            if not found:
                yield _Reading(signatures, digest, None)
                continue
            # Studio photos look alike as a whole, so only a tight crop is also compared as it is.
            signatures[0] = duplicates.signature(_ALIGNED(found[0]))
            if self.cropped:
                signatures[1] = duplicates.signature(found[0].picture)
            row = next(rows)
            yield _Reading(signatures, digest, [column[row] for column in columns])


def digest_of(picture: np.ndarray) -> int:
    # A sample of a large photo's rows tells it from others as well as all would.
    sample = picture[:: max(len(picture) // 512, 1)]
    return int.from_bytes(hashlib.blake2b(sample.tobytes(), digest_size=7).digest())


def crop_dataset(
    data: Dataset,
    detector: Detector,
    extractors: Sequence[Extractor],
    scheduler: str | None = None,
    degradations: Sequence[Degradation] = (),
    seed: int = 0,
) -> FaceSet:
    """Apply each extractor to the largest face of each image, unharmed and at each level."""
    extractors, levels = list(dict.fromkeys(extractors)), [None, *degradations]
    reader = _Reader(detector, data.cropped, extractors, levels, seed)
    results = map_on(
        scheduler, reader, tasks_of(map(portable, data.examples) if scheduler else data.examples)
    )
    readings = list(progress((r for task in results for r in task), "Finding faces", len(data)))
    errors = list(dict.fromkeys(reading for reading in readings if isinstance(reading, str)))
    read = [reading for reading in readings if not isinstance(reading, str)]
    if not read:
        raise InputError(f"None of the images can be read. The first: {errors[0]}")
    for error in errors:
        log.warning("Left out: %s", error)
    faces = [reading.arrays for reading in read if reading.arrays is not None]
    if not faces:
        raise MienError(f"{data.path}: no face was found. If these are crops, pass --cropped.")
    if len(faces) < len(read):
        log.info(
            "No face was found in %d of %s.", len(read) - len(faces), counted(len(read), "image")
        )
    columns = map(np.array, zip(*faces, strict=True))
    return FaceSet(
        data.subset([not isinstance(reading, str) for reading in readings]),
        np.array([reading.arrays is not None for reading in read]),
        np.array([reading.signatures for reading in read]),
        np.array([reading.digest for reading in read], np.int64),
        {level: {extractor: next(columns) for extractor in extractors} for level in levels},
        errors,
    )
