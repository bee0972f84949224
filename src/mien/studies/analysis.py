"""What a user chose about a study's events and tests, checked once."""

from collections.abc import Sequence
from dataclasses import dataclass

from mien.errors import MienError, check_number, look_up
from mien.files.times import Stretch, condition_or_stretch, stretch
from mien.measurements.actions import ACTION_PREFIX
from mien.measurements.measurement import PROBABILITY_PREFIX

CHANGE = "_change"
MIN_COVERAGE = 0.5
PAIRED, WELCH = "paired", "Welch"


@dataclass(frozen=True)
class Analysis:
    """`window`, and a `baseline` that is no condition, count from each onset."""

    window: Stretch | None = None
    baseline: str | Stretch | None = None
    min_coverage: float = MIN_COVERAGE
    measures: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        window: str | Stretch | None,
        baseline: str | Stretch | None,
        min_coverage: float,
        measures: str | Sequence[str],
    ) -> "Analysis":
        window = None if window is None else stretch(window, "--window")
        baseline = None if baseline is None else condition_or_stretch(baseline, "--baseline")
        if isinstance(baseline, tuple) and baseline[1] > max(window[0] if window else 0, 0):
            raise MienError(
                "A baseline's seconds count from each event's onset, and must end by then or by "
                "the window's start, as -1..0 does. For one stretch of a recording, make it a "
                "condition."
            )
        names = (measures,) if isinstance(measures, str) else tuple(measures)
        return cls(window, baseline, check_number("--min-coverage", min_coverage, 0, 1), names)


def find_measure(name: str, measures: Sequence[str]) -> str:
    """One of the `measures`, by its name with or without its prefix and `_change`."""
    names: dict[str, str] = {}
    for prefix in (PROBABILITY_PREFIX, ACTION_PREFIX, ""):
        names |= {m.removesuffix(CHANGE).removeprefix(prefix).lower(): m for m in measures}
    return look_up(names, str(name).removesuffix(CHANGE), "measure")
