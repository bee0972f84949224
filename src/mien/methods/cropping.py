"""Read a data set once: find each image's face, and keep only what methods ask for of it."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from mien.cluster import map_on
from mien.datasets.dataset import Dataset, Example
from mien.errors import InputError, MienError
from mien.faces import AlignedCrop, Detector, Face
from mien.jobs import log, progress
from mien.media import batches_of_pictures
from mien.methods.degradation import Degradation
from mien.methods.pictures import portable, read_pictures, tasks_of
from mien.splits import duplicates
from mien.splits.protocols import Items

_ALIGNED = AlignedCrop(duplicates.CROP_SIZE)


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
        digests = [_digest(picture) for picture in pictures]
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


def _digest(picture: np.ndarray) -> int:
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
        log.info("No face was found in %d of %d images.", len(read) - len(faces), len(read))
    columns = map(np.array, zip(*faces, strict=True))
    return FaceSet(
        data.subset([not isinstance(reading, str) for reading in readings]),
        np.array([reading.arrays is not None for reading in read]),
        np.array([reading.signatures for reading in read]),
        np.array([reading.digest for reading in read], np.int64),
        {level: {extractor: next(columns) for extractor in extractors} for level in levels},
        errors,
    )
