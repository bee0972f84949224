"""Cover faces with made-up masks, hands, glasses, objects and plain shapes.

Places on a face are complex numbers in its own frame: the eyes are at -0.5 and 0.5, and the middle
of the mouth is at 1j.
"""

from typing import NamedTuple

import cv2
import numpy as np

from training.photos import Photos, pick

TEXTURES, TEXTURE_SIZE = 3000, 96
_SUBPIXEL_BITS = 4
_CIRCLE = np.exp(2j * np.pi * np.arange(20) / 20)
_EYES = (np.array([[-0.5], [0.5]]) + np.array([-0.12, 0, 0.12])).ravel()
_MOUTH = (np.linspace(-0.36, 0.36, 5) + np.array([[0.94j], [1.08j]])).ravel()


class Coverage(NamedTuple):
    """The hidden shares of the eyes and of the mouth."""

    eyes: float
    mouth: float

    @property
    def label(self) -> float:
        """1 if the face is covered, 0 if it is not, and NaN where people would disagree."""
        if max(self) > 0.55:
            return 1
        return 0 if max(self) < 0.2 else np.nan


class _Sketch:
    """A cover as it is drawn: how opaque it is, and how much its folds and edges darken it."""

    def __init__(self, size: int, landmarks: np.ndarray) -> None:
        self.size = size
        self.opacity = np.zeros((size, size), np.uint8)
        self.shadow = np.zeros((size, size), np.uint8)
        self._bridge = landmarks[:2].mean()
        self._down = landmarks[2:].mean() - self._bridge
        self._across = landmarks[1] - landmarks[0]
        if abs(self._across) < 0.6 * abs(self._down):
            self._across = -0.6j * self._down

    def pixels(self, places: np.ndarray) -> np.ndarray:
        points = self._bridge + places.real * self._across + places.imag * self._down
        return np.stack([points.real, points.imag], axis=-1)

    def _fixed_point(self, places: np.ndarray) -> list[np.ndarray]:
        return [np.rint(self.pixels(places) * 2**_SUBPIXEL_BITS).astype(np.int32)]

    def fill(self, outline: np.ndarray, opacity: float = 1) -> None:
        polygon = self._fixed_point(outline)
        cv2.fillPoly(self.opacity, polygon, 255 * opacity, cv2.LINE_AA, _SUBPIXEL_BITS)

    def line(self, places: np.ndarray) -> None:
        path = self._fixed_point(places)
        cv2.polylines(self.opacity, path, False, 255, 1, cv2.LINE_AA, _SUBPIXEL_BITS)

    def crease(self, places: np.ndarray, depth: float) -> None:
        path = self._fixed_point(places)
        cv2.polylines(self.shadow, path, False, 255 * depth, 1, cv2.LINE_AA, _SUBPIXEL_BITS)

    def hidden(self, places: np.ndarray) -> float:
        columns, rows = np.rint(self.pixels(places)).clip(0, self.size - 1).astype(int).T
        return float((self.opacity[rows, columns] > 170).mean())


def _rounded_box(width: float, height: float, squareness: float) -> np.ndarray:
    radii = (abs(_CIRCLE.real) ** squareness + abs(_CIRCLE.imag) ** squareness) ** (-1 / squareness)
    return radii * (_CIRCLE.real * width + 1j * _CIRCLE.imag * height) / 2


def _target(random: np.random.Generator) -> complex:
    """The mouth, the eyes, or some other place on the face."""
    kind, miss = random.random(), complex(*random.normal(0, 0.1, 2))
    if kind < 0.65:
        return miss + (1.05j if kind < 0.42 else 0)
    return complex(random.uniform(-1.2, 1.2), random.uniform(-0.9, 1.9))


def _draw_mask(sketch: _Sketch, random: np.random.Generator) -> None:
    nose, width = random.uniform(0.2, 0.75), random.uniform(0.8, 1.2)
    cheek, chin = nose + random.uniform(0, 0.3), random.uniform(1.5, 2.1)
    side = np.array([0.25 + 1j * nose, width + 1j * cheek, 0.9 * width + 1.3j, 0.45 + 1j * chin])
    sketch.fill(np.concatenate([side, -side[::-1].conj()]))
    for sign in (-1, 1):
        sketch.line(np.array([sign * width + 1j * cheek, sign * 1.3 + 0.15j]))
    across = np.linspace(-0.85, 0.85, 5) * width
    for level in random.uniform(cheek, 1.6, random.integers(5)):
        fold = across + 1j * (level + random.normal(0, 0.08) * across**2)
        sketch.crease(fold, random.uniform(0, 0.35))


def _draw_hand(sketch: _Sketch, random: np.random.Generator) -> None:
    centre, size = _target(random), random.uniform(0.85, 1.3)
    pointing = size * np.exp(1j * (pick([0, np.pi, -np.pi / 2], random) + random.normal(0, 0.4)))
    knuckles, spread = random.uniform(-0.8, 0.2), abs(random.normal(0, 0.05))
    palm = _rounded_box(1.5, 1.25, 3) + knuckles - 0.55
    sketch.fill(centre + pointing * palm)
    depth = random.uniform(0.1, 0.6)
    for place in (-1.5, -0.5, 0.5, 1.5):
        length = 1.45 - 0.15 * abs(place) + random.normal(0, 0.08)
        finger = (_rounded_box(length, 0.3, 4) + 0.45 * length) * np.exp(1j * spread * place)
        outline = centre + pointing * (knuckles + 0.3j * place + finger)
        sketch.fill(outline)
        sketch.crease(np.roll(outline, 8)[:-3], depth)


