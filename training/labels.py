"""The training faces with their labels, in the package's own conventions."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mien.faces.geometry import Window, face_window
from mien.splits.duplicates import has_duplicate, signature

# Indices into MediaPipe's face mesh.
LANDMARKS = [468, 473, 61, 291]
OUTER_LIPS = [61, 185, 40, 39, 37, 0, 267, 269, 270, 409, 291, 375, 321, 405, 314, 17, 84, 181, 91, 146]  # fmt: skip # noqa: E501
# Each action is the mean of these of MediaPipe's blendshapes.
BLENDSHAPES = {
    "smile": [44, 45],  # mouthSmile
    "brow_raise": [4, 5],  # browOuterUp
    "inner_brow_raise": [3],  # browInnerUp
    "brow_lower": [1, 2],  # browDown
    "squint": [19, 20],  # eyeSquint
    "eye_widen": [21, 22],  # eyeWide
    "eye_close": [9, 10],  # eyeBlink
    "jaw_drop": [25],  # jawOpen
    "upper_lip_raise": [48, 49],  # mouthUpperUp
    "lip_stretch": [46, 47],  # mouthStretch
    "chin_raise": [42],  # mouthShrugLower
    "lip_pucker": [38],  # mouthPucker
}
# FER+'s votes begin with these many expressions, and go on with "unknown" and "not a face".
VOTED_CLASSES = 8
# FER2013's own labels, in the order of FER+'s. They have no contempt.
FER2013_CLASSES = ["neutral", "happy", "surprise", "sad", "angry", "disgust", "fear"]


@dataclass(frozen=True, slots=True)
class LabelledFace:
    """A face in a grey picture. Points are complex, and what no teacher gave is NaN.

    `landmarks` are the eyes and the mouth corners. `depths` says how far each point of the `mesh`
    lies from the camera, in pixels. `facing` is the unit vector out of the face, as right, up and
    towards the camera.
    """

    picture: np.ndarray
    landmarks: np.ndarray
    mesh: np.ndarray
    depths: np.ndarray
    facing: np.ndarray

    @property
    def window(self) -> Window:
        return face_window(self.landmarks)

    @property
    def has_mesh(self) -> bool:
        return bool(np.isfinite(self.depths[0]))

    @property
    def margin(self) -> float:
        """How far its middle lies from the picture's edge, in its own widths."""
        (height, width), centre = self.picture.shape, self.window.centre
        nearest = min(centre.real, centre.imag, width - centre.real, height - centre.imag)
        return nearest / self.window.width

    def mirrored(self) -> "LabelledFace":
        last_column = self.picture.shape[1] - 1
        return replace(
            self,
            picture=np.ascontiguousarray(self.picture[:, ::-1]),
            landmarks=last_column - self.landmarks[[1, 0, 3, 2]].conj(),
            mesh=last_column - self.mesh.conj(),
            facing=self.facing * [-1, 1, 1],
        )

    def seen_in(self, picture: np.ndarray, window: Window) -> "LabelledFace":
        """The same face in a square `picture` that shows a `window` of the present one."""
        size = len(picture)
        return replace(
            self,
            picture=picture,
            landmarks=window.to_crop(self.landmarks, size),
            mesh=window.to_crop(self.mesh, size).astype(np.complex64),
            depths=self.depths * np.float32(size / window.width),
        )


class Labels(NamedTuple):
    """What `label_faces.py` found in one set, with a row for each face."""

    picture: np.ndarray
    score: np.ndarray
    landmarks: np.ndarray
    mesh: np.ndarray
    depths: np.ndarray
    facing: np.ndarray
    actions: np.ndarray

    def face(self, row: int, picture: np.ndarray) -> LabelledFace:
        return LabelledFace(
            picture, self.landmarks[row], self.mesh[row], self.depths[row], self.facing[row]
        )


def load_labels(work: Path, name: str) -> Labels:
    stored = dict(np.load(work / f"labels-{name}.npz"))
    yunet, depths = stored["yunet"], stored["mesh"][..., 2]
    mesh = stored["mesh"][..., 0] + 1j * stored["mesh"][..., 1]
    rough = yunet[:, [4, 6, 10, 12]] + 1j * yunet[:, [5, 7, 11, 13]]

    # The mean with the mirror image's reading has less of the teacher's noise.
    def mean(plain: np.ndarray, mirrored: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(mirrored), plain, (plain + mirrored) / 2)

    shapes = mean(stored["blendshapes"], stored["mirrored_blendshapes"])
    actions = np.transpose([shapes[:, sides].mean(axis=1) for sides in BLENDSHAPES.values()])
    facing = mean(stored["rotation"][:, :, 2], stored["mirrored_rotation"][:, :, 2] * [-1, 1, 1])

    # In a crowd the mesh may have taken a neighbour's face, and a tight crop may be read askew.
    neighbour = abs(mesh[:, LANDMARKS] - rough).mean(axis=1) > 0.12 * yunet[:, 3]
    askew = abs(np.angle(mesh[:, LANDMARKS[1]] - mesh[:, LANDMARKS[0]])) > 1
    for values in (mesh, depths, facing, actions):
        values[neighbour | askew] = np.nan
    landmarks = np.where(np.isnan(mesh[:, LANDMARKS]), rough, mesh[:, LANDMARKS]).astype(complex)
    return Labels(stored["picture"], yunet[:, 14], landmarks, mesh, depths, facing, actions)


def load_ferplus(data: Path, split: str) -> dict[str, np.ndarray]:
    """One split of FER+.

    `usable` marks the images whose top vote is an expression and, in the training split, that are
    not `held_out`, which those with a duplicate in the other two are.
    """
    arrays = dict(np.load(data / "ferplus" / f"{split}.npz"))
    arrays["usable"] = arrays["votes"].argmax(axis=1) < VOTED_CLASSES
    if split == "train":
        held_out = [load_ferplus(data, other)["images"] for other in ("validation", "test")]
        arrays["held_out"] = has_duplicate(
            np.array([[signature(image)] for image in arrays["images"]]),
            np.array([[signature(image)] for image in np.concatenate(held_out)]),
        )
        arrays["usable"] &= ~arrays["held_out"]
    return arrays
