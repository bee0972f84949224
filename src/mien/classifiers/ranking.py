"""Rank kinds of feature by nested cross-validation, as Wang and others (2020) choose scales."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.utils.class_weight import compute_sample_weight

from mien.classifiers.samples import Samples
from mien.jobs import run_all
from mien.splits.folds import Fold, validation_folds

_OUTER_FOLDS, _INNER_FOLDS = 5, 10
_ENOUGH_TO_RANK_ON = 2000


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
    covariance comes from that of all the rows, less those few that it does not train on.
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
