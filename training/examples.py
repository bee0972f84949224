"""FER+'s training faces as aligned crops, and the loss that teacher and student share."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from mien.faces.geometry import aligned_window, cut
from training.augment import jitter
from training.head_turns import turn_head
from training.labels import (
    BLENDSHAPES,
    FER2013_CLASSES,
    VOTED_CLASSES,
    LabelledFace,
    load_ferplus,
    load_labels,
)

CROP_SIZE = 48
TURNED_SHARE = 0.25
# The heads that teacher and student both have, with their widths.
HEADS = {
    "votes": VOTED_CLASSES,
    "fer2013": len(FER2013_CLASSES),
    "actions": len(BLENDSHAPES),
    "pose": 2,
}
POSE_UNIT = 20  # degrees


class View(NamedTuple):
    """A crop, its landmarks within it, and its yaw and pitch in `POSE_UNIT`s."""

    crop: np.ndarray
    landmarks: np.ndarray
    pose: np.ndarray


def view_of(face: LabelledFace, random: np.random.Generator) -> View:
    """A face, at random mirrored, turned, and framed a little off."""
    if random.random() < 0.5:
        face = face.mirrored()
    if face.has_mesh and random.random() < TURNED_SHARE:
        face = turn_head(face, random.uniform(8, 42))
    window = jitter(aligned_window(face.landmarks), random, 0.022, 0.05, 4, stretch=0.06)
    right, up, forward = face.facing
    in_crop = complex(right, -up) * window.width / window.across
    pose = np.arctan2([in_crop.real, -in_crop.imag], [forward, np.hypot(in_crop.real, forward)])
    return View(
        cut(face.picture, window, CROP_SIZE),
        window.to_crop(face.landmarks, CROP_SIZE),
        np.degrees(pose) / POSE_UNIT,
    )


class Examples:
    """The faces and their targets. A rare class is drawn more often, by its rarity's root."""

    def __init__(self, data: Path, work: Path) -> None:
        fer, labels = load_ferplus(data, "train"), load_labels(work, "ferplus")
        rows = np.flatnonzero(fer["usable"] & np.isfinite(labels.landmarks).all(axis=1))
        self.rows = rows
        self.faces = [labels.face(row, fer["images"][row]) for row in rows.tolist()]
        votes = fer["votes"][rows, :VOTED_CLASSES]
        votes = votes / votes.sum(axis=1, keepdims=True)
        self.targets = {
            "votes": votes,
            "fer2013": fer["fer2013_label"][rows, None] == np.array(FER2013_CLASSES),
            "actions": labels.actions[rows],
        }
        self.chances = votes @ votes.mean(axis=0) ** -0.5
        self.chances /= self.chances.sum()
        self.action_spreads = np.nanstd(np.sqrt(labels.actions[rows]), axis=0)

    def choose(self, count: int, random: np.random.Generator) -> np.ndarray:
        return random.choice(len(self.faces), count, p=self.chances)

    def view(self, index: int, random: np.random.Generator) -> View:
        return view_of(self.faces[index], random)

    def losses(self, outputs: dict[str, Tensor], targets: dict[str, Tensor]) -> dict[str, Tensor]:
        """The loss of each shared head. Targets that are NaN do not count."""
        # Roots, on each action's own scale, let faint actions count as much as strong ones.
        spreads = torch.from_numpy(self.action_spreads).to(targets["actions"])
        strengths = (functional.logsigmoid(outputs["actions"]) / 2).exp()
        return {
            "votes": functional.cross_entropy(outputs["votes"], targets["votes"]),
            "fer2013": functional.cross_entropy(outputs["fer2013"], targets["fer2013"]),
            "actions": _regression(strengths / spreads, targets["actions"].sqrt() / spreads, 0.5),
            "pose": _regression(outputs["pose"], targets["pose"], 0.1),
        }


def _regression(found: Tensor, wanted: Tensor, beta: float) -> Tensor:
    wanted = torch.where(wanted.isnan(), found.detach(), wanted)
    return functional.smooth_l1_loss(found, wanted, beta=beta)


def split_heads(values: Tensor, heads: dict[str, int]) -> dict[str, Tensor]:
    return dict(zip(heads, values.float().split(list(heads.values()), dim=1), strict=True))
