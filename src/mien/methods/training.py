"""From a data set to a model."""

from collections import Counter
from importlib.metadata import version
from typing import Unpack

import numpy as np

from mien.classifiers import SVM
from mien.datasets.classes import in_order
from mien.datasets.dataset import Dataset
from mien.errors import MienError
from mien.files.output import StrPath
from mien.jobs import log, threads
from mien.methods.catalogue import DEFAULT_METHOD
from mien.methods.job import Job
from mien.methods.method import Method
from mien.methods.model import Model
from mien.methods.provenance import Provenance
from mien.options import JobOptions


def train(
    data: Dataset | StrPath, method: str | Method = DEFAULT_METHOD, **options: Unpack[JobOptions]
) -> Model:
    """Fit a method on a data set, or on its training split if it has one.

    Parameters
    ----------
    data
        What `load_dataset` gave, or a folder or table for it to read.
    method
        A name from `mien list`, "a,b" for joined features, or a `Method`.
    **options
        As for `mien.evaluate`.

    Returns
    -------
    The model, to save or to give to a `Recognizer`.

    Examples
    --------
    >>> model = mien.train("faces/", "lbp", grid=4)
    >>> list(mien.Recognizer(model).predict("photo.jpg")[0].probabilities)
    ['happiness', 'anger', 'pain']
    """
    job = Job.of(data, options)
    data, (chosen,) = job.data.split("train"), job.make([method])
    if len(data) < len(job.data):
        log.info("Training on the set's training split, of %d images.", len(data))
    with threads(job.options.get("jobs")):
        chosen.check_memory(len(data))
        face_set = job.crop(data, chosen.detector, chosen.crops)
        used = face_set.data.subset(face_set.found)
        counts = Counter(used.labels.tolist())
        if small := [name for name in data.classes if counts[name] < 2]:
            raise MienError(
                f"The class '{small[0]}' is too small: it has fewer than two images with a face. "
                "Add more, or leave it out with --classes."
            )
        groups = face_set.items.groups[face_set.found]
        samples = chosen.prepared(face_set.clean)
        fitted = chosen.fit(samples, used.labels, groups, job.seed)
        linear = isinstance(chosen.classifier, SVM) and not chosen.steps
        mean = samples.mean.astype(np.float32) if linear else None
    summary = {
        "mien": version("mien"),
        "images": len(used),
        "no_face": len(face_set.data) - len(used),
        "unreadable": len(face_set.errors),
        "people": None if used.subjects is None else len(set(used.subjects)),
        "images_per_class": {name: counts[name] for name in used.classes},
        "cropped": data.cropped,
        "seed": job.seed,
    }
    return Model(chosen, fitted, tuple(in_order(counts)), summary, Provenance.of(face_set), mean)
