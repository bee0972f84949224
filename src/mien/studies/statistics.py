"""Conditions and their differences, with the participant as the unit: never the frame."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from mien.resampling import holm
from mien.studies.event_table import CHANGE, LEFT_OUT, EventTable, bounds
from mien.studies.recording import Sitting

# With more conditions than this, each is compared with the baseline or the first, not with all.
MOST_COMPARED_IN_PAIRS = 6
SECONDS_BEFORE_ONSET, _COURSE_BINS = 1.0, 60


class Estimate(NamedTuple):
    """A mean over participants, its 95% interval by Student's t, and the p-value of a zero mean."""

    participants: np.ndarray
    mean: np.ndarray
    low: np.ndarray
    high: np.ndarray
    p: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray) -> "Estimate":
        """Along the first axis, leaving NaN out. One participant gives no interval."""
        count = np.isfinite(values).sum(axis=0)
        with np.errstate(invalid="ignore", divide="ignore"):
            mean = np.nansum(values, axis=0) / count
            error = np.sqrt(np.nansum((values - mean) ** 2, axis=0) / (count - 1) / count)
            t = np.where(mean == 0, 0, abs(mean) / error)
        reach = error * stdtrit(count - 1, 0.975)
        return cls(count, mean, mean - reach, mean + reach, 2 * stdtr(count - 1, -t))


class Course(NamedTuple):
    """One condition's mean at each time after its onset, as (times, measures) arrays."""

    times: np.ndarray
    estimate: Estimate


class Statistics:
    """Of the measures or, with a baseline, of their changes."""

    def __init__(self, table: EventTable, rows: pd.DataFrame) -> None:
        self._table, self._rows = table, rows
        self.conditions, self.baseline = table.conditions, table.baseline
        self.measures = [name + (CHANGE if table.baseline else "") for name in table.measures]

    @cached_property
    def _usable(self) -> pd.DataFrame:
        rows = self._rows
        usable = rows["condition"].notna() & rows[self.measures[0]].notna()
        return rows[usable & rows[LEFT_OUT].isna()]

    @cached_property
    def participants(self) -> list[str]:
        return self._usable["participant"].unique().tolist()

    @cached_property
    def by_participant(self) -> np.ndarray:
        """(participants, conditions, measures): the mean over that readable time, or NaN."""
        rows = self._usable
        keys = [rows["participant"], rows["condition"]]
        seconds = (rows["coverage"] * (rows["offset"] - rows["onset"])).clip(lower=1e-9)
        values = rows[self.measures]
        totals = values.mul(seconds, axis=0).groupby(keys).sum()
        means = totals / values.notna().mul(seconds, axis=0).groupby(keys).sum()
        cells = pd.MultiIndex.from_product([self.participants, self.conditions])
        shape = len(self.participants), len(self.conditions), len(self.measures)
        return means.reindex(cells).to_numpy(float).reshape(shape)

    def condition_means(self) -> pd.DataFrame:
        estimate = Estimate.of(self.by_participant.swapaxes(1, 2))
        index = pd.MultiIndex.from_product(
            [self.measures, self.conditions], names=["measure", "condition"]
        )
        return _table_of(estimate, index).drop(columns="p")

    def differences(self) -> pd.DataFrame:
        pairs = list(combinations(range(len(self.conditions)), 2))
        if len(self.conditions) > MOST_COMPARED_IN_PAIRS:
            first = self.conditions.index(self._table.baseline or self.conditions[0])
            pairs = [(first, other) for other in range(len(self.conditions)) if other != first]
        earlier, later = np.array(pairs, int).reshape(-1, 2).T
        values = self.by_participant.swapaxes(1, 2)
        names = [
            (m, self.conditions[b], self.conditions[a]) for m in self.measures for a, b in pairs
        ]
        index = pd.MultiIndex.from_tuples(names, names=["measure", "condition", "versus"])
        table = _table_of(Estimate.of(values[..., later] - values[..., earlier]), index)
        tested = table["p"].dropna()
        return table.assign(p_holm=pd.Series(holm(tested.to_numpy()), tested.index, float))

    def left_out(self) -> list[tuple[str, str]]:
        """Each recording or participant that is missing from some figure, and why."""
        table, schedule = self._table, self._table.schedule
        reasons = [(name, "it has events but no recording") for name in schedule.unmatched]
        reasons += [
            (file, "it has no events") for file, events in schedule.events.items() if not events
        ]
        is_crowded = self._rows[LEFT_OUT].notna()
        reasons += [
            (file, "it is unclear who is who, as the note on it says")
            for file in self._rows["file"][is_crowded].unique()
        ]
        rows = self._rows[~is_crowded & self._rows["condition"].notna()]
        read = rows.groupby(["participant", "condition"], sort=False)["coverage"].max() > 0
        for participant, conditions in read.groupby(level=0, sort=False):
            unread = [condition for (_, condition), was_read in conditions.items() if not was_read]
            if not conditions.any():
                reasons.append((str(participant), "no face could be read in any event"))
            elif participant not in self.participants:
                reasons.append(
                    (str(participant), f"there is no readable '{table.baseline}' as a baseline")
                )
            elif unread:
                reasons.append((str(participant), f"no face could be read in {', '.join(unread)}"))
        return reasons

    def time_courses(self, sittings: Iterable[Sitting]) -> dict[str, Course]:
        """From a second before each condition's onsets to the end of its median event."""
        table, rows = self._table, self._usable
        lengths = (rows["offset"] - rows["onset"]).groupby(rows["condition"]).median()
        edges = {
            name: np.linspace(-SECONDS_BEFORE_ONSET, lengths[name], _COURSE_BINS + 1)
            for name in self.conditions
            if name in lengths
        }
        shape = 2, len(self.participants), _COURSE_BINS, len(self.measures)
        sums: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(shape))
        for sitting in sittings:
            participant, timeline = sitting.participant, sitting.timeline
            if not (timeline and sitting.is_sure and participant in self.participants):
                continue
            rest = table.resting(sitting.owner) if table.baseline else 0
            for name, steps in edges.items():
                events = [e for e in sitting.events if e.condition == name]
                onsets, offsets = bounds(events)
                moments = np.minimum(onsets[:, None] + steps, offsets[:, None])
                _, means = timeline.means(moments[:, :-1].ravel(), moments[:, 1:].ravel())
                means = means.reshape(-1, *shape[2:]) - rest
                own = sums[name][:, self.participants.index(participant)]
                own += np.nansum(means, axis=0), np.isfinite(means).sum(axis=0)
        return {
            name: Course(
                (steps[:-1] + steps[1:]) / 2,
                Estimate.of(sums[name][0] / np.where(sums[name][1], sums[name][1], np.nan)),
            )
            for name, steps in edges.items()
        }


def _table_of(estimate: Estimate, index: pd.MultiIndex) -> pd.DataFrame:
    columns = {name: values.ravel() for name, values in estimate._asdict().items()}
    return pd.DataFrame(columns, index).reset_index()
