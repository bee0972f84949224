"""Timers, inputs, and the row that every benchmark yields."""

import os
import subprocess
import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import av
import cv2
import numpy as np
from PIL import Image

ASTRONAUT = Path(__file__).parents[1] / "examples" / "astronaut.jpg"
PHOTO = np.asarray(Image.open(ASTRONAUT))
MIEN = str(Path(sys.executable).with_name("mien"))


class Row(NamedTuple):
    """Seconds for us and for the peer, or for a floor that nothing could beat."""

    task: str
    ours: float
    peer: str = ""
    theirs: float | None = None
    note: str = ""


class Run(NamedTuple):
    seconds: float
    megabytes: float


def timed(function: Callable[[], object], repeats: int = 5, each: int = 1) -> float:
    """The least time for one of `each` items, after a call to warm up. Other load only adds."""
    function()
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        function()
        times.append(time.perf_counter() - started)
    return min(times) / each


_MEASURE = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def process(*command: object, repeats: int = 1, **environment: str) -> Run:
    """A new process's least time and peak memory.

    A small go-between starts it, since Linux counts a parent's memory towards a child's peak.
    """
    words = [sys.executable, "-S", "-c", _MEASURE, *map(str, command)]
    runs = []
    for _ in range(repeats):
        done = subprocess.run(words, capture_output=True, text=True, env=os.environ | environment)
        if done.returncode:
            raise RuntimeError(done.stderr)
        runs.append(Run(*map(float, done.stdout.split())))
    return min(runs)


def imports(modules: str) -> float:
    return process(sys.executable, "-c", f"import {modules}", repeats=7).seconds


@contextmanager
def one_thread() -> Iterator[None]:
    from mien.jobs import threads

    before, cores = cv2.getNumThreads(), os.sched_getaffinity(0)
    cv2.setNumThreads(1)
    # A peer's own threads, and its process, get the same one core.
    os.sched_setaffinity(0, [min(cores)])
    with threads(1):
        yield
    os.sched_setaffinity(0, cores)
    cv2.setNumThreads(before)


def ask_mediapipe(python: str, data: Path, task: str, pictures: list[np.ndarray]) -> dict:
    """Have MediaPipe "read" some RGB pictures, or time them in "image" or "video" mode."""
    script, model = Path(__file__).with_name("mediapipe_peer.py"), data / "face_landmarker.task"
    with tempfile.TemporaryDirectory() as folder:
        np.savez(Path(folder) / "pictures.npz", *pictures)
        subprocess.run([python, script, task, model, folder], check=True, capture_output=True)
        return dict(np.load(Path(folder) / "answer.npz"))


def beside_mediapipe(
    task: str, ours: Callable[[], object], arguments: Namespace, mode: str, pictures: list
) -> Row:
    """The least time of each for one picture. They take turns, so both meet the same load."""
    mine, theirs = [], []
    for _ in range(3):
        mine.append(timed(ours, 3, len(pictures)))
        theirs.append(ask_mediapipe(arguments.mediapipe, arguments.data, mode, pictures)["seconds"])
    return Row(task, min(mine), f"MediaPipe, {mode} mode", float(min(theirs)))


def photo(width: int, height: int) -> np.ndarray:
    """The astronaut, filling a picture of this size."""
    filled = cv2.resize(PHOTO, (width, width), interpolation=cv2.INTER_CUBIC)
    return np.ascontiguousarray(filled[:height])


def crops(count: int, size: int) -> np.ndarray:
    """Different cuts of the photo, each with a little noise, as from a sensor."""
    random, grey = np.random.default_rng(1), cv2.cvtColor(PHOTO, cv2.COLOR_RGB2GRAY)
    cuts = [grey[y : y + 300, x : x + 300] for y, x in random.integers(0, 200, (count, 2))]
    stack = np.array([cv2.resize(cut, (size, size), interpolation=cv2.INTER_AREA) for cut in cuts])
    return (stack + random.integers(-2, 3, stack.shape)).clip(0, 255).astype(np.uint8)


def clip(path: Path, width: int, height: int, frames: int) -> Path:
    """H.264 at 30 frames a second, in which the astronaut sways."""
    wide = photo(width + 40, height + 20)
    with av.open(str(path), "w") as file:
        stream = file.add_stream("libx264", 30, {"preset": "veryfast"})
        stream.codec_context.width, stream.codec_context.height = width, height
        for number in range(frames):
            x, y = round(20 + 20 * np.sin(number / 17)), round(10 + 10 * np.sin(number / 11))
            pixels = np.ascontiguousarray(wide[y : y + height, x : x + width])
            file.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        file.mux(stream.encode())
    return path
