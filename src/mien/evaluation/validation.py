"""Measure a method or a model on a data set, in ways that cannot flatter by accident."""

from typing import Unpack

from mien.datasets.dataset import Dataset
from mien.errors import MienError
from mien.evaluation import design
from mien.evaluation.metrics import Evaluation
from mien.files.output import StrPath
from mien.jobs import threads
from mien.measurements.expression import FaceModel
from mien.methods.catalogue import DEFAULT_METHOD
from mien.methods.degradation import Degradation
from mien.methods.job import Job, as_dataset
from mien.methods.method import Method
from mien.options import JobOptions, MethodOptions, only


def evaluate(
    data: Dataset | StrPath,
    method: str | Method | None = None,
    *,
    model: FaceModel | StrPath | None = None,
    protocol: str | None = None,
    folds: int = 10,
    test: Dataset | StrPath | None = None,
    degrade: str | None = None,
    **options: Unpack[JobOptions],
) -> Evaluation:
    """Train and test a method fold by fold, or test a finished model.

    Parameters
    ----------
    data
        What `load_dataset` gave, or a folder or table for it to read.
    method
        A name from `mien list`, "a,b" for joined features, or a `Method`. By default "hybrid".
    model
        A model, its file or "builtin", to test in place of a method.
    protocol
        "subject", "loso", "random", "holdout" or "split". By default the set's own split if it has
        one, and else folds by person.
    folds
        How many, for "subject" and "random".
    test
        Another data set to test on, after training on `data`.
    degrade
        Harm for the test images alone, such as "noise=15".
    size, grid, classifier, detector, settings
        Changes to the method; `settings` is a dictionary of any other parameters.
    min_face, yunet_file
        As for `Recognizer`.
    seed, jobs, scheduler
        The same seed gives the same figures with any number of threads, or on a Dask cluster.

    Returns
    -------
    The answers and their scores.

    Examples
    --------
    >>> data = mien.load_dataset("faces/", subject_pattern="p[0-9]+")
    >>> result = mien.evaluate(data, "hog", folds=4)
    >>> result.people, result.mean_recall > result.chance
    (8, True)
    """
    job, levels = Job.of(data, options), (Degradation.parse(degrade) if degrade else None,)
    if isinstance(method, str) and model is None and design.names_a_model(method):
        method, model = None, method
    with threads(job.options.get("jobs")):
        if model is not None:
            changes = (value or None for value in only(MethodOptions, options).values())
            if any(each is not None for each in (method, protocol, test, *changes)):
                raise MienError("A model is tested as it is, with no method, protocol or settings.")
            finished = design.finished(model, job)
            return design.for_a_model(job, finished, levels).run(finished)
        (made,) = job.make([method or DEFAULT_METHOD])
        if test is None:
            experiments = design.within_one_set(job, [made], protocol, folds, levels)
        else:
            (experiments,) = design.across_sets(job, [made], protocol, [as_dataset(test)], levels)
        return experiments[made.detector].run(made)
