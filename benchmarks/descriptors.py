"""Descriptors and LDA, each on one thread beside its fastest peer."""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from itertools import starmap
from pathlib import Path

import cv2
import numpy as np
from measuring import Row, crops, one_thread, timed
from skimage import feature, filters, transform
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from mien.classifiers import LDASpace
from mien.descriptors import (
    GMRF,
    HOG,
    LPQ,
    PATTERNS,
    CircularLBP,
    Gabor,
    LocalPattern,
    MultiBlockLBP,
)
from mien.descriptors.gmrf import PAIRS, RINGS

LBPH = "OpenCV's LBPH"


def opencv_lbph(stack: np.ndarray, cells: int) -> None:
    recogniser = cv2.face.LBPHFaceRecognizer_create(1, 8, cells, cells)
    recogniser.train(list(stack), np.arange(len(stack)))


def skimage_lbp(image: np.ndarray) -> np.ndarray:
    cell = np.arange(len(image)) * 14 // len(image)
    codes = feature.local_binary_pattern(image, 8, 1).astype(int)
    return np.bincount(((cell[:, None] * 14 + cell) * 256 + codes).ravel(), minlength=14 * 14 * 256)


def skimage_multi_block(image: np.ndarray) -> np.ndarray:
    sums = transform.integral_image(np.pad(image, 7, "edge")).astype(np.float32)
    codes = [feature.multiblock_lbp(sums, y, x, 5, 5) for y, x in np.ndindex(image.shape)]
    return np.bincount(codes, minlength=256)


def opencv_gabor(image: np.ndarray, kernels: list[np.ndarray]) -> list[np.ndarray]:
    pixels = image / np.float32(255)
    return [cv2.magnitude(*(cv2.filter2D(pixels, -1, part) for part in pair)) for pair in kernels]


def gabor_kernels() -> list[np.ndarray]:
    """The real and the imaginary part of each filter."""
    bank = [(0.25 / 2 ** (scale / 2), np.pi * turn / 8) for scale, turn in np.ndindex(5, 8)]
    return [
        np.float32([kernel.real, kernel.imag]) for kernel in starmap(filters.gabor_kernel, bank)
    ]


def numpy_gmrf(image: np.ndarray, order: int) -> list[np.ndarray]:
    """Regressors are built once for the whole image, and lstsq is called for each block."""
    size, padded = len(image), np.pad(image.astype(float), 2, "edge")

    def at(y: int, x: int) -> np.ndarray:
        return padded[2 + y : 2 + y + size, 2 + x : 2 + x + size]

    regressors = [at(y, x) + at(-y, -x) for y, x in PAIRS[: 4 if order == 2 else 12]]
    for ring in RINGS[: 1 if order == 2 else 3]:
        for centre in (image, image.mean()):
            regressors.append(sum((at(*o) >= centre) * 2.0**k for k, o in enumerate(ring)))
    table, fits = np.dstack([*regressors, image]), []
    for side in (3, 4, 5, 6):
        for band in np.array_split(table, side):
            for block in np.array_split(band, side, axis=1):
                rows = block.reshape(-1, table.shape[2])
                rows = rows - rows.mean(axis=0)
                fits.append(np.linalg.lstsq(rows[:, :-1], rows[:, -1])[0])
    return fits


def ours(descriptor: object, stack: np.ndarray, repeats: int = 9) -> float:
    return timed(partial(descriptor.transform, stack), repeats, len(stack))


def run(arguments: Namespace, scratch: Path) -> Iterator[Row]:
    large, small, faces = crops(200, 256), crops(30_000, 48), crops(500, 64)
    with one_thread():
        lbp, task = ours(LocalPattern("lbp", 14), large), "LBP, 256x256, 14x14 cells"
        lbph = timed(partial(opencv_lbph, large[:50], 14), each=50)
        yield Row(task, lbp, LBPH, lbph)
        yield Row(
            f"{task}, one image a call", ours(LocalPattern("lbp", 14), large[:1], 99), LBPH, lbph
        )
        theirs = timed(partial(opencv_lbph, small[:1000], 6), each=1000)
        yield Row(
            "LBP, 30,000 of 48x48, 6x6 cells", ours(LocalPattern("lbp", 6), small, 3), LBPH, theirs
        )
        each = sorted((ours(LocalPattern(name, 14), large[:50], 3), name) for name in PATTERNS)
        yield Row("The median of the 46 patterns, 256x256", each[23][0], LBPH, lbph)
        yield Row(f"The slowest of them, {each[-1][1]}", each[-1][0], LBPH, lbph)
        for points, radius in ((8, 1), (16, 2)):
            circle = CircularLBP(points, radius, 14, mapping="uniform")
            theirs = timed(
                partial(feature.local_binary_pattern, large[0], points, radius, "nri_uniform")
            )
            task = f"Circular LBP, {points} points, uniform, 256x256"
            yield Row(task, ours(circle, large[:50]), "scikit-image's codes alone", theirs)
        yield Row("LPQ, 256x256", ours(LPQ(grid=14), large[:50]))
        engine = cv2.HOGDescriptor((64, 64), (16, 16), (8, 8), (8, 8), 9)
        theirs = timed(lambda: [engine.compute(face) for face in faces], each=len(faces))
        yield Row("HOG, 64x64", ours(HOG(), faces), "OpenCV, which mien calls", theirs)
        theirs = timed(partial(skimage_multi_block, faces[0]))
        yield Row(
            "MB-LBPUH, 64x64, scale 5",
            ours(MultiBlockLBP(5), faces),
            "scikit-image at each pixel",
            theirs,
        )
        yield Row("MB-LBPUH, 64x64, scale 15", ours(MultiBlockLBP(15), faces))
        theirs = timed(partial(opencv_gabor, faces[0], gabor_kernels()))
        yield Row("Gabor, 64x64, 5 x 8", ours(Gabor(), faces[:30]), "`cv2.filter2D`", theirs)
        stack = crops(100, 128)
        for order in (2, 5):
            theirs = timed(partial(numpy_gmrf, stack[0], order), 15)
            task = f"Improved GMRF, order {order}, 128x128, grids 9-36"
            yield Row(task, ours(GMRF(order), stack), "NumPy lstsq for each block", theirs)
        X = np.hstack([MultiBlockLBP().transform(faces), HOG().transform(faces)])
        y, peer = np.arange(len(X)) % 7, LinearDiscriminantAnalysis("eigen", shrinkage=0.5)
        mine, theirs = (timed(partial(lda.fit, X, y), 3) for lda in (LDASpace(), peer))
        yield Row("Fit an LDA space, 500 x 2,020", mine, "scikit-learn with shrinkage", theirs)
    for count in (200, 5000):
        many = np.tile(large, (count // len(large), 1, 1))
        pair = [LocalPattern("lbp", 14, n_jobs=jobs) for jobs in (1, 2)]
        one, two = np.min([[ours(each, many, 1) for each in pair] for _ in range(11)], axis=0)
        yield Row(f"LBP, {count:,} of 256x256, two threads", two, "one thread", one)
