"""The options that every command on a data set shares."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from mien.datasets.dataset import Dataset
from mien.datasets.loading import is_tiny, load_dataset
from mien.errors import check_whole
from mien.faces import Detector
from mien.files.output import StrPath
from mien.methods.cropping import Cropped, Extractor, crop_dataset
from mien.methods.degradation import Degradation
from mien.methods.method import Method
from mien.methods.recipes import MethodOptions, Options, make_methods


class JobOptions(MethodOptions, total=False):
    """The keywords of `train`, `features`, `evaluate`, `compare` and `reproduce`."""

    min_face: int | None
    yunet_file: StrPath | None
    seed: int
    jobs: int | None
    scheduler: str | None


def as_dataset(data: Dataset | StrPath) -> Dataset:
    return data if isinstance(data, Dataset) else load_dataset(data)


@dataclass(frozen=True)
class Job:
    """A data set, with checked `JobOptions`."""

    data: Dataset
    recipe: Options
    min_face: int | None = None
    yunet_file: StrPath | None = None
    seed: int = 0
    jobs: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "seed", check_whole("The seed", self.seed, 0, 2**32 - 1))

    @classmethod
    def of(cls, data: Dataset | StrPath, **options: Any) -> "Job":
        data = as_dataset(data)
        recipe = {key: options.pop(key) for key in MethodOptions.__annotations__ if key in options}
        return cls(data, Options(tiny=is_tiny(data), **recipe), **options)

    def make(self, methods: Sequence[str | Method]) -> list[Method]:
        return make_methods(methods, self.recipe)

    def crop(
        self,
        data: Dataset,
        detector: str,
        extractors: Sequence[Extractor],
        degradations: Sequence[Degradation] = (),
    ) -> Cropped:
        """What the extractors give for the faces that the named detector finds in a set."""
        finder = Detector.named(detector, self.min_face, self.yunet_file)
        return crop_dataset(data, finder, extractors, self.scheduler, degradations, self.seed)
