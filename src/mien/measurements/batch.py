"""Faces that are measured together, and the work that their measurements share."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self

import numpy as np

from mien.faces import NETWORK_CROP, Face
from mien.networks import bundled

_OUTPUTS = ("probabilities", "actions", "pose", "obstacles", "embedding")


class FaceBatch(Sequence[Face]):
    """One or more faces, with the work that their measurements share.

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
        "embedding", each with a row for each face. A measurement is given a batch that has them;
        in one that you make yourself, `run_network` fills them in.

    Examples
    --------
    >>> mien.FaceBatch(mien.faces.Detector().find(grey_photo)).crops.shape
    (1, 48, 48)
    """

    def __init__(self, faces: Iterable[Face]) -> None:
        self._faces = tuple(faces)
        self.crops: np.ndarray = NETWORK_CROP.stack(self._faces)
        self.outputs: dict[str, np.ndarray] = {}

    def __len__(self) -> int:
        return len(self._faces)

    def __iter__(self) -> Iterator[Face]:
        return iter(self._faces)

    def __getitem__(self, index: Any) -> Any:
        return self._faces[index]

    def run_network(self) -> Self:
        """Run the expression network on the crops, and give this batch with its `outputs`."""
        self.outputs = dict(
            zip(_OUTPUTS, bundled("expression")(self.crops, *_OUTPUTS), strict=True)
        )
        return self
