"""Each of the other descriptors against a slow literal version, or a library's."""

import numpy as np
import pytest
from samples import PHOTO
from scipy import ndimage
from skimage.feature import hog, multiblock_lbp
from skimage.filters import gabor
from skimage.transform import integral_image
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from mien import MienError
from mien.classifiers import SVM
from mien.descriptors import (
    GMRF,
    HOG,
    MSFLBP,
    SAAE,
    Embedding,
    Gabor,
    LocalPattern,
    MultiBlockLBP,
    code_maps,
)
from mien.descriptors.gmrf import PAIRS, RINGS
from mien.descriptors.msflbp import UNSHARP

FACE = np.ascontiguousarray(PHOTO[60:188:2, 160:288:2, 1])
NOISE = np.random.default_rng(0).integers(0, 256, (9, 64, 64), np.uint8)
MIXED = np.uint8(
    [
        [(37 * r * r + 59 * k * k + 23 * r * k + 11 * r + 7 * k) % 256 for k in range(9)]
        for r in range(9)
    ]
)


@pytest.mark.parametrize(
    "descriptor",
    [LocalPattern(), HOG(), Gabor(2, 2), MultiBlockLBP(), MSFLBP(), GMRF(5), SAAE(), Embedding()],
)
def test_the_same_features_alone_in_a_batch_and_on_any_threads(descriptor):
    crops = NOISE[:, :48, :48]
    batch = clone(descriptor).set_params(n_jobs=3).fit_transform(crops)
    assert batch.dtype == np.float32 and batch.shape == (9, descriptor.length((48, 48)))
    assert np.array_equal(batch[4], clone(descriptor).set_params(n_jobs=1).transform(crops[4:5])[0])
    assert np.array_equal(batch, descriptor.transform(crops / 255))
    assert descriptor.transform(crops[:0]).shape == (0, batch.shape[1])
    with pytest.raises(MienError, match="stack of grey images"):
        descriptor.transform(crops[0])


def test_descriptors_and_classifiers_work_in_a_grid_search(data):
    from mien.media.images import read_grey

    stack = np.array([read_grey(example.image) for example in data.examples])
    grid = {"localpattern__name": ["lbp", "ltp"], "svm__C": [1.0, None]}
    search = GridSearchCV(make_pipeline(LocalPattern(grid=(2, 2)), SVM()), grid, cv=3)
    assert search.fit(stack, data.labels).best_score_ > 0.9


@pytest.mark.parametrize("scale", [1, 3, 7, 15])
def test_multi_block_lbp_agrees_with_scikit_image(scale):
    margin = 3 * scale // 2
    sums = integral_image(np.pad(FACE[:20, :24], margin, "edge"))
    theirs = [[multiblock_lbp(sums, r, c, scale, scale) for c in range(24)] for r in range(20)]
    ours = MultiBlockLBP(scale).code_maps(FACE[:20, :24])[0]
    assert np.array_equal(sum((ours >> bit & 1) << (7 - bit) for bit in range(8)), theirs)


def test_gabor_agrees_with_scikit_image():
    ours = Gabor().transform([FACE]).reshape(5, 8, 64, 64)
    for scale, direction in ((0, 0), (2, 3), (4, 6)):
        theirs = np.hypot(
            *gabor(FACE / 255, 0.25 / 2 ** (scale / 2), np.pi * direction / 8, n_stds=5)
        )
        assert np.abs(ours[scale, direction] - theirs).max() < 0.03 * theirs.max()


def test_hog_agrees_with_scikit_image():
    ours = HOG().transform([FACE]).reshape(7, 7, 2, 2, 9).transpose(1, 0, 3, 2, 4)
    theirs = hog(FACE, 9, (8, 8), (2, 2))
    # OpenCV also interpolates between cells and bins.
    assert np.corrcoef(ours.ravel(), theirs)[0, 1] > 0.7


