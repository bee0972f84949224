"""Faces that are measured together, and the work that their measurements share."""

from collections.abc import Iterable

import numpy as np

from mien.faces import NETWORK_CROP, Face
from mien.networks import bundled

_OUTPUTS = ("probabilities", "actions", "pose", "obstacles", "embedding")


class FaceBatch(tuple[Face, ...]):
    """One or more faces. Their crops are cut once, and the expression network runs on them once.

    Parameters
    ----------
    faces
        They may come from different pictures.

    Attributes
    ----------
    crops
        The aligned faces, as (n, 48, 48) uint8.
    outputs
        The expression network's "probabilities", "actions", "pose", "obstacles" and
        "embedding", each with a row for each face.

    Examples
    --------
    >>> mien.FaceBatch(mien.faces.Detector().find(grey_photo)).crops.shape
    (1, 48, 48)
    """

    def __init__(self, faces: Iterable[Face]) -> None:
        self.crops: np.ndarray = NETWORK_CROP.stack(self)
        results = bundled("expression")(self.crops, *_OUTPUTS)
        self.outputs: dict[str, np.ndarray] = dict(zip(_OUTPUTS, results, strict=True))
