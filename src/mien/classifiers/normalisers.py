"""Steps that are learnt on the training features before a classifier sees them."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from mien.errors import MienError, check_number, check_whole

ALIGNMENTS = ("none", "shift-scale", "rotation")
_MAX_ROUNDS = 5
# Turning is slow, so the consensus is then refined on a sample of the faces.
_MOST_TO_TURN = 100
_NEGLIGIBLE = 1e-7


class Standardise(TransformerMixin, BaseEstimator):
    """Give each feature mean 0 and variance 1, and clip at `limit` standard deviations.

    A fit on a nearly flat block can give a wild coefficient, which would swamp the others.

    Parameters
    ----------
    limit
        Where to clip, in standard deviations.

    Examples
    --------
    >>> float(mien.classifiers.Standardise(limit=1).fit_transform(X).max())
    1.0
    """

    def __init__(self, limit: float = 3.0) -> None:
        self.limit = limit

    def fit(self, X: Any, y: Any = None) -> Self:
        check_number("limit", self.limit, 0, above=True)
        X = validate_data(self, X)
        self.mean_, spread = X.mean(axis=0), X.std(axis=0)
        self.scale_ = np.where(spread > 1e-9, spread, 1)
        return self

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False)
        return np.clip((X - self.mean_) / self.scale_, -self.limit, self.limit)


class Procrustes(TransformerMixin, BaseEstimator):
    """Generalised Procrustes analysis (Gower 1975), with each face as cells that are points.

    Every face is aligned to one consensus of the training faces, so no label is needed.

    Parameters
    ----------
    bins
        The number of features in a cell.
    alignment
        "none", "shift-scale", or "rotation" as well, which mixes the bins.

    Examples
    --------
    >>> mien.classifiers.Procrustes(bins=4).fit_transform(X).shape
    (60, 8)
    """

    def __init__(self, bins: int = 59, alignment: str = "shift-scale") -> None:
        self.bins = bins
        self.alignment = alignment

    def _shapes(self, X: np.ndarray) -> np.ndarray:
        if self.alignment not in ALIGNMENTS:
            raise MienError(f"alignment must be one of {ALIGNMENTS}, not {self.alignment!r}.")
        if X.shape[1] % check_whole("bins", self.bins, 1, 10**6):
            raise MienError(f"{X.shape[1]} features do not divide into cells of {self.bins} bins.")
        shapes = X.reshape(len(X), -1, self.bins)
        return _unit(shapes - shapes.mean(axis=1, keepdims=True))

    def _align(self, shapes: np.ndarray) -> np.ndarray:
        """Each shape as a row, turned and then scaled to fit the consensus best."""
        if self.alignment == "rotation":
            shapes = _turned_to(self.consensus_, shapes)
        rows = shapes.reshape(len(shapes), -1)
        return rows * (rows @ self.consensus_.ravel())[:, None]

    def fit(self, X: Any, y: Any = None) -> Self:
        shapes = self._shapes(validate_data(self, X, dtype=(np.float64, np.float32)))
        self.consensus_ = _unit(shapes.mean(axis=0))
        if self.alignment == "rotation":
            shapes = shapes[:: -(-len(shapes) // _MOST_TO_TURN)]
        for _ in range(_MAX_ROUNDS):
            earlier = self.consensus_
            self.consensus_ = _unit(self._align(shapes).mean(axis=0).reshape(earlier.shape))
            if np.linalg.norm(self.consensus_ - earlier) < 0.01:
                break
        return self

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=(np.float64, np.float32), reset=False)
        return X if self.alignment == "none" else self._align(self._shapes(X))


def _turned_to(target: np.ndarray, shapes: np.ndarray) -> np.ndarray:
    """Each shape under the rotation that brings it nearest, within the target's own span."""
    left, lengths, span = np.linalg.svd(target.astype(float), full_matrices=False)
    spanned = lengths > _NEGLIGIBLE * lengths[0]
    # That rotation is the orthogonal factor of these products.
    first, _, last = np.linalg.svd(shapes.mT @ (left * lengths)[:, spanned], full_matrices=False)
    return shapes @ (first @ last @ span[spanned]).astype(shapes.dtype)


def _unit(shapes: np.ndarray) -> np.ndarray:
    lengths = np.sqrt(np.einsum("...ij,...ij->...", shapes, shapes))
    return shapes / lengths[..., None, None].clip(1e-12)
