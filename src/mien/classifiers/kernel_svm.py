"""An SVM with a Gaussian kernel, made from the same Gram matrix as the linear one."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.utils.class_weight import compute_sample_weight

from mien.classifiers.base import Classifier, signs_of
from mien.classifiers.samples import Samples, Subset
from mien.classifiers.svm_solvers import solve_dual
from mien.errors import check_number
from mien.splits.folds import Fold

COSTS, GAMMAS = (1.0, 10.0, 100.0), (0.1, 0.3, 1.0)
_UNTUNED_C, _UNTUNED_GAMMA = 10.0, 0.3


def _squared_lengths(samples: Samples, weights: np.ndarray) -> np.ndarray:
    return weights @ [part.gram.diagonal()[samples.index] for part in samples.parts]


def _squared_distances(rows: Samples, columns: Samples, weights: np.ndarray) -> np.ndarray:
    """Between rows of the same samples, from their Gram matrix."""
    lengths = _squared_lengths(rows, weights)[:, None] + _squared_lengths(columns, weights)
    return np.maximum(lengths - 2 * rows.gram(columns, weights), 0)


class KernelSVM(Classifier):
    """One class against the rest, with the radial basis function exp(-gamma |x - y|^2).

    Features are scaled to a total variance of one, as for `SVM`. A fitted one keeps the features
    of its training faces.

    Parameters
    ----------
    C, gamma
        None chooses among 1, 10 and 100, and among 0.1, 0.3 and 1, by the log loss on inner folds.
    parts
        The widths of several kinds of feature that lie side by side. Each gets the same variance.
    random_state
        Seeds the inner folds.

    Examples
    --------
    >>> mien.classifiers.KernelSVM().fit(X, y).predict(X).shape
    (60,)
    """

    def __init__(
        self,
        C: float | None = None,
        gamma: float | None = None,
        *,
        parts: Sequence[int] | None = None,
        random_state: int = 0,
    ) -> None:
        self.C = C
        self.gamma = gamma
        self.parts = parts
        self.random_state = random_state

    def uses_gram(self, count: int, width: int) -> bool:
        return True

    def _tune(self, samples: Samples, y: np.ndarray, folds: list[Fold], groups: Any) -> np.ndarray:
        Cs = COSTS if self.C is None else [check_number("C", self.C, 0, above=True)]
        gammas = (
            GAMMAS if self.gamma is None else [check_number("gamma", self.gamma, 0, above=True)]
        )
        trials = [self._trial(samples, y, folds, C_=C, gamma_=g) for g in gammas for C in Cs]
        best = min(trials, key=lambda trial: trial.loss)
        self.__dict__.update(best.chosen)
        return best.scores

    def learn(self, samples: Samples, y: np.ndarray, classes: int) -> Self:
        C = getattr(self, "C_", self.C or _UNTUNED_C)
        self.gamma_ = getattr(self, "gamma_", self.gamma or _UNTUNED_GAMMA)
        self.weights_ = samples.equal_weights()
        kernel = np.exp(-self.gamma_ * _squared_distances(samples, samples, self.weights_))
        # Centring changes only the bias, and lets the solver converge far sooner.
        means = kernel.mean(axis=0)
        kernel += means.mean() - means - means[:, None]
        costs = C * compute_sample_weight("balanced", y)
        dual, bias = solve_dual(kernel, signs_of(y, classes), costs)
        self.dual_ = dual - dual.mean(axis=0)
        self.bias_ = bias - means @ self.dual_
        # In a fold, the Gram matrix has the test rows too, so no features need be held.
        self._fold = samples if isinstance(samples, Subset) else None
        self.points_ = samples.dense() if self._fold is None else None
        return self

    def scores(self, samples: Samples) -> np.ndarray:
        fold = getattr(self, "_fold", None)
        if fold is not None and samples.parts == fold.parts:
            distances = _squared_distances(samples, fold, self.weights_)
        else:
            distances = self._distances_from_features(samples, fold)
        return np.exp(-self.gamma_ * distances) @ self.dual_ + self.bias_

    def _distances_from_features(self, samples: Samples, fold: Samples | None) -> np.ndarray:
        points: Any = self.points_ if fold is None else fold.dense()
        weights = np.repeat(self.weights_, samples.widths).astype(points.dtype)
        queries = samples.dense()
        lengths = [np.einsum("ij,ij,j->i", each, each, weights) for each in (queries, points)]
        return np.maximum(lengths[0][:, None] + lengths[1] - 2 * (queries * weights) @ points.T, 0)
