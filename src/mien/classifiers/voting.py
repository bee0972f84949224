"""Classify in a learnt space, or let several such spaces vote (Wang and others 2020)."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils.class_weight import compute_sample_weight

from mien.classifiers.base import Classifier, split_columns
from mien.classifiers.nearest import NearestCentre
from mien.classifiers.samples import Samples
from mien.classifiers.spaces import LDASpace, Space
from mien.errors import check_whole
from mien.jobs import run_all
from mien.splits.folds import Fold, validation_folds

_OUTER_FOLDS, _INNER_FOLDS = 5, 10
_ENOUGH_TO_RANK_ON = 2000


class Projected(Classifier):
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
        space = LDASpace() if self.space is None else clone(self.space)
        self.space_, points = samples.fit_once(space, lambda: (space, space.learn(samples, y)))
        self.voter_ = NearestCentre() if self.voter is None else clone(self.voter)
        self.voter_.learn(Samples.of(points), y, classes)
        return self

    def scores(self, samples: Samples) -> np.ndarray:
        return self.voter_.scores(Samples.of(self.space_.map_(samples)))


def nested_recalls(
    candidates: Sequence[Samples], y: np.ndarray, groups: Any, seed: int
) -> np.ndarray:
    """For each kind of feature, the mean recall of LDA's nearest centre.

    It is measured over ten inner folds in each of five outer training sets.
    """
    kept = np.sort(np.random.default_rng(seed).permutation(len(y))[:_ENOUGH_TO_RANK_ON])

    def folds_of(rows: np.ndarray, count: int) -> list[Fold]:
        folds = validation_folds(y[rows], None if groups is None else groups[rows], count, seed)
        return [(rows[train], rows[test]) for train, test in folds if len(train)]

    nested = [folds_of(outer, _INNER_FOLDS) for outer, _ in folds_of(kept, _OUTER_FOLDS)]

    def recall(samples: Samples, folds: list[Fold]) -> float:
        models = (Projected().learn(samples[train], y[train], y.max() + 1) for train, _ in folds)
        tests = [test for _, test in folds]
        scores = [model.scores(samples[test]) for model, test in zip(models, tests, strict=True)]
        truth = y[np.concatenate(tests)]
        right = np.concatenate(scores).argmax(axis=1) == truth
        return float(np.average(right, weights=compute_sample_weight("balanced", truth)))

    def mean_recall(samples: Samples) -> float:
        return float(np.mean([recall(samples, folds) for folds in nested if folds] or 0))

    return np.array(run_all(mean_recall, candidates))


class SpaceVote(Classifier):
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

    def _split_columns(self, X: np.ndarray) -> Samples:
        return split_columns(X, self.parts)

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
