"""What every classifier shares: input checks, inner folds by group, calibrated probabilities."""

from copy import copy
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.linear_model import LogisticRegression
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from mien.classifiers.samples import Samples, suits_gram
from mien.errors import MienError
from mien.jobs import run_all
from mien.splits.folds import Fold, inner_folds

_FLOATS = (np.float64, np.float32)


class Trial(NamedTuple):
    """The log loss and the scores of held-out rows, under the `chosen` learnt attributes."""

    loss: float
    scores: np.ndarray
    chosen: dict[str, Any]


def _tested(y: np.ndarray, folds: list[Fold]) -> np.ndarray:
    return y[np.concatenate([test for _, test in folds])]


def signs_of(y: np.ndarray, classes: int) -> np.ndarray:
    """For each class against the rest: 1 for its own samples, and -1 for the others."""
    return np.where(y == np.arange(classes)[:, None], 1.0, -1.0)


def absent_last(scores: np.ndarray, present: np.ndarray) -> np.ndarray:
    """The scores, with those of classes that a fold did not have put below all others."""
    return np.where(present, scores, scores[:, present].min(axis=1, keepdims=True) - 1)


def calibrate(scores: np.ndarray, y: np.ndarray, weights: Any = None) -> tuple[float, float]:
    """The temperature at which softmax(scores / temperature) fits held-out labels, and its loss."""
    gaps = scores - scores.max(axis=1, keepdims=True)
    # As in Platt's method, a few faultless answers are not taken as proof of certainty.
    doubt = 1 / (len(y) + 2)
    target = (1 - doubt) * gaps[np.arange(len(y)), y] + doubt * gaps.mean(axis=1)
    scale = -float(np.median(gaps.mean(axis=1))) or 1.0

    def loss(log_temperature: float) -> float:
        temperature = scale * np.exp(log_temperature)
        each = np.log(np.exp(gaps / temperature).sum(axis=1)) - target / temperature
        return float(each.mean() if weights is None else each @ weights / len(y))

    best = minimize_scalar(loss, bounds=(-7, 7), options={"xatol": 0.01})
    return float(scale * np.exp(best.x)), float(best.fun)


