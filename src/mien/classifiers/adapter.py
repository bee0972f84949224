"""Any of scikit-learn's classifiers, in the place of one of ours."""

from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression

from mien.classifiers.base import Classifier, absent_last
from mien.classifiers.samples import Samples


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

    takes_gram = False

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
