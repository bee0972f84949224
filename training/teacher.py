"""The teacher: DINOv2-small, fine-tuned on FER+. It is far too slow to ship."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim import Optimizer
from transformers import Dinov2Model

from mien.faces.geometry import aligned_window, cut
from training.augment import erase, relight
from training.examples import CROP_SIZE, HEADS, Examples, split_heads
from training.layers import standardise
from training.trainer import Batch, Recipe, Run, mixed_precision, train

PRETRAINED = "facebook/dinov2-small"  # Apache-2.0
REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
RECIPE = Recipe("teacher", steps=6000, batch_size=32, rate=1e-4, weight_decay=0.05, cool_down=0.9)
LOSS_WEIGHTS = {"votes": 1.0, "fer2013": 0.5, "actions": 0.5, "pose": 0.2}
SOFT_LABELS_FILE = "soft-labels.npz"
INPUT_SIZE = 112
FROZEN_BLOCKS = 2
RATE_DECAY = 0.88  # from each block to the one below
# Of the 64 patches, training sees this many: it is quicker, and no region can be relied on.
KEPT_PATCHES = 47


def pretrained() -> Dinov2Model:
    # With so few patches, plain attention is quicker on a CPU than the fused kind.
    return Dinov2Model.from_pretrained(PRETRAINED, revision=REVISION, attn_implementation="eager")


class Teacher(nn.Module):
    """Gives the shared heads, and the `features` that they read."""

    def __init__(self) -> None:
        super().__init__()
        self.backbone = pretrained()
        self.backbone.embeddings.requires_grad_(False)
        self.backbone.encoder.layer[:FROZEN_BLOCKS].requires_grad_(False)
        self.head = nn.Linear(2 * self.backbone.config.hidden_size, sum(HEADS.values()))
        nn.init.normal_(self.head.weight, std=0.002)

    def forward(self, grey: Tensor) -> dict[str, Tensor]:
        enlarged = functional.interpolate(standardise(grey), INPUT_SIZE, mode="bicubic")
        tokens = self.backbone.embeddings(enlarged.expand(-1, 3, -1, -1))
        if self.training:
            order = torch.rand(tokens.shape[:2], device=tokens.device)
            order[:, 0] = -1  # The class token stays first.
            kept = order.argsort(dim=1)[:, : 1 + KEPT_PATCHES, None]
            tokens = tokens.take_along_dim(kept, dim=1)
        for block in self.backbone.encoder.layer:
            tokens = block(tokens)
        tokens = self.backbone.layernorm(tokens)
        features = torch.cat([tokens[:, 0], tokens[:, 1:].mean(dim=1)], dim=1)
        return split_heads(self.head(features), HEADS) | {"features": features.float()}


def _optimisers(teacher: Teacher, recipe: Recipe) -> list[Optimizer]:
    blocks = teacher.backbone.encoder.layer[FROZEN_BLOCKS:]
    groups: list[dict] = [
        {"params": [*teacher.head.parameters(), *teacher.backbone.layernorm.parameters()]},
        *(
            {"params": list(block.parameters()), "lr": recipe.rate * RATE_DECAY**depth}
            for depth, block in enumerate(reversed(blocks))
        ),
    ]
    return [
        torch.optim.AdamW(groups, 3 * recipe.rate, weight_decay=recipe.weight_decay, fused=True)
    ]


@torch.no_grad()
def _label(teacher: Teacher, examples: Examples, run: Run) -> None:
    """Store the teacher's outputs for each training face."""
    crops = [cut(f.picture, aligned_window(f.landmarks), CROP_SIZE) for f in examples.faces]
    stored: dict[str, list[Tensor]] = {"votes": [], "fer2013": [], "features": []}
    for batch in torch.from_numpy(np.array(crops)).to(run.device).split(32):
        with mixed_precision(run):
            outputs = teacher(batch)
        for name, values in stored.items():
            values.append(outputs[name].cpu())
    arrays = {name: torch.cat(values).numpy() for name, values in stored.items()}
    np.savez(run.work / SOFT_LABELS_FILE, allow_pickle=False, **arrays)


def main(run: Run) -> None:
    """Fine-tune the teacher, and let it label the training faces."""
    examples, teacher = Examples(run.data, run.work), Teacher()
    if run.compile:
        # The blocks are alike, so one compilation serves them all.
        for block in teacher.backbone.encoder.layer:
            block.compile()

    def draw(count: int, random: np.random.Generator) -> Batch:
        chosen = examples.choose(count, random)
        views = [examples.view(index, random) for index in chosen]
        grey = relight(np.array([view.crop for view in views]), random)
        erase(grey, random, 0.1)
        targets = {name: values[chosen] for name, values in examples.targets.items()}
        return {"grey": grey, "pose": np.array([view.pose for view in views]), **targets}

    def loss(outputs: dict[str, Tensor], targets: dict[str, Tensor]) -> dict[str, Tensor]:
        losses = examples.losses(outputs, targets)
        return {name: LOSS_WEIGHTS[name] * value for name, value in losses.items()}

    if train(teacher, RECIPE, run, draw, loss, _optimisers):
        _label(teacher, examples, run)
