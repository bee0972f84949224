"""Turn the trained expression network into the one to ship: one set of calibrated probabilities."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from mien.datasets.classes import EXPRESSIONS
from mien.measurements.actions import ACTIONS
from training.examples import POSE_UNIT, split_heads
from training.expression import MAP_SIZE, STUDENT_HEADS, ExpressionNetwork
from training.labels import BLENDSHAPES
from training.onnx_files import export, network_path
from training.robustness import HardCases
from training.trainer import Run, load_trained

# These were chosen on FER+ validation and on the odd-numbered people of KDEF, CK+ and London.
# FER+'s raters call a great deal neutral, and FER2013's own labels know more fear and anger.
FER2013_SHARE = 0.25
OFFSETS = {
    "neutral": -0.74,
    "happiness": -0.33,
    "surprise": 0.26,
    "sadness": -0.72,
    "anger": 0.29,
    "disgust": 1.18,
    "fear": 0.83,
    "contempt": 0.5,
}
TEMPERATURE = 0.7
# The network learns more actions than pass the checks in benchmarks/accuracy.py.
SHIPPED_ACTIONS = [list(BLENDSHAPES).index(name) for name in ACTIONS]
OUTPUTS = ("probabilities", "actions", "pose", "obstacles", "embedding")


class Shipped(nn.Module):
    """Gives the `OUTPUTS`. The embedding is the last two feature maps, at 4x4."""

    offsets: Tensor

    def __init__(self, network: ExpressionNetwork) -> None:
        super().__init__()
        self.network = network
        # As a convolution, the head rounds each face's sums alike in a batch of any size.
        count = sum(STUDENT_HEADS.values())
        self.head = nn.Conv2d(network.norm.num_features, count, MAP_SIZE)
        self.head.weight.data = network.head.weight.data[:count].reshape(self.head.weight.shape)
        self.head.bias = nn.Parameter(network.head.bias.data[:count])
        self.register_buffer("offsets", torch.tensor([OFFSETS[name] for name in EXPRESSIONS]))

    def forward(self, grey: Tensor) -> tuple[Tensor, ...]:
        early, late = self.network.maps(grey)
        heads = split_heads(self.head(self.network.norm(late)).flatten(1), STUDENT_HEADS)
        votes = heads["votes"].log_softmax(1)
        # FER2013 has no contempt, which is the last class, so there the votes stand alone.
        searched = torch.cat([heads["fer2013"].log_softmax(1), votes[:, -1:]], dim=1)
        logits = (1 - FER2013_SHARE) * votes + FER2013_SHARE * searched + self.offsets
        return (
            (logits / TEMPERATURE).softmax(1),
            heads["actions"][:, SHIPPED_ACTIONS].sigmoid(),
            heads["pose"] * POSE_UNIT,
            heads["obstacles"].sigmoid(),
            torch.cat([functional.avg_pool2d(early, 2), late], dim=1).flatten(1),
        )


def main(run: Run) -> None:
    """Write the expression network to WORK/networks."""
    network, cases = ExpressionNetwork(), HardCases(run)
    load_trained(network, "robustness", run)
    random = np.random.default_rng(run.seed)
    samples = [cases.draw(32, random)["grey"] for _ in range(30)]
    export(Shipped(network), network_path(run, "expression"), OUTPUTS, samples)
