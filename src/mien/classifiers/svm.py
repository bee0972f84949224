"""A linear SVM that chooses its own solver, its C, and the weight of its first kind of feature."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from sklearn.utils.class_weight import compute_sample_weight

from mien.classifiers.base import Classifier, calibrate, signs_of, split_columns
from mien.classifiers.linear import LinearMap
from mien.classifiers.samples import Samples
from mien.classifiers.svm_solvers import solve
from mien.errors import check_number
from mien.jobs import progress, run_all
from mien.splits.folds import Fold

CANDIDATES = (0.1, 1.0, 10.0, 100.0)
_UNTUNED = 10.0


class SVM(Classifier):
    """One class against the rest, with the squared hinge loss, and with classes counting equally.

    Features are centred and scaled as a whole to a total variance of one, so that C means the same
    for any descriptor.

    Parameters
    ----------
    C
        None chooses among 0.1, 1, 10 and 100 by the log loss on inner folds.
    parts
        The widths of several kinds of feature that lie side by side. Each gets the same variance.
    shares
        Shares of the variance to try for the first part, in place of an equal one.
    random_state
        Seeds the inner folds.

    Attributes
    ----------
    C_, share_
        What was chosen.
    coef_ : (classes, d) array

    Examples
    --------
    >>> mien.classifiers.SVM(C=10).fit(X, y).coef_.shape
    (3, 8)
    """

    def __init__(
        self,
        C: float | None = None,
        *,
        parts: Sequence[int] | None = None,
        shares: Sequence[float] | None = None,
        random_state: int = 0,
    ) -> None:
        self.C = C
        self.parts = parts
        self.shares = shares
        self.random_state = random_state

    @property
    def coef_(self) -> np.ndarray:
        """Each class's weight for each feature."""
        return self.map_.weights

    def _split_columns(self, X: np.ndarray) -> Samples:
        return split_columns(X, self.parts)

    def working_memory(self, count: int, widths: Sequence[int], workers: float) -> float:
        return 0  # Its solvers copy no wide features.

    def _path(
        self,
        samples: Samples,
        y: np.ndarray,
        classes: int,
        share: float | None,
        Cs: Sequence[float],
    ) -> Iterator[LinearMap]:
        count = len(samples.parts)
        shares = np.full(count, 1 / count)
        if share is not None and count > 1:
            shares = np.array([share, *[(1 - share) / (count - 1)] * (count - 1)])
        balance = compute_sample_weight("balanced", y)
        costs = (C * balance for C in Cs)
        return solve(samples, signs_of(y, classes), samples.weights_for(shares), costs)

    def _candidates(self) -> tuple[Sequence[float], Sequence[float | None]]:
        Cs = CANDIDATES if self.C is None else [check_number("C", self.C, 0, above=True)]
        if self.shares is None:
            return Cs, [None]
        shares = np.array(self.shares, object).ravel()
        return Cs, [check_number("Each share", share, 0, 1, above=True) for share in shares]

    def _tune(
        self, samples: Samples, y: np.ndarray, folds: list[Fold], groups: Any
    ) -> np.ndarray | None:
        """Raise C until it stops helping, and then try the other shares at that C."""
        Cs, shares = self._candidates()
        if len(Cs) == len(shares) == 1:
            self.C_, self.share_ = Cs[0], shares[0]
            return None
        truth = y[np.concatenate([test for _, test in folds])]
        splits = [(samples[train], y[train], samples[test]) for train, test in folds]
        least, best = np.inf, np.empty(0)
        for share in shares:
            paths = [
                (self._path(x, t, len(self.classes_), share, Cs), test) for x, t, test in splits
            ]
            for C in progress(Cs, "Tuning the SVM", len(Cs)):
                scores = np.concatenate(run_all(lambda pair: next(pair[0])(pair[1]), paths))
                loss = calibrate(scores, truth, compute_sample_weight("balanced", truth))[1]
                if loss >= least:
                    break
                least, best, self.C_, self.share_ = loss, scores, C, share
            Cs = [self.C_]
        return best

    def learn(self, samples: Samples, y: np.ndarray, classes: int) -> Self:
        C, share = getattr(self, "C_", self.C or _UNTUNED), getattr(self, "share_", None)
        self.map_ = next(self._path(samples, y, classes, share, [C]))
        return self

    def scores(self, samples: Samples) -> np.ndarray:
        return self.map_(samples)
