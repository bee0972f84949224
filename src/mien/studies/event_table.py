"""Each measure's mean in each event, and its change from the participant's own baseline."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mien.errors import InputError, counted
from mien.files.times import Stretch, check_are_seconds
from mien.studies.analysis import CHANGE, Analysis, find_measure
from mien.studies.derived import SMILE, SMILE_LATENCY, next_smile
from mien.studies.events import Event
from mien.studies.exclusions import LEFT_OUT, NO_BASELINE, SEVERAL_PEOPLE, chief_reasons
from mien.studies.matching import Schedule
from mien.studies.recording import Loader, Recording, Sitting, resting_note

DECIMALS = 6
LEADING = ("file", "person", "participant", "condition", "onset", "offset", "coverage", LEFT_OUT)
SEAT = "seat"


@dataclass
class Block:
    """One sitting's rows, in arrays with an entry for each event. Nobody's `person` is None.

    `baselines` are NaN where there is none, and `left_out` is None where the event counts.
    """

    file: str
    person: int | None
    owner: object
    events: list[Event]
    seconds: np.ndarray
    coverage: np.ndarray
    left_out: np.ndarray
    means: np.ndarray
    baselines: np.ndarray
    latencies: np.ndarray

    @property
    def kept(self) -> np.ndarray:
        return pd.isna(self.left_out)


def bounds(events: list[Event], window: Stretch | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The starts and the ends of the events, or of a window around each onset."""
    onsets = np.array([event.onset for event in events], float)
    if window:
        return (onsets + window[0]).round(9), (onsets + window[1]).round(9)
    return onsets, np.array([event.offset for event in events], float)


