"""Decode a data set's images, which may be frames of videos."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from mien.datasets.dataset import Example, VideoFrame
from mien.errors import InputError, MienError
from mien.media.images import read_grey

_PHOTOS_A_TASK, _FRAMES_A_TASK = 16, 256
# Past a gap of this many seconds, it is quicker to open the video again than to decode through.
_LONGEST_GAP = 20


def tasks_of(examples: Iterable[Example]) -> Iterator[list[Example]]:
    """Runs of examples that are read together: a few photos, or near frames of one video."""
    task: list[Example] = []
    for example in examples:
        if task and not _continues(task, example):
            yield task
            task = []
        task.append(example)
    if task:
        yield task


def _continues(task: list[Example], example: Example) -> bool:
    last, image = task[-1].image, example.image
    if isinstance(last, VideoFrame) and isinstance(image, VideoFrame):
        near = last.path == image.path and 0 <= image.time - last.time <= _LONGEST_GAP
        return near and len(task) < _FRAMES_A_TASK
    has_frame = isinstance(last, VideoFrame) or isinstance(image, VideoFrame)
    return not has_frame and len(task) < _PHOTOS_A_TASK


def read_pictures(task: Sequence[Example]) -> Iterator[np.ndarray | MienError]:
    """The grey picture of each example of one task, or the error that says why there is none."""
    frames = [example.image for example in task if isinstance(example.image, VideoFrame)]
    if frames:
        yield from _frames_at(frames[0].path, [frame.time for frame in frames])
        return
    for example in task:
        try:
            yield read_grey(example.image)  # type: ignore[arg-type]
        except MienError as error:
            yield error


def _frames_at(path: Path, times: list[float]) -> Iterator[np.ndarray | MienError]:
    """The frame that is on show at each of these rising times."""
    from mien.media.video import read_frames

    done, shown, cause = 0, None, None
    try:
        for frame in read_frames(path, max(times[0] - 1, 0)):
            while done < len(times) and times[done] < frame.time:
                yield (shown or frame).pixels()
                done += 1
            if done == len(times):
                return
            shown = frame
    except InputError as error:
        cause = error
    for time in times[done:]:
        if shown and not cause and time <= shown.time + 1 / shown.rate:
            yield shown.pixels()
        else:
            yield cause or InputError(f"{path}: the video ends before its coded intervals do.")


def portable(example: Example) -> Example:
    """The example by its absolute path, since a cluster's workers have folders of their own."""
    image = example.image
    if isinstance(image, VideoFrame):
        return example._replace(image=image._replace(path=image.path.absolute()))
    return example._replace(image=image.absolute()) if isinstance(image, Path) else example
