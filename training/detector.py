"""The network that proposes faces, trained on scenes made up of faces pasted on photos."""

import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from mien.faces.geometry import Window, cut
from mien.faces.proposals import LARGEST_SIDE, STRIDE, TYPICAL_SIDE
from training.augment import blur, darken, harsh_light, jitter, relight
from training.covers import Covers
from training.heads import Heads
from training.layers import convolution
from training.onnx_files import export, network_path
from training.photos import MarkedFace, Photos, paste, pick, soft_edge
from training.trainer import Batch, Recipe, Run, train, tuning_optimisers
from training.warm_start import warm_start

RECIPE = Recipe("detector", steps=66_000, batch_size=24, rate=3e-3, weight_decay=0.05)
TUNING = Recipe("detector", steps=30_000, batch_size=24, rate=1e-3, weight_decay=0.03)
CANVAS = 128
SMALLEST, LARGEST = 15, LARGEST_SIDE
BLOCK = 4
DECOY_SHARE, COVERED_SHARE, BLURRED_SHARE, SIDEWAYS_SHARE = 0.22, 0.15, 0.15, 0.1
HARSH_SHARE = 0.12
_CELLS = np.arange(0, CANVAS, STRIDE) + 1j * np.arange(0, CANVAS, STRIDE)[:, None]


