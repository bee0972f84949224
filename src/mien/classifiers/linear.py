"""Linear maps of features, which may be learnt from their inner products alone."""

from functools import cached_property

import numpy as np

from mien.classifiers.samples import Samples, Subset


class LinearMap:
    """features @ weights.T + offset"""

    def __init__(self, weights: np.ndarray, offset: np.ndarray) -> None:
        self.weights, self.offset = weights, offset

    def __call__(self, samples: Samples) -> np.ndarray:
        chunks = samples.map_chunks(lambda x, _: x @ self.weights.T)
        return np.concatenate([np.empty((0, len(self.offset))), *chunks]) + self.offset

    def then(self, matrix: np.ndarray) -> "LinearMap":
        return LinearMap(matrix.T @ self.weights, self.offset @ matrix)


class _FoldMap(LinearMap):
    """A map learnt on one fold. It scores the other rows from the Gram matrix, with no weights."""

    def __init__(
        self, fold: Samples, scales: np.ndarray, dual: np.ndarray, offset: np.ndarray
    ) -> None:
        self._fold, self._scales, self._dual, self.offset = fold, scales, dual, offset

    def __call__(self, samples: Samples) -> np.ndarray:
        if samples.parts != self._fold.parts:
            return self._with_weights(samples)
        return samples.gram(self._fold, self._scales) @ self._dual + self.offset

    @cached_property
    def _with_weights(self) -> LinearMap:
        """The same map for rows from elsewhere, such as degraded ones."""
        return LinearMap(_combined(self._fold, self._scales, self._dual), self.offset)

    def then(self, matrix: np.ndarray) -> LinearMap:
        return _FoldMap(self._fold, self._scales, self._dual @ matrix, self.offset @ matrix)


def _combined(samples: Samples, scales: np.ndarray, dual: np.ndarray) -> np.ndarray:
    """The rows' features, summed by each column of `dual`, and scaled part by part."""
    # At a high cost the terms are large and all but cancel, which single precision cannot bear.
    sums = samples.sum_chunks(lambda x, rows: dual[rows].T @ x.astype(float))
    return (sums * np.repeat(scales, samples.widths)).astype(np.float32)


class CentredGram:
    """The inner products of some rows, after their mean is taken away."""

    def __init__(self, samples: Samples, weights: np.ndarray) -> None:
        self.samples, self.weights = samples, weights
        self.gram = samples.gram(samples, weights)
        self._with_mean = self.gram.mean(axis=0)
        self.gram -= self._with_mean
        self.gram -= (self._with_mean - self._with_mean.mean())[:, None]

    def map(self, dual: np.ndarray, offset: np.ndarray | float = 0) -> LinearMap:
        """The map whose directions are the centred rows, combined by the columns of `dual`."""
        dual = dual - dual.mean(axis=0)
        offset = offset - self._with_mean @ dual
        if isinstance(self.samples, Subset):
            return _FoldMap(self.samples, self.weights, dual, offset)
        return LinearMap(_combined(self.samples, self.weights, dual), offset)
