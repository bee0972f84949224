"""Bring the manifests of older model files up to the present format.

A manifest names classes, their parameters and their learnt attributes. To rename any of them, add
a function here that renames it in older manifests; the format's version then goes up by itself.
"""

from collections.abc import Callable
from typing import Any

Manifest = dict[str, Any]


def _from_format_1(model: Manifest) -> Manifest:
    """Format 1 stored the model as an object, and had only exact hashes of the training faces."""
    fields = dict(model["given"])
    hashes = {"pictures": fields.pop("digests")}
    return {"table": fields | {"provenance": {"type": "Provenance", "given": hashes, "learnt": {}}}}


# The first takes format 1 to format 2, and so on.
MIGRATIONS: tuple[Callable[[Manifest], Manifest], ...] = (_from_format_1,)
VERSION = len(MIGRATIONS) + 1


def migrated(model: Manifest, version: int) -> Manifest:
    for migration in MIGRATIONS[version - 1 :]:
        model = migration(model)
    return model
