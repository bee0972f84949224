"""Classify in a learnt space, or let several such spaces vote (Wang and others 2020)."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils.class_weight import compute_sample_weight

from mien.classifiers.base import Classifier, LinearClassifier
from mien.classifiers.nearest import NearestCentre
from mien.classifiers.samples import Samples
from mien.classifiers.spaces import LDASpace, Space
from mien.errors import check_whole
from mien.jobs import run_all
from mien.splits.folds import Fold, validation_folds

_OUTER_FOLDS, _INNER_FOLDS = 5, 10
_ENOUGH_TO_RANK_ON = 2000


class Projected(LinearClassifier):
    """Project to a `space` (LDA by default), and ask a `voter` (the nearest centre) there.

    Parameters
    ----------
    space
        An `LDASpace` or a `PCASpace`.
    voter
        One of these classifiers.
    random_state
        Seeds the inner folds.

    Examples
    --------
    >>> mien.classifiers.Projected(mien.classifiers.PCASpace(4)).fit(X, y).predict(X).shape
    (60,)
    """

    def __init__(
        self, space: Space | None = None, voter: Classifier | None = None, *, random_state: int = 0
    ) -> None:
        self.space = space
        self.voter = voter
        self.random_state = random_state

    def learn(self, samples: Samples, y: np.ndarray, classes: int) -> Self:
        self.space_ = LDASpace() if self.space is None else clone(self.space)
        points = self.space_.learn(samples, y)
        self.voter_ = NearestCentre() if self.voter is None else clone(self.voter)
        self.voter_.learn(Samples.of(points), y, classes)
        return self

    def scores(self, samples: Samples) -> np.ndarray:
        return self.voter_.scores(Samples.of(self.space_.map_(samples)))


class SpaceVote(LinearClassifier):
    """Join each of the best candidate parts with a shared part, learn a space for each, and vote.

    A majority wins. Without one the best summed score does, which for the nearest centre is the
    smallest summed distance.

    Parameters
    ----------
    parts
        The widths of the candidates, such as MB-LBP at each scale, and last of the shared part.
        With a single part, that is the only voter.
    voters
        How many candidates to keep. They are ranked alone, by nested cross-validation.
    space, voter
        As for `Projected`.

    Attributes
    ----------
    chosen_ : list of int
        The candidates that vote.
    candidate_recalls_ : array
        Each candidate's score, or empty if there was no choice to make.

    Examples
    --------
    >>> len(mien.classifiers.SpaceVote([2, 2, 2, 2], voters=1).fit(X, y).chosen_)
    1
    """

    def __init__(
        self,
        parts: Sequence[int] | None = None,
        voters: int = 3,
        *,
        space: Space | None = None,
        voter: Classifier | None = None,
        random_state: int = 0,
    ) -> None:
        self.parts = parts
        self.voters = voters
        self.space = space
        self.voter = voter
        self.random_state = random_state

    def _tune(self, samples: Samples, y: np.ndarray, folds: list[Fold], groups: Any) -> None:
        voters = check_whole("voters", self.voters, 1, 1000)
        self.chosen_ = list(range(max(len(samples.parts) - 1, 1)))
        self.candidate_recalls_ = np.empty(0)
        if len(self.chosen_) > voters:
            candidates = [samples.select([part]) for part in self.chosen_]
            self.candidate_recalls_ = nested_recalls(candidates, y, groups, self.random_state)
            best = np.argsort(-self.candidate_recalls_, kind="stable")[:voters]
            self.chosen_ = sorted(best.tolist())

    def views(self, samples: Samples) -> list[Samples]:
        """The features that each voter sees."""
        return [samples.select(sorted({part, len(samples.parts) - 1})) for part in self.chosen_]

    def learn(self, samples: Samples, y: np.ndarray, classes: int) -> Self:
        self.members_ = [
            Projected(self.space, self.voter).learn(view, y, classes)
            for view in self.views(samples)
        ]
        return self

    def scores(self, samples: Samples) -> np.ndarray:
        pairs = zip(self.members_, self.views(samples), strict=True)
        each = np.array([member.scores(view) for member, view in pairs])
        votes = (each.argmax(axis=2)[..., None] == np.arange(each.shape[2])).sum(axis=0)
        summed = each.sum(axis=0)
        best = summed.max(axis=1, keepdims=True)
        # A class with a majority but not the best sum is lifted just above it.
        return np.where(
            2 * votes > len(each), best + 1e-3 * summed.std(axis=1, keepdims=True), summed
        )


def nested_recalls(
    candidates: Sequence[Samples], y: np.ndarray, groups: Any, seed: int
) -> np.ndarray:
    """For each kind of feature, the mean recall of LDA's nearest centre.

    It is measured over ten inner folds in each of five outer training sets.
    """
    kept = np.sort(np.random.default_rng(seed).permutation(len(y))[:_ENOUGH_TO_RANK_ON])
    y, groups = y[kept], None if groups is None else groups[kept]

    def folds_of(rows: np.ndarray, count: int) -> list[Fold]:
        folds = validation_folds(y[rows], None if groups is None else groups[rows], count, seed)
        return [(train, test) for train, test in folds if len(train)]

    outer_sets = [train for train, _ in folds_of(np.arange(len(y)), _OUTER_FOLDS)]
    nested = [(rows, folds) for rows in outer_sets if (folds := folds_of(rows, _INNER_FOLDS))]
    truths = [y[rows][np.concatenate([test for _, test in folds])] for rows, folds in nested]
    balances = [compute_sample_weight("balanced", truth) for truth in truths]

    def mean_recall(samples: Samples) -> float:
        points, width = _coordinates(samples[kept]), sum(samples.widths)
        answers = (nearest_centres(points[rows], y[rows], folds, width) for rows, folds in nested)
        recalls = [
            np.average(said == truth, weights=balance)
            for said, truth, balance in zip(answers, truths, balances, strict=True)
        ]
        return float(np.mean(recalls or 0))

    return np.array(run_all(mean_recall, candidates))


def _coordinates(samples: Samples) -> np.ndarray:
    """The rows as points, in no more dimensions than there are rows."""
    if sum(samples.widths) <= len(samples):
        return samples.dense() - samples.mean
    values, vectors = np.linalg.eigh(samples.gram(samples, np.ones(len(samples.parts))))
    return vectors * np.sqrt(values.clip(0))


def nearest_centres(points: np.ndarray, y: np.ndarray, folds: list[Fold], width: int) -> np.ndarray:
    """What `Projected()` would answer for each fold's test rows, of features of this `width`.

    That is the nearest class centre by the shrunk covariance within classes. Each fold's
    covariance comes from that of all the rows, less those few that it does not train on, which
    saves a third of an evaluation of fusion-vote on CK+48.
    """
    moments, answers = points.T @ points, []
    for train, test in folds:
        members = np.zeros((y.max() + 1, len(y)))
        members[y[train], train] = 1
        classes = np.flatnonzero(members.any(axis=1))
        counts = members[classes].sum(axis=1, keepdims=True)
        centres = members[classes] @ points / counts
        between = np.vstack([points[~members.any(axis=0)], centres * np.sqrt(counts)])
        within = moments - between.T @ between
        shrinkage = max(np.trace(within) / width, 1e-5 * moments.diagonal().max(), 1e-9)
        directions = np.linalg.solve(within + shrinkage * np.eye(len(within)), centres.T).T
        scores = points[test] @ directions.T - (centres * directions).sum(axis=1) / 2
        answers.append(classes[scores.argmax(axis=1)])
    return np.concatenate(answers)