class Classifier(ClassifierMixin, BaseEstimator):
    """A subclass gives `learn` and `scores`, which work on `Samples` and class numbers.

    Attributes
    ----------
    classes_ : (k,) array
    temperature_ : float
        Divides the scores before the softmax. Fitted on inner folds.

    Examples
    --------
    >>> isinstance(mien.classifiers.SVM(), mien.classifiers.Classifier)
    True
    """

    random_state: int
    # How many copies of the features each fit makes, if it is given them and not their Gram matrix.
    feature_copies: ClassVar[int] = 3

    def uses_gram(self, count: int, width: int) -> bool:
        """Whether it learns from the Gram matrix of such features, and so need not hold them."""
        return False

    def learn(self, samples: Samples, y: np.ndarray, classes: int) -> Self:
        """Fit with the settings as they stand. A fold may lack some of the classes."""
        raise NotImplementedError

    def scores(self, samples: Samples) -> np.ndarray:
        """(n, classes), higher for the likelier class."""
        raise NotImplementedError

    def _tune(
        self, samples: Samples, y: np.ndarray, folds: list[Fold], groups: Any
    ) -> np.ndarray | None:
        """Choose any settings. If that scored the folds' test rows under them, give the scores."""
        return None

    def _trial(self, samples: Samples, y: np.ndarray, folds: list[Fold], **chosen: Any) -> Trial:
        """How it does on the folds' test rows, with these choices in place of any it has made."""

        def held_out(fold: Fold) -> np.ndarray:
            (train, test), learner = fold, copy(self)
            learner.__dict__.update(chosen)
            return learner.learn(samples[train], y[train], len(self.classes_)).scores(samples[test])

        scores, truth = np.concatenate(run_all(held_out, folds)), _tested(y, folds)
        loss = calibrate(scores, truth, compute_sample_weight("balanced", truth))[1]
        return Trial(loss, scores, chosen)

    def _split_columns(self, X: np.ndarray) -> Samples:
        """Features as the `parts` of a classifier that has that parameter, and else as one."""
        widths = getattr(self, "parts", None)
        if widths is None:
            return Samples.of(X)
        if sum(widths) != X.shape[1]:
            raise MienError(
                f"The parts add up to {sum(widths)} features, and there are {X.shape[1]}."
            )
        return Samples.of(*np.split(X, np.cumsum(widths)[:-1], axis=1))

    def fit(self, X: Any, y: Any, groups: Any = None, *, calibrated: bool = True) -> Self:
        """Fit on (n, d) features. Inner folds keep each of the `groups`, such as people, whole.

        Where only labels are wanted, `calibrated=False` saves fitting on the inner folds.
        """
        if not isinstance(X, Samples):
            X, y = validate_data(self, X, y, dtype=_FLOATS)
            X = self._split_columns(X)
        check_classification_targets(y)
        self.classes_, y = np.unique(y, return_inverse=True)
        self.n_features_in_ = sum(X.widths)
        if len(self.classes_) < 2:
            raise MienError("Training needs two classes or more, and there is only one class.")
        groups = None if groups is None else np.asarray(groups)
        folds = inner_folds(y, groups, self.random_state)
        scores = self._tune(X, y, folds, groups)
        self.temperature_ = 1.0
        if calibrated:
            scores = self._trial(X, y, folds).scores if scores is None else scores
            self.temperature_ = calibrate(scores, _tested(y, folds))[0]
        return self.learn(X, y, len(self.classes_))

    def _checked_scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        if not isinstance(X, Samples):
            X = self._split_columns(validate_data(self, X, dtype=_FLOATS, reset=False))
        return self.scores(X)

    def predict_proba(self, X: Any) -> np.ndarray:
        return softmax(self._checked_scores(X) / self.temperature_, axis=1)

    def predict(self, X: Any) -> np.ndarray:
        best = self._checked_scores(X).argmax(axis=1)
        return self.classes_[best]


class LinearClassifier(Classifier):
    """One that works from inner products where that is the smaller problem, and copies nothing."""

    feature_copies = 0

    def uses_gram(self, count: int, width: int) -> bool:
        return suits_gram(count, width)


class Adapted(Classifier):
    """Gives a scikit-learn classifier inner folds by group, and calibrated probabilities.

    A `Method` wraps such a classifier in this by itself.

    Parameters
    ----------
    estimator
        The classifier. By default, logistic regression.
    random_state
        Seeds the inner folds, and the estimator if it has no seed of its own.

    Examples
    --------
    >>> from sklearn.svm import SVC
    >>> mien.classifiers.Adapted(SVC()).fit(X, y).predict_proba(X).shape
    (60, 3)
    """

    def __init__(self, estimator: Any = None, *, random_state: int = 0) -> None:
        self.estimator = estimator
        self.random_state = random_state

    def learn(self, samples: Samples, y: np.ndarray, classes: int) -> Self:
        estimator = LogisticRegression() if self.estimator is None else clone(self.estimator)
        unseeded = [
            name
            for name, value in estimator.get_params().items()
            if name.endswith("random_state") and value is None
        ]
        estimator.set_params(**dict.fromkeys(unseeded, self.random_state))
        self.estimator_ = estimator.fit(samples.dense(), y)
        self.present_ = np.isin(np.arange(classes), y)
        return self

    def scores(self, samples: Samples) -> np.ndarray:
        features, estimator = samples.dense(), self.estimator_
        if hasattr(estimator, "predict_proba"):
            found = np.log(estimator.predict_proba(features).clip(1e-6))
        elif hasattr(estimator, "decision_function"):
            found = estimator.decision_function(features)
            found = np.column_stack([-found, found]) if found.ndim == 1 else found
        else:
            found = estimator.predict(features)[:, None] == np.flatnonzero(self.present_)
        scores = np.zeros((len(samples), len(self.present_)))
        scores[:, self.present_] = found
        return absent_last(scores, self.present_)
