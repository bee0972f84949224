"""Linear projections to a few dimensions, solved among the samples when those are the fewer."""

from typing import Any, Self

import numpy as np
from scipy import linalg
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.extmath import randomized_svd
from sklearn.utils.validation import check_is_fitted, validate_data

from mien.classifiers.linear import CentredGram, LinearMap
from mien.classifiers.samples import Samples
from mien.errors import check_number, check_whole


class Space(TransformerMixin, BaseEstimator):
    """A subclass gives `learn`, which sets `map_` and returns the training samples' coordinates."""

    map_: LinearMap

    def learn(self, samples: Samples, y: Any) -> np.ndarray:
        raise NotImplementedError

    def fit(self, X: Any, y: Any = None) -> Self:
        if self.__sklearn_tags__().target_tags.required:
            X, y = validate_data(self, X, y, dtype=(np.float64, np.float32))
        else:
            X = validate_data(self, X, dtype=(np.float64, np.float32))
        self.learn(Samples.of(X), y)
        return self

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.map_(Samples.of(validate_data(self, X, reset=False)))


class PCASpace(Space):
    """The leading `components` principal directions, or as many as the samples have.

    Parameters
    ----------
    components
        How many directions to keep.

    Examples
    --------
    >>> mien.classifiers.PCASpace(2).fit_transform(X).shape
    (60, 2)
    """

    def __init__(self, components: int = 100) -> None:
        self.components = components

    def learn(self, samples: Samples, y: Any) -> np.ndarray:
        wanted = check_whole("components", self.components, 1, 10**6)
        count = max(min(wanted, len(samples) - 1, sum(samples.widths)), 1)
        if not samples.few or count == sum(samples.widths):
            points = samples.dense()
            scale = np.sqrt(np.repeat(_even_weights(samples), samples.widths)).astype(points.dtype)
            points -= samples.mean.astype(points.dtype)
            points *= scale
            directions = randomized_svd(points, count, random_state=0)[2] * scale
            self.map_ = LinearMap(directions, -directions @ samples.mean)
            return self.map_(samples)
        centred = CentredGram(samples, _even_weights(samples))
        values, vectors = np.linalg.eigh(centred.gram)
        values, vectors = values[::-1][:count], vectors[:, ::-1][:, :count]
        lengths = np.sqrt(np.where(values > 1e-9 * values[0] + 1e-20, values, np.inf))
        self.map_ = centred.map(vectors / lengths)
        return centred.gram @ (vectors / lengths)


class LDASpace(Space):
    """Fisher's discriminant directions, in which the classes' shrunk covariance is the identity.

    Parameters
    ----------
    shrinkage
        From 0 to 1: how far the covariance within classes is drawn towards its mean variance, as
        in scikit-learn. It must be above 0, as there are usually more features than images.

    Examples
    --------
    >>> mien.classifiers.LDASpace().fit_transform(X, y).shape
    (60, 2)
    """

    def __init__(self, shrinkage: float = 0.5) -> None:
        self.shrinkage = shrinkage

    def learn(self, samples: Samples, y: Any) -> np.ndarray:
        """Ridge regression on the class indicators spans these directions; a small eigenproblem
        then turns and scales it (Hastie, Buja and Tibshirani 1995)."""
        check_number("shrinkage", self.shrinkage, 0, 0.999999, above=True)
        _, label, counts = np.unique(y, return_inverse=True, return_counts=True)
        contrasts = (
            linalg.null_space(np.sqrt(counts)[None]) if len(counts) > 1 else np.zeros((1, 1))
        )
        targets = (contrasts / np.sqrt(counts)[:, None])[label]
        weights = _even_weights(samples)
        between = [_between(samples.select([part]), targets) for part in range(len(weights))]
        within = weights @ (len(y) * samples.variances - between)
        penalty = self.shrinkage / (1 - self.shrinkage) * within / sum(samples.widths)
        regression, fitted = _ridge(samples, targets, weights, max(penalty, 1e-9))
        explained, turn = np.linalg.eigh(targets.T @ fitted)
        explained, turn = explained[::-1].clip(1e-9, 1 - 1e-9), turn[:, ::-1]
        turn = turn * np.sqrt(len(y) / (1 - self.shrinkage) / (explained * (1 - explained)))
        self.map_ = regression.then(turn)
        return fitted @ turn

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def _even_weights(samples: Samples) -> np.ndarray:
    """Weights that put every part's features on one scale, so that none is drowned by its units."""
    widths = np.array(samples.widths)
    return samples.weights_for(samples.variances.sum() * widths / widths.sum())


def _ridge(
    samples: Samples, targets: np.ndarray, weights: np.ndarray, penalty: float
) -> tuple[LinearMap, np.ndarray]:
    """The regression on centred targets, and its fitted values."""
    if samples.few and len(samples) < sum(samples.widths):
        centred = CentredGram(samples, weights)
        dual = np.linalg.solve(centred.gram + penalty * np.eye(len(samples)), targets)
        return centred.map(dual), targets - penalty * dual
    scale, mean = np.sqrt(np.repeat(weights, samples.widths))[:, None], samples.mean
    scatter = scale * samples.sum_chunks(lambda x, _: (centred := x - mean).T @ centred) * scale.T
    moments = scale * samples.sum_chunks(lambda x, rows: x.T @ targets[rows])
    slopes = (scale * np.linalg.solve(scatter + penalty * np.eye(len(scale)), moments)).T
    fitted = LinearMap(slopes, -slopes @ mean)
    return fitted, fitted(samples)


def _between(samples: Samples, targets: np.ndarray) -> float:
    """One part's scatter between class means, given orthonormal contrasts of the classes."""
    if samples.few and len(samples) < sum(samples.widths):
        spread = np.zeros((samples.parts[0].count, targets.shape[1]))
        spread[samples.index] = targets
        return float(np.vdot(spread, samples.parts[0].gram @ spread))
    return float(np.square(samples.sum_chunks(lambda x, rows: targets[rows].T @ x)).sum())
