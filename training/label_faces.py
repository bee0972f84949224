# /// script
# requires-python = ">=3.11,<3.13"
# dependencies = ["mediapipe==0.10.21"]
# ///
"""Label the training faces: YuNet finds them, and MediaPipe's Face Landmarker measures them.

    uv run training/label_faces.py DATA WORK

It runs in an environment of its own, because MediaPipe needs an older NumPy. It writes
WORK/labels-SET.npz for each set, and keeps one that is already there.
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

YUNET_FILE, LANDMARKER_FILE = "face_detection_yunet_2023mar.onnx", "face_landmarker.task"
MESH_POINTS, BLENDSHAPES = 478, 52
VIEW_SIZE = 256
CROP_MARGIN = 14
# Low enough that doubtful faces are listed, so that no trainer takes them for background.
LOWEST_SCORE = 0.4
# Each set of photos, and the zoom that brings its faces to a size that YuNet finds well.
ZOOMS = {"portraits": 0.5, "scenes-train": 1.5, "fairface": 1.0}


class Reading(NamedTuple):
    """What the Face Landmarker says of one face. It is all NaN if it sees none."""

    mesh: np.ndarray
    blendshapes: np.ndarray
    rotation: np.ndarray


NO_READING = Reading(
    *(np.full(shape, np.nan, np.float32) for shape in ((MESH_POINTS, 3), BLENDSHAPES, (3, 3)))
)
# YuNet's row, the reading of the face, and the reading of its mirror image.
Labelled = tuple[np.ndarray, Reading, Reading]


@cache
def yunet(models: Path) -> cv2.FaceDetectorYN:
    cv2.setNumThreads(1)
    return cv2.FaceDetectorYN.create(str(models / YUNET_FILE), "", (320, 320), LOWEST_SCORE)


@cache
def landmarker(models: Path) -> Any:
    from mediapipe.tasks.python import BaseOptions, vision

    return vision.FaceLandmarker.create_from_options(
        vision.FaceLandmarkerOptions(
            BaseOptions(str(models / LANDMARKER_FILE)),
            min_face_detection_confidence=0.2,
            output_face_blendshapes=True,
            output_facial_transformation_matrixes=True,
        )
    )


def find_faces(models: Path, picture: np.ndarray, zoom: float) -> np.ndarray:
    """YuNet's rows (box, five points, score), best first, in the picture's own pixels."""
    view = cv2.resize(picture, None, fx=zoom, fy=zoom)
    yunet(models).setInputSize(view.shape[1::-1])
    rows = yunet(models).detect(view)[1]
    if rows is None:
        return np.empty((0, 15), np.float32)
    rows[:, :14] = rows[:, :14] / zoom
    return rows


def read_face(models: Path, view: np.ndarray) -> Reading:
    """Measure the face in a BGR picture. The mesh is in shares of the picture's sides."""
    import mediapipe

    image = mediapipe.Image(mediapipe.ImageFormat.SRGB, cv2.cvtColor(view, cv2.COLOR_BGR2RGB))
    found = landmarker(models).detect(image)
    if not found.face_landmarks:
        return NO_READING
    return Reading(
        np.array([(point.x, point.y, point.z) for point in found.face_landmarks[0]], np.float32),
        np.array([shape.score for shape in found.face_blendshapes[0]], np.float32),
        found.facial_transformation_matrixes[0][:3, :3].astype(np.float32),
    )


def read_square(
    models: Path, picture: np.ndarray, centre: np.ndarray, side: float
) -> tuple[Reading, Reading]:
    """Measure the face in a square, with its mesh in the picture's pixels, and its mirror image."""
    step = side / VIEW_SIZE
    origin = centre - step * (VIEW_SIZE - 1) / 2
    view = cv2.warpAffine(
        picture,
        np.array([[step, 0, origin[0]], [0, step, origin[1]]]),
        (VIEW_SIZE, VIEW_SIZE),
        flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    reading = read_face(models, view)
    mesh = reading.mesh * side
    mesh[:, :2] += origin - step / 2
    return reading._replace(mesh=mesh), read_face(models, cv2.flip(view, 1))


def label_crop(models: Path, crop: np.ndarray) -> list[Labelled]:
    picture = cv2.cvtColor(crop, cv2.COLOR_GRAY2BGR)
    readings = read_square(models, picture, np.array([23.5, 23.5]), 48 + 2 * CROP_MARGIN)
    row = np.full(15, np.nan, np.float32)
    if readings[0].blendshapes is NO_READING.blendshapes:
        padded = np.pad(picture, [(CROP_MARGIN, CROP_MARGIN)] * 2 + [(0, 0)])
        for row in find_faces(models, padded, 16 / 9)[:1]:
            row[[0, 1, *range(4, 14)]] -= CROP_MARGIN
    return [(row, *readings)]


def label_photo(models: Path, path: Path) -> list[Labelled]:
    picture = np.asarray(cv2.imread(str(path)))
    rows = find_faces(models, picture, ZOOMS[path.parent.name])
    return [
        (row, *read_square(models, picture, row[:2] + row[2:4] / 2, 1.6 * row[3])) for row in rows
    ]


def sets(data: Path) -> Iterator[tuple[str, Callable[..., list[Labelled]], Sequence[Any]]]:
    for name in ZOOMS:
        yield name, label_photo, sorted((data / name).glob("*.jpg"))
    yield "ferplus", label_crop, np.load(data / "ferplus" / "train.npz")["images"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor() as pool:
        for name, label, items in sets(arguments.data):
            target = arguments.work / f"labels-{name}.npz"
            if target.exists():
                continue
            labelled = pool.map(partial(label, arguments.data / "models"), items, chunksize=50)
            faces = [(index, *face) for index, found in enumerate(labelled) for face in found]
            pictures, rows, readings, mirrored = zip(*faces, strict=True)
            np.savez(
                target,
                picture=pictures,
                yunet=rows,
                mesh=[reading.mesh for reading in readings],
                blendshapes=[reading.blendshapes for reading in readings],
                rotation=[reading.rotation for reading in readings],
                mirrored_blendshapes=[reading.blendshapes for reading in mirrored],
                mirrored_rotation=[reading.rotation for reading in mirrored],
            )
            print(f"{name}: {len(faces)} faces")


if __name__ == "__main__":
    main()
