"""Why an event is left out of the statistics, and how many of each participant's are kept."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd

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
    lost = np.zeros((len(starts), len(REASONS)))
    if timeline:
        lost = timeline.clock.seconds(
            timeline.reasons[:, None] == range(len(REASONS)), starts, ends
        )
    # The first is for readable frames, and the second for frames without this face.
    lost[:, 1] += recorded - lost.sum(axis=1)
    lost[:, 0] = ends - starts - recorded
    reasons = np.array([NOT_RECORDED, *REASONS[1:]], object)[lost.argmax(axis=1)]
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
