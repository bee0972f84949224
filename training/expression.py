"""The expression network: a small ResNet that learns from the raters and from the teacher.

One trunk serves every head: expression, facial actions, head pose, and the obstacles to reading.
"""

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from training.augment import blur, darken, relight
from training.covers import Covers
from training.examples import HEADS, Examples, split_heads
from training.layers import by_own_range, standardise
from training.photos import Photos
from training.teacher import SOFT_LABELS_FILE
from training.trainer import Batch, Recipe, Run, train
from training.warm_start import FILTER_SPREAD, warm_start

PRETRAINED = "timm/resnet18.a1_in1k"  # Apache-2.0
REVISION = "491b427b45c94c7fb0e78b5474cc919aff584bbf"
RECIPE = Recipe("expression", steps=12_250, batch_size=128, rate=1.2e-3, weight_decay=0.15)
INPUT_SIZE, MAP_SIZE = 64, 4
STUDENT_HEADS = HEADS | {"obstacles": 2}
# The student copies this many principal components of the teacher's features.
FEATURES = 128
LOSS_WEIGHTS = {
    "votes": 1.0,
    "fer2013": 0.5,
    "actions": 0.8,
    "pose": 0.3,
    "features": 1.5,
    "obstacles": 0.6,
}
# How much of each expression target is the teacher's answer, and not people's.
TEACHER_SHARES = {"votes": 0.5, "fer2013": 0.7}
COVERED_SHARE, BLURRED_SHARE, MIXED_SHARE = 0.13, 0.07, 0.25
# A crop is sharp enough up to the first of these blurs, in pixels, and blurred from the second.
SHARP_SIGMA, BLURRED_SIGMA = 1.15, 1.7

Weights = dict[str, Tensor]


def pretrained() -> Weights:
    return load_file(hf_hub_download(PRETRAINED, "model.safetensors", revision=REVISION))


def _layer(weights: Weights, filters: str, norm: str, stride: int) -> nn.Sequential:
    kernel = weights[f"{filters}.weight"]
    kernel = kernel.sum(1, keepdim=True) if kernel.shape[1] == 3 else kernel
    outputs, inputs, size, _ = kernel.shape
    convolution = nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False)
    # Batch norm undoes the scale, and one scale for all lets one learning rate suit all.
    convolution.weight.data = kernel / kernel.std() * FILTER_SPREAD
    batch_norm = nn.BatchNorm2d(outputs)
    batch_norm.weight.data, batch_norm.bias.data = (
        weights[f"{norm}.weight"],
        weights[f"{norm}.bias"],
    )
    return nn.Sequential(convolution, batch_norm)


class ResidualBlock(nn.Module):
    def __init__(self, weights: Weights, name: str, stride: int = 1) -> None:
        super().__init__()
        self.first = _layer(weights, f"{name}.conv1", f"{name}.bn1", stride)
        self.second = _layer(weights, f"{name}.conv2", f"{name}.bn2", 1)
        self.skip: nn.Module = nn.Identity()
        if stride > 1:
            self.skip = _layer(weights, f"{name}.downsample.0", f"{name}.downsample.1", stride)

    def forward(self, maps: Tensor) -> Tensor:
        return (self.skip(maps) + self.second(self.first(maps).relu_())).relu_()


class ExpressionNetwork(nn.Module):
    """The first six blocks of an ImageNet ResNet-18, on enlarged grey crops."""

    def __init__(self) -> None:
        super().__init__()
        weights = pretrained()
        self.early = nn.Sequential(
            _layer(weights, "conv1", "bn1", 2),
            nn.ReLU(inplace=True),
            nn.MaxPool2d(3, 2, 1),
            ResidualBlock(weights, "layer1.0"),
            ResidualBlock(weights, "layer1.1"),
            ResidualBlock(weights, "layer2.0", stride=2),
            ResidualBlock(weights, "layer2.1"),
        )
        self.late = nn.Sequential(
            ResidualBlock(weights, "layer3.0", stride=2), ResidualBlock(weights, "layer3.1")
        )
        self.norm = nn.BatchNorm2d(256)
        self.dropout = nn.Dropout(0.2)
        self.head = nn.Linear(256 * MAP_SIZE**2, sum(STUDENT_HEADS.values()) + FEATURES)
        self.head.weight.data *= 0.1

    def maps(self, grey: Tensor) -> tuple[Tensor, Tensor]:
        """The feature maps after the fourth block and after the last."""
        levels = standardise(by_own_range(grey))
        early = self.early(functional.interpolate(levels, INPUT_SIZE, mode="bilinear"))
        return early, self.late(early)

    def forward(self, grey: Tensor) -> dict[str, Tensor]:
        return self.heads(self.maps(grey)[1])

    def heads(self, late: Tensor) -> dict[str, Tensor]:
        values = self.head(self.dropout(self.norm(late).flatten(1)))
        return split_heads(values, STUDENT_HEADS | {"features": FEATURES})


