"""London's faces in poor light, which is made up from the studio's pictures."""

import io
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from mien.media.images import read_grey
from scoring import largest_faces, london, share, table

# The set's heads all lie in about this oval.
_ROWS, _COLUMNS = np.indices((450, 450))
_HEAD = ((1.08 - np.hypot((_COLUMNS - 225) / 90, (_ROWS - 228) / 130)) * 8).clip(0, 1)
_CHEEKS = np.s_[235:265, 180:270]
DIM = 0.2
EXPOSURES = (1, 0.5, 0.2, 0.1, 0.05, 0.03, 0.02, 0.01, 0.005)
AT_EACH_END = 15


def _saved(levels: np.ndarray) -> np.ndarray:
    """As a camera would keep it: in whole grey levels, as a JPEG."""
    Image.fromarray(np.rint(levels).astype(np.uint8)).save(file := io.BytesIO(), "jpeg", quality=90)
    return read_grey(file)


def against(ground: float, exposure: float, picture: np.ndarray) -> np.ndarray:
    return _saved(picture * exposure * _HEAD + ground * (1 - _HEAD))


def half_in_shadow(shadow: float, picture: np.ndarray) -> np.ndarray:
    lit = (0.5 + (_COLUMNS - 225) / 40).clip(0, 1)
    return _saved(picture * (shadow + (1 - shadow) * lit))


LIGHTS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "Against white, at 35% of the exposure": partial(against, 254, 0.35),
    "Against white, at 20%": partial(against, 254, 0.2),
    "Half in shadow, at 25%": partial(half_in_shadow, 0.25),
    "Half in shadow, at 8%": partial(half_in_shadow, 0.08),
}


def by_lightness(root: Path) -> np.ndarray:
    """The people's places in the set, from the darkest cheeks at rest to the lightest."""
    return np.argsort([read_grey(path)[_CHEEKS].mean() for path in london(root, "neutral")[0]])


def smile_rows(root: Path) -> Iterator[list[str]]:
    paths, people = london(root, "happiness")
    smiles = [
        (read_grey(path), person)
        for path, person, face in zip(paths, people, largest_faces(paths), strict=True)
        if face.label == "happiness"
    ]
    pictures, people = zip(*smiles, strict=True)
    for name, relit in LIGHTS.items():
        faces = largest_faces([relit(picture) for picture in pictures])
        kept = np.array([bool(face and face.label == "happiness") for face in faces])
        readable = np.array([bool(face and face.readable) for face in faces])
        yield [name, *(share(flags, people) for flags in (kept, readable, readable & ~kept))]


def exposure_rows(root: Path) -> Iterator[list[str]]:
    order, groups = by_lightness(root), []
    paths = np.array([london(root, expression)[0] for expression in ("neutral", "happiness")])
    for end in (order[:AT_EACH_END], order[-AT_EACH_END:]):
        pictures = [read_grey(path) for path in paths[:, end].ravel()]
        groups.append((pictures, [face.label for face in largest_faces(pictures)]))
    for exposure in EXPOSURES:
        cells = []
        for pictures, labels in groups:
            faces = largest_faces([against(14, exposure, picture) for picture in pictures])
            right = [f.label == x for f, x in zip(faces, labels, strict=True) if f and f.readable]
            cells += [len(right), right.count(False)]
        yield [f"{100 * exposure:g}%", *cells]


def run(arguments: Namespace) -> None:
    table(
        ["Smiles that are found in studio light, %", "Keep the label", "Readable", "And wrong"],
        smile_rows(arguments.root),
    )
    table(
        [
            "Exposure",
            "Darkest: readable of 30",
            "And wrong",
            "Lightest: readable of 30",
            "And wrong",
        ],
        exposure_rows(arguments.root),
    )
