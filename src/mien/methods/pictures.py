"""Decode a data set's images, which may be frames of videos."""

import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mien.datasets.dataset import Example, VideoFrame
from mien.errors import MienError
from mien.jobs import batches
from mien.media.images import read_grey

_PHOTOS_A_TASK, _FRAMES_A_TASK = 16, 256
# Each task reads its video's packets from the start, so a video has only so many.
_TASKS_A_VIDEO = 8


def tasks_of(examples: Iterable[Example]) -> Iterator[list[Example]]:
    """Runs of examples that are read together: a few photos, or some frames of one video."""
    runs: list[list[Example]] = []
    for example in examples:
        if not (runs and _follows(runs[-1][-1].image, example.image)):
            runs.append([])
        runs[-1].append(example)
    for run in runs:
        frames = max(_FRAMES_A_TASK, math.ceil(len(run) / _TASKS_A_VIDEO))
        yield from batches(run, frames if isinstance(run[0].image, VideoFrame) else _PHOTOS_A_TASK)


def _follows(last: object, image: object) -> bool:
    if isinstance(last, VideoFrame) and isinstance(image, VideoFrame):
        return last.path == image.path and last.time <= image.time
    return not (isinstance(last, VideoFrame) or isinstance(image, VideoFrame))


def read_pictures(task: Sequence[Example]) -> Iterator[np.ndarray | MienError]:
    """The grey picture of each example of one task, or the error that says why there is none."""
    sources: Iterable[Any] = (example.image for example in task)
    if frames := [each.image for each in task if isinstance(each.image, VideoFrame)]:
        # Imported here, since photos need not wait for FFmpeg to load.
        from mien.media.video import frames_at

        sources = frames_at(frames[0].path, [frame.time for frame in frames])
    for source in sources:
        try:
            if isinstance(source, MienError):
                raise source
            yield source.pixels() if frames else read_grey(source)
        except MienError as error:
            yield error


def portable(example: Example) -> Example:
    """The example by its absolute path, since a cluster's workers have folders of their own."""
    image = example.image
    if isinstance(image, VideoFrame):
        return example._replace(image=image._replace(path=image.path.absolute()))
    return example._replace(image=image.absolute()) if isinstance(image, Path) else example
