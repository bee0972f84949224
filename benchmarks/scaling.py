"""Folders of videos and of photos, on one core and on all."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from measuring import Row, clip, photo, process
from photos import folder_of
from PIL import Image

# The command itself, which then tells what share of the CPU time was its own and not its workers'.
PREDICT = """
import atexit, os, sys
from mien.cli import main
cores, share = sys.argv.pop(1), sys.argv.pop(1)
os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: int(cores)])
atexit.register(lambda: open(share, "w").write(str(sum(os.times()[:2]) / sum(os.times()[:4]))))
main()
"""


def run(arguments: Namespace, scratch: Path) -> Iterator[Row]:
    Image.fromarray(photo(640, 490)).save(picture := scratch / "photo.jpg")
    video, cores = clip(scratch / "clip.mp4", 640, 480, 600), len(os.sched_getaffinity(0))
    for source, count, what in ((video, 16, "videos of 600 frames"), (picture, 4000, "photos")):
        folder, share = folder_of(source, count, scratch / str(count)), scratch / "share"
        command = share, "predict", folder, "-o", scratch / f"{count}.csv"
        one, every = (process(sys.executable, "-c", PREDICT, n, *command) for n in (1, cores))
        own = float(share.read_text())
        task = f"{count:,} {what} on {cores} cores; the parent does {own:.1%} of the work"
        yield Row(task, every.seconds, "one core", one.seconds, f"{every.megabytes:.0f} MB each")
