"""Change a method's parameters by their plain names, whichever of its components has them."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone

from mien.classifiers import LDASpace, NearestCentre, Projected, SpaceVote
from mien.descriptors import LocalPattern
from mien.descriptors.histograms import CodeHistogram
from mien.faces import NETWORK_CROP, Crop
from mien.methods.feature import Feature
from mien.methods.method import Method

# These have options of their own, or are what makes a method the method that it is.
_INTERNAL = {"name", "size", "n_jobs", "network", "parts", "space", "voter", "random_state"}


def _keys(component: Any) -> dict[str, str]:
    """For each key that a user may set on one component, the parameter's full name."""
    if isinstance(component, Feature):
        names = (
            ["mirror", "root"] if isinstance(component.descriptor, CodeHistogram) else ["mirror"]
        )
    elif isinstance(component, Crop):
        names = [] if component == NETWORK_CROP else [field.name for field in fields(component)]
    elif isinstance(component, LocalPattern):
        names = ["grid", "mapping", *component.pattern.defaults]
    else:
        names = list(component.get_params())
    keys = {name.rpartition("__")[2]: name for name in names}
    return {key: name for key, name in keys.items() if key not in _INTERNAL}


def _components(method: Method) -> list[Any]:
    of_features = [
        component for each in method.features for component in (each, each.crop, each.descriptor)
    ]
    return [*of_features, *method.steps, method.classifier]


def settable(method: Method) -> set[str]:
    """The keys that `with_settings` can change."""
    return {key for component in _components(method) for key in _keys(component)}


def all_settings(method: Method) -> dict[str, str]:
    """Every choice that a method holds, as text, with each value where its components differ."""
    found: dict[str, dict[str, None]] = {
        "detector": {method.detector: None},
        "classifier": {_classifier_name(method.classifier): None},
        "size": dict.fromkeys(str(feature.crop.size) for feature in method.features),
    }
    for component in _components(method):
        values = component.get_params() if isinstance(component, BaseEstimator) else vars(component)
        if isinstance(component, LocalPattern):
            values = {
                **component.pattern.defaults,
                **{k: v for k, v in values.items() if v is not None},
            }
        for key, name in _keys(component).items():
            found.setdefault(key, {})[as_text(values.get(name))] = None
    return {key: " and ".join(values) for key, values in found.items()}


def _classifier_name(classifier: Any) -> str:
    """A classifier that works in a space is named with that space."""
    if not isinstance(classifier, Projected | SpaceVote):
        return type(classifier).__name__
    voter = _classifier_name(classifier.voter or NearestCentre())
    space = type(classifier.space or LDASpace()).__name__
    return (
        f"{voter} in {space}"
        if isinstance(classifier, Projected)
        else f"{voter} voting in {space}s"
    )


def as_text(value: Any) -> str:
    """A setting's value as one would type it."""
    if isinstance(value, list | tuple | np.ndarray):
        return ",".join(map(as_text, value))
    if isinstance(value, float):
        return f"{value:g}"
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def with_settings(method: Method, settings: Mapping[str, Any]) -> Method:
    """A copy in which every component that has one of these parameters takes its value."""

    def changed(component: Any) -> Any:
        changes = {name: settings[key] for key, name in _keys(component).items() if key in settings}
        if isinstance(component, BaseEstimator):
            return clone(component).set_params(**changes)
        return replace(component, **changes)

    features = tuple(
        replace(changed(each), crop=changed(each.crop), descriptor=changed(each.descriptor))
        for each in method.features
    )
    steps = tuple(map(changed, method.steps))
    return replace(method, features=features, steps=steps, classifier=changed(method.classifier))
