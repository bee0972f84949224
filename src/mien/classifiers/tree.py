"""A decision tree (Breiman and others 1984), grown by scikit-learn and kept as plain arrays."""

from typing import Self

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from mien.classifiers.base import Classifier
from mien.classifiers.samples import Samples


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

    takes_gram = False

    def __init__(self, *, random_state: int = 0) -> None:
        self.random_state = random_state

    def learn(self, samples: Samples, y: np.ndarray, classes: int) -> Self:
        grown = DecisionTreeClassifier(random_state=self.random_state).fit(samples.dense(), y)
        tree = grown.tree_
        self.children_ = np.column_stack([tree.children_left, tree.children_right])
        self.features_, self.thresholds_ = tree.feature.clip(0), tree.threshold.copy()
        self.shares_ = tree.value[:, 0] @ np.eye(classes)[grown.classes_]
        return self

    def scores(self, samples: Samples) -> np.ndarray:
        values, node = samples.dense().astype(np.float32), np.zeros(len(samples), int)
        # Children are numbered after their parents, so the walk ends.
        while (rows := np.flatnonzero(self.children_[node, 0] > node)).size:
            here = node[rows]
            goes_right = values[rows, self.features_[here]] > self.thresholds_[here]
            node[rows] = np.maximum(self.children_[here, goes_right.astype(int)], here + 1)
        return self.shares_[node]
