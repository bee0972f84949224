"""Find the ways in which all heads' histograms vary most, which the tracker then leaves out."""

from collections.abc import Iterator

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
from training.augment import relight
from training.photos import Photos
from training.trainer import Run

SHARED_DIRECTIONS = 64
SMALLEST_HEAD = 60


def _heads(run: Run) -> Iterator[Face]:
    """Real and generated heads at many sizes, in many lights, and mirrored."""
    photos, random = Photos(run.data, run.work), np.random.default_rng(run.seed)
    for face in photos.head_faces + photos.portrait_faces:
        if face.window.width < SMALLEST_HEAD:
            continue
        side = int(np.exp(random.uniform(np.log(40), np.log(140))))
        around = Window(face.window.centre, 2 * face.window.across)
        picture = cut(face.picture, around, 2 * side)
        for each in (picture, relight(picture[None, :, ::-1], random, 0.5)[0]):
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
