"""The rows of a comparison: each method at each combination of the values that are swept."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from mien.errors import MienError
from mien.evaluation import design
from mien.evaluation.experiment import Contender
from mien.files.output import StrPath
from mien.measurements.expression import FaceModel
from mien.methods.catalogue import settings_of
from mien.methods.job import Job
from mien.methods.method import Method
from mien.methods.settings import all_settings, as_text
from mien.options import MethodOptions, only

# For "size", "grid", "classifier" or any setting's key, the values to try.
Sweep = Mapping[str, Sequence[Any]]
Entry = str | Method | FaceModel | StrPath

BASELINE = "pixels"
MOST_ROWS = 2000


def contenders_of(job: Job, entries: Sequence[Entry], sweep: Sweep) -> list[Contender]:
    """The methods and models, and raw pixels as a baseline. Their names all differ."""
    models = [design.finished(e, job) for e in entries if design.names_a_model(e)]  # type: ignore[arg-type]
    methods: list[Any] = [entry for entry in entries if not design.names_a_model(entry)]
    _check(methods, sweep, job)
    rows: list[Contender] = [
        *models,
        *(row for entry in methods for row in _variants(entry, sweep, job)),
    ]
    unique = {row.name: row for row in reversed(rows)}
    if len(unique) < len(rows) and not all(isinstance(entry, str) for entry in entries):
        raise MienError("The methods in a comparison must have different names.")
    unique.setdefault(BASELINE, _build(BASELINE, job, {}))
    # Neighbours in this order take about as long, so no thread waits for another.
    return sorted(unique.values(), key=lambda row: (-getattr(row, "length", 0), row.name))


def _check(methods: list[str | Method], sweep: Sweep, job: Job) -> None:
    count = len(methods)
    for key, values in sweep.items():
        if isinstance(values, str) or not len(values):
            raise MienError(f"The sweep of '{key}' needs a list of values.")
        count *= len(values)
    if count > MOST_ROWS:
        raise MienError(f"That would be {count:,} rows, and the limit is {MOST_ROWS:,}.")
    # This refuses a key that no method has.
    job.make([*methods, BASELINE], **_changed(job, {key: each[0] for key, each in sweep.items()}))


def _changed(job: Job, changes: Mapping[str, Any]) -> dict[str, Any]:
    """Some values of a sweep as options, among which most are settings."""
    own = only(MethodOptions, changes)
    others = {key: value for key, value in changes.items() if key not in own}
    return own | {"settings": {**job.options.get("settings", {}), **others}}


def _build(entry: str | Method, job: Job, changes: Mapping[str, Any]) -> Method:
    """The method, with those of the settings that it has."""
    options = _changed(job, changes)
    known = settings_of(entry, only(MethodOptions, job.options | options))
    options["settings"] = {key: value for key, value in options["settings"].items() if key in known}
    return job.make([entry], **options)[0]


def _variants(entry: str | Method, sweep: Sweep, job: Job) -> Iterator[Method]:
    """The method for each combination, named by those of its values that make a difference."""
    combinations = [dict(zip(sweep, values, strict=True)) for values in product(*sweep.values())]
    methods = [_build(entry, job, changes) for changes in combinations]
    forms = [(repr(method.classifier), all_settings(method), method.length) for method in methods]

    named = {}
    for changes, method, form in zip(combinations, methods, forms, strict=True):
        differences = [
            [key for key in sweep if as_text(other[key]) != as_text(changes[key])]
            for other, other_form in zip(combinations, forms, strict=True)
            if other_form != form
        ]
        told = [f"{key}={_typed(key, changes[key])}" for key in sweep if [key] in differences]
        named[" ".join([method.name, *told])] = method
    return (replace(method, name=name) for name, method in named.items())


def _typed(key: str, value: Any) -> str:
    text = as_text(value)
    return "x".join(dict.fromkeys(text.split(","))) if key == "grid" else text
