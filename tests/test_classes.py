"""The bundled network's outputs carry the right names, as drawn faces show."""

import cv2
import numpy as np
from scipy.optimize import linear_sum_assignment

import mien

# Brows' inner and outer lift, eyes' opening, left and right mouth corners' lift, mouth's width
# and opening, and the upper lip's lift. All are in pixels of a drawing 192 wide.
LOOKS = {
    "neutral": (0, 0, 6, 0, 0, 26, 0, 0),
    "happiness": (0, 0, 4, 12, 12, 38, 14, 0),
    "surprise": (12, 12, 11, -6, -6, 16, 30, 0),
    "sadness": (9, -5, 5, -10, -10, 26, 0, 0),
    "anger": (-12, 5, 5, -1, -1, 20, 0, 0),
    "disgust": (-9, -2, 2, -10, -10, 26, 7, 10),
    "fear": (11, 0, 11, -11, -11, 36, 14, 0),
    "contempt": (0, 0, 5, -2, 10, 27, 0, 0),
}


def drawn_face(look, random):
    inner, outer, eye, left, right, width, gap, sneer = look + random.normal(0, 0.7, len(look))
    skin = int(random.integers(140, 200))
    face = np.full((192, 192), 60, np.uint8)

    def stroke(points, grey, thickness):
        cv2.polylines(face, [np.int32(points)], False, grey, thickness, cv2.LINE_AA)

    cv2.ellipse(face, ((96, 96), (156, 200), 0), skin, -1)
    for side in (-1, 1):
        x = 96 + 34 * side
        stroke([(x - 19 * side, 56 - inner), (x, 52 - (inner + outer) / 2)], 50, 6)
        stroke([(x, 52 - (inner + outer) / 2), (x + 21 * side, 57 - outer)], 50, 5)
        cv2.ellipse(face, ((x, 74), (32, 2 * abs(eye)), 0), 235, -1)
        cv2.ellipse(face, ((x, 74), (12, min(12, 2 * abs(eye))), 0), 25, -1)
        cv2.ellipse(face, ((x, 74), (32, 2 * abs(eye)), 0), 70, 1)
        stroke([(96 + 5 * side, 119 - sneer / 2), (96 + 12 * side, 116 - sneer / 2)], 70, 4)
        if sneer > 5:
            stroke([(96 + 10 * side, 96), (96 + 26 * side, 112), (96 + 33 * side, 138)], 95, 3)
            stroke([(96, 84), (96 + 12 * side, 90)], 95, 2)
    across = np.linspace(-1, 1, 21)
    upper = 146 - sneer - across**2 * np.where(across < 0, left, right)
    lower = upper + max(gap, 0) * np.sqrt(1 - across**2)
    lips = np.c_[96 + width * np.r_[across, across[::-1]], np.r_[upper, lower[::-1]]]
    cv2.fillPoly(face, [np.int32(lips)], 30 if gap > 20 else 230)
    stroke(lips, 75, 4)
    return cv2.GaussianBlur(face, (0, 0), 1.5)


def test_no_two_classes_are_swapped():
    """Drawings are not read as well as photos, but any other naming of the outputs fits worse."""
    random, recognizer = np.random.default_rng(0), mien.Recognizer()
    fits = []
    for look in LOOKS.values():
        drawings = [drawn_face(np.array(look), random) for _ in range(16)]
        found = recognizer.predict_batch(drawings, cropped=True)
        chances = [[face.probabilities[name] for name in LOOKS] for (face,) in found]
        fits.append(np.log(np.add(chances, 1e-6)).mean(axis=0))
    _, best_naming = linear_sum_assignment(np.array(fits), maximize=True)
    assert best_naming.tolist() == list(range(len(LOOKS)))
