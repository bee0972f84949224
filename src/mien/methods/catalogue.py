"""The named methods and classifiers."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, Unpack

import numpy as np

from mien.classifiers import (
    SVM,
    Classifier,
    DecisionTree,
    KernelSVM,
    LDASpace,
    NearestCentre,
    NearestNeighbours,
    PCASpace,
    Procrustes,
    Projected,
    QuadraticDiscriminant,
    SpaceVote,
    SparseRepresentation,
    Standardise,
)
from mien.descriptors import (
    GMRF,
    HOG,
    LPQ,
    MSFLBP,
    PATTERNS,
    SAAE,
    Actions,
    CircularLBP,
    Embedding,
    Gabor,
    LocalPattern,
    MultiBlockLBP,
    Pixels,
)
from mien.descriptors.histograms import Grid, grid_edges
from mien.errors import MienError, known_name, look_up
from mien.faces import NETWORK_CROP, BoxCrop, EyeCrop, LipMask
from mien.faces.detectors import DETECTORS
from mien.methods.feature import Feature
from mien.methods.method import Method
from mien.methods.settings import settable, with_settings
from mien.networks import bundled
from mien.options import JobOptions, MethodOptions, check_keywords

DEFAULT_METHOD = "hybrid"
SCALES = (3, 5, 7, 9, 11, 13, 15)


class Sizes(NamedTuple):
    """Crops and grids as the options ask, and otherwise as suits the method and the images."""

    options: MethodOptions
    tiny: bool

    def crop(self, usual: int | None = None, **rule: float) -> EyeCrop:
        return EyeCrop(self.size_or(usual or (48 if self.tiny else 96)), **rule)

    def size_or(self, usual: int) -> int:
        return usual if (size := self.options.get("size")) is None else size

    def cells(self, usual: int | None = None) -> Grid:
        side = usual or (6 if self.tiny else 8)
        return (side, side) if (grid := self.options.get("grid")) is None else grid

    def hog(self, crop: EyeCrop) -> Feature:
        cells = len(grid_edges(self.cells(8), (crop.size, crop.size))[0]) - 1
        return Feature(crop, HOG(cell=max(crop.size // cells, 2)))


def _pattern(name: str, sizes: Sizes) -> Feature:
    return Feature(sizes.crop(), LocalPattern(name, sizes.cells()))


def _embedding(_: Sizes) -> Feature:
    return Feature(NETWORK_CROP, Embedding(bundled("expression")))


def _actions(_: Sizes) -> Feature:
    return Feature(NETWORK_CROP, Actions(bundled("expression")))


def _fusion_vote(sizes: Sizes) -> Method:
    crop, scales = (
        sizes.crop(64),
        np.ravel(sizes.options.get("settings", {}).get("scales", SCALES)).tolist(),
    )
    candidates = [Feature(crop, MultiBlockLBP(scale, sizes.cells(1))) for scale in scales]
    hog = Sizes({}, sizes.tiny).hog(crop)
    return Method(
        "fusion-vote", (*candidates, hog), SpaceVote(space=LDASpace(), voter=NearestCentre())
    )


def _gmrf_saae(sizes: Sizes) -> Method:
    texture = Feature(sizes.crop(128, blur=0.01), GMRF(ridge=10.0))
    return Method("gmrf-saae", (texture, Feature(LipMask(96), SAAE())), SVM(), (Standardise(),))


def _msflbp(sizes: Sizes) -> Method:
    crop = BoxCrop(sizes.size_or(60), keep=0.6)
    feature = Feature(crop, MSFLBP(sizes.cells(8)), root=True)
    return Method("msflbp", (feature,), SVM(), (Procrustes(),), "viola-jones")


def _hybrid(sizes: Sizes) -> Method:
    crop = sizes.crop()
    textures = [
        Feature(crop, MultiBlockLBP(scale, sizes.cells(), mapping="uniform"), root=True)
        for scale in (1, 3)
    ]
    # The textures are not mirrored, so labels that tell left from right can still be learnt.
    features = replace(_embedding(sizes), mirror=True), *textures, sizes.hog(crop)
    return Method("hybrid", features, SVM(shares=(0.5, 0.25, 0.75)))


class NamedMethod(NamedTuple):
    """`build` gives a whole method, or one feature for an SVM."""

    summary: str
    build: Callable[[Sizes], Method | Feature]
    own_settings: tuple[str, ...] = ()


METHODS = {
    "hybrid": NamedMethod(
        "The network's embedding with LBP and HOG, weighted on inner folds", _hybrid
    ),
    "embedding": NamedMethod("The bundled network's inner features", _embedding),
    "actions": NamedMethod("The strengths of the facial actions", _actions),
    "fusion-vote": NamedMethod(
        "MB-LBPUH and HOG in three LDA spaces that vote", _fusion_vote, ("scales",)
    ),
    "gmrf-saae": NamedMethod("Markov random field texture with the shape of the mouth", _gmrf_saae),
    "msflbp": NamedMethod("Two rotating kernels on a Viola-Jones crop, with Procrustes", _msflbp),
    "hog": NamedMethod("Histograms of oriented gradients", lambda s: s.hog(s.crop())),
    "circular-lbp": NamedMethod(
        "LBP on a circle, with any points, radius and mapping",
        lambda s: Feature(s.crop(), CircularLBP(grid=s.cells())),
    ),
    "lpq": NamedMethod(
        "Local phase quantisation", lambda s: Feature(s.crop(), LPQ(grid=s.cells()))
    ),
    "gabor": NamedMethod(
        "Gabor magnitudes at 5 scales and 8 directions",
        lambda s: Feature(s.crop(48 if s.tiny else 64), Gabor()),
    ),
    "pixels": NamedMethod("Raw grey levels, as a baseline", lambda s: Feature(s.crop(), Pixels())),
}


class Choice(NamedTuple):
    """A classifier, and the number of principal components that it works on, if it needs few."""

    summary: str
    classifier: Classifier
    components: int | None = None


CLASSIFIERS = {
    "svm": Choice("Linear SVM, with C chosen on inner folds", SVM()),
    "rbf": Choice("SVM with a Gaussian kernel, with C and its width chosen likewise", KernelSVM()),
    "lda": Choice("Nearest class centre after LDA with shrinkage", Projected(LDASpace())),
    "centre": Choice("Nearest class centre", NearestCentre(), 100),
    "knn": Choice("Three nearest neighbours", NearestNeighbours(), 100),
    "src": Choice("Sparse representation", SparseRepresentation(), 100),
    "qda": Choice("Quadratic discriminant", QuadraticDiscriminant(), 60),
    "tree": Choice("Decision tree", DecisionTree()),
}


def _with_classifier(method: Method, name: str) -> Method:
    _, classifier, components = look_up(CLASSIFIERS, name, "classifier")
    if isinstance(method.classifier, SpaceVote):
        classifier = SpaceVote(space=LDASpace(), voter=classifier)
    elif components:
        classifier = Projected(PCASpace(components), classifier)
    elif isinstance(classifier, type(method.classifier)):
        return method
    return replace(method, classifier=classifier)


def settings_of(method: str | Method, options: JobOptions) -> set[str]:
    """The keys of the settings that a method has."""
    return _build(method, options, tiny=False)[1]


def _named(name: str, sizes: Sizes) -> tuple[Method, tuple[str, ...]]:
    """The method of this name, and its own settings."""
    table = {key: NamedMethod("", partial(_pattern, key)) for key in PATTERNS} | METHODS
    _, build, own_settings = table[name := known_name(table, name, "method")]
    built = build(sizes)
    return built if isinstance(built, Method) else Method(name, (built,), SVM()), own_settings


def _build(method: str | Method, options: JobOptions, tiny: bool) -> tuple[Method, set[str]]:
    """The method with the options applied, and the settings that it knows."""
    named: list[tuple[Any, tuple[str, ...]]] = [(method, ())]
    if isinstance(method, str):
        named = [_named(name, Sizes(options, tiny)) for name in method.split(",")]
    built, own_settings = zip(*named, strict=True)
    made = built[0]
    if len(built) > 1:
        features = tuple(feature for each in built for feature in each.features)
        made = Method(",".join(each.name for each in built), features, SVM())
    if classifier := options.get("classifier"):
        made = _with_classifier(made, classifier)
    detector = known_name(DETECTORS, options.get("detector") or made.detector, "detector")
    known = settable(made).union(*own_settings)
    return with_settings(replace(made, detector=detector), options.get("settings", {})), known


def make_methods(methods: Sequence[str | Method], options: JobOptions, tiny: bool) -> list[Method]:
    """The methods, checked. Each setting goes to those that have it, and one of them must."""
    built = [_build(method, options, tiny) for method in methods]
    known = sorted(set().union(*(keys for _, keys in built)))
    for key in options.get("settings", ()):
        if key not in known:
            raise MienError(f"There is no setting '{key}' here. Choose from: {', '.join(known)}.")
    for method, _ in built:
        _ = method.length
    return [method for method, _ in built]


def make_method(
    name: str | Method = DEFAULT_METHOD,
    *,
    detector: str | None = None,
    **options: Unpack[MethodOptions],
) -> Method:
    """Build one of the named methods.

    Parameters
    ----------
    name
        A name from `mien list`, or "a,b" for the joined features of several.
    detector, **options
        The detector, and size, grid, classifier and settings, as for `mien.evaluate`.

    Returns
    -------
    The method, which is not yet fitted.

    Examples
    --------
    >>> mien.make_method("lbp", grid=4, settings={"mapping": "uniform"}).length
    944
    """
    check_keywords(MethodOptions, options)
    return make_methods([name], {**options, "detector": detector}, tiny=False)[0]
