"""Conditions and their differences, with the participant as the unit: never the frame."""

from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from mien.resampling import holm
from mien.studies.analysis import CHANGE
from mien.studies.derived import SMILE_LATENCY
from mien.studies.event_table import EventTable
from mien.studies.exclusions import LEFT_OUT, Trials, trials_by_participant
from mien.studies.t_tests import Estimate, difference

# With more conditions than this, each is compared with the baseline or the first, not with all.
MOST_COMPARED_IN_PAIRS = 6
OWN_BASELINE = "its own baseline"
_CONDITIONS = "participants mean low high sd".split()
_DIFFERENCES = "participants mean low high p p_holm test t df sd effect_size n_condition n_versus"


class Statistics:
    """Of the measures or, with a baseline, of their changes. Only those `tested` are in tables."""

    def __init__(self, table: EventTable, rows: pd.DataFrame) -> None:
        self.table, self.analysis, self._rows = table, table.analysis, rows
        self.conditions, self.measures = table.schedule.conditions, table.compared
        self.baseline = self.analysis.baseline
        self.tested = table.chosen or self.measures

    @property
    def shown(self) -> list[str]:
        """The conditions but the baseline, whose changes are zero by definition."""
        return [name for name in self.conditions if name != self.baseline]

    def shown_for(self, measure: str) -> list[str]:
        """A latency is no change, so one that was asked for is shown in the baseline too."""
        return self.conditions if measure in {SMILE_LATENCY} & {*self.table.chosen} else self.shown

    @cached_property
    def kept(self) -> pd.DataFrame:
        """The events that count."""
        return self._rows[self._rows["condition"].notna() & self._rows[LEFT_OUT].isna()]

    @cached_property
    def participants(self) -> list[str]:
        return self.kept["participant"].unique().tolist()

    @cached_property
    def trials(self) -> dict[str, dict[str, Trials]]:
        """For each participant with a recording, the events of each of their conditions."""
        return trials_by_participant(self._rows, self.table.schedule)

    @cached_property
    def by_participant(self) -> np.ndarray:
        """(participants, conditions, measures): the mean over that readable time, or NaN."""
        rows = self.kept
        keys = [rows["participant"], rows["condition"]]
        lengths = 1 if self.analysis.window else rows["offset"] - rows["onset"]
        values = rows[self.measures]
        weights = values.notna().mul((rows["coverage"] * lengths).clip(lower=1e-9), axis=0)
        if SMILE_LATENCY in weights:  # It is one moment, however long the event.
            weights[SMILE_LATENCY] = values[SMILE_LATENCY].notna().astype(float)
        means = (values * weights).groupby(keys).sum() / weights.groupby(keys).sum()
        cells = pd.MultiIndex.from_product([self.participants, self.conditions])
        shape = len(self.participants), len(self.conditions), len(self.measures)
        return means.reindex(cells).to_numpy(float).reshape(shape)

    def values(self, measures: list[str], conditions: list[str]) -> np.ndarray:
        """(participants, measures, conditions), for some of each."""
        values = self.by_participant[:, [*map(self.conditions.index, conditions)]]
        return values[..., [*map(self.measures.index, measures)]].swapaxes(1, 2)

    def lacking(self, test: Any) -> int:
        """How many who have one of its conditions are not in a row of the `differences`."""
        names = [name for name in (test.condition, test.versus) if name in self.conditions]
        has_one = np.isfinite(self.values(self.measures[:1], names)).any(axis=(1, 2))
        return int(has_one.sum()) - test.participants

    def condition_means(self) -> pd.DataFrame:
        estimate = Estimate.of(self.values(self.tested, self.conditions))._asdict()
        index = pd.MultiIndex.from_product(
            [self.tested, self.conditions], names=["measure", "condition"]
        )
        table = _table_of(estimate, index)[["measure", "condition", *_CONDITIONS]]
        is_shown = [name in self.shown_for(measure) for measure, name in index]
        return table[np.array(is_shown, bool)].reset_index(drop=True)

    def differences(self) -> pd.DataFrame:
        pairs = list(combinations(self.conditions, 2))
        if len(self.conditions) > MOST_COMPARED_IN_PAIRS:
            with_events = {*self.kept["condition"]}
            first = min(self.conditions, key=lambda c: (c not in with_events, c != self.baseline))
            pairs = [(first, other) for other in self.conditions if other != first]
        earlier, later = (self.values(self.tested, [pair[k] for pair in pairs]) for k in (0, 1))
        if len(self.conditions) == 1 and isinstance(self.baseline, tuple):
            pairs, later = (
                [(OWN_BASELINE, self.conditions[0])],
                self.values(self.tested, self.conditions),
            )
            is_change = np.char.endswith(self.tested, CHANGE)[:, None]
            earlier = np.where(is_change, 0 * later, np.nan)
        names = [(measure, b, a) for measure in self.tested for a, b in pairs]
        index = pd.MultiIndex.from_tuples(names, names=["measure", "condition", "versus"])
        table = _table_of(difference(later, earlier), index)
        tested = table["p"].dropna()
        table["p_holm"] = pd.Series(holm(tested.to_numpy()), tested.index, float)
        return table[[*index.names, *_DIFFERENCES.split()]]


def _table_of(columns: dict[str, np.ndarray], index: pd.MultiIndex) -> pd.DataFrame:
    return pd.DataFrame(
        {name: values.ravel() for name, values in columns.items()}, index
    ).reset_index()
