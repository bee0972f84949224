"""A data set and its options, which is where every command on one begins."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

from mien.datasets.dataset import Dataset
from mien.datasets.loading import is_tiny, load_dataset
from mien.errors import check_whole
from mien.faces import Detector
from mien.files.output import StrPath
from mien.methods.catalogue import make_methods
from mien.methods.cropping import Extractor, FaceSet, crop_dataset
from mien.methods.degradation import Degradation
from mien.methods.method import Method
from mien.options import JobOptions, check_keywords


def as_dataset(data: Dataset | StrPath) -> Dataset:
    return data if isinstance(data, Dataset) else load_dataset(data)


@dataclass(frozen=True)
class Job:
    """A data set, with checked `JobOptions`."""

    data: Dataset
    options: JobOptions
    tiny: bool
    seed: int

    @classmethod
    def of(cls, data: Dataset | StrPath, options: JobOptions) -> "Job":
        check_keywords(JobOptions, options)
        data, seed = as_dataset(data), check_whole("The seed", options.get("seed", 0), 0, 2**32 - 1)
        return cls(data, options, is_tiny(data), seed)

    def make(self, methods: Sequence[str | Method], **changes: Any) -> list[Method]:
        """The methods under the job's options, with any of those changed."""
        return make_methods(methods, cast(JobOptions, self.options | changes), self.tiny)

    def detector(self, name: str) -> Detector:
        return Detector.named(name, self.options.get("min_face"), self.options.get("yunet_file"))

    def crop(
        self,
        data: Dataset,
        detector: str,
        extractors: Sequence[Extractor],
        degradations: Sequence[Degradation] = (),
    ) -> FaceSet:
        """What the extractors give for the faces that the named detector finds in a set."""
        return crop_dataset(
            data,
            self.detector(detector),
            extractors,
            self.options.get("scheduler"),
            degradations,
            self.seed,
        )