class EventTable:
    """Takes the recordings one by one, and keeps only their means."""

    def __init__(self, loader: Loader, schedule: Schedule, analysis: Analysis) -> None:
        if isinstance(analysis.baseline, str):
            analysis = replace(analysis, baseline=schedule.condition(analysis.baseline))
        self.schedule, self.analysis = schedule, analysis
        self.measures, self._classes = loader.measures, loader.classes
        events = [event for each in schedule.events.values() for event in each]
        self.extras = list(dict.fromkeys(name for event in events for name in event.extras))
        self.has_seats = any(event.seat for event in events)
        self.notes = schedule.notes + ([] if analysis.window else _of_moments(events, schedule))
        chosen = (find_measure(name, self.compared) for name in analysis.measures)
        self.chosen, self._longest = list(dict.fromkeys(chosen)), 0.0
        self._blocks: dict[tuple[str, str, int | None], Block] = {}
        self._resting: dict[object, np.ndarray] = {}

    @property
    def compared(self) -> list[str]:
        """The columns that statistics are made of: the measures or, with a baseline, changes."""
        changes = [
            name + ("" if self.analysis.baseline is None else CHANGE) for name in self.measures
        ]
        return changes + [SMILE_LATENCY] * (SMILE in self.measures)

    def add(self, recording: Recording) -> None:
        file, events = recording.file, self.schedule.events[recording.file]
        self._longest = max(self._longest, recording.start + recording.length)
        self.notes += _of_timing(recording, events) if events else [f"{file} has no events."]
        for sitting in recording.sittings:
            self._blocks[sitting.key] = self._measure(recording, sitting)

    def block(self, sitting: Sitting) -> Block:
        return self._blocks[sitting.key]

    def _measure(self, recording: Recording, sitting: Sitting) -> Block:
        timeline, events, baseline = sitting.timeline, sitting.events, self.analysis.baseline
        starts, ends = bounds(events, self.analysis.window)
        seconds, coverage, means = self._means(sitting, starts, ends)
        left_out = np.full(len(events), None if sitting.is_sure else SEVERAL_PEOPLE, object)
        if sitting.is_sure and (scant := self._is_scant(seconds, coverage)).any():
            left_out[scant] = chief_reasons(recording.clock, timeline, starts[scant], ends[scant])
        baselines, latencies = np.full_like(means, np.nan), np.full(len(events), np.nan)
        if isinstance(baseline, tuple):
            *amounts, baselines = self._means(sitting, *bounds(events, baseline))
            baselines[self._is_scant(*amounts)] = np.nan
        if timeline and SMILE in self.measures:
            latencies = next_smile(timeline, starts, ends) - bounds(events)[0]
        who = recording.file, timeline.person if timeline else None, sitting.owner
        return Block(*who, events, seconds, coverage, left_out, means, baselines, latencies)

    def _means(
        self, sitting: Sitting, starts: np.ndarray, ends: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each interval's readable seconds, their share of it, and each measure's mean."""
        seconds, means = np.zeros(len(starts)), np.full((len(starts), len(self.measures)), np.nan)
        if sitting.timeline:
            seconds, means = sitting.timeline.means(starts, ends)
        return seconds, (seconds / (ends - starts).clip(1e-9)).clip(0, 1).round(4), means

    def _is_scant(self, seconds: np.ndarray, coverage: np.ndarray) -> np.ndarray:
        return (seconds == 0) | (coverage < self.analysis.min_coverage)

    def resting(self, owner: object) -> np.ndarray:
        """Each measure's mean in the baseline condition of a sitting's owner, or NaN."""
        return self._resting.get(owner, np.full(len(self.measures), np.nan))

    def _find_baselines(self, condition: str) -> None:
        events = (event for own in self.schedule.events.values() for event in own)
        longest = max(e.offset - e.onset for e in events if e.condition == condition)
        if (window := self.analysis.window) and longest > window[1]:
            self.notes.append(
                f"The window applies to the baseline '{condition}' too, which lasts {longest:g} s. "
                "To use all of it, list it as several events."
            )
        blocks: dict[object, list[Block]] = defaultdict(list)
        for block in self._blocks.values():
            blocks[block.owner].append(block)
        for owner, own in blocks.items():
            seconds, coverage, means = (
                np.concatenate([getattr(block, name) for block in own])
                for name in ("seconds", "coverage", "means")
            )
            at_rest = np.array([e.condition == condition for b in own for e in b.events], bool)
            kept = at_rest & ~self._is_scant(seconds, coverage)
            who = f"{owner[0]}: person {owner[1]}" if isinstance(owner, tuple) else str(owner)
            if kept.any():
                weights = seconds[kept, None] * np.isfinite(means[kept])
                with np.errstate(invalid="ignore"):
                    rest = np.nansum(weights * means[kept], axis=0) / weights.sum(axis=0)
                self._resting[owner] = rest
                self.notes += resting_note(who, f"the baseline '{condition}'", self._classes, rest)
            elif seconds.any():
                self.notes.append(f"{who} has no readable '{condition}', and so no changes.")
            for block in own:
                block.baselines[:] = self.resting(owner)

    def finish(self) -> pd.DataFrame:
        """A row for each recording, person and event."""
        for file, own in self.schedule.events.items():
            intervals = [(event.onset, event.offset) for event in own]
            check_are_seconds(f"{self.schedule.table}, for {file}", intervals, self._longest)
        if isinstance(self.analysis.baseline, str):
            self._find_baselines(self.analysis.baseline)
        blocks = self._blocks.values()
        for block in blocks if self.analysis.baseline is not None else ():
            block.left_out[block.kept & np.isnan(block.baselines[:, 0])] = NO_BASELINE

        def joined(name: str) -> np.ndarray:
            return np.concatenate([getattr(block, name) for block in blocks])

        events = [event for block in blocks for event in block.events]
        leading = (
            [block.file for block in blocks for _ in block.events],
            pd.array([block.person for block in blocks for _ in block.events], "Int64"),
            [event.participant for event in events],
            [event.condition for event in events],
            bounds(events)[0],
            bounds(events, self.analysis.window)[1],
            joined("coverage"),
            joined("left_out"),
        )
        columns = dict(zip(LEADING, leading, strict=True))
        columns |= self.measure_columns(joined("means"), joined("baselines"))
        if SMILE in self.measures:
            columns[SMILE_LATENCY] = joined("latencies").round(DECIMALS) + 0.0
        if self.has_seats:
            columns[SEAT] = np.array([event.seat for event in events], object)
        columns |= {name: [event.extras.get(name) for event in events] for name in self.extras}
        return pd.DataFrame(columns)

    def measure_columns(self, values: np.ndarray, baselines: np.ndarray) -> dict[str, np.ndarray]:
        """Each measure's values, and with a baseline their changes from it, rounded."""
        names = list(self.measures)
        if self.analysis.baseline is not None:
            names += [name + CHANGE for name in names]
            values = np.hstack([values, values - baselines])
        return dict(zip(names, values.T.round(DECIMALS) + 0.0, strict=True))


def _of_moments(events: list[Event], schedule: Schedule) -> list[str]:
    """A note on the events of a condition that have no length. If none has any, an error."""
    lengths = [event.offset - event.onset for event in events if event.condition]
    remedy = "no offset or duration, so give --window, such as 0..3 for 3 s from each onset."
    if lengths and not any(lengths):
        raise InputError(f"{schedule.table}: its events have {remedy}")
    return [] if all(lengths) else [f"Some events have {remedy}"]


def _of_timing(recording: Recording, events: list[Event]) -> list[str]:
    """Notes on events that do not fit their recording."""
    (onsets, offsets), notes = bounds(events), []
    outside = (onsets >= recording.start + recording.length) | (offsets < recording.start)
    if recording.length and outside.any():
        notes.append(
            f"{recording.file}: {counted(outside.sum(), 'event')} of {len(events)} fell outside "
            f"the {recording.length:.1f} s that were analysed."
        )
    # Such as minutes would be, which nothing else tells from seconds.
    if len(events) > 1 and offsets.max() < recording.length / 30:
        notes.append(
            f"{recording.file}: its events end at {offsets.max():g} of {recording.length:.0f} s, "
            "so check that their times are seconds."
        )
    return notes
