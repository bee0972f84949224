"""When each sampled frame begins and how long it lasts, and sums over stretches of that time."""

from typing import NamedTuple

import numpy as np

# Less time than this in an interval is only the rounding of a neighbouring frame's.
_SLIVER = 0.002


class Clock(NamedTuple):
    """In seconds, for frames in order."""

    times: np.ndarray
    durations: np.ndarray

    def seconds(self, flags: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """For how long in each interval each column of (frames, columns) flags is set."""
        seconds = self.integrals(flags, starts, ends)
        return np.where(seconds < np.minimum(_SLIVER, (ends - starts)[:, None] / 2), 0, seconds)

    def integrals(self, values: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Each column's integral over each interval. A frame across an end counts in part."""
        if not len(self.times):
            return np.zeros((len(starts), values.shape[1]))
        areas = values * self.durations[:, None]
        before = np.cumsum(areas, axis=0) - areas

        def up_to(moments: np.ndarray) -> np.ndarray:
            frame = np.maximum(np.searchsorted(self.times, moments, "right") - 1, 0)
            into = (moments - self.times[frame]).clip(0, self.durations[frame])
            return before[frame] + values[frame] * into[:, None]

        return up_to(ends) - up_to(starts)
