"""Circular LBP and LPQ against independent references."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from samples import HEAD
from scipy.ndimage import map_coordinates
from skimage.feature import local_binary_pattern

import mien
from mien.descriptors import LPQ, CircularLBP, code_maps

IMAGE = HEAD[20:90, 30:91, 1]
IN_SCIKIT_IMAGE = {
    None: "default",
    "uniform": "nri_uniform",
    "rotation-invariant": "ror",
    "rotation-invariant-uniform": "uniform",
}


def ties(image, points, radius):
    """Where some point on the circle is as bright as the centre, so that rounding decides."""
    angles = 2 * np.pi * np.arange(points) / points
    offsets = radius * np.array([-np.sin(angles), np.cos(angles)])
    places = np.indices(image.shape)[:, None] + offsets[..., None, None]
    ring = map_coordinates(image.astype(float), places, order=1, mode="grid-constant")
    return (abs(ring - image) < 0.002).any(axis=0)


@pytest.mark.parametrize("mapping", IN_SCIKIT_IMAGE)
@pytest.mark.parametrize(
    ("points", "radius"), [(4, 1), (8, 1), (8, 2), (12, 1.5), (16, 2), (7, 3.2)]
)
def test_circular_lbp_equals_scikit_images_but_at_ties(points, radius, mapping):
    (ours,) = code_maps(IMAGE, "circular-lbp", points=points, radius=radius, mapping=mapping)
    theirs = local_binary_pattern(IMAGE, points, radius, IN_SCIKIT_IMAGE[mapping])
    clear = ~ties(IMAGE, points, radius)
    assert clear.mean() > 0.5 and np.array_equal(ours[clear], theirs[clear])


def test_circular_lbp_on_a_tiny_image_and_with_24_points():
    image = np.array([[0, 9, 0], [1, 5, 5], [0, 1, 0]], np.uint8)
    assert code_maps(image, "circular-lbp", points=4)[0, 1, 1] == 0b0011
    (ours,) = code_maps(IMAGE, "circular-lbp", points=24, radius=3, mapping="riu2")
    assert np.mean(ours == local_binary_pattern(IMAGE, 24, 3, "uniform")) > 0.98
    with pytest.raises(mien.MienError, match="24 points need the mapping"):
        code_maps(IMAGE, "circular-lbp", points=24)


@pytest.mark.parametrize("window", [3, 7])
def test_lpq_equals_the_fourier_transform_of_each_window(window):
    windows = sliding_window_view(np.pad(IMAGE, window // 2, "edge"), (window, window))
    # The paper's sum runs over f(x - y), with y counted from the window's centre.
    spectra = np.fft.fft2(np.fft.ifftshift(windows[..., ::-1, ::-1], axes=(2, 3)))
    four = spectra[..., [0, 1, 1, 1], [1, 0, 1, -1]]
    bits = np.stack([four.real, four.imag], axis=-1).reshape(*IMAGE.shape, 8) > 1e-6
    assert np.array_equal(code_maps(IMAGE, "lpq", window=window)[0], bits @ (1 << np.arange(8)))


@pytest.mark.parametrize("descriptor", [CircularLBP(8, 2.5, (3, 2), mapping="ri"), LPQ(5, (3, 2))])
def test_bands_of_cells_give_the_inner_products_of_the_whole(descriptor):
    images = np.array([IMAGE, IMAGE[::-1], IMAGE[:, ::-1]])
    features = descriptor.transform(images)
    blocks = [block for task in descriptor.blocks(images) for block in task()]
    assert np.allclose(sum(block @ block.T for block in blocks), features @ features.T, atol=1e-5)
