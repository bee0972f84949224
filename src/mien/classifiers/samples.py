"""Feature matrices that may be too wide to hold.

With few images, every linear method needs only their inner products. That Gram matrix learns
nothing, so it is computed once and serves every fold and every setting.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from typing import Any

import numpy as np

from mien.jobs import ordered_map, progress, slices

FEW_IMAGES = 3000
_CHUNK_VALUES = 1 << 20
_GRAM_COLUMNS = 2048


def suits_gram(count: int, width: int) -> bool:
    return count <= FEW_IMAGES or width > 10 * count


class FeaturePart:
    """One kind of feature for all the images. This one holds them; a subclass may make them."""

    def __init__(self, values: np.ndarray) -> None:
        self.values = values
        self.count, self.width = values.shape

    def rows(self, index: np.ndarray) -> np.ndarray:
        return self.values[index]

    def blocks(self) -> list[Callable[[], Iterator[np.ndarray]]]:
        """Tasks that between them yield every column, except perhaps those that are all zero."""

        def columns(some: slice) -> Iterator[np.ndarray]:
            # In single precision, rounding would swamp the differences of rows far from the origin.
            yield self.values[:, some].astype(np.float64)

        return [partial(columns, some) for some in slices(self.width, _GRAM_COLUMNS)]

    def hold(self) -> None:
        """Get ready for many calls of `rows`."""

    @cached_property
    def gram(self) -> np.ndarray:
        tasks, total = self.blocks(), np.zeros((self.count, self.count))
        for product in progress(ordered_map(_inner_products, tasks), "Features", len(tasks)):
            total += product
        return total


def _inner_products(task: Callable[[], Iterator[np.ndarray]]) -> np.ndarray:
    return reduce(np.add, (block @ block.T for block in task()))


@dataclass(frozen=True, eq=False)
class Samples:
    """The rows of a feature matrix that is made of parts side by side."""

    parts: tuple[FeaturePart, ...]
    index: np.ndarray

    @classmethod
    def of(cls, *parts: FeaturePart | np.ndarray) -> "Samples":
        made = tuple(part if isinstance(part, FeaturePart) else FeaturePart(part) for part in parts)
        return cls(made, np.arange(made[0].count))

    def __len__(self) -> int:
        return len(self.index)

    def __getitem__(self, rows: np.ndarray | slice) -> "Subset":
        return Subset(self.parts, self.index[rows])

    def select(self, parts: Sequence[int]) -> "Samples":
        return replace(self, parts=tuple(self.parts[part] for part in parts))

    @property
    def widths(self) -> list[int]:
        return [part.width for part in self.parts]

    @property
    def few(self) -> bool:
        return suits_gram(self.parts[0].count, sum(self.widths))

    def dense(self) -> np.ndarray:
        columns = [part.rows(self.index) for part in self.parts]
        return np.hstack(columns) if len(columns) > 1 else columns[0]

    def map_chunks(self, function: Callable[[np.ndarray, slice], Any]) -> Iterator[Any]:
        """`function(features, rows)` for a few rows at a time, in order."""
        chunks = slices(len(self), max(_CHUNK_VALUES // sum(self.widths), 8))
        return ordered_map(lambda rows: function(self[rows].dense(), rows), chunks)

    def sum_chunks(self, function: Callable[[np.ndarray, slice], np.ndarray]) -> np.ndarray:
        return reduce(np.add, self.map_chunks(function))

    @cached_property
    def mean(self) -> np.ndarray:
        return self.sum_chunks(lambda x, _: x.sum(axis=0, dtype=float)) / len(self)

    @cached_property
    def variances(self) -> np.ndarray:
        """Each part's mean squared distance from its mean."""
        if self.few:
            chosen = np.bincount(self.index, minlength=self.parts[0].count) / len(self)
            grams = [part.gram for part in self.parts]
            return np.array([chosen @ gram.diagonal() - chosen @ gram @ chosen for gram in grams])
        mean = self.mean.astype(np.float32)
        squares = self.sum_chunks(lambda x, _: np.square(x - mean).sum(axis=0, dtype=float))
        return np.add.reduceat(squares, np.cumsum([0, *self.widths[:-1]])) / len(self)

    def gram(self, other: "Samples", weights: np.ndarray) -> np.ndarray:
        """Inner products with other rows of the same parts; each part's counts `weights` times."""
        products = (part.gram.take(self.index, 0).take(other.index, 1) for part in self.parts)
        return reduce(
            np.add, (np.multiply(p, w, p) for p, w in zip(products, weights, strict=True))
        )

    def weights_for(self, variances: np.ndarray) -> np.ndarray:
        """The weights that give the parts these variances. A constant part gets none."""
        return variances / np.where(self.variances > 1e-9, self.variances, np.inf)

    def equal_weights(self) -> np.ndarray:
        """The weights that give the parts equal shares of a total variance of one."""
        return self.weights_for(np.full(len(self.parts), 1 / len(self.parts)))


class Subset(Samples):
    """Some of the rows, such as a fold's. A fit on it scores the others by the Gram matrix."""
