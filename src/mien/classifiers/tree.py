"""A decision tree (Breiman and others 1984), kept as plain arrays.

Each feature is sorted once. scikit-learn sorts again at every node, which is most of its time.
"""

from typing import Self

import numpy as np
from numba import uint64

from mien.classifiers.base import Classifier
from mien.classifiers.samples import Samples
from mien.jobs import slices
from mien.kernels import kernel

_NONE = -1
_LARGEST = np.finfo(np.float32).max


def _argsort(columns: np.ndarray) -> np.ndarray:
    """NumPy sorts values five times as fast as indices, so each value carries its own index.

    A single-precision value leaves the last 29 bits of a double free.
    """
    tagged = columns.astype(float).view(np.uint64) | np.arange(columns.shape[1], dtype=np.uint64)
    return (np.sort(tagged.view(float)).view(np.uint64) & (1 << 29) - 1).astype(np.uint32)


@kernel
def _best_split(
    columns: np.ndarray, order: np.ndarray, y: np.ndarray, counts: np.ndarray, start: int, stop: int
) -> tuple[int, int]:
    """The feature whose split leaves the least Gini impurity, and how many rows go left."""
    size, left = stop - start, np.empty_like(counts)
    inverse = 1 / np.arange(1, size)
    best, best_feature, best_size = 0.0, _NONE, 0
    for feature in range(len(columns)):
        values, rows = columns[feature], order[feature, start:stop]
        if values[rows[0]] == values[rows[-1]]:
            continue
        left[:] = 0
        left_squares, right_squares = 0, np.square(counts).sum()
        for i in range(uint64(size - 1)):
            label = y[rows[i]]
            left_squares += 2 * left[label] + 1
            right_squares -= 2 * (counts[label] - left[label]) - 1
            left[label] += 1
            purity = left_squares * inverse[i] + right_squares * inverse[uint64(size - 2) - i]
            if purity > best and values[rows[i]] < values[rows[i + uint64(1)]]:
                best, best_feature, best_size = purity, feature, int(i) + 1
    return best_feature, best_size


@kernel
def _partition(order: np.ndarray, goes_right: np.ndarray, start: int, stop: int) -> None:
    """Put a node's left rows before its right ones, keeping each feature's order in both."""
    right = np.empty(stop - start, order.dtype)
    for feature in range(len(order)):
        rows, lefts, rights = order[feature, start:stop], uint64(0), uint64(0)
        for row in rows:
            # Writing to both sides saves a branch that could not be predicted.
            rows[lefts] = right[rights] = row
            rights += uint64(goes_right[row])
            lefts += uint64(not goes_right[row])
        rows[lefts:] = right[:rights]


class DecisionTree(Classifier):
    """A CART tree, grown until each leaf is of one class.

    Parameters
    ----------
    random_state
        Seeds the inner folds, and the choice among equally good splits.

    Examples
    --------
    >>> mien.classifiers.DecisionTree().fit(X, y).predict(X).shape
    (60,)
    """

    def __init__(self, *, random_state: int = 0) -> None:
        self.random_state = random_state

    def learn(self, samples: Samples, y: np.ndarray, classes: int) -> Self:
        values = samples.dense()
        shuffled = np.random.default_rng(self.random_state).permutation(values.shape[1])
        varies = (values != values[0]).any(axis=0)[shuffled]
        shuffled = shuffled[varies] if varies.any() else shuffled[:1]
        columns = np.ascontiguousarray(values.T[shuffled], np.float32)
        # What overflows single precision would lose its index in the sort.
        columns.clip(-_LARGEST, _LARGEST, out=columns)
        order = np.concatenate([_argsort(columns[some]) for some in slices(len(columns), 64)])
        y, goes_right = y.astype(np.uint32), np.zeros(len(y), bool)

        # Each node is a stretch of `order`. The list grows as its nodes are split.
        stretches, nodes = [(0, len(y))], []
        for start, stop in stretches:
            counts = np.bincount(y[order[0, start:stop]], minlength=classes)
            feature, size = _NONE, 0
            if counts.max() < stop - start:
                feature, size = _best_split(columns, order, y, counts, start, stop)
            if feature == _NONE:
                nodes.append(((_NONE, _NONE), 0, 0.0, counts / counts.sum()))
                continue
            rows = order[feature, start:stop]
            threshold = columns[feature, rows[size - 1 : size + 1]].mean(dtype=float)
            goes_right[rows] = np.arange(len(rows)) >= size
            _partition(order, goes_right, start, stop)
            children = len(stretches), len(stretches) + 1
            nodes.append((children, shuffled[feature], threshold, counts / counts.sum()))
            stretches += [(start, start + size), (start + size, stop)]
        self.children_, self.features_, self.thresholds_, self.shares_ = map(
            np.array, zip(*nodes, strict=True)
        )
        return self

    def scores(self, samples: Samples) -> np.ndarray:
        values, node = samples.dense().astype(np.float32), np.zeros(len(samples), int)
        # Children are numbered after their parents, so the walk ends.
        while (rows := np.flatnonzero(self.children_[node, 0] > node)).size:
            here = node[rows]
            goes_right = values[rows, self.features_[here]] > self.thresholds_[here]
            node[rows] = np.maximum(self.children_[here, goes_right.astype(int)], here + 1)
        return self.shares_[node]
