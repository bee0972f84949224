"""The network that confirms a face, says which way up it lies, and finds its eyes and lips.

The detector must be trained first: its mistakes are this network's negative examples. A second
round of training dwells on those mistakes that the first round's network makes too.
"""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from mien.faces.geometry import Window, cut
from mien.faces.landmarks import CROP_SIZE
from mien.faces.proposals import SMALLEST_SIDE, propose
from mien.networks import Network
from training.augment import blur, darken, harsh_light, jitter, relight
from training.covers import Covers
from training.heads import Heads
from training.labels import OUTER_LIPS
from training.layers import convolution, standardise
from training.onnx_files import export, network_path
from training.photos import Photos, pick
from training.trainer import Batch, Recipe, Run, convolution_optimisers, train, tuning_optimisers
from training.warm_start import warm_start

STRIDE = 4
SIDEWAYS_SHARE, HARSH_SHARE = 0.12, 0.1
MISTAKES_PER_STEP, MISTAKE_SIZE, MISTAKE_LOGIT = 5, 64, -3.0
# The classes of the `logits`: no face, then a face at each number of clockwise quarter turns.
NOT_A_FACE, UPRIGHT = 0, 1
_WHOLE_CROP = Window((CROP_SIZE - 1) / 2 * (1 + 1j), CROP_SIZE)


class Round(NamedTuple):
    """A round of training: its recipe, and the shares of faces and of covered or blurred ones."""

    recipe: Recipe
    face_share: float
    obstructed_share: float


ROUNDS = (
    Round(Recipe("landmarks-1", 18_000, batch_size=80, rate=2.5e-3, weight_decay=0.05), 0.65, 0.2),
    Round(Recipe("landmarks-2", 11_000, batch_size=80, rate=1.5e-3, weight_decay=0.05), 0.55, 0.1),
)


TUNING = Round(Recipe("landmarks", 30_000, batch_size=80, rate=6e-4, weight_decay=0.05), 0.55, 0.12)


