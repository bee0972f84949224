"""Run a method or a finished model over the folds of a data set whose faces have been found."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mien.classifiers.samples import Samples
from mien.errors import MienError
from mien.evaluation.metrics import NO_ANSWER, Evaluation
from mien.faces import Face
from mien.jobs import run_all
from mien.measurements.expression import FaceModel
from mien.methods.cropping import Extractor, FaceSet
from mien.methods.degradation import Degradation
from mien.methods.method import Method, for_classes
from mien.methods.model import Model
from mien.methods.settings import all_settings
from mien.splits.folds import Fold
from mien.splits.protocols import Items, Plan


class Answers(NamedTuple):
    """For each test image, the index of its likeliest class and that class's probability.

    Every class's `probabilities` are NaN without a face. A comparison that resumes has none.
    """

    predicted: np.ndarray
    confidence: np.ndarray
    probabilities: np.ndarray | None = None

    @classmethod
    def of(cls, probabilities: np.ndarray, found: np.ndarray) -> "Answers":
        """`probabilities` has a row for each image in which a face was `found`."""
        every = np.full((len(found), probabilities.shape[1]), np.nan)
        every[found], predicted = probabilities, np.full(len(found), NO_ANSWER)
        predicted[found] = probabilities.argmax(axis=1)
        return cls(predicted, np.nan_to_num(every.max(axis=1)), every)

    @classmethod
    def joined(cls, answers: Sequence["Answers"]) -> "Answers":
        return cls(*map(np.concatenate, zip(*answers, strict=True)))


@dataclass(frozen=True)
class Finished:
    """A model that is tested as it is. It is equal to another of the same name."""

    name: str
    detector: str
    model: FaceModel = field(compare=False)

    def stack(self, faces: Sequence[Face]) -> np.ndarray:
        return self.model.probabilities(faces)


# What one row of a table measures.
Contender = Method | Finished


def extractors_of(contender: Contender) -> list[Extractor]:
    return [*contender.crops] if isinstance(contender, Method) else [contender]


@dataclass(frozen=True, eq=False)
class Experiment:
    """Faces and folds, on which any number of methods can be tried alike.

    Each is fitted on unharmed images, and tested at each of the `levels` of degradation. `grouped`
    keeps people whole in the inner folds too; only the papers' protocols do not. Nor do their
    tables need `calibrated` probabilities. `test` names a second set that the test images are from.
    """

    face_set: FaceSet
    items: Items
    plan: Plan
    seed: int
    levels: tuple[Degradation | None, ...] = (None,)
    test: str | None = None
    grouped: bool = True
    calibrated: bool = True

    @cached_property
    def tested(self) -> np.ndarray:
        return np.concatenate([test for _, test in self.plan.folds])

    def answer(self, contender: Contender, samples: Samples | None = None) -> list[Answers]:
        """The answers at each level. `samples` may be shared, as they learn nothing."""
        if isinstance(contender, Finished):
            return [self._ask(contender, level) for level in self.levels]
        clean = samples or contender.prepared(self.face_set.clean)
        by_level = [
            contender.samples(self.face_set.arrays[level]) if level else clean
            for level in self.levels
        ]
        by_fold = run_all(
            lambda fold: self._fit_and_ask(contender, clean, by_level, fold),
            self.plan.folds,
            "Folds",
        )
        return [Answers.joined(answers) for answers in zip(*by_fold, strict=True)]

    def _fit_and_ask(
        self, method: Method, clean: Samples, by_level: list[Samples], fold: Fold
    ) -> list[Answers]:
        face_set, classes = self.face_set, self.face_set.data.classes
        train, test = fold[0][face_set.found[fold[0]]], fold[1]
        labels = self.items.labels[train]
        if len(set(labels)) < 2:
            raise MienError("A training fold has faces of only one class: add more images.")
        groups = self.items.groups[train] if self.grouped else None
        fitted = method.fit(clean[face_set.rows(train)], labels, groups, self.seed, self.calibrated)
        rows, nothing = face_set.rows(test), np.empty((0, len(classes)))
        return [
            Answers.of(
                fitted.probabilities(samples[rows], classes) if len(rows) else nothing,
                face_set.found[test],
            )
            for samples in by_level
        ]

    def _ask(self, finished: Finished, level: Degradation | None) -> Answers:
        face_set = self.face_set
        own = face_set.arrays[level][finished][face_set.rows(self.tested)]
        chances = for_classes(own, finished.model.classes, face_set.data.classes)
        chances /= chances.sum(axis=1, keepdims=True).clip(1e-300)
        return Answers.of(chances, face_set.found[self.tested])

    def evaluations(self, contender: Contender, answers: Sequence[Answers]) -> list[Evaluation]:
        """An evaluation for each level."""
        data = self.face_set.data
        notes = self.plan.notes
        if isinstance(contender, Finished):
            notes += tuple(self._notes_on(contender))
        settings = all_settings(contender) if isinstance(contender, Method) else {}
        return [
            Evaluation(
                contender.name,
                self.plan.protocol,
                tuple(data.classes),
                [data.examples[image] for image in self.tested],
                found.predicted,
                found.confidence,
                units=self.items.groups[self.tested],
                unit=self.items.unit,
                dataset=str(data.path),
                test=self.test,
                degrade=str(level) if level else None,
                settings=settings or {"detector": contender.detector},
                folds=len(self.plan.folds),
                seed=self.seed,
                features=contender.length if isinstance(contender, Method) else None,
                notes=notes,
                errors=tuple(self.face_set.errors),
                probabilities=found.probabilities,
                fold=np.repeat(range(len(self.plan.folds)), [len(t) for _, t in self.plan.folds]),
                cropped=data.cropped,
            )
            for level, found in zip(self.levels, answers, strict=True)
        ]

    def _notes_on(self, finished: Finished) -> list[str]:
        model, classes, notes = finished.model, self.face_set.data.classes, []
        if absent := [name for name in model.classes if name not in classes]:
            notes.append(f"The model chose among this set's classes, without {', '.join(absent)}.")
        if unknown := [name for name in classes if name not in model.classes]:
            notes.append(f"The model does not know {', '.join(unknown)}, which counts as wrong.")
        if isinstance(model, Model):
            is_tested = np.isin(np.arange(len(self.face_set.data)), self.tested)
            notes += model.provenance.notes_on(self.face_set.subset(is_tested))
        return notes if self.plan.protocol == "model" else [f"{finished.name}: {n}" for n in notes]

    def run(self, contender: Contender, samples: Samples | None = None) -> Evaluation:
        """The evaluation at the first level."""
        return self.evaluations(contender, self.answer(contender, samples))[0]
