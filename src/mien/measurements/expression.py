"""Each face's expression, by the bundled network or by a user's model."""

from collections.abc import Sequence
from functools import partial
from typing import Protocol

import numpy as np

from mien.datasets.classes import EXPRESSIONS
from mien.faces import Face
from mien.measurements.batch import FaceBatch
from mien.measurements.measurement import PROBABILITY_PREFIX, Column, Measurement, Values
from mien.measurements.rest import Rest


class FaceModel(Protocol):
    """What recognition needs of a model."""

    @property
    def name(self) -> str: ...

    @property
    def classes(self) -> Sequence[str]: ...

    @property
    def detector(self) -> str: ...

    @property
    def digest(self) -> str:
        """Of its own weights."""

    def probabilities(self, faces: Sequence[Face]) -> np.ndarray:
        """(faces, classes). Each face's row is the same whatever others come with it."""


class BuiltinModel:
    """The ready-made model. It needs neither Numba nor scikit-learn, so it starts at once."""

    name = "builtin"
    classes = EXPRESSIONS
    detector = "builtin"
    digest = ""
    is_portable = True

    def probabilities(self, faces: Sequence[Face]) -> np.ndarray:
        batch = faces if isinstance(faces, FaceBatch) else FaceBatch(faces).run_network()
        return batch.outputs["probabilities"].astype(float)


def probability_column(name: str) -> Column:
    meaning = f"The probability of {name}."
    return Column(
        PROBABILITY_PREFIX + name, float, meaning, decimals=6, limits=(0, 1), averaged=True
    )


def _expressions(model: FaceModel, rest: Rest | None, faces: FaceBatch) -> Values:
    probabilities = model.probabilities(faces)
    if rest:
        probabilities = rest.judge(probabilities)
    rows = probabilities.tolist()
    by_class = zip(model.classes, zip(*rows, strict=True), strict=True)
    return {
        "label": [model.classes[row.index(max(row))] for row in rows],
        "confidence": [*map(max, rows)],
        **{PROBABILITY_PREFIX + name: values for name, values in by_class},
    }


def expression(model: FaceModel, rest: Rest | None) -> Measurement:
    """The label that a model gives, and each of its classes' probabilities."""
    columns = (
        Column("label", str, "The likeliest class.", choices=tuple(model.classes)),
        Column("confidence", float, "The label's probability.", decimals=6, limits=(0, 1)),
        *map(probability_column, model.classes),
    )
    return Measurement(columns, partial(_expressions, model, rest))
