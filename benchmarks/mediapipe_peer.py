"""MediaPipe's Face Landmarker, in an environment of its own. `measuring.ask_mediapipe` runs it."""

import sys
import time
from pathlib import Path

import mediapipe
import numpy as np
from mediapipe.tasks.python import BaseOptions, vision


def landmarker(model: str, mode: vision.RunningMode) -> vision.FaceLandmarker:
    options = vision.FaceLandmarkerOptions(
        BaseOptions(model),
        mode,
        output_face_blendshapes=True,
        output_facial_transformation_matrixes=True,
    )
    return vision.FaceLandmarker.create_from_options(options)


def as_image(picture: np.ndarray) -> mediapipe.Image:
    return mediapipe.Image(mediapipe.ImageFormat.SRGB, picture)


def read(model: str, pictures: list[np.ndarray]) -> dict[str, np.ndarray]:
    """Each picture's blendshapes and the direction that its face points in, or NaN."""
    finder = landmarker(model, vision.RunningMode.IMAGE)
    blendshapes, facing = np.full((len(pictures), 52), np.nan), np.full((len(pictures), 3), np.nan)
    for row, picture in enumerate(pictures):
        if (found := finder.detect(as_image(picture))).face_blendshapes:
            blendshapes[row] = [shape.score for shape in found.face_blendshapes[0]]
            facing[row] = found.facial_transformation_matrixes[0][:3, 2]
    return {"blendshapes": blendshapes, "facing": facing}


def timing(model: str, pictures: list[np.ndarray], mode: vision.RunningMode) -> dict[str, float]:
    """The least over three rounds of the seconds for one picture, after a round to warm up."""
    finder, rounds, clock = landmarker(model, mode), [], 0
    for _ in range(4):
        started = time.perf_counter()
        for picture in pictures:
            if mode == vision.RunningMode.VIDEO:
                finder.detect_for_video(as_image(picture), clock := clock + 33)
            else:
                finder.detect(as_image(picture))
        rounds.append((time.perf_counter() - started) / len(pictures))
    return {"seconds": min(rounds[1:])}


if __name__ == "__main__":
    task, model, folder = sys.argv[1:]
    given = list(np.load(Path(folder) / "pictures.npz").values())
    answer = (
        read(model, given)
        if task == "read"
        else timing(model, given, vision.RunningMode[task.upper()])
    )
    np.savez(Path(folder) / "answer.npz", **answer)