def _draw_glasses(sketch: _Sketch, random: np.random.Generator) -> None:
    """Dark glasses, which hide the eyes, or clear ones, which do not."""
    lens = _rounded_box(random.uniform(0.72, 0.95), random.uniform(0.45, 0.8), random.uniform(2, 5))
    level = 1j * random.uniform(0, 0.12)
    opacity = random.uniform(0.88, 1) if random.random() < 0.6 else random.uniform(0, 0.2)
    for centre in (level - 0.53, level + 0.53):
        sketch.fill(centre + lens, opacity)
        sketch.line(centre + np.append(lens, lens[0]))
    for ends in ([-0.15, 0.15], [-1.2, -0.9], [0.9, 1.2]):
        sketch.line(np.array(ends) + level - 0.12j)


def _draw_shape(sketch: _Sketch, random: np.random.Generator) -> None:
    width, height = random.uniform(0.9, 2.8), random.uniform(0.35, 1.4)
    kind = random.random()
    if kind < 0.45:
        outline = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j]) / 2
        outline = outline.real * width + 1j * outline.imag * height
    else:
        outline = _rounded_box(width, 1.2 * height, random.uniform(2, 4))
    if kind > 0.8:
        outline = outline[::2] * random.uniform(0.7, 1.3, len(outline) // 2)
    tilt = random.normal(0, pick([0.02, 0.3], random))
    sketch.fill(_target(random) + outline * np.exp(1j * tilt))


class Covers:
    """Draws a cover of a random shape and texture on a face."""

    def __init__(self, photos: Photos, seed: int) -> None:
        random = np.random.default_rng(seed)
        self._photos = photos
        self._textures = [photos.clutter(TEXTURE_SIZE, random) for _ in range(TEXTURES)]

    def draw(
        self, crop: np.ndarray, landmarks: np.ndarray, random: np.random.Generator
    ) -> Coverage:
        """Cover part of a square crop, in place."""
        sketch = _Sketch(len(crop), landmarks)
        skin = float(np.percentile(crop, 65))
        kind = random.random()
        if kind < 0.2:
            _draw_mask(sketch, random)
            surface = self._any_surface(crop, skin, random)
        elif kind < 0.45:
            _draw_hand(sketch, random)
            surface = self._plain(len(crop), skin * random.uniform(0.8, 1.2), random)
        elif kind < 0.58:
            _draw_glasses(sketch, random)
            surface = self._plain(len(crop), random.uniform(0, 0.35) * skin, random)
        elif kind < 0.88:
            _draw_shape(sketch, random)
            surface = self._any_surface(crop, skin, random)
        else:
            surface = self._hold_object(sketch, random)
        softness = random.uniform(0.3, 1.1) * len(crop) / 48
        opacity, shadow = (
            cv2.GaussianBlur(layer, (5, 5), softness) / np.float32(255)
            for layer in (sketch.opacity, sketch.shadow)
        )
        crop[:] = (crop + (surface * (1 - shadow) - crop) * opacity).clip(0, 255)
        return Coverage(sketch.hidden(_EYES), sketch.hidden(_MOUTH))

    def _texture(self, size: int, random: np.random.Generator) -> np.ndarray:
        return cv2.resize(pick(self._textures, random), (size, size)).astype(np.float32)

    def _plain(self, size: int, level: float, random: np.random.Generator) -> np.ndarray:
        """An even surface with soft light and shade."""
        shades = random.normal(1, random.uniform(0, 0.15), (4, 4)).astype(np.float32)
        return level * cv2.resize(shades, (size, size), interpolation=cv2.INTER_CUBIC)

    def _any_surface(
        self, crop: np.ndarray, skin: float, random: np.random.Generator
    ) -> np.ndarray:
        size, kind = len(crop), random.random()
        if kind < 0.3:
            return self._texture(size, random)
        level = skin if random.random() < 0.2 else random.uniform(-10, 265)
        surface = self._plain(size, level, random)
        if kind < 0.42:
            grains = random.integers(size // 5, size + 1)
            noise = random.normal(0, random.uniform(5, 50), (grains, grains)).astype(np.float32)
            surface += cv2.resize(noise, (size, size))
        elif kind < 0.54:
            rows, columns = np.indices((size, size), np.float32)
            x, y = random.normal(0, 45 / size, 2)
            waves = np.sin(x * columns + y * rows)
            if random.random() < 0.5:
                waves *= np.sin(y * columns - x * rows)
            surface += (3 * waves).clip(-1, 1) * random.uniform(10, 90)
        return surface.clip(0, 255)

    def _hold_object(self, sketch: _Sketch, random: np.random.Generator) -> np.ndarray:
        """Draw an object's outline on the sketch, and give its surface."""
        side = int(sketch.size * random.uniform(0.5, 1))
        grey, alpha = self._photos.cut_out(side, random)
        corner = sketch.pixels(np.array(_target(random))) - side / 2
        move, shape = np.column_stack([np.eye(2), corner]), (sketch.size, sketch.size)
        sketch.opacity[:] = cv2.warpAffine(255 * alpha, move, shape)
        return cv2.warpAffine(grey, move, shape).astype(np.float32)
