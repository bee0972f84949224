"""Student's t over participants, who lie along the first axis. NaN is someone who is missing."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from mien.studies.analysis import PAIRED, WELCH


class Estimate(NamedTuple):
    """A mean with its 95% interval, and the test that it is zero. One participant gives neither."""

    participants: np.ndarray
    mean: np.ndarray
    low: np.ndarray
    high: np.ndarray
    p: np.ndarray
    t: np.ndarray
    df: np.ndarray
    sd: np.ndarray
    effect_size: np.ndarray

    @classmethod
    @np.errstate(invalid="ignore", divide="ignore")
    def of(cls, values: np.ndarray) -> "Estimate":
        """Of one sample. For paired differences, the effect size is Cohen's dz."""
        count = np.isfinite(values).sum(axis=0)
        mean, df = np.nansum(values, axis=0) / count, np.where(count > 1, count - 1, np.nan)
        # Without the rounding, the same value for everyone would have a trace of a spread.
        sd = np.sqrt(np.nansum((values - mean) ** 2, axis=0) / df).round(12)
        return cls._tested(count, mean.round(12), sd / np.sqrt(count), df, sd)

    @classmethod
    @np.errstate(invalid="ignore", divide="ignore")
    def of_groups(cls, values: np.ndarray, others: np.ndarray) -> "Estimate":
        """Welch's test of a difference. The SD is the root of the two groups' mean variance."""
        a, b = cls.of(values), cls.of(others)
        var_a, var_b = a.sd**2 / a.participants, b.sd**2 / b.participants
        variance = var_a + var_b
        df = variance**2 / (var_a**2 / a.df + var_b**2 / b.df)
        count, sd = a.participants + b.participants, np.sqrt((a.sd**2 + b.sd**2) / 2)
        return cls._tested(count, a.mean - b.mean, np.sqrt(variance), df, sd)

    @classmethod
    def _tested(
        cls, count: np.ndarray, mean: np.ndarray, error: np.ndarray, df: np.ndarray, sd: np.ndarray
    ) -> "Estimate":
        # If everyone has the same value, there is no spread to test against.
        error = np.where(error > 0, error, np.nan)
        t, effect = mean / error, mean / np.where(sd > 0, sd, np.nan)
        reach, p = error * stdtrit(df, 0.975), 2 * stdtr(df, -abs(t))
        return cls(count, mean, mean - reach, mean + reach, p, t, df, sd, effect)


def difference(values: np.ndarray, others: np.ndarray) -> dict[str, np.ndarray]:
    """Paired, of those who have both. If they are few, Welch's of those who have only one."""
    has_both = np.isfinite(values - others)
    apart = [np.where(has_both, np.nan, each) for each in (values, others)]
    paired, welch = Estimate.of(values - others), Estimate.of_groups(*apart)
    has_groups = np.isfinite(welch.sd) & (welch.participants > 2 * paired.participants)
    is_paired = (paired.participants > 0) & ~has_groups
    counts = [
        np.where(is_paired, paired.participants, np.isfinite(each).sum(axis=0)) for each in apart
    ]
    return {
        **{
            name: np.where(is_paired, *both)
            for name, *both in zip(Estimate._fields, paired, welch, strict=True)
        },
        "test": np.where(
            np.minimum(*counts) > 0, np.where(is_paired, PAIRED, WELCH), np.array(None)
        ),
        "n_condition": counts[0],
        "n_versus": counts[1],
    }
