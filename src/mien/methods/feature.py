"""A descriptor of one crop, and its values for many faces."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import cast

import numpy as np

from mien.classifiers.samples import FeaturePart
from mien.descriptors import Descriptor
from mien.descriptors.histograms import CodeHistogram
from mien.errors import check_flag
from mien.faces import Crop
from mien.jobs import run_all, slices

# Features up to this many values are held; more are made again when they are needed.
_HELD_VALUES = 1 << 24
_HOLD_CHUNK = 128


@dataclass(frozen=True)
class Feature:
    """A descriptor of one crop.

    Parameters
    ----------
    crop
        How to cut the face out.
    descriptor
        How to describe that crop.
    root
        Take square roots, which turns the distance between histograms into Hellinger's.
    mirror
        Take the mean of the features of the crop and of its mirror image.

    Examples
    --------
    >>> mien.Feature(mien.faces.EyeCrop(48), mien.descriptors.LocalPattern("lbp", (2, 2))).length
    1024
    """

    crop: Crop
    descriptor: Descriptor
    root: bool = False
    mirror: bool = False

    def __post_init__(self) -> None:
        check_flag("root", self.root)
        check_flag("mirror", self.mirror)

    @property
    def length(self) -> int:
        """The number of values for each face."""
        return self.descriptor.length((self.crop.size, self.crop.size))

    @property
    def streams(self) -> bool:
        """Whether inner products can be had without holding all the values."""
        return isinstance(self.descriptor, CodeHistogram) and not self.mirror

    def extract(self, crops: np.ndarray) -> np.ndarray:
        """The values for a stack of crops, as (n, length) float32."""
        values = self._rooted(self.descriptor.transform(crops))
        if self.mirror:
            values += self._rooted(self.descriptor.transform(crops[:, :, ::-1]))
            values /= 2
        return values

    def _rooted(self, values: np.ndarray) -> np.ndarray:
        return np.sqrt(values, out=values) if self.root else values


class LazyFeature(FeaturePart):
    """A feature of a stack of crops, made only when and as far as it is needed."""

    def __init__(self, feature: Feature, crops: np.ndarray) -> None:
        self.feature, self.crops = feature, crops
        self.count, self.width = len(crops), feature.length
        self._held = False

    def hold(self) -> None:
        if not self._held:
            self.values = np.empty((self.count, self.width), np.float32)

            def fill(rows: slice) -> None:
                self.values[rows] = self.feature.extract(self.crops[rows])

            run_all(fill, slices(self.count, _HOLD_CHUNK), "Features")
            self._held = True

    def rows(self, index: np.ndarray) -> np.ndarray:
        return super().rows(index) if self._held else self.feature.extract(self.crops[index])

    def blocks(self) -> list[Callable[[], Iterator[np.ndarray]]]:
        if self.count * self.width <= _HELD_VALUES or not self.feature.streams:
            self.hold()
            return super().blocks()
        tasks = cast(CodeHistogram, self.feature.descriptor).blocks(self.crops)
        return [partial(lambda task: map(self.feature._rooted, task()), task) for task in tasks]
