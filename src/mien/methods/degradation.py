"""Harm test images on purpose, to measure how robust a method is."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from mien.errors import MienError, check_number, known_name
from mien.faces import Box, Face

Random = np.random.Generator


def _with_pixels(face: Face, pixels: np.ndarray) -> Face:
    return replace(face, picture=np.rint(pixels).clip(0, 255).astype(np.uint8))


def _noise(face: Face, amount: float, random: Random) -> Face:
    return _with_pixels(
        face, face.picture + amount * random.standard_normal(face.picture.shape, np.float32)
    )


def _blur(face: Face, amount: float, _: Random) -> Face:
    return _with_pixels(face, cv2.GaussianBlur(face.picture, (0, 0), amount)) if amount else face


def _light(face: Face, amount: float, random: Random) -> Face:
    across = (np.arange(face.picture.shape[1]) - face.window.centre.real) / face.window.width
    shade = (0.5 + random.choice([-1, 1]) * across).clip(0, 1).astype(np.float32)
    return _with_pixels(face, face.picture * (1 - amount * shade))


def _resolution(face: Face, amount: float, _: Random) -> Face:
    size, zoom = face.picture.shape[::-1], min(amount / face.box.width, 1)
    reduced = [max(round(side * zoom), 1) for side in size]
    small = cv2.resize(face.picture, reduced, interpolation=cv2.INTER_AREA)
    return _with_pixels(face, cv2.resize(small, size, interpolation=cv2.INTER_CUBIC))


def _jpeg(face: Face, amount: float, _: Random) -> Face:
    content = cv2.imencode(".jpg", face.picture, [cv2.IMWRITE_JPEG_QUALITY, round(amount)])[1]
    return _with_pixels(face, np.asarray(cv2.imdecode(content, cv2.IMREAD_GRAYSCALE)))


def _cover(face: Face, amount: float, random: Random) -> Face:
    picture, (x, y, width, height) = face.picture.copy(), face.box
    share = np.sqrt(amount)
    left, top = ((x, y) + random.random(2) * (1 - share) * (width, height)).round().astype(int)
    picture[top : top + round(share * height), left : left + round(share * width)] = 0
    return replace(face, picture=picture)


def _misalign(face: Face, amount: float, random: Random) -> Face:
    shift, *own = amount / np.sqrt(2) * random.standard_normal(10).view(complex)
    x, y, width, height = face.box
    box = Box(round(x + np.sqrt(2) * shift.real), round(y + np.sqrt(2) * shift.imag), width, height)
    return replace(face, box=box, landmarks=face.landmarks + shift + own)


class Kind(NamedTuple):
    """A way to harm an image: what its amount measures, and the range of that."""

    harm: Callable[[Face, float, Random], Face]
    unit: str
    low: float
    high: float


KINDS = {
    "noise": Kind(_noise, "standard deviation, in grey levels", 0, 255),
    "blur": Kind(_blur, "standard deviation, in pixels", 0, 100),
    "light": Kind(_light, "share of the light lost on one side", 0, 1),
    "resolution": Kind(_resolution, "width of the face, in pixels", 2, 10_000),
    "jpeg": Kind(_jpeg, "quality", 1, 100),
    "cover": Kind(_cover, "share of the face hidden", 0, 1),
    "misalign": Kind(_misalign, "error of each landmark, in pixels", 0, 1000),
}


@dataclass(frozen=True)
class Degradation:
    """One kind of harm, at one amount."""

    kind: str
    amount: float

    @classmethod
    def parse(cls, text: str) -> "Degradation":
        """From such text as "noise=15"."""
        name, _, value = str(text).partition("=")
        name = known_name(KINDS, name, "degradation")
        try:
            amount = float(value)
        except ValueError:
            raise MienError(f"A degradation is written as noise=15, not as '{text}'.") from None
        kind = KINDS[name]
        return cls(name, check_number(f"{name} ({kind.unit})", amount, kind.low, kind.high))

    def __str__(self) -> str:
        return f"{self.kind}={self.amount:g}"

    def __call__(self, face: Face, seed: tuple[int, int]) -> Face:
        """The same face in a harmed picture. One seed gives one pattern, whatever the amount."""
        return KINDS[self.kind].harm(face, self.amount, np.random.default_rng(seed))
