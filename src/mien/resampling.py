"""Intervals and tests that treat people, not images, as the independent units."""

import numpy as np
from scipy.special import betaincinv, stdtrit

PERMUTATIONS, SIGNIFICANCE = 20_000, 0.05


def interval(hits: np.ndarray, totals: np.ndarray) -> tuple[float, float]:
    """The 95% interval of the mean recall, from (units, classes) counts of hits and of images.

    It is Clopper and Pearson's, for the number of independent images that the units are worth
    (Korn and Graubard 1998). Unlike a bootstrap, that still covers with two or three people.
    """
    units, sizes = len(hits), totals.sum(axis=0)
    if units < 2:
        return 0.0, 1.0  # One person says nothing of the spread between people.
    hits, totals, sizes = hits[:, sizes > 0], totals[:, sizes > 0], sizes[sizes > 0]
    recalls = hits.sum(axis=0) / sizes
    score, residuals = recalls.mean(), ((hits - totals * recalls) / sizes).mean(axis=1)
    variance = units / (units - 1) * (residuals @ residuals)
    worth = len(sizes) ** 2 / (1 / sizes).sum()
    if variance > 1e-12:
        worth = min(worth, score * (1 - score) / variance)
    worth *= (stdtrit(sizes.sum() - 1, 0.975) / stdtrit(units - 1, 0.975)) ** 2
    right, wrong = worth * score, worth * (1 - score)
    low = betaincinv(right, wrong + 1, 0.025) if right else 0
    high = betaincinv(right + 1, wrong, 0.975) if wrong else 1
    return float(low), float(high)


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
