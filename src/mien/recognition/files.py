"""Read many files in order, on this machine's threads or on a cluster."""

import math
import os
import pickle
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from mien.cluster import Cluster
from mien.errors import MienError
from mien.jobs import batches, ordered_map, thread_count
from mien.media import is_video
from mien.media.images import read_grey
from mien.recognition.inputs import ReadOptions
from mien.recognition.pipeline import Bookmark, Passage, Pipeline

_PHOTOS_A_TASK = 16
# A cluster's worker hands a video back at the first bookmark after this many records.
_RECORDS_A_TASK = 10_000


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
        tasks = _tasks(files, thread_count(jobs), bookmark)
        if scheduler:
            yield from replace(self, folder=Path.cwd())._read_on_cluster(tasks, scheduler)
            return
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

    def _read_on_worker(self, task: _Task) -> tuple[list[Passage], Bookmark | None]:
        """The task's passages, and the bookmark at which it stopped if that was before the end."""
        if not is_video(task.files[0]):
            return self._photos(task), None
        passages, count = [], 0
        for passage in self._video(task, None):
            passages.append(passage)
            count += len(passage.records)
            if passage.bookmark and count >= _RECORDS_A_TASK:
                return passages, passage.bookmark
        return passages, None

    def _read_on_cluster(self, tasks: Iterable[_Task], address: str) -> Iterator[Iterable[Passage]]:
        with closing(Cluster(address, self._read_on_worker)) as cluster:

            def read(task: _Task) -> list[Iterable[Passage]]:
                if not is_video(task.files[0]):
                    return [[passage] for passage in cluster.run(task)[0]]
                # A video's records wait on disk for their turn, so memory does not grow with it.
                spool = tempfile.TemporaryFile()  # noqa: SIM115 (_unspool closes it)
                while True:
                    passages, bookmark = cluster.run(task)
                    pickle.dump(passages, spool)
                    if bookmark is None:
                        return [_unspool(spool)]
                    task = _Task(task.files, bookmark)

            for by_file in ordered_map(read, tasks, cluster.width, wait=False):
                yield from by_file


def _tasks(files: Sequence[str], threads: int, bookmark: Bookmark | None) -> Iterator[_Task]:
    # Few photos make small tasks, so that every thread gets some.
    photos_a_task = min(_PHOTOS_A_TASK, math.ceil(len(files) / (4 * threads)))
    for video, run in groupby(files, is_video):
        for batch in batches(run, 1 if video else photos_a_task):
            yield _Task(batch, bookmark)
            bookmark = None


def _unspool(spool: IO[bytes]) -> Iterator[Passage]:
    with spool:
        end = spool.tell()
        spool.seek(0)
        while spool.tell() < end:
            yield from pickle.load(spool)
