"""Classifiers that score by distance: to class centres, to neighbours, to a sparse rebuilding."""

from typing import Self

import numpy as np
from scipy.optimize import nnls
from scipy.spatial.distance import cdist
from sklearn.metrics import pairwise_distances_chunked
from sklearn.preprocessing import normalize

from mien.classifiers.base import Classifier, absent_last
from mien.classifiers.samples import Samples
from mien.errors import check_number, check_whole


class NearestCentre(Classifier):
    """The class whose mean is nearest.

    Parameters
    ----------
    random_state
        Seeds the inner folds.

    Examples
    --------
    >>> mien.classifiers.NearestCentre().fit(X, y).predict(X).shape
    (60,)
    """

    def __init__(self, *, random_state: int = 0) -> None:
        self.random_state = random_state

    def learn(self, samples: Samples, y: np.ndarray, classes: int) -> Self:
        members = y == np.arange(classes)[:, None]
        self.present_ = members.any(axis=1)
        self.centres_ = members @ samples.dense() / members.sum(axis=1, keepdims=True).clip(1)
        return self

    def scores(self, samples: Samples) -> np.ndarray:
        return absent_last(-cdist(samples.dense(), self.centres_), self.present_)


class _InstanceBased(Classifier):
    """Learns by keeping the training samples."""

    def learn(self, samples: Samples, y: np.ndarray, classes: int) -> Self:
        self.points_, self.members_ = samples.dense(), y[:, None] == np.arange(classes)
        return self


class NearestNeighbours(_InstanceBased):
    """The commonest class among the nearest `neighbours`; of tied classes, the nearest one.

    Parameters
    ----------
    neighbours
        How many vote.
    random_state
        Seeds the inner folds.

    Examples
    --------
    >>> mien.classifiers.NearestNeighbours(5).fit(X, y).predict(X).shape
    (60,)
    """

    def __init__(self, neighbours: int = 3, *, random_state: int = 0) -> None:
        self.neighbours = neighbours
        self.random_state = random_state

    def scores(self, samples: Samples) -> np.ndarray:
        count = min(check_whole("neighbours", self.neighbours, 1, 1000), len(self.points_))
        votes = 1 + 0.5 ** np.arange(1, count + 1)
        distances = pairwise_distances_chunked(samples.dense(), self.points_, working_memory=32)
        nearest = np.vstack([each.argpartition(range(count))[:, :count] for each in distances])
        return votes @ self.members_[nearest]


class SparseRepresentation(_InstanceBased):
    """Rebuild a sample from a few training samples by the lasso; the class whose samples leave
    the least residual wins (Wright, Yang, Ganesh, Sastry and Ma 2009).

    Parameters
    ----------
    sparsity
        The weight of the squared L1 penalty, for samples scaled to length one.
    random_state
        Seeds the inner folds.

    Examples
    --------
    >>> mien.classifiers.SparseRepresentation().fit(X, y).predict(X).shape
    (60,)
    """

    def __init__(self, sparsity: float = 0.05, *, random_state: int = 0) -> None:
        self.sparsity = sparsity
        self.random_state = random_state

    def scores(self, samples: Samples) -> np.ndarray:
        check_number("sparsity", self.sparsity, 0, above=True)
        atoms, queries = (normalize(each.astype(float)) for each in (self.points_, samples.dense()))
        codes = sparse_codes(atoms, queries, self.sparsity)
        rebuilt = [codes[:, members] @ atoms[members] for members in self.members_.T]
        return -np.linalg.norm(np.array(rebuilt) - queries, axis=2).T


def sparse_codes(atoms: np.ndarray, queries: np.ndarray, sparsity: float) -> np.ndarray:
    """For each query, the code that minimises |query - code @ atoms|^2 + sparsity |code|_1^2."""
    # A code is its positive less its negative part, and one more row charges for their sum.
    system = np.vstack([np.hstack([atoms.T, -atoms.T]), np.full(2 * len(atoms), np.sqrt(sparsity))])
    halves = np.array([nnls(system, np.append(query, 0))[0] for query in queries])
    return np.subtract(*np.hsplit(halves, 2))
