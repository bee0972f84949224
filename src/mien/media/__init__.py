"""Files and arrays to grey pictures and timed frames."""

import os
from collections.abc import Iterable, Iterator
from pathlib import PurePath
from typing import BinaryIO, TypeGuard, TypeVar

import numpy as np

Key = TypeVar("Key")

IMAGE_SUFFIXES = frozenset(
    ".avif .bmp .gif .heic .heif .hif .jfif .jpe .jpeg .jpg .pgm .png .pnm .ppm .tif .tiff "
    ".webp".split()
)
VIDEO_SUFFIXES = frozenset(
    ".3g2 .3gp .asf .avi .dv .f4v .flv .m2t .m2ts .m4v .mkv .mod .mov .mp4 .mpeg .mpg .mts .mxf "
    ".ogv .ts .vob .webm .wmv".split()
)
_BATCH_PIXELS = 1 << 22


def is_image(path: str | PurePath) -> bool:
    return os.path.splitext(path)[1].lower() in IMAGE_SUFFIXES  # noqa: PTH122 (several times faster)


def is_video(path: str | PurePath) -> bool:
    return os.path.splitext(path)[1].lower() in VIDEO_SUFFIXES  # noqa: PTH122


def is_open_file(source: object) -> TypeGuard[BinaryIO]:
    return hasattr(source, "read")


def name_of(source: object) -> str:
    """The file that a picture or a video comes from, or "" for one in memory."""
    name = getattr(source, "name", None) if is_open_file(source) else source
    return os.fsdecode(name) if isinstance(name, str | os.PathLike) else ""


def batches_of_pictures(
    pictures: Iterable[tuple[Key, np.ndarray]],
) -> Iterator[list[tuple[Key, np.ndarray]]]:
    """Many small pictures at a time, or few large ones, so that memory stays small."""
    batch, pixels = [], 0
    for key, picture in pictures:
        batch.append((key, picture))
        pixels += picture.size
        if pixels >= _BATCH_PIXELS:
            yield batch
            batch, pixels = [], 0
    if batch:
        yield batch
