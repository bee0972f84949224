"""Divide images into folds that keep each group, such as a person, whole."""

import numpy as np
from sklearn.model_selection import StratifiedKFold

Fold = tuple[np.ndarray, np.ndarray]

INNER_FOLDS = 4
_ENOUGH_TO_CHOOSE_ON = 2000


def stratified_folds(labels: np.ndarray, groups: np.ndarray, count: int, seed: int) -> list[Fold]:
    """At most `count` (train, test) pairs of indices, with about the same classes in each."""
    _, classes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    distinct, members = np.unique(groups, return_inverse=True)
    if count >= len(distinct):
        numbers = members
    elif len(distinct) == len(labels) and sizes.min() >= count:
        splitter = StratifiedKFold(count, shuffle=True, random_state=seed)
        numbers = np.empty(len(labels), int)
        for number, (_, test) in enumerate(splitter.split(classes, classes)):
            numbers[test] = number
    else:
        shuffled = np.random.default_rng(seed).permutation(len(distinct))[members]
        table = np.zeros((len(distinct), len(sizes)))
        np.add.at(table, (shuffled, classes), 1)
        numbers = _deal_groups(table, count)[shuffled]
    return [
        (np.flatnonzero(numbers != k), np.flatnonzero(numbers == k)) for k in np.unique(numbers)
    ]


def _deal_groups(table: np.ndarray, count: int) -> np.ndarray:
    """Each group's fold, from its number of images in each class.

    The most lopsided group goes first, to where it leaves the classes most evenly spread, or else
    to a smaller fold. scikit-learn's StratifiedGroupKFold gives the same in ten times the time.
    """
    sizes, numbers = table.sum(axis=0), np.empty(len(table), int)
    held, each_fold = np.zeros((count, len(sizes))), np.eye(count)[..., None]
    for group in np.argsort(-table.std(axis=1), kind="stable"):
        spreads = ((held + each_fold * table[group]) / sizes).std(axis=1).mean(axis=1).tolist()
        totals, best = held.sum(axis=1).tolist(), 0
        for fold, spread in enumerate(spreads):
            as_good = spread <= spreads[best] * (1 + 1e-5) + 1e-8
            if spread < spreads[best] or (as_good and totals[fold] < totals[best]):
                best = fold
        numbers[group] = best
        held[best] += table[group]
    return numbers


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
