"""The ready-made recogniser on photos, from Python and from the command line."""

import os
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from measuring import (
    ASTRONAUT,
    MIEN,
    PHOTO,
    Row,
    beside_mediapipe,
    imports,
    one_thread,
    photo,
    process,
    timed,
)
from PIL import Image

import mien
from mien.media.images import read_image


def folder_of(source: Path, count: int, folder: Path) -> Path:
    folder.mkdir()
    for number in range(count):
        os.link(source, folder / f"{number:05}{source.suffix}")
    return folder


def run(arguments: Namespace, scratch: Path) -> Iterator[Row]:
    recognizer, data = mien.Recognizer(), arguments.data
    pictures = {"The example photo at 640x490": [photo(640, 490)] * 20}
    if data:
        for task, folder in {
            "London's portraits, 450x450": "london",
            "182 varied COCO photos": "scenes-test",
        }.items():
            paths = sorted((data / folder).rglob("*.jpg"))
            pictures[task] = [np.asarray(read_image(path).convert("RGB")) for path in paths]
    faces = np.array(
        [cv2.resize(PHOTO[62 + n % 9 : 172, 170 : 280 - n % 7], (96, 96)) for n in range(1000)]
    )
    batch = partial(recognizer.predict_batch, faces, cropped=True)

    def predict_each(some: list[np.ndarray]) -> None:
        for picture in some:
            recognizer.predict(picture)

    with one_thread():
        for task, some in pictures.items():
            if data and arguments.mediapipe:
                yield beside_mediapipe(task, partial(predict_each, some), arguments, "image", some)
            else:
                yield Row(task, timed(partial(predict_each, some), 3, len(some)))
        group = np.tile(cv2.resize(PHOTO[:360, 60:400], (400, 500)), (4, 10, 1))
        yield Row("A 4000x2000 group of 40", timed(partial(recognizer.predict, group)))
        loop = timed(lambda: [recognizer.predict(face, True) for face in faces], 3, len(faces))
        batched = timed(batch, 3, len(faces))
        yield Row("`predict_batch`, 1,000 cropped faces", batched, "a loop of `predict`", loop)
        Image.fromarray(photo(8000, 6000)).save(huge := scratch / "huge.jpg", quality=90)
        floor = timed(lambda: Image.open(huge).load(), 3)
        yield Row(
            "A 48 MP JPEG file",
            timed(partial(recognizer.predict, huge), 3),
            "decoding alone",
            floor,
        )

    yield Row("That batch on every core", timed(batch, 3, len(faces)), "one core", batched)
    yield Row("`mien --help`", process(MIEN, "--help", repeats=7).seconds)
    seconds, megabytes = process(MIEN, "predict", ASTRONAUT, repeats=7)
    floor = imports("numpy, cv2, onnxruntime, PIL.Image")
    yield Row(
        "`mien predict`, one photo", seconds, "its four imports alone", floor, f"{megabytes:.0f} MB"
    )
    Image.fromarray(photo(640, 490)).save(usual := scratch / "usual.jpg")
    Image.fromarray(cv2.resize(PHOTO[62:172, 170:280], (48, 48))).save(tiny := scratch / "tiny.png")
    for source, count, size in (
        (usual, 500, "640x490"),
        (usual, 5000, "640x490"),
        (tiny, 30_000, "48x48"),
    ):
        folder = folder_of(source, count, scratch / str(count))
        seconds, megabytes = process(MIEN, "predict", folder, "-o", scratch / "photos.csv")
        yield Row(f"`mien predict`, {count:,} files of {size}", seconds, note=f"{megabytes:.0f} MB")
