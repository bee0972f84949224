"""Which files to read, which of their frames, and where their faces are said to be."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mien.errors import MienError, check_number, some_of
from mien.faces import Box
from mien.files import walk
from mien.files.output import StrPath
from mien.jobs import log
from mien.media import is_image, is_video

Boxes = Iterable[Sequence[float]] | np.ndarray


@dataclass(frozen=True)
class ReadOptions:
    """`fps` thins a video's frames out, and `start` and `end` are in seconds."""

    cropped: bool = False
    fps: float | None = None
    start: float = 0
    end: float | None = None

    def __post_init__(self) -> None:
        check_number("The start", self.start, 0)
        if self.end is not None and self.end != np.inf:
            check_number("The end", self.end, self.start, above=True)
        if self.fps is not None:
            check_number("fps", self.fps, 0, above=True)


def list_inputs(
    paths: Iterable[StrPath] | StrPath, leave_out: Callable[[Path], bool] | None = None
) -> list[str]:
    """The named files, and the pictures and videos under each named folder, in name order.

    A folder that is empty or cannot be read stays in the list, so that it gets an error record.
    """
    several = isinstance(paths, Iterable) and not isinstance(paths, str | bytes | np.ndarray)
    is_name_array = isinstance(paths, np.ndarray) and paths.dtype.kind in "OU"
    given: Any = paths if several or is_name_array else [paths]
    files: list[str] = []
    for path in given:
        if not isinstance(path, str | os.PathLike):
            raise MienError(
                f"predict_files takes the names of files and folders, not {type(path).__name__}: "
                "for pictures in memory, use predict or predict_batch."
            )
        # Unlike Path.is_dir, this does not raise on a name that is too long.
        inside = _media_in(Path(path), leave_out) if os.path.isdir(path) else []  # noqa: PTH112
        files += inside or [os.fspath(path)]
    return files


def _media_in(folder: Path, leave_out: Callable[[Path], bool] | None) -> list[str]:
    media, others = [], []
    for file in walk(folder):
        if not (is_image(file) or is_video(file) or os.path.isdir(file)):  # noqa: PTH112
            others.append(str(file.relative_to(folder)))
        elif not (leave_out and leave_out(file)):
            media.append(str(file))
    if others:
        log.info("%s: skipped what is neither a picture nor a video: %s.", folder, some_of(others))
    return media


def checked_boxes(boxes: Boxes, shape: tuple[int, ...]) -> list[Box]:
    """Boxes in whole pixels, each of which shows some of a picture of this shape."""
    wrong = MienError("boxes must be a list with (x, y, width, height) for each face.")
    try:
        numbers = np.array(list(boxes), float)
    except (TypeError, ValueError) as error:
        raise wrong from error
    if len(numbers) and not (numbers.shape[1:] == (4,) and np.isfinite(numbers).all()):
        raise wrong
    height, width = shape
    checked = [Box(*map(round, box)) for box in numbers.tolist()]
    for box in checked:
        if min(box.width, box.height) < 2:
            raise MienError(
                f"The box {tuple(box)} is too small: give x, y, width, height in pixels."
            )
        inside = -box.width < box.x < width and -box.height < box.y < height
        if not inside or max(box.width, box.height) > 4 * max(shape):
            raise MienError(f"The box {tuple(box)} lies outside the picture of {width} x {height}.")
    return checked
