"""A linear SVM that chooses its own solver, its C, and the weight of its first kind of feature."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.utils.class_weight import compute_sample_weight

from mien.classifiers.base import LinearClassifier, signs_of
from mien.classifiers.samples import Samples
from mien.classifiers.svm_solvers import solve
from mien.errors import check_number
from mien.jobs import progress
from mien.splits.folds import Fold

CANDIDATES = (0.1, 1.0, 10.0, 100.0)
_UNTUNED = 10.0


class SVM(LinearClassifier):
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
        best = self._trial(samples, y, folds, C_=Cs[0], share_=shares[0])
        for name, others in (("C_", Cs[1:]), ("share_", shares[1:])):
            for value in progress(others, "Tuning the SVM", len(others)):
                trial = self._trial(samples, y, folds, **best.chosen | {name: value})
                if trial.loss < best.loss:
                    best = trial
                elif name == "C_":
                    break
        self.__dict__.update(best.chosen)
        return best.scores

    def learn(self, samples: Samples, y: np.ndarray, classes: int) -> Self:
        C, share = getattr(self, "C_", self.C or _UNTUNED), getattr(self, "share_", None)
        weights, others = samples.equal_weights(), len(samples.parts) - 1
        if share is not None and others:
            weights = samples.weights_for(np.array([share, *[(1 - share) / others] * others]))
        costs = C * compute_sample_weight("balanced", y)
        self.map_ = solve(samples, signs_of(y, classes), weights, costs)
        return self

    def scores(self, samples: Samples) -> np.ndarray:
        return self.map_(samples)
