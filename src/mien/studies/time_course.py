"""Each condition's mean over participants, at each moment around its onsets."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from mien.files.times import Stretch
from mien.studies.event_table import bounds
from mien.studies.recording import Sitting
from mien.studies.statistics import Statistics
from mien.studies.t_tests import Estimate

SECONDS_BEFORE = 1.0
# A face goes on responding for about this long, however brief the stimulus.
LEAST_SECONDS_AFTER = 3.0
MOST_CONDITIONS, _BINS = 8, 60


class Course(NamedTuple):
    """One condition's mean at each time from its onset, as (times, measures) arrays."""

    times: np.ndarray
    estimate: Estimate


def span(statistics: Statistics) -> Stretch:
    """From before the onset, to the end of the window or of the shortest condition's events."""
    window, baseline, rows = statistics.analysis.window, statistics.baseline, statistics.kept
    starts = [each[0] for each in (window, baseline) if isinstance(each, tuple)]
    rows = rows[rows["condition"].isin(statistics.shown)]
    shortest = (rows["offset"] - rows["onset"]).groupby(rows["condition"]).median().min()
    end = window[1] if window else float(np.fmax(shortest, LEAST_SECONDS_AFTER))
    return min([-SECONDS_BEFORE, *starts]), end


def time_courses(statistics: Statistics, sittings: Iterable[Sitting]) -> dict[str, Course]:
    """Of the events that count, less their baselines if they have any."""
    table, edges = statistics.table, np.linspace(*span(statistics), _BINS + 1)
    with_events = {*statistics.kept["condition"]}
    conditions = [name for name in statistics.shown if name in with_events][:MOST_CONDITIONS]
    places = {name: place for place, name in enumerate(statistics.participants)}
    totals, counts = np.zeros((2, len(places), len(conditions), _BINS, len(table.measures)))
    for sitting in sittings:
        block = table.block(sitting)
        if not (sitting.timeline and sitting.participant in places):
            continue
        moments = bounds(sitting.events)[0][:, None] + edges
        _, means = sitting.timeline.means(moments[:, :-1].ravel(), moments[:, 1:].ravel())
        means = means.reshape(len(moments), *totals.shape[2:])
        means -= 0 if statistics.baseline is None else block.baselines[:, None]
        names = np.array([event.condition for event in sitting.events], object)
        for place, name in enumerate(conditions):
            own = means[block.kept & (names == name)]
            totals[places[sitting.participant], place] += np.nansum(own, axis=0)
            counts[places[sitting.participant], place] += np.isfinite(own).sum(axis=0)
    means, times = totals / np.where(counts, counts, np.nan), (edges[:-1] + edges[1:]) / 2
    return {name: Course(times, Estimate.of(means[:, k])) for k, name in enumerate(conditions)}