def _principal_components(features: np.ndarray) -> np.ndarray:
    """The leading components, half whitened so that the faint ones count too."""
    centred = features - features.mean(axis=0)
    variances, directions = np.linalg.eigh(centred.T @ centred)
    components = centred @ directions[:, -FEATURES:] / variances[-FEATURES:].clip(1e-6) ** 0.25
    return components / components.std()


class Lessons:
    """The examples with the teacher's labels, some of them covered, blurred or mixed."""

    def __init__(self, run: Run) -> None:
        self.examples = Examples(run.data, run.work)
        self._covers = Covers(Photos(run.data, run.work), run.seed)
        taught = np.load(run.work / SOFT_LABELS_FILE)
        self._targets = self.examples.targets | {
            "features": _principal_components(taught["features"])
        }
        for name, share in TEACHER_SHARES.items():
            answers = torch.from_numpy(taught[name]).softmax(1).numpy()
            self._targets[name] = share * answers + (1 - share) * self._targets[name]

    def draw(self, count: int, random: np.random.Generator) -> Batch:
        chosen = self.examples.choose(count, random)
        views = [self.examples.view(index, random) for index in chosen]
        grey = np.array([view.crop for view in views])
        batch = {name: values[chosen] for name, values in self._targets.items()}
        batch["pose"] = np.array([view.pose for view in views])
        batch["obstacles"] = np.array(
            [
                obstruct(crop, view.landmarks, self._covers, random)
                for crop, view in zip(grey, views, strict=True)
            ]
        )
        grey = relight(grey, random, strength=1.2)
        darken(grey, random, 0.03)
        return _mixed(batch | {"grey": grey}, random)

    def losses(self, outputs: dict[str, Tensor], targets: dict[str, Tensor]) -> dict[str, Tensor]:
        losses = self.examples.losses(outputs, targets)
        losses["features"] = functional.mse_loss(outputs["features"], targets["features"])
        losses["obstacles"] = obstacle_loss(outputs["obstacles"], targets["obstacles"])
        return {name: LOSS_WEIGHTS[name] * value for name, value in losses.items()}


def obstruct(
    crop: np.ndarray, landmarks: np.ndarray, covers: Covers, random: np.random.Generator
) -> tuple[float, float]:
    """Perhaps cover or blur a crop, in place, and give both labels; NaN is in between."""
    covered = blurred = 0.0
    if random.random() < COVERED_SHARE:
        covered = covers.draw(crop, landmarks, random).label
    if random.random() < BLURRED_SHARE:
        sigma = np.exp(random.uniform(np.log(0.7), np.log(3.5)))
        crop[:] = blur(crop, sigma, random)
        if sigma > SHARP_SIGMA:
            blurred = 1 if sigma > BLURRED_SIGMA else np.nan
    return covered, blurred


def _mixed(batch: Batch, random: np.random.Generator) -> Batch:
    """Mixup (Zhang and others 2018): blend some clear faces, and their targets, with the next."""
    clear = (batch["obstacles"] == 0).all(axis=1)
    rows = np.flatnonzero(clear & (random.random(len(clear)) < MIXED_SHARE))
    shares = random.uniform(0, 0.5, len(rows))
    mixed = {name: values.astype(np.float32) for name, values in batch.items()}
    for values in mixed.values():
        change = values[np.roll(rows, 1)] - values[rows]
        values[rows] += (change.T * shares).T
    # Two faces in one look blurred, and turned neither way.
    mixed["obstacles"][rows, 1] = mixed["pose"][rows] = np.nan
    return mixed


def obstacle_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Cross entropy, bounded for negatives: FER2013 has real hands and blurs that none marked."""
    missed = -functional.logsigmoid(logits)
    false_alarm = 2 * (1 - (functional.logsigmoid(-logits) / 2).exp())
    return (torch.where(labels == 1, missed, 0) + torch.where(labels == 0, false_alarm, 0)).mean()


def main(run: Run) -> None:
    """Train the expression network."""
    lessons, network = Lessons(run), ExpressionNetwork()
    if run.start_from:
        warm_start(network, run.start_from, lessons.draw(256, np.random.default_rng(0))["grey"])
    if run.compile:
        network.compile()
    train(network, RECIPE, run, lessons.draw, lessons.losses)
