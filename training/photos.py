"""The training photos, the faces in them, and the backgrounds that can be cut from them."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeVar

import cv2
import numpy as np

from mien.faces.geometry import Window, cut
from training.augment import jitter
from training.labels import LabelledFace, load_labels

# Faces that YuNet scores lower than this are neither examples nor background.
SURE_SCORE = 0.8
# Examples are shown again and again, so a wrong one does more harm.
EXAMPLE_SCORE = 0.85
SMALLEST_EXAMPLE = 20

T = TypeVar("T")


class MarkedFace(NamedTuple):
    """Where a face lies, and whether the teacher was sure of it."""

    window: Window
    sure: bool


class Photo(NamedTuple):
    picture: np.ndarray
    faces: list[MarkedFace]

    def mirrored(self) -> "Photo":
        last_column = self.picture.shape[1] - 1
        faces = [
            MarkedFace(Window(last_column - centre.conjugate(), across.conjugate()), sure)
            for (centre, across, _), sure in self.faces
        ]
        return Photo(cv2.flip(self.picture, 1), faces)


def pick(items: Sequence[T], random: np.random.Generator) -> T:
    return items[int(random.integers(len(items)))]


@cache
def soft_edge(size: int, roundness: int) -> np.ndarray:
    """A mask that fades out towards the border: a disc at roundness 2, a square above."""
    axis = abs(np.linspace(-1, 1, size, dtype=np.float32)) ** roundness
    return ((1.02 - (axis + axis[:, None]) ** (1 / roundness)) * 5).clip(0, 1)


def paste(canvas: np.ndarray, patch: np.ndarray, alpha: np.ndarray, left: int, top: int) -> None:
    inside = np.s_[max(-top, 0) : len(canvas) - top, max(-left, 0) : canvas.shape[1] - left]
    patch, alpha = patch[inside], alpha[inside]
    under = canvas[max(top, 0) :, max(left, 0) :][: len(patch), : patch.shape[1]]
    under[:] = under + (patch.astype(np.float32) - under) * alpha


def _read(path: Path, flags: int) -> np.ndarray:
    return np.asarray(cv2.imread(str(path), flags))


def _load_set(data: Path, work: Path, name: str) -> tuple[list[Photo], list[LabelledFace]]:
    colour = [_read(path, cv2.IMREAD_COLOR) for path in sorted((data / name).glob("*.jpg"))]
    # Each colour channel is a grey picture with other contrasts.
    views = [[cv2.cvtColor(each, cv2.COLOR_BGR2GRAY), *cv2.split(each)] for each in colour]
    labels = load_labels(work, name)
    marked: list[list[MarkedFace]] = [[] for _ in views]
    examples = []
    for row, (index, score) in enumerate(zip(labels.picture, labels.score, strict=True)):
        faces = [labels.face(row, view) for view in views[index]]
        marked[index].append(MarkedFace(faces[0].window, score > SURE_SCORE))
        is_whole = faces[0].window.width > SMALLEST_EXAMPLE and faces[0].margin > 0.25
        if score > EXAMPLE_SCORE and is_whole:
            examples += faces
    photos = [
        Photo(view, faces) for each, faces in zip(views, marked, strict=True) for view in each
    ]
    return photos, examples


class Photos:
    """Portraits, real heads, scenes, wallpapers, other things, and cut-out objects."""

    def __init__(self, data: Path, work: Path) -> None:
        self.portraits, self.portrait_faces = _load_set(data, work, "portraits")
        self.heads, self.head_faces = _load_set(data, work, "fairface")
        self.scenes, self.scene_faces = _load_set(data, work, "scenes-train")
        self.wallpapers, self.things = (
            [Photo(_read(path, cv2.IMREAD_GRAYSCALE), []) for path in sorted(folder.glob("*.png"))]
            for folder in (data / "backgrounds", data / "things")
        )
        self.objects = [
            _read(path, cv2.IMREAD_UNCHANGED)[..., [0, 3]].copy()
            for path in sorted((data / "objects").glob("*.png"))
        ]

    def backdrop(self, size: int, random: np.random.Generator) -> Photo:
        """Part of a photo at any scale and angle, with the faces that it happens to show."""
        pools = self.scenes, self.heads, self.things, self.wallpapers, self.portraits
        pool = pools[np.searchsorted([0.35, 0.63, 0.92, 0.98], random.random())]
        picture, faces = pick(pool, random)
        height, width = picture.shape
        side = np.exp(random.uniform(np.log(size * 0.6), np.log(min(size * 6, height, width) + 1)))
        x, y = random.uniform(-0.5, 0.5, 2)
        centre = complex(
            width / 2 + x * (width - side * 0.7), height / 2 + y * (height - side * 0.7)
        )
        angle = random.normal(0, 0.15) if random.random() < 0.5 else random.uniform(0, 2 * np.pi)
        view = Window(centre, side * np.exp(1j * angle), np.exp(random.normal(0, 0.12)))
        shown = [MarkedFace(view.window_in_crop(window, size), sure) for window, sure in faces]
        backdrop = Photo(cut(picture, view, size), shown)
        return backdrop.mirrored() if random.random() < 0.5 else backdrop

    def cut_out(self, size: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """An object at any angle that about fills a square: its grey levels and its opacity."""
        thing = pick(self.objects, random)
        whole = Window(complex(*thing.shape[1::-1]) / 2, max(thing.shape))
        grey, alpha = cv2.split(cut(thing, jitter(whole, random, 0.1, 0.2, 40), size))
        return grey, alpha / np.float32(255) * soft_edge(size, 8)

    def scatter_objects(self, canvas: np.ndarray, count: int, random: np.random.Generator) -> None:
        for _ in range(count):
            size = int(len(canvas) * random.uniform(0.2, 1))
            left, top = random.integers(-size // 3, len(canvas) - size // 2, 2)
            paste(canvas, *self.cut_out(size, random), left, top)

    def clutter(self, size: int, random: np.random.Generator) -> np.ndarray:
        """A picture with no whole face in it."""
        middle = size / 2 * (1 + 1j)
        while True:
            picture, faces = self.backdrop(size, random)
            if all(
                window.width > 2.5 * size or abs(window.centre - middle) > 0.75 * size
                for window, _ in faces
            ):
                break
        self.scatter_objects(picture, random.poisson(0.3), random)
        return 255 - picture if random.random() < 0.15 else picture
