"""Find the ways in which all heads' histograms vary most, which the tracker then leaves out."""

from collections.abc import Iterator

import cv2
import numpy as np
from sklearn.linear_model import Ridge
from sklearn.utils.extmath import randomized_svd

from mien.descriptors.histograms import uniform_bins
from mien.faces import Face
from mien.faces.face import Box
from mien.faces.geometry import Window, cut
from mien.faces.landmarks import faces_in_boxes
from mien.faces.looks import histograms
from mien.measurements import FaceBatch
from mien.media.images import read_grey
from training.augment import blur, relight
from training.photos import Photos, soft_edge
from training.trainer import Run

SHARED_DIRECTIONS = 64
SMALLEST_HEAD = 60


def _on_a_plain_ground(picture: np.ndarray, random: np.random.Generator) -> np.ndarray:
    head = soft_edge(len(picture), 2)
    narrower = cv2.resize(head, None, fx=random.uniform(0.6, 0.8), fy=random.uniform(0.8, 1))
    spare = len(picture) - np.array(narrower.shape)
    mask = np.pad(narrower, [(each // 2, each - each // 2) for each in spare])
    return (picture * mask + random.integers(256) * (1 - mask)).astype(np.uint8)


def _filmed(picture: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """As some camera would show it. Two heads must not seem alike for sharing one."""
    if random.random() < 0.4:
        picture = _on_a_plain_ground(picture, random)
    if random.random() < 0.5:
        picture = blur(picture, len(picture) * random.uniform(0.003, 0.03), random)
    if random.random() < 0.5:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(20, 90))]
        picture = read_grey(cv2.imencode(".jpg", picture, quality)[1].tobytes())
    return picture


def _heads(run: Run) -> Iterator[Face]:
    """Real and generated heads at many sizes, in many lights, and by many cameras."""
    photos, random = Photos(run.data, run.work), np.random.default_rng(run.seed)
    for face in photos.head_faces + photos.portrait_faces:
        if face.window.width < SMALLEST_HEAD:
            continue
        side = int(np.exp(random.uniform(np.log(40), np.log(200))))
        around = Window(face.window.centre, 2 * face.window.across)
        picture = cut(face.picture, around, 2 * side)
        relit = relight(picture[None, :, ::-1], random, 0.5)[0]
        for each in (_filmed(picture, random), relit):
            yield from faces_in_boxes([(each, Box(side // 2, side // 2, side, side))])


def main(run: Run) -> None:
    """Write looks.npz to WORK/networks. The package's own networks fit and pose the heads."""
    faces, bins = list(_heads(run)), uniform_bins().astype(np.uint8)
    values = np.array([histograms(face, bins) for face in faces])
    mean, yaws = values.mean(axis=0), FaceBatch(faces).run_network().outputs["pose"][:, 0]
    weights = {
        "mean": mean,
        "shared": randomized_svd(values - mean, SHARED_DIRECTIONS, random_state=run.seed)[2],
        "turn": Ridge(3000).fit(values - mean, yaws / 45).coef_,
    }
    (run.work / "networks").mkdir(exist_ok=True)
    halved = {name: array.astype(np.float16) for name, array in weights.items()}
    np.savez(run.work / "networks/looks.npz", bins=bins, **halved)
