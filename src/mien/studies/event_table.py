"""Each measure's mean in each event, and its change from the participant's own baseline."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import pandas as pd

from mien.files.times import check_are_seconds
from mien.studies.events import Event
from mien.studies.matching import Schedule
from mien.studies.recording import Loader, Recording, Sitting, resting_note

CHANGE = "_change"
DECIMALS = 6
LEADING = ("file", "person", "participant", "condition", "onset", "offset", "coverage")
SEAT, LEFT_OUT, SEVERAL_PEOPLE = "seat", "left_out", "several_people"


class _Block(NamedTuple):
    """One sitting's means, with a row for each event. Nobody's `person` is None."""

    file: str
    person: int | None
    owner: object
    is_sure: bool
    events: list[Event]
    seconds: np.ndarray
    means: np.ndarray


def bounds(events: list[Event]) -> tuple[np.ndarray, np.ndarray]:
    """The onsets and the offsets."""
    return np.array([e.onset for e in events], float), np.array([e.offset for e in events], float)


class EventTable:
    """Takes the recordings one by one, and keeps only their means."""

    def __init__(self, loader: Loader, schedule: Schedule, baseline: str | None) -> None:
        self.schedule, self.measures, self._classes = schedule, loader.measures, loader.classes
        events = [event for each in schedule.events.values() for event in each]
        self.conditions = schedule.conditions
        self.extras = list(dict.fromkeys(name for event in events for name in event.extras))
        self.baseline = None if baseline is None else schedule.condition(baseline)
        self.notes, self._longest = [*schedule.notes], 0.0
        self.has_seats = any(event.seat for event in events)
        self._blocks: list[_Block] = []
        self._resting: dict[object, np.ndarray] = {}

    def add(self, recording: Recording) -> None:
        file, events = recording.file, self.schedule.events[recording.file]
        self._longest = max(self._longest, recording.start + recording.length)
        if not events:
            self.notes.append(f"{file} has no events.")
            return
        onsets, offsets = bounds(events)
        outside = (onsets >= recording.start + recording.length) | (offsets < recording.start)
        if recording.length and outside.any():
            self.notes.append(
                f"{file}: {outside.sum()} of its {len(events)} events lie outside the "
                f"{recording.length:.1f} s that were analysed."
            )
        # Such as minutes would be, which nothing else tells from seconds.
        if len(events) > 1 and offsets.max() < recording.length / 30:
            self.notes.append(
                f"{file}: its events end at {offsets.max():g} of {recording.length:.0f} s, so "
                "check that their times are seconds."
            )
        self._blocks += [self._block(file, sitting) for sitting in recording.sittings]

    def _block(self, file: str, sitting: Sitting) -> _Block:
        timeline, events = sitting.timeline, sitting.events
        nothing = np.zeros(len(events)), np.full((len(events), len(self.measures)), np.nan)
        means = timeline.means(*bounds(events)) if timeline else nothing
        person = timeline.person if timeline else None
        return _Block(file, person, sitting.owner, sitting.is_sure, events, *means)

    def resting(self, owner: object) -> np.ndarray:
        """Each measure's mean in the baseline events of a sitting's owner, or NaN."""
        return self._resting.get(owner, np.full(len(self.measures), np.nan))

    def _find_baselines(self) -> None:
        found: dict[object, list[tuple[np.ndarray, np.ndarray]]] = defaultdict(list)
        for *_, owner, _, events, seconds, means in self._blocks:
            at_rest = [event.condition == self.baseline for event in events]
            if seconds.any():
                kept = at_rest & (seconds > 0)
                found[owner].append((seconds[kept], means[kept]))
        for owner, pieces in found.items():
            seconds, means = map(np.concatenate, zip(*pieces, strict=True))
            who = f"{owner[0]}: person {owner[1]}" if isinstance(owner, tuple) else str(owner)
            if len(seconds):
                self._resting[owner] = rest = seconds @ means / seconds.sum()
                self.notes += resting_note(
                    who, f"the baseline '{self.baseline}'", self._classes, rest
                )
            else:
                self.notes.append(f"{who} has no readable '{self.baseline}', and so no changes.")

    def finish(self) -> pd.DataFrame:
        """A row for each recording, person and event."""
        for file, events in self.schedule.events.items():
            intervals = [(event.onset, event.offset) for event in events]
            check_are_seconds(f"{self.schedule.table}, for {file}", intervals, self._longest)
        if self.baseline is not None:
            self._find_baselines()
        rows = [(block, e) for block in self._blocks for e in block.events]
        onsets, offsets = bounds([event for _, event in rows])
        seconds = np.concatenate([block.seconds for block in self._blocks])
        means = np.concatenate([block.means for block in self._blocks])
        leading = (
            [block.file for block, _ in rows],
            pd.array([block.person for block, _ in rows], "Int64"),
            [event.participant for _, event in rows],
            [event.condition for _, event in rows],
            onsets,
            offsets,
            (seconds / (offsets - onsets).clip(1e-9)).clip(0, 1).round(4),
        )
        columns = dict(zip(LEADING, leading, strict=True))
        columns[LEFT_OUT] = [None if block.is_sure else SEVERAL_PEOPLE for block, _ in rows]
        rests = [self.resting(block.owner) for block in self._blocks]
        rest = np.repeat(rests, [len(block.seconds) for block in self._blocks], axis=0)
        columns |= self.measure_columns(means, rest)
        if self.has_seats:
            columns[SEAT] = np.array([event.seat for _, event in rows], object)
        columns |= {name: [event.extras.get(name) for _, event in rows] for name in self.extras}
        return pd.DataFrame(columns)

    def measure_columns(self, values: np.ndarray, rest: np.ndarray) -> dict[str, np.ndarray]:
        """Each measure's values, and with a baseline their changes from `rest`, rounded."""
        names = list(self.measures)
        if self.baseline is not None:
            names, values = (
                names + [name + CHANGE for name in names],
                np.hstack([values, values - rest]),
            )
        return dict(zip(names, values.T.round(DECIMALS) + 0.0, strict=True))
