"""Which parts of a face spoke for a linear model's answer."""

from dataclasses import dataclass

import numpy as np

from mien.classifiers.samples import Samples
from mien.descriptors import MultiBlockLBP
from mien.errors import MienError
from mien.faces import Detector, Face
from mien.faces.geometry import Window
from mien.files.output import StrPath
from mien.media import name_of
from mien.media.images import ImageLike, read_grey
from mien.methods.model import Model
from mien.methods.opening import open_model


@dataclass(frozen=True, eq=False)
class Explanation:
    """For each feature of the model: its name, its crop's window, and a (rows, columns) map.

    A cell's value is what it adds to the label's lead over the mean of all classes, compared with
    the average training face.
    """

    face: Face
    label: str
    confidence: float
    maps: list[tuple[str, Window, np.ndarray]]


def explain(model: Model | StrPath, image: ImageLike, cropped: bool = False) -> Explanation:
    """Explain a linear model's answer for the largest face in a picture.

    Parameters
    ----------
    model
        A model with an SVM directly on its features, or its file.
    image, cropped
        As for `Recognizer.predict`.

    Returns
    -------
    The label, and for each feature a map of how much each cell spoke for it.

    Examples
    --------
    >>> explanation = mien.explain(mien.train("faces/", "lbp"), "photo.jpg")
    >>> name, window, cells = explanation.maps[0]
    >>> name, cells.shape
    ('lbp', (6, 6))
    """
    opened = open_model(model)
    if not isinstance(opened, Model) or opened.mean_features is None:
        raise MienError(
            "Only a model with an SVM directly on its features can be explained, such as one "
            "trained with a local pattern, hog or hybrid."
        )
    face = Detector.named(opened.detector).largest(read_grey(image), cropped)
    if face is None:
        raise MienError(f"{name_of(image) or 'The image'}: no face was found.")
    classifier, samples = opened.fitted.classifier, Samples.of(*opened.method.extract([face]))
    chances = classifier.predict_proba(samples)[0]
    lead = classifier.coef_[chances.argmax()] - classifier.coef_.mean(axis=0)
    shares = np.split(lead * (samples.dense()[0] - opened.mean_features), np.cumsum(samples.widths))
    maps = []
    for feature, share in zip(opened.method.features, shares, strict=False):
        cells = feature.descriptor.by_cell(share, (feature.crop.size,) * 2)
        if cells is None:
            continue
        if feature.mirror:
            cells = (cells + cells[:, ::-1]) / 2
        name = str(getattr(feature.descriptor, "name", feature.descriptor.__class__.__name__))
        if isinstance(feature.descriptor, MultiBlockLBP):
            name = f"LBP at scale {feature.descriptor.scale}"
        maps.append((name, feature.crop.window(face), cells))
    if not maps:
        raise MienError(f"The features of {opened.name} have no cells to show.")
    return Explanation(face, str(classifier.classes_[chances.argmax()]), float(chances.max()), maps)
