"""Run many methods on the same faces and folds, and keep their rows so that a run can resume."""

import json
import os
import timeit
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple, Unpack

import numpy as np
from sklearn.base import clone

from mien.cluster import map_on
from mien.datasets.dataset import Dataset
from mien.descriptors import PATTERNS
from mien.evaluation import design
from mien.evaluation.experiment import Answers, Contender, Experiment
from mien.evaluation.metrics import FIGURES, Evaluation
from mien.evaluation.ranking import Comparison
from mien.evaluation.sweeps import Entry, Sweep, contenders_of
from mien.files.kinds import COMPARISON_ROWS
from mien.files.output import StrPath
from mien.files.resumable import checksum, fingerprint, resumable, stamps
from mien.jobs import progress, threads
from mien.methods.degradation import Degradation
from mien.methods.job import Job, as_dataset
from mien.methods.method import Method
from mien.options import JobOptions, check_keywords, only

_TIMED_IMAGES = 16

Data = Dataset | StrPath
# For each contender's name, its evaluations in the form that `keep` gives.
Kept = Mapping[str, Sequence[Mapping[str, Any]]]


class ComparisonOptions(JobOptions, total=False):
    """The keywords of `compare`."""

    protocol: str | None
    folds: int
    test: Data | Sequence[Data] | None
    degrade: str | Sequence[str] | None
    sweep: Sweep | None


class _Outcome(NamedTuple):
    """One contender's answers for each set to test on and each level, and its speed."""

    answers: list[list[Answers]]
    extraction_ms: float | None


def compare(
    data: Data, methods: Sequence[Entry] | None = None, **options: Unpack[ComparisonOptions]
) -> Comparison:
    """Evaluate several methods on the same faces and folds, beside raw pixels.

    Parameters
    ----------
    data
        What `load_dataset` gave, or a folder or table for it to read.
    methods
        Names, `Method`s, models, model files or "builtin". By default, all 46 patterns.
    test
        One or several other sets to test on.
    degrade
        Kinds of harm for the test images, such as ["noise=10", "noise=20"]. Each method is fitted
        once for them all.
    sweep
        For "size", "grid", "classifier" or any setting, the values that each get a row.
    **options
        The others of `evaluate`. A setting goes to each method that has it.

    Returns
    -------
    The evaluations, best first.

    Examples
    --------
    >>> comparison = mien.compare("faces/", ["lbp"], sweep={"grid": [2, 4]})
    >>> sorted(row.method for row in comparison)
    ['lbp grid=2', 'lbp grid=4']
    """
    return Comparison.of([row for rows in run_each(data, methods, {}, options) for row in rows])


def run_each(
    data: Data, methods: Sequence[Entry] | None, kept: Kept, options: ComparisonOptions
) -> Iterator[list[Evaluation]]:
    """Each contender's evaluations as they finish. Those that were `kept` are not run again."""
    check_keywords(ComparisonOptions, options)
    protocol, folds = options.get("protocol"), options.get("folds", 10)
    tests, sweep = _listed(options.get("test")), options.get("sweep") or {}
    levels = None, *dict.fromkeys(map(Degradation.parse, _listed(options.get("degrade"))))
    job = Job.of(data, only(JobOptions, options))
    contenders = contenders_of(job, _listed(methods) or list(PATTERNS), sweep)
    with threads(job.options.get("jobs")):
        if tests:
            designs = design.across_sets(
                job, contenders, protocol, [*map(as_dataset, tests)], levels
            )
        else:
            designs = [design.within_one_set(job, contenders, protocol, folds, levels)]
        due = [contender for contender in contenders if contender.name not in kept]
        fresh = map_on(job.options.get("scheduler"), partial(_run, designs), due)
        for contender in progress(contenders, "Methods", len(contenders)):
            rows = kept.get(contender.name)
            outcome = _restored(rows, len(levels)) if rows else next(fresh)
            yield [
                replace(evaluation, extraction_ms=outcome.extraction_ms)
                for experiments, answers in zip(designs, outcome.answers, strict=True)
                for evaluation in experiments[contender.detector].evaluations(contender, answers)
            ]


def _listed(one_or_several: Any) -> list[Any]:
    if one_or_several is None:
        return []
    is_one = isinstance(one_or_several, str | os.PathLike | Dataset)
    return [one_or_several] if is_one else list(one_or_several)


_ANSWERS = "predicted", "confidence"
KEPT_FIELDS = (*FIGURES, "extraction_ms", *_ANSWERS)


def keep(evaluation: Evaluation) -> dict[str, Any]:
    """A finished row as JSON: its figures to read, and its answers to resume from."""
    answers = {name: getattr(evaluation, name).tolist() for name in _ANSWERS}
    return evaluation.to_dict() | {"extraction_ms": evaluation.extraction_ms} | answers


def _restored(rows: Sequence[Mapping[str, Any]], levels: int) -> _Outcome:
    answers = [Answers(*(np.array(row[name]) for name in _ANSWERS)) for row in rows]
    by_test = [answers[start : start + levels] for start in range(0, len(answers), levels)]
    return _Outcome(by_test, rows[0]["extraction_ms"])


def _run(designs: Sequence[design.Experiments], contender: Contender) -> _Outcome:
    experiments = [each[contender.detector] for each in designs]
    answers = [experiment.answer(contender) for experiment in experiments]
    if not isinstance(contender, Method):
        return _Outcome(answers, None)
    return _Outcome(answers, _extraction_ms(contender, experiments[0]))


def _extraction_ms(method: Method, experiment: Experiment) -> float:
    """One thread's time for one crop: the least of a few tries, as other work goes on beside."""
    seconds = 0.0
    for feature in method.features:
        crops = experiment.face_set.clean[feature.crop][:_TIMED_IMAGES]
        descriptor = clone(feature.descriptor).set_params(n_jobs=1)
        tries = timeit.repeat(partial(descriptor.transform, crops), number=1, repeat=4)
        seconds += min(tries) / len(crops)
    return 1000 * seconds


def journalled(
    data: Dataset,
    methods: Sequence[str] | None,
    options: ComparisonOptions,
    path: Path | None,
    resume: bool,
) -> Iterator[list[Evaluation]]:
    """Each contender's evaluations. With a `path` they are also written, or read if they were."""
    if path is None:
        yield from run_each(data, methods, {}, options)
        return
    kind = COMPARISON_ROWS.having(KEPT_FIELDS)
    with resumable(path, kind, _settings(data, methods, options), resume) as output:
        kept = defaultdict(list)
        for row in map(json.loads, output.lines()):
            kept[row["method"]].append(row)
        for evaluations in run_each(data, methods, dict(kept), options):
            if evaluations[0].method not in kept:
                output.write("".join(json.dumps(keep(each)) + "\n" for each in evaluations))
                output.finish_unit()
            yield evaluations


def _settings(
    data: Dataset, methods: Sequence[str] | None, options: ComparisonOptions
) -> dict[str, str]:
    """All that the figures depend on."""
    others: dict[str, Any] = {k: v for k, v in options.items() if k not in ("jobs", "scheduler")}
    sets = [data, *(others.pop("test", None) or ())]
    return {key: str(value) for key, value in others.items()} | {
        "version": version("mien"),
        "methods": str([(method, fingerprint(method)) for method in methods or ()]),
        "inputs": stamps(file for each in sets for file in each.files),
        "labels": checksum(
            (each.cropped, *example[1:]) for each in sets for example in each.examples
        ),
    }
