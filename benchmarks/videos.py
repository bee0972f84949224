"""Every frame of a clip with one face, on all cores."""

from argparse import Namespace
from collections import deque
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import av
import numpy as np
from measuring import MIEN, Row, beside_mediapipe, clip, one_thread, process, timed

import mien
from mien.media.images import read_image

FRAMES = 600


def decode(path: Path) -> Iterator[av.VideoFrame]:
    with av.open(str(path)) as file:
        file.streams.video[0].codec_context.thread_type = "AUTO"
        yield from file.decode(video=0)


def decoded_clips(data: Path) -> Iterator[tuple[str, list[np.ndarray]]]:
    portraits = sorted((data / "london/neutral").glob("*.jpg"))[:20]
    yield (
        "London's portraits, 15 frames each",
        [np.asarray(read_image(p)) for p in portraits for _ in range(15)],
    )
    frames = decode(data / "video/sorry.mkv")
    yield "a talking head", [frame.to_ndarray(format="rgb24") for frame in frames]


def run(arguments: Namespace, scratch: Path) -> Iterator[Row]:
    recognizer = mien.Recognizer()

    def stream(frames: list[np.ndarray]) -> None:
        source = recognizer.stream()
        for number, frame in enumerate(frames):
            source.feed(frame, number / 30).to_records()

    for name, frames in decoded_clips(arguments.data) if arguments.mediapipe else ():
        task = f"A decoded frame of {name}, on one core"
        with one_thread():
            yield beside_mediapipe(task, partial(stream, frames), arguments, "video", frames)

    def ours(path: Path) -> float:
        return timed(lambda: deque(recognizer.predict_video(path), 0), 3, FRAMES)

    short = clip(scratch / "short.mp4", 640, 480, FRAMES)
    floor = timed(lambda: deque(decode(short), 0), 3, FRAMES)
    yield Row("A frame of a 640x480 file", ours(short), "decoding alone", floor)
    full = clip(scratch / "full.mp4", 1920, 1080, FRAMES)
    yield Row(
        "A frame of a 1080p file",
        ours(full),
        "decoding alone",
        timed(lambda: deque(decode(full), 0), 3, FRAMES),
    )
    results = scratch / "video.csv"
    for path, count in (
        (short, FRAMES),
        (clip(scratch / "long.mp4", 640, 480, 10 * FRAMES), 10 * FRAMES),
    ):
        seconds, megabytes = process(MIEN, "predict", path, "-o", results)
        yield Row(
            f"`mien predict`, {count:,} frames of 640x480", seconds, note=f"{megabytes:.0f} MB"
        )
    described = process(MIEN, "features", short, "-o", scratch / "features.npz")
    yield Row(
        f"`mien features`, {FRAMES} frames", described.seconds, note=f"{described.megabytes:.0f} MB"
    )
    annotated = process(MIEN, "predict", short, "--annotate", scratch / "annotated")
    yield Row(f"`mien predict --annotate`, {FRAMES} frames", annotated.seconds)
