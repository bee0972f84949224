"""A fitted method."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from mien.classifiers.samples import Samples
from mien.descriptors import LocalPattern
from mien.descriptors.patterns.registry import Grade
from mien.errors import MienError
from mien.faces import Face
from mien.faces.detectors import DETECTORS
from mien.faces.landmarks import whole_faces
from mien.files.output import StrPath
from mien.methods.method import Fitted, Method
from mien.methods.model_file import members_of, read_fields, reading_model, write_fields
from mien.methods.provenance import Provenance
from mien.networks import digest


@dataclass(frozen=True, eq=False)
class Model:
    """What `mien.train` gives, and `mien.Recognizer` uses.

    Parameters
    ----------
    method, fitted
        The method, and what it learnt.
    classes
        The labels that it can give.
    summary
        What it was trained on.
    provenance
        One-way hashes, by which an evaluation can tell that it is shown the training faces.
    mean_features
        Those faces' mean, against which a linear model explains an answer.

    Examples
    --------
    >>> model = mien.train("faces/", "hog")
    >>> model.name, model.classes, model.summary["images"]
    ('hog', ('happiness', 'anger', 'pain'), 48)
    """

    method: Method
    fitted: Fitted
    classes: tuple[str, ...]
    summary: dict[str, Any]
    provenance: Provenance = field(repr=False)
    mean_features: np.ndarray | None = field(default=None, repr=False)

    @property
    def name(self) -> str:
        """The method's name."""
        return self.method.name

    @property
    def detector(self) -> str:
        """The name of the detector that it was trained with."""
        return self.method.detector

    @cached_property
    def _digest(self) -> str | None:
        try:
            return digest(*members_of({"method": self.method, "fitted": self.fitted}).values())
        except MienError:  # It has a part of the user's own, so it lives in this process alone.
            return None

    @cached_property
    def digest(self) -> str:
        """A short checksum of all that it learnt, which saving and loading leave as it is."""
        return self._digest or digest(os.urandom(8))

    @property
    def is_portable(self) -> bool:
        """Whether it needs no class or pattern of the user's own."""
        descriptors = [feature.descriptor for feature in self.method.features]
        patterns = (each.pattern for each in descriptors if isinstance(each, LocalPattern))
        return self._digest is not None and all(each.grade != Grade.USER for each in patterns)

    def probabilities(self, faces: Sequence[Face]) -> np.ndarray:
        """Each class's probability for one or more faces, as (faces, classes)."""
        features = self.method.extract(faces)
        # BLAS rounds a row differently with the size of its matrix, so each is classified alone.
        rows = [
            self.fitted.probabilities(Samples.of(*(part[[row]] for part in features)), self.classes)
            for row in range(len(faces))
        ]
        return np.concatenate(rows).astype(float)

    def save(self, path: StrPath) -> None:
        """Write the model as one .mien file, which appears under its name only when it is whole."""
        write_fields(vars(self), path)


def load_model(path: StrPath) -> Model:
    """Open a model file of this or any earlier release. Nothing in it is run as code.

    Parameters
    ----------
    path
        A file that `Model.save` or `mien train` wrote.

    Returns
    -------
    The model, which a trial face has shown to work.

    Examples
    --------
    >>> mien.train("faces/", "hog").save("mine.mien")
    >>> mien.load_model("mine.mien").name
    'hog'
    """
    with reading_model(path):
        model = Model(**read_fields(path))
        trial = model.probabilities(whole_faces([np.zeros((48, 48), np.uint8)]))
        is_named = all(isinstance(name, str) for name in (model.name, *model.classes))
        if not (np.isclose(trial.sum(), 1) and model.detector in DETECTORS and is_named):
            raise ValueError(trial)
    return model
