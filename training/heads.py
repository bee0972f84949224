"""Faces with surroundings, for the two networks that find them.

FER2013's crops end at the cheeks, so each is set on another person's head or among clutter.
Whatever is done to a face (pasting, resampling, repeating its border) is also done to decoys that
are no face, so that a network cannot tell the two apart by the traces.
"""

from dataclasses import replace

import cv2
import numpy as np

from mien.faces.geometry import Window, cut
from training.head_turns import turn_head
from training.labels import LabelledFace, load_ferplus, load_labels
from training.photos import Photos, paste, pick, soft_edge
from training.trainer import Run

CROP, TILE = 48, 96
MARGIN = (TILE - CROP) // 2
DECOYS, TURNED_HEADS = 8000, 7000
REAL_HEAD_SHARE, REAL_PROFILE_SHARE = 0.2, 0.17


def _eye_share(face: LabelledFace) -> float:
    """The distance between the eyes as a share of the face's width, which shrinks as it turns."""
    return abs(face.landmarks[1] - face.landmarks[0]) / face.window.width


class Heads:
    """`face` draws an example, and `decoys` look like them but for the face."""

    def __init__(self, photos: Photos, run: Run) -> None:
        self._photos = photos
        fer, labels = load_ferplus(run.data, "train"), load_labels(run.work, "ferplus")
        rows = np.flatnonzero(fer["usable"] & np.isfinite(labels.landmarks).all(axis=1))
        crops = [labels.face(row, fer["images"][row]) for row in rows.tolist()]
        random = np.random.default_rng(run.seed)
        self.decoys = [
            self._surround(replace(face, picture=photos.clutter(CROP, random)), random, 0)
            for face in crops[:DECOYS]
        ]
        self._tiles = [self._surround(face, random, 0.6) for face in crops]
        # Turned heads are rare in FER+: show the real ones more often, and make up more.
        in_profile = [face for face in self._tiles if _eye_share(face) < 0.3]
        real = photos.head_faces + photos.scene_faces
        self._profiles = [face for face in real + in_profile if _eye_share(face) < 0.24] or real
        with_mesh = [face for face in self._tiles if face.has_mesh]
        self._tiles += 3 * in_profile
        self._tiles += [
            turn_head(pick(with_mesh, random), random.uniform(15, 55)) for _ in range(TURNED_HEADS)
        ]

    def face(self, random: np.random.Generator) -> LabelledFace:
        photos = self._photos
        pools = (
            self._profiles,
            photos.head_faces,
            photos.portrait_faces,
            photos.scene_faces,
            self._tiles,
        )
        shares = np.cumsum([REAL_PROFILE_SHARE, REAL_HEAD_SHARE, 0.03, 0.05])
        return pick(pools[np.searchsorted(shares, random.random())], random)

    def _surround(
        self, face: LabelledFace, random: np.random.Generator, head_share: float
    ) -> LabelledFace:
        """Set a tight crop in the middle of a tile: on another's head, on clutter, or on itself."""
        if random.random() < 0.22:
            tile = np.pad(face.picture, MARGIN, "edge")
        else:
            on_head = random.random() < head_share
            tile = self._other_head(face, random) if on_head else self._photos.clutter(TILE, random)
            paste(tile, face.picture, soft_edge(CROP, pick([3, 4, 8], random)), MARGIN, MARGIN)
        return face.seen_in(tile, Window((CROP - 1) / 2 * (1 + 1j), TILE))

    def _other_head(self, face: LabelledFace, random: np.random.Generator) -> np.ndarray:
        """A tile of another face's surroundings, fitted to this one in place and brightness."""
        donors = self._photos.head_faces if random.random() < 0.8 else self._photos.portrait_faces
        donor = pick(donors, random)
        scale = donor.window.across / face.window.across
        centre = donor.window.centre + ((CROP - 1) / 2 * (1 + 1j) - face.window.centre) * scale
        tile = cut(donor.picture, Window(centre, TILE * scale), TILE)
        gain = face.picture.mean() / (tile[MARGIN:-MARGIN, MARGIN:-MARGIN].mean() + 1)
        return cv2.convertScaleAbs(tile, alpha=min(gain, 2))
