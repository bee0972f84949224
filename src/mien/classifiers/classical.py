"""Classifiers that scikit-learn helps to fit, kept as plain arrays that a model file can hold."""

from typing import Self

import numpy as np
from sklearn.covariance import shrunk_covariance
from sklearn.tree import DecisionTreeClassifier

from mien.classifiers.base import Classifier
from mien.classifiers.samples import Samples
from mien.errors import check_number


class DecisionTree(Classifier):
    """A CART tree (Breiman and others 1984), grown until each leaf is of one class.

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


class QuadraticDiscriminant(Classifier):
    """A Gaussian for each class, all equally likely. Reduce wide features by `PCASpace` first.

    Parameters
    ----------
    pooling
        From 0 to 1: how far each covariance is drawn towards the one shared by all classes, which
        lets a class have fewer images than dimensions (Friedman 1989).
    random_state
        Seeds the inner folds.

    Examples
    --------
    >>> mien.classifiers.QuadraticDiscriminant().fit(X, y).predict(X).shape
    (60,)
    """

    def __init__(self, pooling: float = 0.5, *, random_state: int = 0) -> None:
        self.pooling = pooling
        self.random_state = random_state

    def learn(self, samples: Samples, y: np.ndarray, classes: int) -> Self:
        check_number("pooling", self.pooling, 0, 1)
        points, counts = samples.dense().astype(float), np.bincount(y, minlength=classes).clip(1)
        self.means_ = (y == np.arange(classes)[:, None]) @ points / counts[:, None]
        spread = points - self.means_[y]
        scatters = np.array([spread[y == k].T @ spread[y == k] for k in range(classes)])
        own, shared = scatters / counts[:, None, None], scatters.sum(axis=0) / len(y)
        mixed = shrunk_covariance((1 - self.pooling) * own + self.pooling * shared, 0.01)
        self.whiteners_ = np.linalg.inv(np.linalg.cholesky(mixed + 1e-12 * np.eye(len(shared))))
        return self

    def scores(self, samples: Samples) -> np.ndarray:
        whitened = (samples.dense() - self.means_[:, None]) @ self.whiteners_.mT
        log_scale = np.log(np.diagonal(self.whiteners_, axis1=1, axis2=2)).sum(axis=1)
        return log_scale - np.square(whitened).sum(axis=2).T / 2