def test_msflbp():
    plain = {"sharpen": False, "mapping": None}
    assert MSFLBP(kernels="sobel", **plain).code_maps(MIXED)[0, 4, 4] == 176
    padded, wide = np.pad(FACE, 2, "edge"), 0
    for bit, (y, x) in enumerate(2 * RINGS[0] + 2):
        wide |= (padded[y : y + 64, x : x + 64] >= FACE) << bit
    assert np.array_equal(MSFLBP(kernels="lbp", **plain).code_maps(FACE), code_maps(FACE) & wide)
    sharp = np.uint8(np.rint(ndimage.correlate(FACE * 1.0, UNSHARP, mode="nearest")).clip(0, 255))
    assert np.array_equal(MSFLBP().code_maps(FACE), MSFLBP(sharpen=False).code_maps(sharp))
    with pytest.raises(MienError, match="3x3 and a 5x5"):
        MSFLBP(kernels=[np.eye(3), np.eye(3)]).fit([FACE])


def literal_gmrf(image, order, side, improved):
    padded, (height, width) = np.pad(image.astype(float), 2, "edge"), image.shape

    def at(y, x):
        return padded[2 + y : 2 + y + height, 2 + x : 2 + x + width]

    regressors = [at(y, x) + at(-y, -x) for y, x in PAIRS[: 4 if order == 2 else 12]]
    for ring in RINGS[: improved * (1 if order == 2 else 3)]:
        for centre in (image, image.mean()):
            regressors.append(sum((at(y, x) >= centre) * 2.0**k for k, (y, x) in enumerate(ring)))
    table = np.dstack([*regressors, image])
    for r, c in np.ndindex(side, side):
        block = table[
            r * height // side : (r + 1) * height // side,
            c * width // side : (c + 1) * width // side,
        ]
        block = (block - block.mean(axis=(0, 1))).reshape(-1, table.shape[2])
        yield from np.linalg.lstsq(block[:, :-1], block[:, -1])[0]


@pytest.mark.parametrize("order", [2, 5])
@pytest.mark.parametrize("improved", [False, True])
def test_gmrf_agrees_with_least_squares_on_each_block(order, improved):
    image = FACE[:, :59]
    theirs = [value for side in (1, 3, 4) for value in literal_gmrf(image, order, side, improved)]
    assert np.allclose(
        GMRF(order, (1, 9, 16), improved=improved).transform([image])[0], theirs, atol=1e-4
    )


def test_gmrf_recovers_a_known_field():
    weights, (v, u) = [0.25, 0.1, 0.05, -0.05], 2 * np.pi * np.mgrid[:256, :256] / 256
    precision = 1 - 2 * sum(
        w * np.cos(y * v + x * u) for w, (y, x) in zip(weights, PAIRS, strict=False)
    )
    field = np.fft.ifft2(
        np.fft.fft2(np.random.default_rng(0).normal(size=v.shape)) / np.sqrt(precision)
    ).real
    found = GMRF(2, 1, improved=False).transform([np.uint8(np.rint(128 + 20 * field))])[0]
    assert np.allclose(found, weights, atol=0.015)


def test_gmrf_is_finite_on_flat_blocks():
    assert not GMRF(5, (1, 64)).transform(np.full((1, 16, 16), 200, np.uint8)).any()
    assert np.isfinite(GMRF(5, 64).transform(NOISE[:, :8, :8])).all()


@pytest.mark.parametrize("sectors", [1, 4, 15])
def test_saae_agrees_with_a_literal_version(sectors):
    y, x = np.mgrid[:40, :60]
    mask = ((x - 29.3) / 22) ** 2 + ((y - 18.4 - x / 20) / 9) ** 2 < 1
    ys, xs = np.nonzero(mask & ~ndimage.binary_erosion(mask))
    sector = np.degrees(np.arctan2(ys - ys.mean(), xs - xs.mean())) % 360 // (360 / sectors)
    shares = [
        abs(xs - xs.mean())[sector == k] / abs(xs - xs.mean())[sector == k].sum()
        for k in range(sectors)
    ]
    found = SAAE(sectors).transform(np.uint8([mask, 0 * mask]))
    assert np.allclose(found[0], [-(p * np.log2(p)).sum() for p in shares], atol=1e-5)
    assert not found[1].any()
