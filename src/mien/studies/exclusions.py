"""Why an event is left out of the statistics, and how many of each participant's are kept."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd

from mien.measurements.schema import NO_FACE
from mien.studies.clock import Clock
from mien.studies.matching import Schedule
from mien.studies.timeline import REASONS, Timeline

LEFT_OUT = "left_out"
NOT_RECORDED, SEVERAL_PEOPLE = "not_recorded", "several_people"
NO_BASELINE, NO_DURATION = "no_baseline", "no_duration"


def chief_reasons(
    clock: Clock, timeline: Timeline | None, starts: np.ndarray, ends: np.ndarray
) -> np.ndarray:
    """What took most of the time that was not readable, in each interval of a recording."""
    recorded = clock.seconds(np.ones((len(clock.times), 1)), starts, ends)[:, 0]
    lost = {NOT_RECORDED: ends - starts - recorded, NO_FACE: recorded}
    if timeline:
        flags = timeline.reasons[:, None] == range(len(REASONS))
        seconds = dict(zip(REASONS, timeline.clock.seconds(flags, starts, ends).T, strict=True))
        # Before its first frame and after its last, too, there was no face.
        seconds[NO_FACE] = seconds[NO_FACE] + recorded - sum(seconds.values())
        lost |= {reason: each for reason, each in seconds.items() if reason}
    reasons = np.array([*lost], object)[np.argmax([*lost.values()], axis=0)]
    return np.where(ends > starts, reasons, NO_DURATION)


class Trials(NamedTuple):
    """One participant's events of one condition, with their mean coverage."""

    events: int
    kept: int
    coverage: float
    reasons: Counter[str]


def trials_by_participant(rows: pd.DataFrame, schedule: Schedule) -> dict[str, dict[str, Trials]]:
    """For everyone with a recording, their trials of each condition that they have."""
    found: dict[str, dict[str, Trials]] = {
        name: {} for file in schedule.events for name in schedule.seats(file)
    }
    # Where several people stay, each of them has a row for the same event.
    rows = rows[rows["person"].isna() | rows["person"].eq(_first_person(rows))]
    for (participant, condition), own in rows.groupby(["participant", "condition"], sort=False):
        reasons = Counter(own[LEFT_OUT].dropna())
        found[participant][condition] = Trials(
            len(own), len(own) - reasons.total(), own["coverage"].mean(), reasons
        )
    return found


def _first_person(rows: pd.DataFrame) -> pd.Series:
    return rows.groupby(["file", "participant"])["person"].transform("first")
