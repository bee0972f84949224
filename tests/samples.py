"""Pictures, data sets and clips that the tests make for themselves."""

import subprocess
import sys
from fractions import Fraction
from itertools import permutations
from pathlib import Path

import av
import cv2
import numpy as np
from matplotlib.cbook import get_sample_data
from PIL import Image

from mien.files.tables import csv_text

ROOT = Path(__file__).parents[1]
ASTRONAUT = ROOT / "examples" / "astronaut.jpg"
PHOTO = np.asarray(Image.open(ASTRONAUT))
HEAD = PHOTO[30:210, 140:310]
# Grace Hopper, who does not smile, at the astronaut's size and place. It is in the public domain.
RESTING = cv2.copyMakeBorder(
    np.asarray(Image.open(get_sample_data("grace_hopper.jpg", False)).reduce(2)),
    *(4, 208, 92, 164),
    cv2.BORDER_REPLICATE,
)
OTHER_HEAD = RESTING[30:210, 140:310]
HTML = "<img src=x onerror=alert(1)>"
CLASSES = ("anger", "happiness", "pain")
MIEN = [sys.executable, "-m", "mien"]


def run(*arguments, code=0, **options):
    result = subprocess.run(
        [*MIEN, *map(str, arguments)], capture_output=True, text=True, **options
    )
    assert result.returncode == code, result.stderr
    assert "Traceback" not in result.stderr
    return result


def save(pixels, path, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, **options)
    return path


def texture(person, kind, take):
    """A 48x48 stand-in for a face: blotches of the person's own, under stripes for the class."""
    own, fresh = np.random.default_rng(person), np.random.default_rng([person, kind, take])
    blotches = cv2.resize(own.normal(0, 30, (12, 12)) + fresh.normal(0, 12, (12, 12)), (48, 48))
    y, x = np.mgrid[:48, :48]
    stripes = 30 * np.sin((x, y, x + y)[kind] * 0.9 + fresh.uniform(0, 6)) * (y < 26)
    grain = own.normal(0, 6, (48, 48)) + fresh.normal(0, 2, (48, 48))
    return (128 + blotches + stripes + grain).clip(0, 255).astype(np.uint8)


def class_folders(root, people=range(8), takes=2, classes=CLASSES):
    for person in people:
        for kind, label in enumerate(classes):
            for take in range(takes):
                save(texture(person, kind, take), root / label / f"p{person:02}_{take}.png")
    return root


def scene(*heads, size=(480, 640), shade=110):
    """A plain picture with (left, top) or (left, top, pixels) heads; later ones are in front."""
    canvas = np.full((*size, 3), shade, np.uint8)
    for left, top, *other in heads:
        head = other[0] if other else HEAD
        canvas[top : top + len(head), left : left + head.shape[1]] = head
    return canvas


def at_night():
    """A head that is all but lost in a sensor's noise."""
    grey = cv2.cvtColor(scene((200, 150)), cv2.COLOR_RGB2GRAY)
    noise = np.random.default_rng(0).normal(0, 3, grey.shape)
    return np.rint(0.03 * grey + noise).clip(0).astype(np.uint8)


def write_clip(path, frames, rate=25, times=None, codec="libx264", prepare=None, **container):
    """`prepare` is given the stream before anything is encoded."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w", options=container) as file:
        options = {"preset": "superfast", "g": "12"} if codec == "libx264" else {}
        stream = file.add_stream(codec, Fraction(rate), options)
        stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
        stream.codec_context.bit_rate = 2_000_000
        if codec == "mjpeg":
            stream.codec_context.pix_fmt = "yuvj420p"
        if prepare:
            prepare(stream)
        if times:
            stream.codec_context.time_base = Fraction(1, 1000)
        for number, pixels in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24")
            if times:
                frame.pts, frame.time_base = round(times[number] * 1000), Fraction(1, 1000)
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return path


def frame_record(frame, happy, *, file="a.mp4", person=0, rate=10, **others):
    """A record of a face with this probability of happiness, or of no face if that is None."""
    face = {"person": person, "x": 50, "y": 50, "width": 100, "height": 100, "readable": True}
    face |= {"p_neutral": 1 - (happy or 0), "p_happiness": happy, "p_sadness": 0.0}
    face |= {"action_smile": happy} | others
    status = "no_face" if happy is None else "ok"
    shared = {"file": file, "status": status, "frame": frame, "time": round(frame / rate, 6)}
    return shared | {"message": None} | (dict.fromkeys(face) if happy is None else face)


def write_table(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(csv_text([rows[0], *map(dict.values, rows)]), "utf-8", newline="")
    return path


def generated_study(participants, effect=0.1, seed=0):
    """Records and events of three conditions, twice each, in an order that differs by person.

    People differ, events differ, and frames within an event are alike. "funny" adds the `effect`.
    """
    random, records, events = np.random.default_rng(seed), [], []
    orders = list(permutations(["rest", "funny", "dull"]))
    for number in range(participants):
        name, own = f"p{number + 1:02}", random.uniform(0.1, 0.3)
        for place, condition in enumerate(orders[number % len(orders)] * 2):
            events.append({"participant": name, "onset": 2 * place, "duration": 2})
            events[-1]["condition"] = condition
            level = own + random.normal(0, 0.04) + (effect if condition == "funny" else 0)
            values = (level + random.normal(0, 0.01, 20)).clip(0, 1).round(6).tolist()
            records += [
                frame_record(20 * place + step, happy, file=f"{name}.mp4")
                for step, happy in enumerate(values)
            ]
    return records, events
