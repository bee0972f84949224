"""Read many files in order, on threads, in worker processes or on a cluster."""

import math
import multiprocessing
import os
import pickle
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mien.cluster import Cluster
from mien.errors import MienError
from mien.jobs import batches, ordered_map, thread_count
from mien.media import is_video
from mien.media.images import read_grey
from mien.recognition.inputs import ReadOptions
from mien.recognition.pipeline import Bookmark, Passage, Pipeline
from mien.recognition.relay import relay
from mien.workers import Workers, most_workers

_PHOTOS_A_TASK = 16
# A worker hands a video back at the first bookmark after this many records or bookmarks.
_RECORDS_A_TASK, _BOOKMARKS_A_TASK = 10_000, 10
# Processes take half a second to start, which this many photos repay. A video counts as many.
_WORTH_PROCESSES, _PHOTOS_A_VIDEO = 256, 100


class _Task(NamedTuple):
    """Some photos, or one video from a bookmark on."""

    files: list[str]
    bookmark: Bookmark | None = None


@dataclass(frozen=True)
class FileReader:
    """Gives the passages of each file. A name that is not absolute is taken from `folder`."""

    pipeline: Pipeline
    options: ReadOptions
    folder: Path = Path()

    def read(
        self,
        files: Sequence[str],
        jobs: int | None,
        scheduler: str | None,
        bookmark: Bookmark | None = None,
    ) -> Iterator[Iterable[Passage]]:
        """Each file's passages, lazily. The first file is read from the `bookmark` on."""
        cores = thread_count(jobs)
        tasks = _tasks(files, cores, bookmark)
        work = replace(self, folder=Path.cwd())._read_on_worker
        if scheduler:
            yield from _read_with(Cluster(scheduler, work), tasks)
        elif self._is_worth_processes(files) and (count := most_workers(cores)) > 1:
            yield from _read_with(Workers(work, min(count, len(files)), cores), tasks)
        else:
            yield from self._read_here(tasks, jobs)

    def _is_worth_processes(self, files: Sequence[str]) -> bool:
        """A user's own code stays in their process, and so does all work in a pool of theirs."""
        size = sum(_PHOTOS_A_VIDEO if is_video(file) else 1 for file in files[:_WORTH_PROCESSES])
        may_leave = self.pipeline.is_portable and not multiprocessing.current_process().daemon
        return may_leave and size >= _WORTH_PROCESSES

    def _read_here(self, tasks: Iterable[_Task], jobs: int | None) -> Iterator[Iterable[Passage]]:
        for video, run in groupby(tasks, lambda task: is_video(task.files[0])):
            if video:
                yield from (self._video(task, jobs) for task in run)
            else:
                for passages in ordered_map(self._photos, run, jobs):
                    yield from ([passage] for passage in passages)

    def _photos(self, task: _Task) -> list[Passage]:
        errors = {}

        def readable() -> Iterator[tuple[str, np.ndarray]]:
            for file in task.files:
                try:
                    if os.path.isdir(self.folder / file):  # noqa: PTH112
                        raise MienError(
                            f"{file}: the folder cannot be read, or holds no picture or video."
                        )
                    yield file, read_grey(self.folder / file, file)
                except MienError as error:
                    errors[file] = [self.pipeline.schema.error_record(file, str(error))]

        results = self.pipeline.run(readable(), self.options.cropped)
        records = {faces.file: faces for faces in results}
        return [Passage(errors.get(file) or records[file].to_records()) for file in task.files]

    def _video(self, task: _Task, jobs: int | None) -> Iterator[Passage]:
        # Imported here, since photos need not wait for FFmpeg to load.
        from mien.recognition.videos import VideoReader

        (file,) = task.files
        reader = VideoReader(self.pipeline, file, self.folder / file, self.options, task.bookmark)
        return reader.passages(jobs)

    def _read_on_worker(self, task: _Task) -> tuple[bytes, Bookmark | None]:
        """The task's pickled passages, and the bookmark at which it stopped short, if it did."""
        if not is_video(task.files[0]):
            return pickle.dumps(self._photos(task)), None
        passages, records, bookmarks = [], 0, 0
        for passage in self._video(task, None):
            passages.append(passage)
            records, bookmarks = records + len(passage.records), bookmarks + bool(passage.bookmark)
            if passage.bookmark and (records >= _RECORDS_A_TASK or bookmarks >= _BOOKMARKS_A_TASK):
                return pickle.dumps(passages), passage.bookmark
        return pickle.dumps(passages), None


def _read_with(workers: Cluster | Workers, tasks: Iterable[_Task]) -> Iterator[Iterable[Passage]]:
    def pieces_of(task: _Task) -> Iterator[bytes]:
        piece, bookmark = workers.run(task)
        yield piece
        while bookmark:
            piece, bookmark = workers.run(_Task(task.files, bookmark))
            yield piece

    with closing(workers):
        for task, passages in relay(pieces_of, tasks, workers.width):
            yield from [passages] if is_video(task.files[0]) else ([each] for each in passages)


def _tasks(files: Sequence[str], threads: int, bookmark: Bookmark | None) -> Iterator[_Task]:
    # Few photos make small tasks, so that every thread gets some.
    photos_a_task = min(_PHOTOS_A_TASK, math.ceil(len(files) / (4 * threads)))
    for video, run in groupby(files, is_video):
        for batch in batches(run, 1 if video else photos_a_task):
            yield _Task(batch, bookmark)
            bookmark = None
