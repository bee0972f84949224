"""From a data set, or from any pictures and videos, to a table of features for use elsewhere."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from itertools import chain, groupby
from pathlib import Path
from typing import Unpack

import numpy as np

from mien.cluster import map_on
from mien.datasets.dataset import Dataset, Example
from mien.datasets.loading import NoLabelsError, is_tiny, load_dataset
from mien.errors import InputError, MienError
from mien.files.kinds import FEATURE_TABLE
from mien.files.output import StrPath, replacing, write_text
from mien.files.tables import DELIMITERS, csv_text
from mien.jobs import log, progress, require_memory, threads
from mien.media import is_image, is_video
from mien.methods.job import Job
from mien.methods.method import Method
from mien.options import DatasetOptions, JobOptions
from mien.recognition.inputs import ReadOptions, list_inputs
from mien.recognition.unlabelled import PLACE, FaceReader, check_room

UNLABELLED = "unlabelled"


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
            write_text(path, FEATURE_TABLE, self._lines(DELIMITERS[form]))
            return
        arrays = {each.name: getattr(self, each.name) for each in fields(self)}
        del arrays["errors"]
        with replacing(path, FEATURE_TABLE) as draft, draft.open("wb") as file:
            np.savez(file, **arrays)

    def _leading(self) -> dict[str, Iterable[object]]:
        return {"file": self.files, "label": self.labels, "subject": self.subjects}

    def _lines(self, delimiter: str) -> Iterator[str]:
        leading, columns = self._leading(), (f"f{k}" for k in range(self.features.shape[1]))
        yield csv_text([[*leading, *columns]], delimiter)
        for *names, row in zip(*leading.values(), self.features, strict=True):
            yield csv_text([[*names, *row]], delimiter)


@dataclass(frozen=True)
class UnlabelledTable(FeatureTable):
    """A row for every face. For one in a picture, its frame, time and person are NaN."""

    frames: np.ndarray
    times: np.ndarray
    people: np.ndarray
    faces: np.ndarray
    boxes: np.ndarray

    def _leading(self) -> dict[str, Iterable[object]]:
        columns = self.frames, self.times, self.people, self.faces, *self.boxes.T
        return {"file": self.files} | {
            name: ["" if np.isnan(value) else f"{value:.15g}" for value in values]
            for name, values in zip(PLACE, columns, strict=True)
        }


def list_for_features(path: Path, fps: float | None, options: DatasetOptions) -> Dataset:
    """The labelled set at a path or, with `fps` or if it has no labels, its pictures and videos."""
    is_media = is_image(path) or is_video(path)
    if not (is_media or (fps is not None and path.is_dir())):
        with suppress(NoLabelsError):
            return load_dataset(path, **options)
    if others := [key for key, value in options.items() if value and key != "cropped"]:
        raise MienError(
            f"{path} has no labels, or has --fps, so --{others[0].replace('_', '-')} has no use."
        )
    files = [file for file in list_inputs(path) if is_image(file) or is_video(file)]
    if not files:
        raise InputError(f"{path}: it holds no labelled images, and no other picture or video.")
    data = Dataset(path, UNLABELLED, [Example(Path(file), file, "") for file in files])
    return replace(data, cropped=options.get("cropped", False) or is_tiny(data))


def features(
    data: Dataset | StrPath,
    method: str | Method = "lbp",
    *,
    fps: float | None = None,
    cropped: bool = False,
    **options: Unpack[JobOptions],
) -> FeatureTable:
    """What a method's classifier would be given for each image, before any learnt step.

    Parameters
    ----------
    data, method, **options
        As for `mien.train`. `data` may also be a picture, a video, or a folder of them that has no
        labels. Every face then gets a row, and not only the largest.
    fps
        How many frames of a video to take in each second. With it, no folder is a class.
    cropped
        For a path, whether its pictures are already faces.

    Returns
    -------
    A table with the arrays `features`, `files`, `labels` and `subjects`, and a method `save`.
    Without labels it also has `frames`, `times`, `people`, `faces` and `boxes`.

    Examples
    --------
    >>> mien.features("faces/", "lbp", grid=2).features.shape
    (48, 1024)
    """
    job = Job.of(
        data
        if isinstance(data, Dataset)
        else list_for_features(Path(data), fps, {"cropped": cropped}),
        options,
    )
    (chosen,) = job.make([method])
    if job.data.layout == UNLABELLED:
        return _of_every_face(job, chosen, fps)
    if fps is not None:
        raise MienError("--fps is for videos without labels. For coded intervals, use --frames.")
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


def _of_every_face(job: Job, method: Method, fps: float | None) -> UnlabelledTable:
    options, files = ReadOptions(job.data.cropped, fps), [each.name for each in job.data.examples]
    reader = FaceReader(method, job.detector(method.detector), options, Path.cwd())
    by_file, size, scheduler = [], 0, job.options.get("scheduler")
    # Here, videos take turns and share out their frames, so that Ctrl-C need not wait for one.
    results = chain.from_iterable(
        map(reader, run) if video and not scheduler else map_on(scheduler, reader, run)
        for video, run in groupby(files, is_video)
    )
    with threads(job.options.get("jobs")):
        for rows in progress(results, "Files", len(files)):
            by_file.append(rows)
            check_room(size := size + rows.features.nbytes)
    values, places, errors = zip(*by_file, strict=True)
    for error in filter(None, errors):
        log.warning("%s", error)
    names = np.repeat(files, [len(each) for each in places])
    if not len(names):
        nobody = f"{job.data.path}: no face was found. If these are crops, pass --cropped."
        raise InputError(errors[0] if all(errors) else nobody)
    frames, times, people, faces, *box = np.concatenate(places).T
    return UnlabelledTable(
        np.concatenate(values),
        names,
        labels=np.full(len(names), ""),
        subjects=np.full(len(names), ""),
        no_face=np.array(
            [
                f
                for f, rows in zip(files, by_file, strict=True)
                if not (len(rows.places) or rows.error)
            ],
            str,
        ),
        errors=[*filter(None, errors)],
        frames=frames,
        times=times.round(6),
        people=people,
        faces=faces.astype(int),
        boxes=np.column_stack(box).astype(int),
    )
