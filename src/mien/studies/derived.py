"""Measures that follow from a timeline's recorded columns: valence, blinks and smiles."""

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, NamedTuple

import cv2
import numpy as np

if TYPE_CHECKING:
    from mien.studies.timeline import Timeline

VALENCE, BLINK_RATE, SMILE_SHARE = "valence", "blink_rate", "smile_share"
SMILE_LATENCY = "smile_latency"
HAPPINESS, SMILE, EYE_CLOSE = "p_happiness", "action_smile", "action_eye_close"
NEGATIVE = ("p_sadness", "p_anger", "p_fear", "p_disgust")

# In frames a second. Below this, many blinks fall between two frames.
LEAST_RATE_FOR_BLINKS = 15
# In seconds, and the share of its height that a blink regains within the first.
_LONGEST_BLINK, _LONGEST_GLANCE, _BRIEF_SHARE = 0.5, 1.5, 0.55
# It rises by this much, and by this many of the usual steps from one frame to the next.
_LEAST_BLINK, _BLINK_OVER_NOISE = 0.08, 7
# A person's own level is this quantile of their smile. One who never stops smiling has the second.
_RESTING_QUANTILE, _HIGHEST_REST = 0.05, 0.3
# A smile rises by the first above that level, and goes on while it is above the second.
_SMILE_PEAK, _SMILE_EDGE, _SHORTEST_SMILE = 0.2, 0.1, 0.2


class Runs(NamedTuple):
    """Runs of frames: the index of each one's first frame, and of the one after its last."""

    starts: np.ndarray
    stops: np.ndarray

    @classmethod
    def of(cls, flags: np.ndarray, after_gap: np.ndarray) -> "Runs":
        goes_on = np.r_[False, flags[:-1] & flags[1:] & ~after_gap[1:], False]
        return cls(np.flatnonzero(flags & ~goes_on[:-1]), np.flatnonzero(flags & ~goes_on[1:]) + 1)

    def where(self, kept: np.ndarray) -> "Runs":
        return Runs(self.starts[kept], self.stops[kept])

    def peaks(self, values: np.ndarray) -> np.ndarray:
        """The greatest value in each run."""
        return np.maximum.reduceat(np.append(values, 0), np.column_stack(self).ravel())[::2]

    def seconds(self, durations: np.ndarray) -> np.ndarray:
        before = np.r_[0, np.cumsum(durations)]
        return before[self.stops] - before[self.starts]


def valence(timeline: "Timeline") -> np.ndarray:
    """Happiness less the likeliest negative class."""
    columns = timeline.recorded
    return columns[HAPPINESS] - np.max([columns[n] for n in NEGATIVE if n in columns], axis=0)


def shows_blinks(timeline: "Timeline") -> bool:
    """Whether its frames come fast enough."""
    return bool(timeline.durations.mean() * LEAST_RATE_FOR_BLINKS < 1.02)


def find_blinks(timeline: "Timeline") -> Runs:
    """Brief peaks of `eye_close` above its level on both sides, seen from start to end."""
    closure, follows_on = timeline.recorded[EYE_CLOSE], timeline.follows_on
    if not (shows_blinks(timeline) and follows_on.any()):
        return Runs(*np.empty((2, 0), int))
    # In a gap the eyes count as shut, so that downcast eyes beside it make no peak.
    known = np.nan_to_num(closure, nan=1)

    def filtered(operation: int, seconds: float) -> np.ndarray:
        frames = min(round(seconds / timeline.durations.mean()) | 1, 2 * len(known) + 1)
        return cv2.morphologyEx(known[None], operation, np.ones((1, frames), np.uint8))[0]

    rise = filtered(cv2.MORPH_TOPHAT, _LONGEST_BLINK)
    least = max(_LEAST_BLINK, _BLINK_OVER_NOISE * np.median(abs(np.diff(known))[follows_on[1:]]))
    runs = Runs.of(timeline.readable & (rise > least / 2), timeline.after_gap)
    heights = runs.peaks(rise)
    is_whole = follows_on[runs.starts] & np.append(follows_on, False)[runs.stops]
    # The brief rise must be most of what the lids did: not a glance's tip or a drop's overshoot.
    glance = runs.peaks(filtered(cv2.MORPH_TOPHAT, _LONGEST_GLANCE))
    drop = runs.peaks(known - filtered(cv2.MORPH_ERODE, _LONGEST_BLINK))
    is_brief = heights > _BRIEF_SHARE * np.maximum(glance, drop)
    return runs.where(is_whole & is_brief & (heights >= least))


def smile_level(timeline: "Timeline") -> float:
    """What `action_smile` is when this person does not smile, as far as this recording shows."""
    known = timeline.recorded[SMILE][np.isfinite(timeline.recorded[SMILE])]
    return min(np.quantile(known, _RESTING_QUANTILE) if len(known) else 1, _HIGHEST_REST)


def find_smiles(timeline: "Timeline") -> Runs:
    """Where `action_smile` is clearly above the person's own level."""
    smile = timeline.recorded[SMILE]
    level = smile_level(timeline) if timeline.smile_level is None else timeline.smile_level
    runs = Runs.of(smile > level + _SMILE_EDGE, timeline.after_gap)
    lasts = runs.seconds(timeline.durations) > _SHORTEST_SMILE - 1e-4
    return runs.where(lasts & (runs.peaks(smile) > level + _SMILE_PEAK))


def blink_rate(timeline: "Timeline") -> np.ndarray:
    """Zero but where a blink begins, so that its mean over time is the blinks in a minute."""
    is_known = np.isfinite(timeline.recorded[EYE_CLOSE]) & shows_blinks(timeline)
    rate, starts = np.where(is_known, 0, np.nan), find_blinks(timeline).starts
    rate[starts] = 60 / timeline.durations[starts]
    return rate


def smile_share(timeline: "Timeline") -> np.ndarray:
    """1 in a smile, and otherwise 0."""
    share = np.where(np.isfinite(timeline.recorded[SMILE]), 0, np.nan)
    for start, stop in zip(*find_smiles(timeline), strict=True):
        share[start:stop] = 1
    return share


def next_smile(timeline: "Timeline", starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """When the first smile is seen to begin in each interval, or NaN."""
    firsts = find_smiles(timeline).starts
    onsets = np.append(timeline.times[firsts[timeline.follows_on[firsts]]], np.inf)
    found = onsets[np.searchsorted(onsets, starts - 1e-6)]
    return np.where(found < ends - 1e-6, found, np.nan)


class Derived(NamedTuple):
    """A value for each frame, and a test of whether some recorded columns allow it."""

    values: Callable[["Timeline"], np.ndarray]
    is_possible: Callable[[Collection[str]], bool]


DERIVED = {
    VALENCE: Derived(valence, lambda names: HAPPINESS in names and bool({*NEGATIVE} & {*names})),
    BLINK_RATE: Derived(blink_rate, lambda names: EYE_CLOSE in names),
    SMILE_SHARE: Derived(smile_share, lambda names: SMILE in names),
}
