"""An SVM with a Gaussian kernel, made from the same Gram matrix as the linear one."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from sklearn.utils.class_weight import compute_sample_weight

from mien.classifiers.base import Classifier, calibrate, signs_of, split_columns
from mien.classifiers.samples import Samples, Subset
from mien.classifiers.svm_solvers import DualSolver
from mien.errors import check_number
from mien.jobs import run_all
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

    def _split_columns(self, X: np.ndarray) -> Samples:
        return split_columns(X, self.parts)

    def working_memory(self, count: int, widths: Sequence[int], workers: float) -> float:
        return super().working_memory(count, widths, workers) + 8 * count**2 * (
            len(widths) + 3 * workers
        )

    def _tune(self, samples: Samples, y: np.ndarray, folds: list[Fold], groups: Any) -> np.ndarray:
        Cs = COSTS if self.C is None else [check_number("C", self.C, 0, above=True)]
        gammas = (
            GAMMAS if self.gamma is None else [check_number("gamma", self.gamma, 0, above=True)]
        )
        candidates = [(C, gamma) for gamma in gammas for C in Cs]

        def held_out(fold: Fold) -> list[np.ndarray]:
            train, test = samples[fold[0]], samples[fold[1]]
            weights = train.equal_weights()
            distances = _squared_distances(test, train, weights)
            return [
                np.exp(-gamma * distances) @ dual + bias
                for gamma in gammas
                for dual, bias in _solutions(train, y[fold[0]], len(self.classes_), gamma, Cs)
            ]

        scores = [np.concatenate(each) for each in zip(*run_all(held_out, folds), strict=True)]
        truth = y[np.concatenate([test for _, test in folds])]
        balance = compute_sample_weight("balanced", truth)
        best = int(np.argmin([calibrate(each, truth, balance)[1] for each in scores]))
        self.C_, self.gamma_ = candidates[best]
        return scores[best]

    def learn(self, samples: Samples, y: np.ndarray, classes: int) -> Self:
        C = getattr(self, "C_", self.C or _UNTUNED_C)
        self.gamma_ = getattr(self, "gamma_", self.gamma or _UNTUNED_GAMMA)
        self.dual_, self.bias_ = next(_solutions(samples, y, classes, self.gamma_, [C]))
        self.weights_ = samples.equal_weights()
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


def _solutions(
    samples: Samples, y: np.ndarray, classes: int, gamma: float, Cs: Sequence[float]
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    kernel = np.exp(-gamma * _squared_distances(samples, samples, samples.equal_weights()))
    # Centring changes only the bias, and lets the solver converge far sooner.
    means = kernel.mean(axis=0)
    solver = DualSolver(kernel - means - means[:, None] + means.mean(), signs_of(y, classes))
    for C in Cs:
        dual, bias = solver.solve(C * compute_sample_weight("balanced", y))
        dual = dual - dual.mean(axis=0)
        yield dual, bias - means @ dual
