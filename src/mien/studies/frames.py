"""Each frame's values with their event, for mixed models."""

import numpy as np
import pandas as pd

from mien.studies.event_table import DECIMALS, SEAT, EventTable, bounds
from mien.studies.exclusions import LEFT_OUT, SEVERAL_PEOPLE
from mien.studies.recording import Sitting
from mien.studies.timeline import Timeline

OWN_COLUMNS = ("frame", "time", "readable", "time_in_event")


def frames_of(timeline: Timeline) -> pd.DataFrame:
    """A row for each frame."""
    values = dict(zip(timeline.measures, timeline.values.T.round(DECIMALS), strict=True))
    return pd.DataFrame(_leading(timeline, np.arange(len(timeline.times))) | values)


def frames_in_events(timeline: Timeline, sitting: Sitting, table: EventTable) -> pd.DataFrame:
    """A row for each frame and each event that it begins in, or one row if there is none."""
    events, block = sitting.events, table.block(sitting)
    frame, event = _pairs(timeline.times, *bounds(events, table.analysis.window))

    def of_event(values: list[str | None]) -> np.ndarray:
        return np.array([*values, None], object)[event]

    onset = np.append(bounds(events)[0], np.nan)[event]
    baselines = np.vstack([block.baselines, table.resting(sitting.owner)])[event]
    left_out = np.array([*block.left_out, None if sitting.is_sure else SEVERAL_PEOPLE], object)
    return pd.DataFrame(
        _leading(timeline, frame)
        | {
            "participant": sitting.participant,
            "condition": of_event([each.condition for each in events]),
            "onset": onset,
            "time_in_event": (timeline.times[frame] - onset).round(DECIMALS),
        }
        | table.measure_columns(timeline.values[frame], baselines)
        | {LEFT_OUT: left_out[event]}
        | ({SEAT: sitting.seat} if table.has_seats else {})
        | {name: of_event([each.extras.get(name) for each in events]) for name in table.extras}
    )


def _leading(timeline: Timeline, frame: np.ndarray) -> dict[str, object]:
    return {
        "file": timeline.file,
        "person": timeline.person,
        "frame": pd.array(timeline.frames[frame].round(), "Int64"),
        "time": timeline.times[frame],
        "readable": timeline.readable[frame],
    }


def _pairs(
    times: np.ndarray, onsets: np.ndarray, offsets: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The index of the frame and of the event in each row, by time. No event is -1."""
    starts, stops = np.searchsorted(times, [onsets - 1e-7, offsets - 1e-7])
    inside = np.concatenate([np.empty(0, int), *map(np.arange, starts, stops)])
    outside = np.setdiff1d(np.arange(len(times)), inside)
    frame = np.concatenate([inside, outside])
    event = np.concatenate(
        [np.repeat(np.arange(len(starts)), stops - starts), np.full(len(outside), -1)]
    )
    order = np.argsort(frame, kind="stable")
    return frame[order], event[order]
