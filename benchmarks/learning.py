"""Training, evaluating and comparing, from files, through the command line. Needs --data."""

import time
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from descriptors import skimage_lbp
from measuring import MIEN, Row, imports, process
from sklearn.svm import SVC

import mien
from mien.evaluation.design import within_one_set
from mien.jobs import threads
from mien.methods.job import Job
from mien.splits import duplicates


def one_descriptor_by_peers(kdef: Path) -> float:
    """scikit-image's LBP and SVC, given our crops and folds for nothing."""
    job = Job.of(mien.load_dataset(kdef), {"size": 256})
    experiment = within_one_set(job, job.make(["lbp"]), None, 10, (None,))["builtin"]
    face_set, started = experiment.face_set, time.perf_counter()
    (stack,), labels = face_set.clean.values(), experiment.items.labels[face_set.found]
    X = np.array([skimage_lbp(image) for image in stack]) / (256 / 14) ** 2
    for train, test in experiment.plan.folds:
        rows = face_set.rows(train)
        SVC(kernel="linear").fit(X[rows], labels[rows]).predict(X[face_set.rows(test)])
    return time.perf_counter() - started


def duplicate_search(count: int) -> float:
    signatures = np.random.default_rng(0).standard_normal((count, 1, duplicates.LENGTH), np.float32)
    signatures /= np.linalg.norm(signatures, axis=2, keepdims=True)
    started = time.perf_counter()
    with threads(None):
        duplicates.group(signatures, np.arange(count), duplicates.NEAR_DUPLICATE)
    return time.perf_counter() - started


def run(arguments: Namespace, scratch: Path) -> Iterator[Row]:
    for count in (29_000, 290_000):
        yield Row(f"The search for duplicates among {count:,} faces", duplicate_search(count))
    if not (data := arguments.data):
        return
    first = process(MIEN, "evaluate", data / "jaffe", NUMBA_CACHE_DIR=str(scratch / "empty"))
    yield Row("`mien evaluate` on JAFFE, with nothing compiled yet", first.seconds)
    seconds = process(MIEN, "evaluate", data / "jaffe", repeats=3).seconds
    yield Row(
        "`mien evaluate` on JAFFE",
        seconds,
        "importing Numba and scikit-learn",
        imports("numba, sklearn.svm"),
    )
    features = process(MIEN, "features", data / "kdef", "-o", scratch / "features.npz")
    yield Row("`mien features` on frontal KDEF", features.seconds)
    levels = [word for level in (5, 10, 20, 40) for word in ("--degrade", f"noise={level}")]
    command = MIEN, "compare", data / "ck48", "--method", "lbp", "--method", "hog"
    harmed, plain = process(*command, *levels), process(*command)
    yield Row(
        "`mien compare` on CK+48 at four levels of noise", harmed.seconds, "at none", plain.seconds
    )
    for paper in ("fusion-vote", "msflbp"):
        seconds, megabytes = process(MIEN, "reproduce", paper, data / "ck48")
        yield Row(f"`mien reproduce {paper}` on CK+48", seconds, note=f"{megabytes:.0f} MB")
    for method in ("lbp", "hybrid"):
        seconds, megabytes = process(
            MIEN, "train", data / "fer", "--method", method, "-o", scratch / "m.mien"
        )
        yield Row(f"`mien train --method {method}` on FER+", seconds, note=f"{megabytes:.0f} MB")
    process(MIEN, "compare", data / "jaffe", "--folds", 2)  # Compiles any kernel that is not yet.
    seconds, megabytes = process(MIEN, "compare", data / "kdef", "--size", 256, "--grid", 14)
    peer, theirs = "scikit-image + SVC, for one", one_descriptor_by_peers(data / "kdef")
    yield Row(
        "`mien compare`, all 46 on frontal KDEF at 256x256",
        seconds,
        peer,
        theirs,
        f"{megabytes:.0f} MB",
    )