class LandmarkNetwork(nn.Module):
    """Gives the logits of five classes, (4, 2) landmarks, and each pixel's logit of being lip."""

    cells: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(
            convolution(1, 32, 2, size=5), convolution(32, 64, 2), convolution(64, 64)
        )
        self.middle = nn.Sequential(convolution(64, 96, 2), convolution(96, 96))
        self.coarse = nn.Sequential(convolution(96, 160, 2), convolution(160, 160))
        self.class_head = nn.Conv2d(160, 5, 3)
        self.lift_coarse = convolution(160, 96, size=1)
        self.lift_middle = convolution(96, 64)
        self.blend = convolution(64, 32)
        self.map_head = nn.Conv2d(32, 4 + 8 + STRIDE**2, 1)
        steps = torch.arange(0.0, CROP_SIZE, STRIDE)
        cells = torch.stack(torch.meshgrid(steps, steps, indexing="xy")).flatten(1)
        self.register_buffer("cells", cells, persistent=False)

    def forward(self, grey: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        fine = self.fine(standardise(grey))
        middle = self.middle(fine)
        coarse = self.coarse(middle)
        middle = middle + functional.interpolate(self.lift_coarse(coarse), scale_factor=2)
        fine = fine + functional.interpolate(self.lift_middle(middle), scale_factor=2)
        heat, offsets, lips = (
            self.map_head(self.blend(fine)).float().split([4, 8, STRIDE**2], dim=1)
        )
        # Each cell says where a landmark is, and the heat map says which cells to believe.
        guesses = self.cells + STRIDE * offsets.reshape(-1, 4, *self.cells.shape)
        landmarks = (heat.flatten(2).softmax(2)[:, :, None] * guesses).sum(3)
        logits = self.class_head(coarse).float().flatten(1)
        return logits, landmarks, functional.pixel_shuffle(lips, STRIDE)[:, 0]


class Example(NamedTuple):
    """A crop and its targets, with how much its landmarks and its lips count."""

    grey: np.ndarray
    kind: int = NOT_A_FACE
    landmarks: np.ndarray = np.zeros((4, 2))
    landmark_weight: float = 0
    lips: np.ndarray = np.zeros((CROP_SIZE, CROP_SIZE), np.uint8)
    lip_weight: float = 0


def _mistakes_in_a_scene(
    photos: Photos, detector: Network, random: np.random.Generator
) -> np.ndarray:
    """What the detector takes for faces where there are none, with a margin around each."""
    picture, faces = photos.backdrop(256, random)
    if not faces or random.random() < 0.3:
        photos.scatter_objects(picture, random.poisson(0.6), random)
    picture = relight(picture[None], random)[0]
    crops = [
        cut(picture, Window(window.centre, window.across * MISTAKE_SIZE / CROP_SIZE), MISTAKE_SIZE)
        for window, _ in propose(
            picture, random.uniform(1, 2) * SMALLEST_SIDE, MISTAKE_LOGIT, detector
        )
        if not any(_coincide(window, face.window) for face in faces)
    ]
    return np.array(crops, np.uint8).reshape(-1, MISTAKE_SIZE, MISTAKE_SIZE)


def mine_mistakes(photos: Photos, recipe: Recipe, run: Run, judge: Network | None) -> np.ndarray:
    """The detector's mistakes. Those that a `judge` rejects with ease are seldom kept."""
    path = run.work / f"{recipe.name}-mistakes.npy"
    if path.exists():
        return np.load(path)
    detector = Network(network_path(run, "detector").read_bytes())
    random, kept = np.random.default_rng([run.seed, recipe.steps]), list[np.ndarray]()
    margin = (MISTAKE_SIZE - CROP_SIZE) // 2
    while len(kept) < MISTAKES_PER_STEP * (run.steps or recipe.steps):
        crops = _mistakes_in_a_scene(photos, detector, random)
        if judge and len(crops):
            (logits,) = judge(crops[:, margin:-margin, margin:-margin], "logits")
            lead = logits[:, UPRIGHT:].max(axis=1) - logits[:, NOT_A_FACE]
            crops = crops[random.random(len(crops)) < np.exp(lead / 2 + 1.5).clip(0.1)]
        kept.extend(crops)
    np.save(path, kept)
    return np.array(kept)


def _coincide(window: Window, face: Window) -> bool:
    near = abs(window.centre - face.centre) < 0.5 * face.width
    return near and 0.5 < window.width / face.width < 2


def _framed(window: Window, random: np.random.Generator) -> Window:
    """A window as the detector would give it, or as a first pass of this network would."""
    if random.random() < 0.5:
        return jitter(window, random, 0.07, 0.15, 20, stretch=0.1)
    return jitter(window, random, 0.025, 0.05, 5, stretch=0.1)


def _lip_mask(outline: np.ndarray) -> np.ndarray:
    """The share of each pixel, from 0 to 255, that lies inside an outline in a crop."""
    fine = np.zeros((4 * CROP_SIZE, 4 * CROP_SIZE), np.uint8)
    points = np.stack([outline.real, outline.imag], axis=1) * 4 + 1.5
    cv2.fillPoly(fine, [np.rint(points).astype(np.int32)], 255)
    return cv2.resize(fine, (CROP_SIZE, CROP_SIZE), interpolation=cv2.INTER_AREA)


@dataclass(frozen=True)
class Examples:
    """The faces and the non-faces of one round."""

    _round: Round
    _heads: Heads
    _covers: Covers
    _mistakes: np.ndarray

    def draw(self, count: int, random: np.random.Generator) -> Batch:
        examples = [
            self._face(random) if index < self._round.face_share * count else self._other(random)
            for index in range(count)
        ]
        batch = dict(zip(Example._fields, map(np.array, zip(*examples, strict=True)), strict=True))
        for crop in batch["grey"]:
            if random.random() < HARSH_SHARE:
                crop[:] = harsh_light(crop, _WHOLE_CROP, random)
            if random.random() < self._round.obstructed_share:
                crop[:] = blur(crop, random.uniform(0.6, 1.65) ** 2, random)
        batch["grey"] = relight(batch["grey"], random)
        darken(batch["grey"], random, 0.08)
        return batch

    def _face(self, random: np.random.Generator) -> Example:
        face = self._heads.face(random)
        turns = int(random.integers(1, 4)) if random.random() < SIDEWAYS_SHARE else 0
        window = _framed(Window(face.window.centre, face.window.across / 1j**turns), random)
        face = face.seen_in(cut(face.picture, window, CROP_SIZE), window)
        if random.random() < 0.5:
            face, turns = face.mirrored(), -turns % 4
        lips_show = face.has_mesh
        if random.random() < self._round.obstructed_share:
            lips_show &= self._covers.draw(face.picture, face.landmarks, random).mouth == 0
        if turns:
            return Example(face.picture, UPRIGHT + turns)
        landmarks = np.stack([face.landmarks.real, face.landmarks.imag], axis=1)
        example = Example(face.picture, UPRIGHT, landmarks, 1 if face.has_mesh else 0.3)
        if lips_show:
            return example._replace(lips=_lip_mask(face.mesh[OUTER_LIPS]), lip_weight=1)
        return example

    def _other(self, random: np.random.Generator) -> Example:
        decoy = pick(self._heads.decoys, random)
        decoy_window = _framed(decoy.window, random)
        if random.random() < 0.12:
            crop = cut(decoy.picture, decoy_window, CROP_SIZE)
        else:
            turns = random.integers(4) if random.random() < SIDEWAYS_SHARE else 0
            middle = Window((MISTAKE_SIZE - 1) / 2 * (1 + 1j), CROP_SIZE * 1j**turns)
            mistake = self._mistakes[random.integers(len(self._mistakes))]
            crop = cut(mistake, jitter(middle, random, 0.035, 0.09, 10, stretch=0.1), CROP_SIZE)
        # A cover must not be taken for a sign of a face.
        if random.random() < self._round.obstructed_share / 2:
            self._covers.draw(crop, decoy_window.to_crop(decoy.landmarks, CROP_SIZE), random)
        return Example(crop[:, ::-1] if random.random() < 0.5 else crop)


def _loss(outputs: tuple[Tensor, ...], targets: dict[str, Tensor]) -> dict[str, Tensor]:
    logits, landmarks, lips = outputs
    distances = ((landmarks - targets["landmarks"]).square().sum(2) + 0.01).sqrt().mean(1)
    lip_errors = functional.binary_cross_entropy_with_logits(
        lips, targets["lips"] / 255, reduction="none"
    )
    return {
        "kind": 3 * functional.cross_entropy(logits, targets["kind"].long()),
        "landmarks": (distances * targets["landmark_weight"]).mean(),
        "lips": 15 * (lip_errors.mean((1, 2)) * targets["lip_weight"]).mean(),
    }


def main(run: Run) -> None:
    """Train the landmark network, and write it to WORK/networks."""
    photos, network = Photos(run.data, run.work), LandmarkNetwork()
    heads, covers = Heads(photos, run), Covers(photos, run.seed)
    rounds: tuple[Round, ...] = (TUNING,) if run.start_from else ROUNDS
    optimisers = tuning_optimisers if run.start_from else convolution_optimisers
    judge = Network(run.start_from.read_bytes()) if run.start_from else None
    for each in rounds:
        examples = Examples(each, heads, covers, mine_mistakes(photos, each.recipe, run, judge))
        random, path = np.random.default_rng(run.seed), network_path(run, "landmarks")
        if run.start_from:
            grey = examples.draw(512, random)["grey"]
            warm_start(network, run.start_from, grey, ["class_head", "map_head"])
        if not train(network, each.recipe, run, examples.draw, _loss, optimisers):
            return
        samples = [examples.draw(16, random)["grey"] for _ in range(40)]
        export(network, path, ["logits", "landmarks", "lips"], samples)
        judge = Network(path.read_bytes())
