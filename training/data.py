"""Build DATA from the public files. What is already there is kept.

FER2013 and FairFace have no plain address, so they must be put in DATA by hand first.
"""

import csv
import hashlib
import io
import urllib.error
import urllib.request
from pathlib import Path

import numpy as np
from PIL import Image

from mien.datasets import published
from mien.faces import yunet
from training import backgrounds
from training.label_faces import LANDMARKER_FILE
from training.labels import FER2013_CLASSES
from training.trainer import Run

VOTES_URL = "https://raw.githubusercontent.com/microsoft/FERPlus/master/fer2013new.csv"
PORTRAIT_URL = (
    "https://raw.githubusercontent.com/faker-js/assets-person-portrait/main/{}/512/{}.jpg"
)
# COCO's numbers do not say which of its two folders a photo is in.
COCO_URLS = [f"http://images.cocodataset.org/{s}2017/{{:012}}.jpg" for s in ("train", "val")]
# Each teacher's file: its address and its SHA-256.
MODELS = {
    yunet.FILE: (
        f"https://huggingface.co/{yunet.REPOSITORY}/resolve/main/{yunet.FILE}",
        yunet.SHA256,
    ),
    LANDMARKER_FILE: (
        "https://storage.googleapis.com/mediapipe-models/face_landmarker/face_landmarker/float16/1/"
        + LANDMARKER_FILE,
        "64184e229b263107bc2b804c6625db1341ff2bb731874b0bcc2fe6544e0bc9ff",
    ),
}
PORTRAITS, PORTRAIT_SIZE = 100, 384
SPLITS = {"train": "Training", "validation": "PublicTest", "test": "PrivateTest"}
# FER2013 numbers its classes in this order.
_NUMBERED = [FER2013_CLASSES[index] for index in (4, 5, 6, 1, 3, 2, 0)]


def download(*urls: str) -> bytes:
    """The content at the first of these addresses that has any."""
    for url in urls:
        try:
            with urllib.request.urlopen(url, timeout=60) as response:
                return response.read()
        except urllib.error.URLError as error:
            cause = error.reason
    raise SystemExit(f"{urls[0]} cannot be downloaded: {cause}")


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    (draft := path.with_suffix(".partial")).write_bytes(content)
    draft.replace(path)


def _rows(path: Path) -> list[list[str]]:
    return list(csv.reader(path.read_text("utf-8-sig").splitlines()))[1:]


def build_ferplus(data: Path) -> None:
    if all((data / "ferplus" / f"{split}.npz").exists() for split in SPLITS):
        return
    if not (data / published.PIXELS_FILE).exists():
        raise SystemExit(
            f"Put {published.PIXELS_FILE} in {data}. It is on kaggle.com, with the competition "
            "'Challenges in Representation Learning: Facial Expression Recognition Challenge'."
        )
    if not (data / published.VOTES_FILE).exists():
        _write(data / published.VOTES_FILE, download(VOTES_URL))
    pairs = list(
        zip(_rows(data / published.PIXELS_FILE), _rows(data / published.VOTES_FILE), strict=True)
    )
    for split, usage in SPLITS.items():
        rows = [(pixels, votes) for pixels, votes in pairs if pixels[2] == usage]
        images = [np.fromstring(pixels[1], np.uint8, sep=" ") for pixels, _ in rows]
        np.savez(
            buffer := io.BytesIO(),
            images=np.reshape(images, (-1, published.SIDE, published.SIDE)),
            votes=np.array([votes[2:] for _, votes in rows], np.uint8),
            fer2013_label=[_NUMBERED[int(pixels[0])] for pixels, _ in rows],
        )
        _write(data / "ferplus" / f"{split}.npz", buffer.getvalue())


def build_photos(data: Path) -> None:
    if not any((data / "fairface").glob("*.jpg")):
        raise SystemExit(
            f"Put photos of FairFace's training split, padded by 1.25, in {data}/fairface."
        )
    for number, _ in _rows(Path(__file__).with_name("coco_photos.csv")):
        if not (path := data / "scenes-train" / f"{int(number):012}.jpg").exists():
            _write(path, download(*(url.format(int(number)) for url in COCO_URLS)))
    for sex in ("female", "male"):
        for index in range(PORTRAITS):
            if not (path := data / "portraits" / f"{sex}_{index}.jpg").exists():
                portrait = Image.open(io.BytesIO(download(PORTRAIT_URL.format(sex, index))))
                reduced = portrait.convert("RGB").resize((PORTRAIT_SIZE, PORTRAIT_SIZE))
                reduced.save(buffer := io.BytesIO(), "jpeg", quality=90)
                _write(path, buffer.getvalue())


def build_models(data: Path) -> None:
    for name, (url, checksum) in MODELS.items():
        if not (path := data / "models" / name).exists():
            _write(path, download(url))
        if hashlib.sha256(path.read_bytes()).hexdigest() != checksum:
            raise SystemExit(f"{path} does not have the expected checksum: delete it.")


def main(run: Run) -> None:
    """Download and lay out all that training needs."""
    build_ferplus(run.data)
    build_photos(run.data)
    build_models(run.data)
    backgrounds.collect(run.data, run.work)
