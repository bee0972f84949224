"""Divide images into folds that keep each group, such as a person, whole."""

import math

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

Fold = tuple[np.ndarray, np.ndarray]

INNER_FOLDS = 4
_ENOUGH_TO_CHOOSE_ON = 2000


def stratified_folds(labels: np.ndarray, groups: np.ndarray, count: int, seed: int) -> list[Fold]:
    """At most `count` (train, test) pairs of indices, with about the same classes in each."""
    _, classes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    distinct, members = np.unique(groups, return_inverse=True)
    numbers = members
    if count < len(distinct):
        if len(distinct) == len(labels) and sizes.min() >= count:
            folds = StratifiedKFold(count, shuffle=True, random_state=seed).split(classes, classes)
        else:
            shuffled = np.random.default_rng(seed).permutation(len(distinct))[members]
            # It wants as many images of each class as folds, and copies change no share.
            copies = np.tile([classes, classes, shuffled], math.ceil(count / sizes.min()))
            folds = StratifiedGroupKFold(count).split(*copies)
        numbers = np.empty(len(labels), int)
        for number, (_, test) in enumerate(folds):
            numbers[test % len(labels)] = number
    return [
        (np.flatnonzero(numbers != k), np.flatnonzero(numbers == k)) for k in np.unique(numbers)
    ]


def groups_per_class(labels: np.ndarray, groups: np.ndarray) -> dict[object, int]:
    return {name: len(np.unique(groups[labels == name])) for name in np.unique(labels).tolist()}


def validation_folds(
    labels: np.ndarray, groups: np.ndarray | None, count: int, seed: int
) -> list[Fold]:
    """Folds in which every test image's class also occurs in training.

    A class that one person alone shows is thus learnt but never tested. Only if that leaves fewer
    than two classes to test, as when all the images are of one person, are the groups given up.
    """
    if groups is None or sum(n > 1 for n in groups_per_class(labels, groups).values()) < 2:
        return stratified_folds(labels, np.arange(len(labels)), count, seed)
    folds = [
        (train, test[np.isin(labels[test], labels[train])])
        for train, test in stratified_folds(labels, groups, count, seed)
    ]
    return [(train, test) for train, test in folds if len(test)]


def inner_folds(labels: np.ndarray, groups: np.ndarray | None, seed: int) -> list[Fold]:
    """Folds for choosing settings within a training set. Of a large set, one is enough."""
    folds = validation_folds(labels, groups, INNER_FOLDS, seed)
    first = labels[folds[0][1]]
    enough = len(first) >= _ENOUGH_TO_CHOOSE_ON and len(np.unique(first)) == len(np.unique(labels))
    return folds[:1] if enough else folds
