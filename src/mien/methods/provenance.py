"""What a model remembers of its training faces, so that an evaluation can tell if it saw them."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from mien.datasets.classes import identifier
from mien.methods.cropping import FaceSet
from mien.splits.duplicates import has_near_hash, hashes_of

_ADVICE = "so this score is no guide to new people: evaluate the model's method instead."


@dataclass(frozen=True, eq=False)
class Provenance:
    """One-way hashes of the training pictures, of their faces' looks, and of the people's names.

    Model files of format 1 have only the first.
    """

    pictures: np.ndarray
    faces: np.ndarray | None = None
    people: np.ndarray | None = None

    @classmethod
    def of(cls, face_set: FaceSet) -> "Provenance":
        found, subjects = face_set.found, face_set.data.subjects
        faces = np.unique(hashes_of(face_set.signatures[found]), axis=0)
        people = None if subjects is None else _name_hashes(subjects[found])
        return cls(np.unique(face_set.digests[found]), faces, people)

    def notes_on(self, face_set: FaceSet) -> list[str]:
        """What can be told of whether the model has seen these images or their people."""
        seen = np.isin(face_set.digests, self.pictures)
        if self.faces is not None:
            seen |= has_near_hash(hashes_of(face_set.signatures), self.faces)
        notes = []
        if seen.any():
            notes.append(
                f"The model was trained on {seen.sum()} of these images, or on ones nearly the "
                f"same, {_ADVICE}"
            )
        subjects = face_set.data.subjects
        if subjects is None or self.people is None:
            unknown = "these people" if self.faces is not None else "these images or their people"
            if not seen.any():
                notes.append(
                    f"mien cannot tell whether the model was trained on {unknown}. If it was, this "
                    "score is too good for new people."
                )
        elif shared := np.isin(_name_hashes(subjects), self.people).sum():
            notes.append(
                f"{shared} of these people have the names of people that the model was trained "
                f"on, {_ADVICE}"
            )
        elif not seen.any():
            notes.append(
                "None of these people has the name of one that the model was trained on. mien "
                "cannot tell whether any was there under another name."
            )
        return notes


def _name_hashes(names: Iterable[str]) -> np.ndarray:
    """Hashes of 24 bits: enough to compare two lists, and too few to single out a name."""
    encoded = {identifier(name).encode(errors="replace") for name in names}
    return np.unique([int.from_bytes(hashlib.blake2b(n, digest_size=3).digest()) for n in encoded])
