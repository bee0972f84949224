"""Tune the expression network to read a face in any light, and to know real covers.

It is its own teacher: in poor light, it learns to give the answers that it gave in good light.
"""

import tomllib
from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path
from typing import Self

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from mien.faces.crops import INNER_FACE
from mien.faces.geometry import Window, cut
from mien.files.resumable import fingerprint
from training.augment import harsh_light, jitter, relight
from training.covers import Covers
from training.examples import CROP_SIZE, Examples, view_of
from training.expression import ExpressionNetwork, obstacle_loss, obstruct
from training.labels import LabelledFace, load_ferplus, load_labels
from training.landmarks import MISTAKE_SIZE
from training.photos import SURE_SCORE, Photos, pick
from training.trainer import Batch, Recipe, Run, load_trained, train, tuning_optimisers
from training.warm_start import stored_by, warm_start

RECIPE = Recipe("robustness", steps=5000, batch_size=64, rate=1.5e-4, weight_decay=0.01)
REAL_COVERS = tomllib.loads(Path(__file__).with_name("real_covers.toml").read_text())
NO_FACE_SHARE, REAL_COVER_SHARE, REAL_HEAD_SHARE = 0.04, 0.08, 0.14
RELIT_SHARE, HARSH_SHARE, DIM_SHARE = 0.4, 0.27, 0.18
# A dim face is lost below the first of these ratios of signal to noise, and clear above the second.
LOST_RATIO, CLEAR_RATIO = 1.1, 2.0
_FACE_IN_CROP = Window((CROP_SIZE - 1) / 2 * (1 + 1j), 1.05 * CROP_SIZE)


class HardCases:
    """Faces in good light, as "clear", and the same in poor light, as "grey"."""

    def __init__(self, run: Run) -> None:
        photos, fer = Photos(run.data, run.work), load_ferplus(run.data, "train")
        self._examples, self._covers = Examples(run.data, run.work), Covers(photos, run.seed)
        self._examples.chances[np.isin(self._examples.rows, REAL_COVERS["ferplus"])] = 0
        self._examples.chances /= self._examples.chances.sum()
        crops = load_labels(run.work, "ferplus")
        rows = [row for row in REAL_COVERS["ferplus"] if not fer["held_out"][row]]
        self._covered = [crops.face(row, fer["images"][row]) for row in rows]
        self._heads = []
        for name, face in _real_heads(run):
            if name in REAL_COVERS["fairface"]:
                self._covered += 3 * [face]
            elif face.margin > 0.45:
                self._heads.append(face)
        if not (mistakes := sorted(run.work.glob("landmarks*-mistakes.npy"))):
            raise SystemExit("Run the step 'landmarks' first: its false faces are needed here.")
        self._mistakes = np.load(mistakes[-1], mmap_mode="r")

    def draw(self, count: int, random: np.random.Generator) -> Batch:
        cases = [self._case(random) for _ in range(count)]
        clear, obstacles = map(np.array, zip(*cases, strict=True))
        is_relit = random.random((count, 1, 1)) < RELIT_SHARE
        grey = np.where(is_relit, relight(clear, random), clear)
        for crop, labels in zip(grey, obstacles, strict=True):
            if random.random() < HARSH_SHARE:
                crop[:] = harsh_light(crop, _FACE_IN_CROP, random)
            elif random.random() < DIM_SHARE and (ratio := _dim(crop, random)) < CLEAR_RATIO:
                labels[:] = np.nan, 1 if ratio < LOST_RATIO else np.nan
        return {"grey": grey, "clear": clear, "obstacles": obstacles}

    def _case(self, random: np.random.Generator) -> tuple[np.ndarray, tuple[float, float]]:
        """A crop, and whether it is covered and blurred. What is no face counts as covered."""
        kind = random.random()
        if kind < NO_FACE_SHARE:
            middle = Window((MISTAKE_SIZE - 1) / 2 * (1 + 1j), 0.9 * CROP_SIZE)
            mistake = np.array(self._mistakes[random.integers(len(self._mistakes))])
            return cut(mistake, jitter(middle, random, 0.04, 0.1, 12), CROP_SIZE), (1, np.nan)
        if kind < NO_FACE_SHARE + REAL_COVER_SHARE:
            return view_of(pick(self._covered, random), random).crop, (1, np.nan)
        is_real_head = random.random() < REAL_HEAD_SHARE
        if is_real_head:
            view = view_of(pick(self._heads, random), random)
        else:
            view = self._examples.view(self._examples.choose(1, random)[0], random)
        covered, blurred = obstruct(view.crop, view.landmarks, self._covers, random)
        # Many of the real heads are out of focus.
        return view.crop, (covered, np.nan if is_real_head else blurred)


