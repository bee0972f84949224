"""Set up experiments: find the faces once, and give every contender the same folds."""

import os
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mien.datasets.dataset import Dataset, one_name_each
from mien.descriptors.embedding import NetworkOutput
from mien.errors import MienError
from mien.evaluation.experiment import Contender, Experiment, Finished, extractors_of
from mien.files.output import StrPath
from mien.jobs import thread_count
from mien.measurements.expression import BuiltinModel, FaceModel
from mien.methods.cropping import FaceSet
from mien.methods.degradation import Degradation
from mien.methods.job import Job
from mien.methods.method import Method
from mien.methods.opening import open_model
from mien.splits.protocols import Plan, choose_protocol, plan

SEEN_BY_THE_NETWORK = (
    "The bundled network learnt from FER2013's training images, so these scores flatter it and any "
    "method that uses its features. Use the set's own split."
)

# An experiment for each detector that the contenders use.
Experiments = dict[str, Experiment]
Levels = tuple[Degradation | None, ...]


def names_a_model(method: object) -> bool:
    """Whether something given as a method is a finished model, or its file."""
    if isinstance(method, str):
        return method.lower() == "builtin" or method.lower().endswith(".mien") or os.sep in method
    return not isinstance(method, Method)


def finished(model: FaceModel | StrPath, job: Job) -> Finished:
    """A model as a contender. It goes by its file's name, if it has one."""
    opened = open_model(model)
    name = os.fspath(model) if isinstance(model, str | os.PathLike) else opened.name
    return Finished(name, job.options.get("detector") or opened.detector, opened)


def _crop(
    job: Job, data: Dataset, contenders: Sequence[Contender], levels: Levels
) -> dict[str, FaceSet]:
    for contender in contenders:
        if isinstance(contender, Method):
            contender.check_memory(len(data), min(thread_count(), len(contenders)))
        elif len({*data.classes} & {*contender.model.classes}) < 2:
            raise MienError(
                f"The model and {data.path} have fewer than two classes in common, so rename the "
                f"set's with --label-map to the model's: {', '.join(contender.model.classes)}."
            )
    return {
        detector: job.crop(
            data,
            detector,
            [each for c in contenders if c.detector == detector for each in extractors_of(c)],
            [level for level in levels if level],
        )
        for detector in sorted({contender.detector for contender in contenders})
    }


def _uses_the_network(contender: Contender) -> bool:
    if isinstance(contender, Finished):
        return isinstance(contender.model, BuiltinModel)
    return any(isinstance(feature.descriptor, NetworkOutput) for feature in contender.features)


def _notes(data: Dataset, contenders: Sequence[Contender], own_split: bool) -> tuple[str, ...]:
    is_seen = data.layout.startswith("FER") and not own_split
    return (SEEN_BY_THE_NETWORK,) if is_seen and any(map(_uses_the_network, contenders)) else ()


def for_a_model(job: Job, model: Finished, levels: Levels) -> Experiment:
    """Test on the whole set, or on its test split if it has one."""
    (face_set,) = _crop(job, job.data.split("test"), [model], levels).values()
    everything = np.empty(0, int), np.arange(len(face_set.data))
    notes = _notes(job.data, [model], job.data.splits is not None)
    return Experiment(
        face_set, face_set.items, Plan("model", [everything], notes), job.seed, levels
    )


def within_one_set(
    job: Job, contenders: Sequence[Contender], protocol: str | None, folds: int, levels: Levels
) -> Experiments:
    data = job.data
    protocol = choose_protocol(protocol, data.subjects is not None, data.splits is not None)
    if protocol == "split":
        data = data.subset(np.asarray(data.splits) != "validation")
    if len(data.classes) < 2:
        raise MienError(f"{data.path} has only the class '{data.classes[0]}', and two are needed.")
    face_set = _crop(job, data, contenders, levels)
    items = next(iter(face_set.values())).items
    made = plan(items, protocol, folds, job.seed)
    made = replace(made, notes=_notes(data, contenders, protocol == "split") + made.notes)
    return {
        name: Experiment(each, items, made, job.seed, levels) for name, each in face_set.items()
    }


def across_sets(
    job: Job,
    contenders: Sequence[Contender],
    protocol: str | None,
    tests: Sequence[Dataset],
    levels: Levels,
) -> list[Experiments]:
    """For each test set: train on the job's data, over the classes that the two share."""
    if protocol not in (None, "split"):
        raise MienError("With another set to test on, there is no protocol to choose.")
    if len({str(test.path) for test in tests}) < len(tests):
        raise MienError("A set to test on is named twice.")
    for test in tests:
        if len({*job.data.classes} & {*test.classes}) < 2:
            raise MienError(
                f"{job.data.path} and {test.path} have fewer than two classes in common."
            )
    training = _crop(job, job.data.split("train"), contenders, (None,))
    designs = []
    for test in tests:
        testing = _crop(job, test.split("test"), contenders, levels)
        joined = {name: _join(training[name], testing[name]) for name in training}
        items = next(iter(joined.values())).items
        made = plan(items, "split")
        notes = _notes(test, contenders, test.splits is not None) + made.notes
        if unshared := {*job.data.classes} ^ {*test.classes}:
            left_out = ", ".join(sorted(unshared))
            notes = (f"Classes that only one set has were left out: {left_out}.", *notes)
        made = replace(
            made, notes=(f"Trained on {job.data.path}, and tested on {test.path}.", *notes)
        )
        designs.append(
            {
                n: Experiment(c, items, made, job.seed, levels, str(test.path))
                for n, c in joined.items()
            }
        )
    return designs


def _join(train: FaceSet, test: FaceSet) -> FaceSet:
    """Two sets as one with a split, over the classes that they share."""
    shared = [name for name in train.data.classes if name in test.data.classes]
    train, test = (each.subset(np.isin(each.data.labels, shared)) for each in (train, test))
    examples = [
        example._replace(split=split)
        for split, each in (("train", train), ("test", test))
        for example in each.data.examples
    ]
    return train.followed_by(
        test, Dataset(train.data.path, train.data.layout, one_name_each(examples))
    )
