"""The named methods and classifiers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple, TypedDict, Unpack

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

DEFAULT_METHOD = "hybrid"
SCALES = (3, 5, 7, 9, 11, 13, 15)


class MethodOptions(TypedDict, total=False):
    """The keywords that change a method. None leaves each to the method and the data."""

    size: int | None
    grid: Grid | None
    classifier: str | None
    detector: str | None
    settings: Mapping[str, Any]


@dataclass(frozen=True)
class Options:
    """`MethodOptions` with their defaults, and whether the images are `tiny`."""

    size: int | None = None
    grid: Grid | None = None
    classifier: str | None = None
    detector: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    tiny: bool = False

    def crop(self, usual: int | None = None, **rule: float) -> EyeCrop:
        return EyeCrop(self.size_or(usual or (48 if self.tiny else 96)), **rule)

    def size_or(self, usual: int) -> int:
        return usual if self.size is None else self.size

    def cells(self, usual: int | None = None) -> Grid:
        side = usual or (6 if self.tiny else 8)
        return (side, side) if self.grid is None else self.grid

    def hog(self, crop: EyeCrop) -> Feature:
        cells = len(grid_edges(self.cells(8), (crop.size, crop.size))[0]) - 1
        return Feature(crop, HOG(cell=max(crop.size // cells, 2)))


def _pattern(name: str, options: Options) -> Method:
    feature = Feature(options.crop(), LocalPattern(name, options.cells()))
    return Method(name, (feature,), SVM())


def _single(name: str, feature: Callable[[Options], Feature]) -> Callable[[Options], Method]:
    return lambda options: Method(name, (feature(options),), SVM())


def _embedding(_: Options) -> Feature:
    return Feature(NETWORK_CROP, Embedding(bundled("expression")))


def _actions(_: Options) -> Feature:
    return Feature(NETWORK_CROP, Actions(bundled("expression")))


def _fusion_vote(options: Options) -> Method:
    crop, scales = options.crop(64), np.ravel(options.settings.get("scales", SCALES)).tolist()
    candidates = [Feature(crop, MultiBlockLBP(scale, options.cells(1))) for scale in scales]
    hog = replace(options, grid=None).hog(crop)
    return Method(
        "fusion-vote", (*candidates, hog), SpaceVote(space=LDASpace(), voter=NearestCentre())
    )


def _gmrf_saae(options: Options) -> Method:
    texture = Feature(options.crop(128, blur=0.01), GMRF(ridge=10.0))
    return Method("gmrf-saae", (texture, Feature(LipMask(96), SAAE())), SVM(), (Standardise(),))


def _msflbp(options: Options) -> Method:
    crop = BoxCrop(options.size_or(60), keep=0.6)
    feature = Feature(crop, MSFLBP(options.cells(8)), root=True)
    return Method("msflbp", (feature,), SVM(), (Procrustes(),), "viola-jones")


def _hybrid(options: Options) -> Method:
    crop = options.crop()
    textures = [
        Feature(crop, MultiBlockLBP(scale, options.cells(), mapping="uniform"), root=True)
        for scale in (1, 3)
    ]
    # The textures are not mirrored, so labels that tell left from right can still be learnt.
    features = replace(_embedding(options), mirror=True), *textures, options.hog(crop)
    return Method("hybrid", features, SVM(shares=(0.5, 0.25, 0.75)))


class Recipe(NamedTuple):
    summary: str
    build: Callable[[Options], Method]
    own_settings: tuple[str, ...] = ()


RECIPES = {
    "hybrid": Recipe("The network's embedding with LBP and HOG, weighted on inner folds", _hybrid),
    "embedding": Recipe("The bundled network's inner features", _single("embedding", _embedding)),
    "actions": Recipe("The strengths of the facial actions", _single("actions", _actions)),
    "fusion-vote": Recipe(
        "MB-LBPUH and HOG in three LDA spaces that vote", _fusion_vote, ("scales",)
    ),
    "gmrf-saae": Recipe("Markov random field texture with the shape of the mouth", _gmrf_saae),
    "msflbp": Recipe("Two rotating kernels on a Viola-Jones crop, with Procrustes", _msflbp),
    "hog": Recipe("Histograms of oriented gradients", _single("hog", lambda o: o.hog(o.crop()))),
    "circular-lbp": Recipe(
        "LBP on a circle, with any points, radius and mapping",
        _single("circular-lbp", lambda o: Feature(o.crop(), CircularLBP(grid=o.cells()))),
    ),
    "lpq": Recipe(
        "Local phase quantisation", _single("lpq", lambda o: Feature(o.crop(), LPQ(grid=o.cells())))
    ),
    "gabor": Recipe(
        "Gabor magnitudes at 5 scales and 8 directions",
        _single("gabor", lambda o: Feature(o.crop(48 if o.tiny else 64), Gabor())),
    ),
    "pixels": Recipe(
        "Raw grey levels, as a baseline", _single("pixels", lambda o: Feature(o.crop(), Pixels()))
    ),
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


def settings_of(method: str | Method, options: Options) -> set[str]:
    """The keys of the settings that a method has."""
    return _build(method, options)[1]


def _recipe(name: str) -> Recipe:
    patterns = {key: Recipe("", partial(_pattern, key)) for key in PATTERNS}
    return look_up(patterns | RECIPES, name, "method")


def _build(method: str | Method, options: Options) -> tuple[Method, set[str]]:
    """The method with the options applied, and the settings that it knows."""
    recipes = [_recipe(name) for name in method.split(",")] if isinstance(method, str) else []
    built = [recipe.build(options) for recipe in recipes] if isinstance(method, str) else [method]
    made = built[0]
    if len(built) > 1:
        features = tuple(feature for each in built for feature in each.features)
        made = Method(",".join(each.name for each in built), features, SVM())
    if options.classifier:
        made = _with_classifier(made, options.classifier)
    made = replace(
        made, detector=known_name(DETECTORS, options.detector or made.detector, "detector")
    )
    known = settable(made).union(*(recipe.own_settings for recipe in recipes))
    return with_settings(made, options.settings), known


def make_methods(methods: Sequence[str | Method], options: Options) -> list[Method]:
    """The methods, checked. Each setting goes to those that have it, and one of them must."""
    built = [_build(method, options) for method in methods]
    known = sorted(set().union(*(keys for _, keys in built)))
    for key in options.settings:
        if key not in known:
            raise MienError(f"There is no setting '{key}' here. Choose from: {', '.join(known)}.")
    for method, _ in built:
        _ = method.length
    return [method for method, _ in built]


def make_method(name: str | Method = DEFAULT_METHOD, **options: Unpack[MethodOptions]) -> Method:
    """Build one of the named methods.

    Parameters
    ----------
    name
        A name from `mien list`, or "a,b" for the joined features of several.
    **options
        size, grid, classifier, detector and settings, as for `mien.evaluate`.

    Returns
    -------
    The recipe, which is not yet fitted.

    Examples
    --------
    >>> mien.make_method("lbp", grid=4, settings={"mapping": "uniform"}).length
    944
    """
    return make_methods([name], Options(**options))[0]