def _real_heads(run: Run) -> Iterator[tuple[str, LabelledFace]]:
    """Each face that YuNet is sure of, under its name in the list of real covers."""
    labels = load_labels(run.work, "fairface")
    for index, path in enumerate(sorted((run.data / "fairface").glob("*.jpg"))):
        picture = np.asarray(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE))
        for place, row in enumerate(np.flatnonzero(labels.picture == index).tolist()):
            if labels.score[row] > SURE_SCORE:
                yield f"{fingerprint(path):.8}/{place}", labels.face(row, picture)


def _dim(crop: np.ndarray, random: np.random.Generator) -> float:
    """Underexpose a crop, in place, with grain. Gives the ratio of its face's signal to noise."""
    signal = crop * np.exp(random.uniform(np.log(0.02), np.log(0.3)))
    grain = cv2.GaussianBlur(random.normal(size=crop.shape), (0, 0), random.uniform(0.2, 1))
    crop[:] = np.rint(signal + grain / grain.std() * 4 * random.random() ** 2).clip(0, 255)
    return signal[INNER_FACE].std() / ((crop - signal)[INNER_FACE].std() + 1e-6)


class Student(ExpressionNetwork):
    """Gives its maps too, since users' models are trained on those."""

    def forward(self, grey: Tensor) -> dict[str, Tensor]:
        early, late = self.maps(grey)
        return self.heads(late) | {"early": functional.avg_pool2d(early, 2), "late": late}

    def train(self, mode: bool = True) -> Self:
        """Batch norm keeps its statistics, so that the student starts out as its teacher."""
        return super().train(False)


def _load_exported(network: ExpressionNetwork, path: Path, grey: np.ndarray) -> None:
    warm_start(network, path, grey)
    weight, bias = stored_by(path, "head")
    network.head.weight.data[: len(bias)] = weight.flatten(1)
    network.head.bias.data[: len(bias)] = bias
    for values, stored in zip(
        network.norm.state_dict().values(), stored_by(path, "norm"), strict=False
    ):
        values.copy_(stored)


def _losses(
    found: dict[str, Tensor], taught: dict[str, Tensor], obstacles: Tensor
) -> dict[str, Tensor]:
    def divergence(head: str) -> Tensor:
        # Softened, since a person's rest is judged by the unlikely classes too.
        logs = [(outputs[head] / 2).log_softmax(1) for outputs in (found, taught)]
        return 4 * functional.kl_div(logs[0], logs[1], reduction="batchmean", log_target=True)

    def distance(head: str) -> Tensor:
        spread = taught[head].std()
        return functional.smooth_l1_loss(found[head] / spread, taught[head] / spread, beta=0.2)

    return {
        "expression": divergence("votes") + 0.5 * divergence("fer2013"),
        "actions": 2 * distance("actions") + distance("pose"),
        "maps": distance("early") + distance("late"),
        "obstacles": 1.5 * obstacle_loss(found["obstacles"], obstacles),
    }


def main(run: Run) -> None:
    """Tune the trained expression network, or the exported one that the run starts from."""
    cases, student = HardCases(run), Student()
    if run.start_from:
        _load_exported(student, run.start_from, cases.draw(256, np.random.default_rng(0))["clear"])
    else:
        load_trained(student, "expression", run)
    teacher = deepcopy(student).eval().requires_grad_(False).to(run.device)
    teacher.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def loss(outputs: dict[str, Tensor], targets: dict[str, Tensor]) -> dict[str, Tensor]:
        found = {name: values.float() for name, values in outputs.items()}
        return _losses(found, teacher(targets["clear"]), targets["obstacles"])

    train(student, RECIPE, run, cases.draw, loss, tuning_optimisers)
