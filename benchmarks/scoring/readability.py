"""Whether clear faces count as readable, and covered or overturned ones do not."""

import json
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from skimage import data as examples

import mien
from mien.media.images import read_grey
from scoring import largest_faces, london, share, table

# These textures were never shown to the network.
TEXTURES = examples.brick(), examples.gravel(), examples.text(), examples.coins()


def covered(
    picture: np.ndarray, points: np.ndarray, size: tuple[float, float], number: int
) -> np.ndarray:
    """With a box or an oval over some points, in turn of a plain grey or a texture."""
    (x, y), (width, height) = points.mean(axis=0), size
    mask = np.zeros_like(picture)
    if number % 2:
        cv2.ellipse(mask, ((x, y), (1.25 * width, 1.25 * height), 0), 1, -1)
    else:
        cv2.rectangle(mask, np.intp([x - width / 2, y - height / 2, width, height]), 1, -1)
    skin = int(np.median(picture[mask > 0]))
    surfaces = [0, 128, 245, skin, *(cv2.resize(each, picture.shape[::-1]) for each in TEXTURES)]
    return np.where(mask, surfaces[number // 2 % len(surfaces)], picture).astype(np.uint8)


def rows(root: Path) -> Iterator[tuple[str, str]]:
    def readable(images: list) -> list[bool]:
        return [bool(face and face.readable) for face in largest_faces(images)]

    for name, folder in {"KDEF, frontal": "kdef", "CK+ peaks": "ckplus", "JAFFE": "jaffe"}.items():
        data = mien.load_dataset(root / folder)
        flags = readable([example.image for example in data.examples])
        yield (
            name,
            f"{100 * np.mean(flags):.1f}" if folder == "jaffe" else share(flags, data.subjects),
        )
    (resting, people), (smiling, _) = london(root, "neutral"), london(root, "happiness")
    yield "London", share(readable(resting + smiling), people * 2)
    for name, angles in {"half": "HL,HR", "full": "FL,FR"}.items():
        data = mien.load_dataset(root / "kdef", angles=angles)
        yield (
            f"KDEF, {name} profiles",
            share(readable([e.image for e in data.examples]), data.subjects),
        )
    truths = json.loads((root / "london-landmarks.json").read_text())
    for name, key, shape in (("mouth", "outer_lips", (1.4, 0.85)), ("eyes", "pupils", (2.0, 0.6))):
        pictures = []
        for number, path in enumerate(resting):
            truth = truths[f"neutral/{path.name}"]
            eye_distance = np.linalg.norm(np.diff(truth["pupils"], axis=0))
            pictures.append(
                covered(
                    read_grey(path), np.array(truth[key]), eye_distance * np.array(shape), number
                )
            )
        yield f"London with the {name} covered", share(readable(pictures), people)
    pictures = [read_grey(path) for path in smiling]
    lips = (np.mean(truths[f"neutral/{path.name}"]["outer_lips"], axis=0)[1] for path in resting)
    cut = [picture[: round(row)] for picture, row in zip(pictures, lips, strict=True)]
    yield "London's smiles, with the picture ending at the lips", share(readable(cut), people)
    upright = [face.label for face in largest_faces(pictures)]
    turned = [largest_faces([np.rot90(each, turns) for each in pictures]) for turns in (1, 2, 3)]
    pairs = [pair for faces in turned for pair in zip(faces, upright, strict=True)]
    for name, same in (("the upright label", True), ("another label", False)):
        flags = [
            bool(face and face.readable and (face.label == label) == same) for face, label in pairs
        ]
        yield f"London's smiles sideways or upside down, with {name}", share(flags, people * 3)


def run(arguments: Namespace) -> None:
    table(["Faces", "Readable, %"], rows(arguments.root))
