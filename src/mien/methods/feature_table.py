"""From a data set to a table of features, for use elsewhere."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Unpack

import numpy as np

from mien.datasets.dataset import Dataset
from mien.files.kinds import FEATURE_TABLE
from mien.files.output import StrPath, replacing, write_text
from mien.files.tables import csv_text
from mien.jobs import require_memory, threads
from mien.methods.job import Job
from mien.methods.method import Method
from mien.options import JobOptions

_ARRAYS = ("features", "files", "labels", "subjects", "no_face")


@dataclass(frozen=True)
class FeatureTable:
    """A row of `features` for each image with a face. `subjects` are "" where unknown."""

    features: np.ndarray
    files: np.ndarray
    labels: np.ndarray
    subjects: np.ndarray
    no_face: np.ndarray
    errors: list[str]

    def save(self, path: StrPath) -> None:
        """Write .npz, with an array for each attribute but `errors`, or .csv or .tsv."""
        form = FEATURE_TABLE.format_of(path)
        if form != "npz":
            write_text(path, FEATURE_TABLE, self._lines("," if form == "csv" else "\t"))
            return
        with replacing(path, FEATURE_TABLE) as draft, draft.open("wb") as file:
            np.savez(file, **{name: getattr(self, name) for name in _ARRAYS})

    def _lines(self, delimiter: str) -> Iterator[str]:
        columns = (f"f{index}" for index in range(self.features.shape[1]))
        yield csv_text([["file", "label", "subject", *columns]], delimiter)
        for *names, row in zip(self.files, self.labels, self.subjects, self.features, strict=True):
            yield csv_text([[*names, *row]], delimiter)


def features(
    data: Dataset | StrPath, method: str | Method = "lbp", **options: Unpack[JobOptions]
) -> FeatureTable:
    """What a method's classifier would be given for each image, before any learnt step.

    Parameters
    ----------
    data, method, **options
        As for `mien.train`.

    Returns
    -------
    A table with the arrays `features`, `files`, `labels` and `subjects`, and a method `save`.

    Examples
    --------
    >>> mien.features("faces/", "lbp", grid=2).features.shape
    (48, 1024)
    """
    job = Job.of(data, options)
    (chosen,) = job.make([method])
    require_memory(
        12 * len(job.data) * chosen.length, "Holding these features", "Use a coarser --grid."
    )
    with threads(job.options.get("jobs")):
        face_set = job.crop(job.data, chosen.detector, [chosen])
    used = face_set.data.subset(face_set.found)
    names = np.array([example.name for example in face_set.data.examples])
    subjects = np.full(len(used), "") if used.subjects is None else used.subjects
    return FeatureTable(
        face_set.clean[chosen],
        names[face_set.found],
        used.labels,
        subjects,
        names[~face_set.found],
        face_set.errors,
    )
