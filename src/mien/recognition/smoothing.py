"""Steady each person's label over time, looking back only."""

from collections import deque
from collections.abc import Mapping
from typing import Any

import numpy as np

from mien.errors import check_number
from mien.measurements.measurement import PROBABILITY_PREFIX

# In seconds, for what people watch.
FOR_DISPLAY = 0.5
# A class that leads the present label by less than this ties with it, and the present one stays.
_CLEAR_LEAD, _TIE_BREAK = 0.15, 1e-5


class Smoother:
    """Averages each person's probabilities over their readable frames of the last `seconds`."""

    def __init__(self, seconds: float) -> None:
        self._seconds = check_number("The smoothing", seconds, 0, 60)
        self._recent: dict[object, deque[tuple[float, list[float]]]] = {}
        self._labels: dict[object, int] = {}

    def smooth(self, time: float, faces: Mapping[Any, Mapping[str, Any]]) -> list[Any]:
        """Each person's columns in the next frame, with the label and probabilities steadied."""
        for person, recent in list(self._recent.items()):
            while recent and not 0 <= time - recent[0][0] < self._seconds:
                recent.popleft()
            if not recent:
                del self._recent[person], self._labels[person]
        return [self._steadied(time, person, values) for person, values in faces.items()]

    def _steadied(self, time: float, person: object, values: Mapping[str, Any]) -> Any:
        if not (self._seconds and values.get("readable")):
            return values
        names = [name for name in values if name.startswith(PROBABILITY_PREFIX)]
        recent = self._recent.setdefault(person, deque())
        recent.append((time, [values[name] for name in names]))
        means = np.mean([probabilities for _, probabilities in recent], axis=0)
        present = self._labels.get(person, best := int(means.argmax()))
        if best != present and means[best] - means[present] < _CLEAR_LEAD:
            tied = means >= means[present]
            means[tied] = means[tied].mean() - _TIE_BREAK
            means[present] += _TIE_BREAK * tied.sum()
            best = present
        self._labels[person] = best
        label = names[best].removeprefix(PROBABILITY_PREFIX)
        steadied = dict(zip(names, means.tolist(), strict=True))
        return {**values, **steadied, "label": label, "confidence": steadied[names[best]]}
