"""One person's measures over time: their totals, their means in intervals, and their episodes."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mien.measurements.measurement import PROBABILITY_PREFIX
from mien.measurements.rest import Rest

VALENCE = "valence"
_NEGATIVE = ("sadness", "anger", "fear", "disgust")
# Less readable time than this in an interval is only the rounding of a neighbouring frame's.
_SLIVER = 0.002


class Episode(NamedTuple):
    """A run of one smoothed label, in seconds, with the label's mean probability."""

    file: str
    person: int
    onset: float
    offset: float
    label: str
    confidence: float


def measure_names(classes: tuple[str, ...], others: tuple[str, ...]) -> tuple[str, ...]:
    """The probabilities, valence if the classes allow it, and the other measures."""
    has_valence = "happiness" in classes and any(name in classes for name in _NEGATIVE)
    derived = (VALENCE,) if has_valence else ()
    return *(PROBABILITY_PREFIX + name for name in classes), *derived, *others


@dataclass(frozen=True, eq=False)
class Timeline:
    """One person in one recording, with a row for each sampled frame from first seen to last.

    An absence of over a minute has no rows.

    Attributes
    ----------
    times, durations, frames : (frames,) arrays
        When each frame begins and how long it lasts, in seconds, and its number.
    seen : (frames,) array
        Whether the face was found.
    boxes : (frames, 4) array
        Its x, y, width and height.
    probabilities, other_values : (frames, classes) and (frames, others) arrays
        The measures, not smoothed. They are NaN where the face was not seen or not readable.
    length
        The seconds of the recording that were analysed.
    relative
        Whether the probabilities are judged against the person's own rest.

    Examples
    --------
    >>> (timeline,) = mien.summarize(mien.Recognizer().predict_video("interviews/first.mp4"))
    >>> timeline.to_record()["seconds_happiness"], timeline.episodes[0].label
    (1.6, 'happiness')
    """

    file: str
    person: int
    classes: tuple[str, ...]
    others: tuple[str, ...] = field(repr=False)
    times: np.ndarray = field(repr=False)
    durations: np.ndarray = field(repr=False)
    frames: np.ndarray = field(repr=False)
    seen: np.ndarray = field(repr=False)
    boxes: np.ndarray = field(repr=False)
    probabilities: np.ndarray = field(repr=False)
    other_values: np.ndarray = field(repr=False)
    length: float
    smoothing: float
    damage: str | None = None
    relative: bool = False

    @cached_property
    def readable(self) -> np.ndarray:
        """Whether the face could be read in each frame."""
        return np.isfinite(self.probabilities[:, 0])

    @property
    def measures(self) -> tuple[str, ...]:
        """The names of the columns of `values`."""
        return measure_names(self.classes, self.others)

    @cached_property
    def values(self) -> np.ndarray:
        """Every measure in every frame. Valence is happiness less the likeliest negative class."""
        if VALENCE not in self.measures:
            return np.hstack([self.probabilities, self.other_values])
        negative = self.probabilities[:, np.isin(self.classes, _NEGATIVE)].max(axis=1)
        valence = self.probabilities[:, self.classes.index("happiness")] - negative
        return np.column_stack([self.probabilities, valence, self.other_values])

    def means(self, onsets: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The readable seconds in each interval, and each measure's mean over them, or NaN."""
        values = np.column_stack([np.where(self.readable, 1, np.nan), self.values])
        known = np.isfinite(values)
        seconds = self._integrals(known, onsets, offsets)
        totals = self._integrals(np.where(known, values, 0), onsets, offsets)
        seconds[seconds < np.minimum(_SLIVER, (offsets - onsets)[:, None] / 2)] = 0
        return seconds[:, 0], (totals / np.where(seconds > 0, seconds, np.nan))[:, 1:]

    def _integrals(self, values: np.ndarray, onsets: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """Each column's integral over each interval. A frame across an end counts in part."""
        areas = values * self.durations[:, None]
        before = np.cumsum(areas, axis=0) - areas

        def up_to(moments: np.ndarray) -> np.ndarray:
            frame = np.maximum(np.searchsorted(self.times, moments, "right") - 1, 0)
            into = (moments - self.times[frame]).clip(0, self.durations[frame])
            return before[frame] + values[frame] * into[:, None]

        return up_to(offsets) - up_to(onsets)

    @cached_property
    def after_gap(self) -> np.ndarray:
        """Whether records are missing just before each frame."""
        return np.diff(self.times, prepend=self.times[0]) > np.roll(self.durations, 1) + 1e-5

    @cached_property
    def smoothed(self) -> np.ndarray:
        """The mean probabilities over `smoothing` seconds around each readable frame."""
        sums = np.nancumsum(self.probabilities * self.durations[:, None], axis=0)
        sums = np.vstack([np.zeros(len(self.classes)), sums])
        reach = self.smoothing / 2 + 1e-4
        ends = np.searchsorted(self.times, [self.times - reach, self.times + reach])
        totals = np.where(self.readable[:, None], sums[ends[1]] - sums[ends[0]], np.nan)
        return totals / totals.sum(axis=1, keepdims=True)

    @cached_property
    def episodes(self) -> list[Episode]:
        """Runs of one smoothed label. One shorter than half the smoothing joins the run before."""
        labels = np.where(self.readable, np.nan_to_num(self.smoothed).argmax(axis=1), -1)
        starts = np.flatnonzero((np.diff(labels, prepend=-2) != 0) | self.after_gap).tolist()
        runs: list[list[int]] = []
        for start, stop in zip(starts, [*starts[1:], len(labels)], strict=True):
            brief = self.durations[start:stop].sum() < self.smoothing / 2
            follows_on = runs and runs[-1][1] == start and not self.after_gap[start]
            if follows_on and (labels[start] == runs[-1][2] or brief):
                runs[-1][1] = stop
            elif labels[start] >= 0:
                runs.append([start, stop, labels[start]])
        return [
            Episode(
                self.file,
                self.person,
                round(float(self.times[start]), 3),
                round(float(self.times[stop - 1] + self.durations[stop - 1]), 3),
                self.classes[label],
                round(float(np.nanmean(self.probabilities[start:stop, label])), 4),
            )
            for start, stop, label in runs
        ]

    def to_record(self) -> dict[str, Any]:
        """This person's row of the totals."""
        durations = self.durations[self.readable]
        labels = self.probabilities[self.readable].argmax(axis=1)
        seconds = np.bincount(labels, durations, len(self.classes)).tolist()
        return empty_totals(self.file, self.classes, self.length, self.damage) | {
            "person": self.person,
            "first_seen": round(float(self.times[0]), 3),
            "last_seen": round(float(self.times[-1]), 3),
            "seconds_seen": round(float(self.durations[self.seen].sum()), 3),
            "readable_share": round(float(self.readable.sum() / self.seen.sum()), 4),
            "relative_to_neutral": self.relative,
            **{f"seconds_{c}": round(s, 3) for c, s in zip(self.classes, seconds, strict=True)},
            "coverage": round(float(durations.sum()) / self.length, 4),
        }

    def against(self, rest: Rest) -> "Timeline":
        """With the probabilities judged against this person's own rest."""
        return replace(self, probabilities=rest.judge(self.probabilities), relative=True)

    def unread(self) -> "Timeline":
        """With no frame readable."""
        return replace(
            self, probabilities=self.probabilities * np.nan, other_values=self.other_values * np.nan
        )


def empty_totals(
    file: str, classes: tuple[str, ...], length: float, damage: str | None
) -> dict[str, Any]:
    """The row of the totals for a recording in which nobody was seen."""
    return {
        "file": file,
        **dict.fromkeys(("person", "first_seen", "last_seen")),
        "seconds_seen": 0.0,
        "readable_share": None,
        "relative_to_neutral": False,
        **{f"seconds_{name}": 0.0 for name in classes},
        "length": round(length, 3) if length else None,
        "coverage": 0.0,
        "damage": damage,
    }
