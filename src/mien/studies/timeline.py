"""One person's measures over time: their totals, their means in intervals, and their episodes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mien.measurements.measurement import PROBABILITY_PREFIX
from mien.measurements.readability import OBSTACLES
from mien.measurements.rest import Rest
from mien.measurements.schema import NO_FACE
from mien.studies import derived
from mien.studies.clock import Clock
from mien.studies.derived import DERIVED, VALENCE, Runs

UNREADABLE, NO_REST = "unreadable", "no_rest"
# Why a frame has no measures. Results that name no obstacle have only `UNREADABLE`.
REASONS = (None, NO_FACE, UNREADABLE, *OBSTACLES, NO_REST)
IN_TOTALS = ("yaw", "pitch", "roll", derived.BLINK_RATE, derived.SMILE_SHARE)


class Episode(NamedTuple):
    """A run of one label with its mean probability, or a blink or a smile with its peak."""

    file: str
    person: int
    onset: float
    offset: float
    label: str
    confidence: float


def measure_names(recorded: Sequence[str]) -> tuple[str, ...]:
    """With those that can be derived. Valence goes beside the probabilities that it comes from."""
    names = [*recorded, *(name for name, each in DERIVED.items() if each.is_possible(recorded))]
    return tuple(sorted(names, key=lambda n: (not n.startswith(PROBABILITY_PREFIX), n != VALENCE)))


@dataclass(frozen=True, eq=False)
class Timeline:
    """One person in one recording, with a row for each sampled frame from first seen to last.

    An absence of over a minute has no rows.

    Attributes
    ----------
    times, durations, frames : (frames,) arrays
        When each frame begins and how long it lasts, in seconds, and its number.
    boxes : (frames, 4) array
        The face's x, y, width and height.
    recorded : mapping of (frames,) arrays
        The measures that the results hold, not smoothed. They are NaN where the face was not seen
        or not readable.
    reasons : (frames,) array
        Why that is, as an index into `mien.studies.timeline.REASONS`; 0 where it is readable.
    length
        The seconds of the recording that were analysed.
    relative
        Whether the probabilities are judged against the person's own rest.
    smile_level
        The level that smiles are found against, if the participant's other recordings settle it.

    Examples
    --------
    >>> (timeline,) = mien.summarize(mien.Recognizer().predict_video("interviews/first.mp4"))
    >>> timeline.to_record()["seconds_happiness"], timeline.episodes[0].label
    (1.6, 'happiness')
    """

    file: str
    person: int
    classes: tuple[str, ...]
    times: np.ndarray = field(repr=False)
    durations: np.ndarray = field(repr=False)
    frames: np.ndarray = field(repr=False)
    reasons: np.ndarray = field(repr=False)
    boxes: np.ndarray = field(repr=False)
    recorded: Mapping[str, np.ndarray] = field(repr=False)
    length: float
    smoothing: float
    damage: str | None = None
    relative: bool = False
    smile_level: float | None = None

    @property
    def clock(self) -> Clock:
        """Its times and durations."""
        return Clock(self.times, self.durations)

    @cached_property
    def seen(self) -> np.ndarray:
        """Whether the face was found in each frame."""
        return self.reasons != REASONS.index(NO_FACE)

    @cached_property
    def readable(self) -> np.ndarray:
        """Whether the face could be read in each frame."""
        return self.reasons == 0

    @cached_property
    def measures(self) -> tuple[str, ...]:
        """The names of its `columns`."""
        return measure_names([*self.recorded])

    @cached_property
    def columns(self) -> dict[str, np.ndarray]:
        """Every measure by name, whether recorded or derived, with a value for each frame."""
        return {
            name: self.recorded[name] if name in self.recorded else DERIVED[name].values(self)
            for name in self.measures
        }

    @cached_property
    def values(self) -> np.ndarray:
        """Its `columns`, as one (frames, measures) array."""
        return np.array([*self.columns.values()]).T

    @cached_property
    def probabilities(self) -> np.ndarray:
        """Those of its classes, as a (frames, classes) array."""
        return np.array([self.recorded[PROBABILITY_PREFIX + name] for name in self.classes]).T

    @property
    def others(self) -> tuple[str, ...]:
        """The names of the recorded measures that are no probabilities."""
        return (*self.recorded,)[len(self.classes) :]

    @property
    def other_values(self) -> np.ndarray:
        """Those measures, as a (frames, others) array."""
        return np.reshape([self.recorded[name] for name in self.others], (-1, len(self.times))).T

    def means(self, onsets: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The readable seconds in each interval, and each measure's mean over them, or NaN."""
        known = np.isfinite(self.values)
        seconds = self.clock.seconds(known, onsets, offsets)
        totals = self.clock.integrals(np.where(known, self.values, 0), onsets, offsets)
        return seconds[:, 0], totals / np.where(seconds > 0, seconds, np.nan)

    @cached_property
    def after_gap(self) -> np.ndarray:
        """Whether records are missing just before each frame."""
        return np.diff(self.times, prepend=self.times[0]) > np.roll(self.durations, 1) + 1e-5

    @cached_property
    def follows_on(self) -> np.ndarray:
        """Whether each frame is readable, and so is the one just before it."""
        return self.readable & np.r_[False, self.readable[:-1]] & ~self.after_gap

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
        sums = np.vstack([np.zeros(len(self.classes)), np.nancumsum(self.probabilities, axis=0)])
        counts = np.r_[0, self.readable.cumsum()]
        return [
            self._episode(
                a, b, self.classes[k], (sums[b, k] - sums[a, k]) / (counts[b] - counts[a])
            )
            for a, b, k in runs
        ]

    @cached_property
    def blinks(self) -> list[Episode]:
        """Each blink. There are none below 15 frames a second."""
        return self._movements("blink", derived.EYE_CLOSE, derived.find_blinks)

    @cached_property
    def smiles(self) -> list[Episode]:
        """Each time that `action_smile` is clearly above this person's own level."""
        return self._movements("smile", derived.SMILE, derived.find_smiles)

    def _movements(
        self, label: str, action: str, find: Callable[["Timeline"], Runs]
    ) -> list[Episode]:
        if action not in self.recorded:
            return []
        runs = find(self)
        peaks = runs.peaks(self.recorded[action])
        return [self._episode(a, b, label, peak) for a, b, peak in zip(*runs, peaks, strict=True)]

    def _episode(self, start: int, stop: int, label: str, confidence: float) -> Episode:
        onset, offset = self.times[start], self.times[stop - 1] + self.durations[stop - 1]
        times = round(float(onset), 3), round(float(offset), 3)
        return Episode(self.file, self.person, *times, label, round(float(confidence), 4))

    def to_record(self) -> dict[str, Any]:
        """This person's row of the totals."""
        durations = self.durations[self.readable]
        labels = self.probabilities[self.readable].argmax(axis=1)
        seconds = np.bincount(labels, durations, len(self.classes)).tolist()
        totals = empty_totals(self.file, self.classes, self.measures, self.length, self.damage)
        for name in {*IN_TOTALS} & {*self.measures} if len(durations) else ():
            mean = float(np.average(self.columns[name][self.readable], weights=durations))
            totals[name] = round(mean, 4) + 0.0 if np.isfinite(mean) else None
        return totals | {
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
        judged = dict(zip(self.recorded, rest.judge(self.probabilities).T, strict=False))
        return replace(self, recorded={**self.recorded, **judged}, relative=True)

    def without_a_rest(self) -> "Timeline":
        """With no frame readable, for want of a rest to judge it against."""
        recorded = dict.fromkeys(self.recorded, np.full(len(self.times), np.nan))
        reasons = np.where(self.readable, REASONS.index(NO_REST), self.reasons)
        return replace(self, recorded=recorded, reasons=reasons)


def empty_totals(
    file: str, classes: Sequence[str], measures: Sequence[str], length: float, damage: str | None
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
        **{name: None for name in IN_TOTALS if name in measures},
    }
