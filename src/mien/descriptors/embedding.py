"""Features that the bundled expression network gives."""

from typing import ClassVar

import numpy as np

from mien.descriptors.base import Descriptor, Shape
from mien.errors import MienError
from mien.networks import Network, bundled

_MAP_SIDE = 4


class NetworkOutput(Descriptor):
    """One of the expression network's outputs, which a subclass names."""

    output: ClassVar[str]

    def __init__(self, network: Network | None = None, *, n_jobs: int | None = None) -> None:
        self.network = network
        self.n_jobs = n_jobs

    @property
    def _network(self) -> Network:
        return self.network or bundled("expression")

    def length(self, shape: Shape) -> int:
        wanted = self._network.shapes["grey"]
        if tuple(shape) != wanted:
            raise MienError(f"The network takes crops of the shape {wanted}, not {shape}.")
        return self._network.shapes[self.output][0]

    def _fill(self, images: np.ndarray, features: np.ndarray) -> None:
        features[:] = self._network(images, self.output)[0]


class Embedding(NetworkOutput):
    """The network's last two feature maps, for crops made by `mien.faces.NETWORK_CROP`.

    Parameters
    ----------
    network
        None for the bundled one. A saved model keeps a copy of the one it was trained with.
    n_jobs
        The number of threads.

    Examples
    --------
    >>> mien.descriptors.Embedding().transform(crops).shape
    (4, 6144)
    """

    output = "embedding"

    def by_cell(self, values: np.ndarray, shape: Shape) -> np.ndarray:
        return values.reshape(-1, _MAP_SIDE, _MAP_SIDE).sum(axis=0)


class Actions(NetworkOutput):
    """The strength of each facial action, for crops made by `mien.faces.NETWORK_CROP`.

    Parameters
    ----------
    network
        None for the bundled one. A saved model keeps a copy of the one it was trained with.
    n_jobs
        The number of threads.

    Examples
    --------
    >>> mien.descriptors.Actions().transform(crops).shape
    (4, 10)
    """

    output = "actions"
