"""A method: how to find a face, crop it, describe it and classify it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator, clone

from mien.classifiers import Adapted, Classifier
from mien.classifiers.samples import Samples
from mien.faces import Crop, Face
from mien.jobs import require_memory, thread_count
from mien.methods.feature import Feature, LazyFeature


def for_classes(probabilities: np.ndarray, known: Any, wanted: Sequence[str]) -> np.ndarray:
    """Columns for the `wanted` classes, from those for the `known`; 0 for any that is not known."""
    return probabilities @ (np.array(known)[:, None] == np.array(wanted))


class Fitted(NamedTuple):
    """A method's learnt steps and classifier."""

    steps: Sequence[Any]
    classifier: Classifier

    def probabilities(self, samples: Samples, classes: Sequence[str]) -> np.ndarray:
        for step in self.steps:
            samples = Samples.of(step.transform(samples.dense()))
        found = self.classifier.predict_proba(samples)
        return for_classes(found, self.classifier.classes_, classes)


@dataclass(frozen=True)
class Method:
    """A way to train. Only `steps` and `classifier` learn, so only they are fitted in each fold.

    Parameters
    ----------
    name
        What tables and reports call it.
    features
        The crops and their descriptors, whose values are joined.
    classifier
        One of `mien.classifiers`, or any of scikit-learn's, though a model file cannot hold those.
    steps
        Transformers to apply before the classifier.
    detector
        The name of the face detector.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> feature = mien.Feature(mien.faces.EyeCrop(48), mien.descriptors.HOG())
    >>> method = mien.Method("hog-logistic", (feature,), LogisticRegression())
    >>> mien.evaluate("faces/", method).accuracy > 0.5
    True
    """

    name: str
    features: tuple[Feature, ...]
    classifier: BaseEstimator
    steps: tuple[BaseEstimator, ...] = ()
    detector: str = "builtin"

    @property
    def length(self) -> int:
        """The number of features for each face."""
        return sum(feature.length for feature in self.features)

    @property
    def crops(self) -> list[Crop]:
        """The distinct crops that its features need."""
        return list(dict.fromkeys(feature.crop for feature in self.features))

    def extract(self, faces: Sequence[Face]) -> list[np.ndarray]:
        """Each feature's values for one or more faces. A crop that several share is cut once."""
        crops = {crop: crop.stack(faces) for crop in self.crops}
        return [feature.extract(crops[feature.crop]) for feature in self.features]

    def stack(self, faces: Sequence[Face]) -> np.ndarray:
        """All the features of one or more faces, side by side."""
        return np.hstack(self.extract(faces))

    def samples(self, crops: Mapping[Crop, np.ndarray]) -> Samples:
        """The features of some crops, which are made only when they are needed."""
        return Samples.of(*(LazyFeature(each, crops[each.crop]) for each in self.features))

    def prepared(self, crops: Mapping[Crop, np.ndarray]) -> Samples:
        """Samples with all the work done that folds can share."""
        samples = self.samples(crops)
        uses_gram = self._uses_gram(len(samples))
        # This work is done now, on all threads, and not later inside one fold.
        for part in samples.parts:
            if uses_gram:
                _ = part.gram
            else:
                part.hold()
        return samples

    @property
    def _own_classifier(self) -> Classifier:
        is_ours = isinstance(self.classifier, Classifier)
        return self.classifier if is_ours else Adapted(self.classifier)

    def _uses_gram(self, count: int) -> bool:
        return not self.steps and self._own_classifier.uses_gram(count, self.length)

    def fit(
        self, samples: Samples, labels: np.ndarray, groups: Any, seed: int, calibrated: bool = True
    ) -> Fitted:
        """Fit copies of the steps and the classifier. Inner folds keep each group whole."""
        steps = [clone(step) for step in self.steps]
        for step in steps:
            samples = Samples.of(step.fit_transform(samples.dense()))
        classifier = clone(self._own_classifier)
        seeds = [
            name
            for name in classifier.get_params()
            if name in ("random_state", "voter__random_state")
        ]
        classifier.set_params(**dict.fromkeys(seeds, seed))
        return Fitted(steps, classifier.fit(samples, labels, groups, calibrated=calibrated))

    def check_memory(self, count: int, at_once: int = 1) -> None:
        """Refuse what cannot fit for this many images, with `at_once` such methods running."""
        workers = thread_count() / at_once
        if self._uses_gram(count):
            held = sum(feature.length for feature in self.features if not feature.streams)
            needed = 8 * count**2 * (len(self.features) + 5 * workers) + 4 * count * held
            needed += 64 * workers * self.length
        else:
            copies = 3 if self.steps else self._own_classifier.feature_copies
            needed = 4 * count * self.length * (1 + copies * workers)
        require_memory(
            at_once * needed + count * sum(crop.size**2 for crop in self.crops),
            f"{self.name}, with {self.length:,} features for each of {count:,} images,",
            "Use a coarser --grid, a smaller --size, fewer --jobs or fewer images.",
        )
