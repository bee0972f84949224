"""The outcome of an evaluation, and every figure that follows from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from sklearn import metrics

from mien.datasets.dataset import Example
from mien.resampling import interval

NO_ANSWER = -1
CALIBRATION_BINS = 15
# The keys of `Evaluation.to_dict`.
FIGURES = (
    "method protocol dataset test degrade settings folds seed images people no_face accuracy "
    "accuracy_interval mean_recall interval chance kappa calibration_error classes per_class "
    "features notes errors chance_accuracy confusion_matrix"
).split()


@dataclass(frozen=True, eq=False)
class Evaluation:
    """One method's answers for the test images, and the figures that follow from them.

    Attributes
    ----------
    predicted, confidence : (images,) arrays
        The index of the likeliest class and its probability; -1 and 0 where no face was found,
        which counts as wrong.
    probabilities, fold : (images, classes) and (images,) arrays
        Every class's probability, or NaN with no face; and the fold that tested it, from 0.
    units : (images,) array
        What counts as independent: each image's person, recording or group of duplicates.
    unit
        Which of those they are: "person", "recording" or "image".
    test, degrade
        The other set that was tested on, and the harm done to the test images, if any.
    settings
        Every choice that the method held.
    notes, errors
        What a reader must know to judge the figures, and the files that could not be read.

    Examples
    --------
    >>> result = mien.evaluate("faces/", "hog")
    >>> result.images, result.confusion_matrix.shape, list(result.per_class["pain"])[:3]
    (48, (3, 3), ['precision', 'recall', 'f1'])
    """

    method: str
    protocol: str
    classes: tuple[str, ...]
    examples: list[Example] = field(repr=False)
    predicted: np.ndarray = field(repr=False)
    confidence: np.ndarray = field(repr=False)
    units: np.ndarray = field(repr=False)
    unit: str = "image"
    dataset: str = ""
    test: str | None = None
    degrade: str | None = None
    settings: Mapping[str, str] = field(default_factory=dict)
    folds: int = 1
    seed: int = 0
    features: int | None = None
    extraction_ms: float | None = None
    notes: tuple[str, ...] = ()
    errors: tuple[str, ...] = ()
    probabilities: np.ndarray | None = field(default=None, repr=False)
    fold: np.ndarray | None = field(default=None, repr=False)
    cropped: bool = False

    def __repr__(self) -> str:
        scores = f"accuracy={self.accuracy:.4f}, mean_recall={self.mean_recall:.4f}"
        return f"Evaluation({self.method!r}, {self.protocol!r}, images={self.images}, {scores})"

    @cached_property
    def truth(self) -> np.ndarray:
        """The index of each image's true class."""
        return np.array([self.classes.index(example.label) for example in self.examples])

    @property
    def correct(self) -> np.ndarray:
        """Whether each answer was right."""
        return self.predicted == self.truth

    @property
    def images(self) -> int:
        """The number of test images."""
        return len(self.examples)

    @property
    def no_face(self) -> int:
        """In how many of them no face was found."""
        return int((self.predicted == NO_ANSWER).sum())

    @property
    def people(self) -> int | None:
        """The number of people tested, if they are known."""
        subjects = {example.subject for example in self.examples}
        return None if None in subjects else len(subjects)

    @cached_property
    def support(self) -> np.ndarray:
        """The number of test images of each class."""
        return np.bincount(self.truth, minlength=len(self.classes))

    @cached_property
    def confusion_matrix(self) -> np.ndarray:
        """Rows are true classes and columns predicted ones. Images with no face are in neither."""
        answers = np.arange(NO_ANSWER, len(self.classes))
        return metrics.confusion_matrix(self.truth, self.predicted, labels=answers)[1:, 1:]

    @property
    def accuracy(self) -> float:
        """The share of all answers that were right."""
        return float(self.correct.mean())

    @property
    def mean_recall(self) -> float:
        """The mean of the classes' recalls, in which each class counts equally."""
        return float(self.recall[self.support > 0].mean())

    @property
    def chance(self) -> float:
        """The mean recall of any guess."""
        return 1 / int(np.count_nonzero(self.support))

    @property
    def chance_accuracy(self) -> float:
        """The accuracy of always naming the commonest class."""
        return float(self.support.max() / self.images)

    @property
    def kappa(self) -> float | None:
        """Cohen's agreement with the labels beyond chance, or None if there is only one answer."""
        if len(np.union1d(self.truth, self.predicted)) < 2:
            return None
        return float(metrics.cohen_kappa_score(self.truth, self.predicted))

    @cached_property
    def _by_class(self) -> tuple[np.ndarray, ...]:
        return metrics.precision_recall_fscore_support(
            self.truth, self.predicted, labels=np.arange(len(self.classes)), zero_division=0
        )

    @property
    def precision(self) -> np.ndarray:
        """For each class, the share of the answers with its name that were right."""
        return self._by_class[0]

    @property
    def recall(self) -> np.ndarray:
        """For each class, the share of its images that were named rightly."""
        return self._by_class[1]

    @property
    def f1(self) -> np.ndarray:
        """For each class, the harmonic mean of precision and recall."""
        return self._by_class[2]

    @cached_property
    def _by_unit(self) -> np.ndarray:
        """Right answers and images, for each unit and class."""
        unit = np.unique(self.units, return_inverse=True)[1]
        counts = np.zeros((2, unit.max() + 1, len(self.classes)))
        np.add.at(counts[0], (unit, self.truth), self.correct)
        np.add.at(counts[1], (unit, self.truth), 1)
        return counts

    @property
    def unit_contributions(self) -> np.ndarray:
        """What each unit adds to the mean recall."""
        return self._by_unit[0] @ (self.chance / self.support.clip(1))

    @property
    def interval(self) -> tuple[float, ...]:
        """The 95% interval of the mean recall."""
        return interval(*self._by_unit)

    @property
    def accuracy_interval(self) -> tuple[float, ...]:
        """The 95% interval of the accuracy."""
        return interval(*self._by_unit.sum(axis=2, keepdims=True))

    @property
    def calibration(self) -> np.ndarray:
        """A row of mean confidence, accuracy and image count for each confidence bin in use."""
        found = self.predicted != NO_ANSWER
        bins = np.ceil(self.confidence[found] * CALIBRATION_BINS).astype(int)
        counts = np.bincount(bins)
        sums = [np.bincount(bins, values[found]) for values in (self.confidence, self.correct)]
        return np.column_stack([*(total / counts.clip(1) for total in sums), counts])[counts > 0]

    @property
    def calibration_error(self) -> float:
        """The mean gap between confidence and accuracy, over 15 bins."""
        confidence, accuracy, counts = self.calibration.T
        return float(abs(confidence - accuracy) @ counts / max(counts.sum(), 1))

    @property
    def by_person(self) -> dict[str, float]:
        """Each person's accuracy; empty if people are not known."""
        if self.people is None:
            return {}
        names, person = np.unique([str(e.subject) for e in self.examples], return_inverse=True)
        accuracies = np.bincount(person, self.correct) / np.bincount(person)
        return dict(zip(names.tolist(), accuracies.tolist(), strict=True))

    @property
    def per_class(self) -> dict[str, dict[str, float]]:
        """Each class's precision, recall, F1, images, and images with no face."""
        columns = {
            "precision": self.precision,
            "recall": self.recall,
            "f1": self.f1,
            "images": self.support,
            "no_face": self.support - self.confusion_matrix.sum(axis=1),
        }
        return {
            name: {key: values[k].item() for key, values in columns.items()}
            for k, name in enumerate(self.classes)
        }

    def to_dict(self) -> dict[str, Any]:
        """The figures and their setting, in the types of JSON."""
        return {name: getattr(self, name) for name in FIGURES} | {
            "confusion_matrix": self.confusion_matrix.tolist(),
        }