class DetectorNetwork(nn.Module):
    """For every eighth pixel: the logit of a face, its offset in cells, and its log size."""

    def __init__(self) -> None:
        super().__init__()
        self.trunk = nn.Sequential(
            convolution(BLOCK**2, 32),
            convolution(32, 48, stride=2),
            convolution(48, 48),
            convolution(48, 48),
            convolution(48, 64, size=1),
        )
        self.head = nn.Linear(64, 4)
        nn.init.constant_(self.head.get_parameter("bias")[:1], -4)

    def forward(self, grey: Tensor) -> Tensor:
        # Blocks of pixels become channels, since integer convolutions are slow on one channel.
        count, height, width = grey.shape
        blocks = grey.reshape(count, height // BLOCK, BLOCK, width // BLOCK, BLOCK).transpose(2, 3)
        channels = blocks.reshape(count, height // BLOCK, width // BLOCK, BLOCK**2)
        maps = self.trunk(channels.permute(0, 3, 1, 2).float() - 128)
        # Integer convolutions run with the channels last, so this permutation costs nothing.
        return self.head(maps.permute(0, 2, 3, 1))


class Scenes:
    """Makes up scenes, and marks the faces in them."""

    def __init__(self, run: Run) -> None:
        self.photos = Photos(run.data, run.work)
        self.heads = Heads(self.photos, run)
        self.covers = Covers(self.photos, run.seed)

    def draw(self, count: int, random: np.random.Generator) -> Batch:
        canvases, faces = zip(*(self._compose(random) for _ in range(count)), strict=True)
        grey = relight(np.array(canvases), random)
        darken(grey, random, 0.08)
        return {"grey": grey, "maps": np.array([_target_maps(each) for each in faces])}

    def _compose(self, random: np.random.Generator) -> tuple[np.ndarray, list[MarkedFace]]:
        canvas, marked = self.photos.backdrop(CANVAS, random)
        middle = CANVAS / 2 * (1 + 1j)
        faces = [
            MarkedFace(window, sure and bool(abs(np.angle(window.across)) < 0.8))
            for window, sure in marked
            if abs(window.centre - middle) < CANVAS
        ]
        if not faces:
            if random.random() < 0.15:
                canvas = 255 - canvas
            self.photos.scatter_objects(canvas, random.poisson(0.8), random)
        taken = [face.window for face in faces]
        for _ in range(random.integers(2, 8)):
            side = np.exp(random.uniform(np.log(SMALLEST), np.log(LARGEST)))
            if random.random() < 0.04:
                side *= 2.6  # Too large for this level of the pyramid, so its parts are no faces.
            size = int(side * random.uniform(1.25, 2))
            left, top = random.integers(-size // 3, CANVAS - 2 * size // 3, 2)
            centre = complex(left, top) + (size - 1) / 2 * (1 + 1j)
            if any(abs(centre - other.centre) < 0.45 * (size + other.width) for other in taken):
                continue
            is_decoy = random.random() < DECOY_SHARE
            patch = self._patch(is_decoy, side, size, random)
            paste(canvas, patch, soft_edge(size, pick([2, 4], random)), left, top)
            taken.append(Window(centre, side))
            if not is_decoy:
                faces.append(MarkedFace(taken[-1], True))
        return canvas, faces

    def _patch(
        self, is_decoy: bool, side: float, size: int, random: np.random.Generator
    ) -> np.ndarray:
        """A square of `size` pixels around a face, or a decoy, of `side` pixels."""
        face = pick(self.heads.decoys, random) if is_decoy else self.heads.face(random)
        view = Window(face.window.centre, face.window.across * size / side)
        view = jitter(view, random, 0, 0, 19, stretch=0.08)
        patch = cut(face.picture, view, size)
        if random.random() < COVERED_SHARE:
            self.covers.draw(patch, view.to_crop(face.landmarks, size), random)
        if random.random() < HARSH_SHARE:
            patch = harsh_light(patch, view.window_in_crop(face.window, size), random)
        if random.random() < BLURRED_SHARE:
            patch = blur(patch, side * random.uniform(0.02, 0.05), random)
        if random.random() < SIDEWAYS_SHARE:
            patch = np.rot90(patch, int(random.integers(1, 4)))
        if random.random() < 0.5:
            patch = patch[:, ::-1]
        contrast = random.uniform(0.2, 1.1)
        return (patch * contrast + random.uniform(0, 0.7) * 255 * (1 - contrast)).clip(0, 255)


def _target_maps(faces: list[MarkedFace]) -> np.ndarray:
    """For each cell: whether it has a face, the two offsets, the log size, and if it counts."""
    maps = np.zeros((5, *_CELLS.shape), np.float32)
    has_face, right, down, log_size, counts = maps
    counts[:] = 1
    for window, sure in faces:
        side, offset = window.width, window.centre - _CELLS
        if 0.5 * SMALLEST < side < 1.7 * LARGEST:
            counts[(abs(offset) < 0.3 * side + 4) & (has_face == 0)] = 0
        if sure and SMALLEST <= side <= LARGEST:
            near = abs(offset) < 5.8
            has_face[near] = counts[near] = 1
            right[near], down[near] = offset.real[near] / STRIDE, offset.imag[near] / STRIDE
            log_size[near] = np.log(side / TYPICAL_SIDE)
    return maps


def _loss(outputs: Tensor, targets: dict[str, Tensor]) -> dict[str, Tensor]:
    outputs, maps = outputs.float().permute(0, 3, 1, 2), targets["maps"]
    logits, has_face, counts = outputs[:, 0], maps[:, 0], maps[:, 4]
    errors = functional.binary_cross_entropy_with_logits(logits, has_face, reduction="none")
    focus = (logits.sigmoid() - has_face).abs().detach()
    misses = (outputs[:, 1:] - maps[:, 1:4]).abs()
    place = 0.3 * (misses[:, 0] + misses[:, 1]) + misses[:, 2]
    return {
        "face": (errors * focus * counts).sum() / (4 * len(maps)),
        "place": (place * has_face).sum() / (4 * len(maps)),
    }


def main(run: Run) -> None:
    """Train the detector, and write it to WORK/networks."""
    scenes, network = Scenes(run), DetectorNetwork()
    random = np.random.default_rng(run.seed)
    if run.start_from:
        warm_start(network, run.start_from, scenes.draw(96, random)["grey"], ["head"])
        finished = train(network, TUNING, run, scenes.draw, _loss, tuning_optimisers)
    else:
        finished = train(network, RECIPE, run, scenes.draw, _loss)
    if finished:
        samples = [scenes.draw(4, random)["grey"] for _ in range(40)]
        export(network, network_path(run, "detector"), ["cells"], samples, any_size=True)
