"""What every descriptor shares: input checks, batching, threads and the estimator contract."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from mien.errors import MienError
from mien.jobs import ordered_map, require_memory, slices, thread_count
from mien.media.images import eight_bits

Shape = tuple[int, ...]

_TASK_PIXELS = 1 << 22
_LARGE_OUTPUT = 1 << 28


def as_stack(images: Any) -> np.ndarray:
    """Grey images of one size as C-ordered (n, h, w) uint8."""
    try:
        stack = np.asarray(images)
    except ValueError as error:
        raise MienError("The images must all have one size.") from error
    if stack.ndim != 3 or not all(stack.shape[1:]):
        raise MienError(f"Expected a stack of grey images, (n, h, w), not the shape {stack.shape}.")
    if stack.dtype != np.uint8:
        converted = [eight_bits(image, "The stack") for image in stack]
        stack = np.array(converted, np.uint8).reshape(stack.shape)
    return np.ascontiguousarray(stack)


class Descriptor(TransformerMixin, BaseEstimator):
    """Turns (n, h, w) grey images into (n, d) float32 features, and learns nothing from them.

    A subclass gives `length` and `_fill`.

    Examples
    --------
    >>> mien.descriptors.HOG().length((64, 64))
    1764
    """

    n_jobs: int | None

    def length(self, shape: Shape) -> int:
        """The number of features for images of this shape. Also checks the parameters."""
        raise NotImplementedError

    def _fill(self, images: np.ndarray, features: np.ndarray) -> None:
        raise NotImplementedError

    def fit(self, X: Any, y: Any = None) -> Self:
        self.length(as_stack(X).shape[1:])
        return self

    def transform(self, X: Any) -> np.ndarray:
        images = as_stack(X)
        shape = len(images), self.length(images.shape[1:])
        if shape[0] * shape[1] > _LARGE_OUTPUT:
            require_memory(4 * shape[0] * shape[1], "Holding these features", "Pass fewer images.")
        features = np.empty(shape, np.float32)
        share = -(-len(images) // thread_count(self.n_jobs))
        tasks = slices(len(images), min(share, _TASK_PIXELS // (images.shape[1] * images.shape[2])))
        list(ordered_map(lambda rows: self._fill(images[rows], features[rows]), tasks, self.n_jobs))
        return features

    def by_cell(self, values: np.ndarray, shape: Shape) -> np.ndarray | None:
        """A value for each feature, summed to a (rows, columns) map; None if they have no place."""
        return None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, True
        return tags


class Pixels(Descriptor):
    """The grey levels themselves, from 0 to 1: the baseline that a descriptor should beat.

    Parameters
    ----------
    n_jobs
        The number of threads.

    Examples
    --------
    >>> mien.descriptors.Pixels().transform(crops).shape
    (4, 2304)
    """

    def __init__(self, *, n_jobs: int | None = None) -> None:
        self.n_jobs = n_jobs

    def length(self, shape: Shape) -> int:
        return shape[0] * shape[1]

    def _fill(self, images: np.ndarray, features: np.ndarray) -> None:
        np.divide(images.reshape(features.shape), np.float32(255), out=features)
