"""Random changes of framing, lighting and sharpness."""

import cv2
import numpy as np

from mien.faces.geometry import Window


def jitter(
    window: Window,
    random: np.random.Generator,
    shift: float,
    zoom: float,
    degrees: float,
    stretch: float = 0,
) -> Window:
    """Move, scale, turn and stretch a window; each amount is a standard deviation."""
    x, y, scale, angle, taller = random.normal(size=5).clip(-2.2, 2.2)
    return Window(
        window.centre + window.across * shift * complex(x, y),
        window.across
        * np.exp(complex(zoom * scale - stretch * taller / 2, np.radians(degrees) * angle)),
        window.aspect * np.exp(stretch * taller),
    )


def relight(pictures: np.ndarray, random: np.random.Generator, strength: float = 1) -> np.ndarray:
    """Change the gamma, side light, sharpness and noise of each of a stack of square pictures."""
    count, size = pictures.shape[:2]

    def amounts(spread: float) -> np.ndarray:
        return random.normal(0, spread * strength, (count, 1, 1)).astype(np.float32)

    lit = (pictures / np.float32(255)) ** np.exp(amounts(0.25))
    ramp = np.linspace(-1, 1, size, dtype=np.float32)
    lit *= np.exp(amounts(0.2) * ramp + amounts(0.12) * ramp[:, None] - abs(amounts(0.25)))
    for picture, softness in zip(lit, np.power(random.uniform(-0.8, 1, count), 3), strict=True):
        blurred = cv2.GaussianBlur(picture, (5, 5), 1.1)
        picture += (blurred - picture) * (softness if softness > 0 else 2.5 * softness)
    lit += random.standard_normal((size, size), np.float32) * amounts(0.008)
    return (lit.clip(0, 1) * 255 + 0.5).astype(np.uint8)


def erase(pictures: np.ndarray, random: np.random.Generator, share: float) -> None:
    """Cover a rectangle in `share` of the pictures, as a hand or a microphone would."""
    size = pictures.shape[1]
    for index in np.flatnonzero(random.random(len(pictures)) < share):
        height, width = random.integers(size // 6, size // 2, 2)
        top, left = random.integers(size - height), random.integers(size - width)
        pictures[index, top : top + height, left : left + width] = random.integers(256)


def darken(pictures: np.ndarray, random: np.random.Generator, share: float) -> None:
    """Underexpose `share` of the pictures, with the noise that comes with it."""
    for index in np.flatnonzero(random.random(len(pictures)) < share):
        noise = random.standard_normal(pictures.shape[1:], np.float32) * random.uniform(0, 2)
        pictures[index] = (pictures[index] * random.uniform(0.1, 0.5) + noise).clip(0, 255)


def harsh_light(crop: np.ndarray, face: Window, random: np.random.Generator) -> np.ndarray:
    """A square crop with the `face` in it lit from behind, or partly in a deep shadow."""
    steps = np.arange(len(crop), dtype=np.float32)
    places = (steps + 1j * steps[:, None] - face.centre) / face.across
    gain, softness = np.exp(random.uniform(np.log([0.08, 0.02]), np.log([0.6, 0.3])))
    if random.random() < 0.5:
        width, height = random.uniform([0.36, 0.5], [0.6, 0.8])
        outside = np.hypot(places.real / width, (places.imag + 0.05) / height) - 1
        ground = (0.5 + outside / softness).clip(0, 1)
        lit = crop * gain * (1 - ground) + (255 - (255 - crop) * random.random() ** 3) * ground
    else:
        angle = random.normal(np.pi * random.integers(2), 0.15 if random.random() < 0.6 else 2)
        across = (places * np.exp(1j * angle)).real + random.normal(0, 0.1)
        lit = crop * (gain + (1 - gain) * (0.5 + across / softness).clip(0, 1))
    return np.rint(lit).clip(0, 255).astype(np.uint8)


def blur(crop: np.ndarray, sigma: float, random: np.random.Generator) -> np.ndarray:
    """Blur a square crop about as much as a Gaussian would: by defocus, motion or few pixels."""
    kind, size = random.random(), len(crop)
    if kind < 0.5:
        return cv2.GaussianBlur(crop, (0, 0), sigma)
    if kind < 0.75:
        side = max(min(round(size / (2.4 * sigma)), size), 2)
        small = cv2.resize(crop, (side, side), interpolation=cv2.INTER_AREA)
        return cv2.resize(small, (size, size), interpolation=cv2.INTER_CUBIC)
    reach, angle = int(np.ceil(2.6 * sigma)), random.uniform(0, np.pi)
    path = np.linspace(-2.6, 2.6, 32) * sigma * np.exp(1j * angle) + reach * (1 + 1j)
    kernel = np.zeros((2 * reach + 1, 2 * reach + 1), np.float32)
    np.add.at(kernel, (np.rint(path.imag).astype(int), np.rint(path.real).astype(int)), 1 / 32)
    return cv2.filter2D(crop, -1, kernel, borderType=cv2.BORDER_REPLICATE)
