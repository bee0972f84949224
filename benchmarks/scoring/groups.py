"""Whether faces of every group are found and read alike."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import mien
from mien.media.images import read_grey
from scoring import largest_faces, london, share, table
from scoring.light import DIM, against, by_lightness

# FairFace's labels are of the face in the middle of its pictures.
_MIDDLE = 224


def _central(faces: mien.Faces) -> mien.Recognition | None:
    for face in faces:
        x, y, width, height = face.box
        if x <= _MIDDLE < x + width and y <= _MIDDLE < y + height:
            return face
    return None


def fairface_rows(root: Path) -> Iterator[list[object]]:
    photos = pd.read_csv(root / "fairface/test.csv")
    results = mien.Recognizer().predict_batch([root / "fairface" / name for name in photos.file])
    faces = [_central(each) for each in results]
    photos["found"] = [face is not None for face in faces]
    photos["readable"] = [bool(face and face.readable) for face in faces]
    photos["turned"] = [bool(face and face.obstacle == "turned") for face in faces]
    groups = [("All", photos)]
    groups += [group for key in ("race", "gender", "age") for group in photos.groupby(key)]
    for name, group in groups:
        shares = (share(group[key], group.file) for key in ("found", "readable", "turned"))
        yield [
            name.replace("_", " or ").replace("more", "More"),
            len(group),
            *shares,
        ]


def london_rows(root: Path) -> Iterator[list[object]]:
    thirds = np.array_split(by_lightness(root), 3)
    for name, third in zip(("Darkest", "Middle", "Lightest"), thirds, strict=True):
        cells = []
        for expression in ("happiness", "neutral"):
            paths, people = (np.array(each)[third] for each in london(root, expression))
            pictures = [read_grey(path) for path in paths]
            for lit in (pictures, [against(14, DIM, picture) for picture in pictures]):
                right = [
                    bool(f and f.readable and f.label == expression) for f in largest_faces(lit)
                ]
                cells.append(share(right, people))
        yield [f"{name} {len(third)}", *cells]


def run(arguments: Namespace) -> None:
    table(
        ["FairFace", "Photos", "Found, %", "Readable, %", "Turned away, %"],
        fairface_rows(arguments.root),
    )
    table(
        ["London, by skin", "Smiles, %", "In dim light", "At rest, %", "In dim light"],
        london_rows(arguments.root),
    )
