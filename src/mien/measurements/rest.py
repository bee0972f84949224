"""Judge a face against that person's own rest. `predict` and `summarize` share this one rule."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mien.errors import MienError

NEUTRAL = "neutral"
# The end of the `model` in records that were judged so.
AGAINST_A_REST = " against a rest"
# The mean log probabilities of London's resting faces by the bundled network, less their mean.
TYPICAL_REST = {
    "happiness": 0.1,
    "surprise": -0.6,
    "sadness": 0.8,
    "anger": -0.2,
    "disgust": -0.7,
    "fear": -0.2,
    "contempt": 0.8,
}
# This share of how a rest differs from that is taken off, and neutral then leads by this much.
OWN_SHARE, NEUTRAL_LEAD = 0.5, 2.1
# Many resting faces look somewhat sad or cross, but hardly any looks happy.
LEAST_NEUTRAL, MOST_HAPPINESS = 0.1, 0.5
# Of a clip or a stretch, this share must be readable, and this share may show an expression.
LEAST_READABLE, MOST_EXPRESSIVE = 0.5, 1 / 3
# Records keep six decimals.
_LEAST_PROBABILITY = 1e-6


def check_has_neutral(classes: Sequence[str]) -> None:
    if NEUTRAL not in classes or len(classes) < 2:
        raise MienError(
            f"A rest needs the class '{NEUTRAL}', and there is only {', '.join(classes)}."
        )


def expression_at_rest(classes: Sequence[str], probabilities: np.ndarray) -> str | None:
    """What plainly shows in (frames, classes) probabilities that should be at rest, in words."""
    columns = dict(zip(classes, probabilities.T, strict=True))
    is_plain = (columns.pop(NEUTRAL) < LEAST_NEUTRAL) | (
        columns.get("happiness", 0) > MOST_HAPPINESS
    )
    if is_plain.mean() <= MOST_EXPRESSIVE:
        return None
    chance, name = max((np.median(values[is_plain]), name) for name, values in columns.items())
    return f"p({name}) is {chance:.2f}"


@dataclass(frozen=True)
class Rest:
    """What one person's rest adds to each class's logit."""

    offsets: tuple[float, ...]

    @classmethod
    def of(cls, classes: Sequence[str], probabilities: np.ndarray) -> "Rest":
        """From the (frames, classes) probabilities of that person at rest."""
        # A median, so that a blink or a word in a clip counts for nothing.
        own = np.median(np.log(probabilities.clip(_LEAST_PROBABILITY)), axis=0)
        offsets = OWN_SHARE * (np.array([TYPICAL_REST.get(name, 0) for name in classes]) - own)
        neutral = classes.index(NEUTRAL)
        offsets[neutral] = np.delete(own + offsets, neutral).max() + NEUTRAL_LEAD - own[neutral]
        return cls(tuple(offsets.tolist()))

    def judge(self, probabilities: np.ndarray) -> np.ndarray:
        """(faces, classes) probabilities, against this rest."""
        weighted = probabilities * np.exp(self.offsets)
        return weighted / weighted.sum(axis=1, keepdims=True)
