"""Intervals and tests that treat people, not images, as the independent units."""

import numpy as np

RESAMPLES = 2000
PERMUTATIONS = 20_000


def intervals(hits: np.ndarray, totals: np.ndarray, seed: int) -> np.ndarray:
    """95% bootstrap intervals of accuracy and mean recall, from (units, classes) counts."""
    # Drawing how many of each kind of unit is as quick for 30,000 units as for 30.
    kinds, counts = np.unique(np.stack([hits, totals], axis=1), axis=0, return_counts=True)
    draws = np.random.default_rng(seed).multinomial(len(hits), counts / len(hits), RESAMPLES)
    right, seen = np.moveaxis(np.tensordot(draws.astype(float), kinds, 1), 1, 0)
    accuracy = right.sum(axis=1) / seen.sum(axis=1)
    recall = (right / seen.clip(1)).sum(axis=1) / np.count_nonzero(seen, axis=1)
    return np.percentile([accuracy, recall], [2.5, 97.5], axis=1).T


def sign_flip_test(differences: np.ndarray, seed: int) -> float:
    """The two-sided p-value that units' paired differences lie evenly about zero."""
    sizes, counts = np.unique(abs(differences).round(12), return_counts=True)
    positive = np.random.default_rng(seed).binomial(counts, 0.5, (PERMUTATIONS, len(counts)))
    extreme = abs((2 * positive - counts) @ sizes) >= abs(differences.sum()) - 1e-9
    return float((extreme.sum() + 1) / (PERMUTATIONS + 1))


def holm(p_values: np.ndarray) -> np.ndarray:
    """P-values corrected for their number (Holm 1979)."""
    order = np.argsort(p_values)
    corrected = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return corrected[np.argsort(order)]
