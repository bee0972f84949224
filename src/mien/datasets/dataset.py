"""A labelled set of face images, not yet decoded."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mien.datasets.classes import identifier, in_order
from mien.errors import InputError, counted, some_of

_SPLIT_WORDS = {
    "train": "train|training",
    "validation": "val|valid|validation|dev|publictest",
    "test": "test|testing|privatetest|eval|evaluation|holdout",
}
_FILLER = "set|data|dataset|images|imgs|split|dir|folder|fer"


def split_name(text: str) -> str | None:
    """'train', 'validation' or 'test' for such names as train_set, Eval or FER2013Valid."""
    letters = re.sub("[^a-z]", "", text.lower())
    for split, words in _SPLIT_WORDS.items():
        if re.fullmatch(f"({_FILLER})*({words})({_FILLER})*", letters):
            return split
    return None


class VideoFrame(NamedTuple):
    """The frame that a video shows at a time in seconds."""

    path: Path
    time: float


class Example(NamedTuple):
    """One labelled image. `name` is its place within the set, and `take` its sitting or clip.

    Where people are not known, images with the same `recording` are kept in one fold.
    """

    image: Path | np.ndarray | VideoFrame
    name: str
    label: str
    subject: str | None = None
    split: str | None = None
    take: str | None = None
    recording: str = ""


def one_name_each(examples: Sequence[Example]) -> list[Example]:
    """With each person under one spelling of their name: 007 and 7, or KA and ka, are one."""
    first: dict[str, str] = {}
    names = dict.fromkeys(example.subject for example in examples)
    spelling = {name: name and first.setdefault(identifier(name), name) for name in names}
    return [example._replace(subject=spelling[example.subject]) for example in examples]


# The names that were passed over, for each reason.
Skipped = defaultdict[str, list[str]]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Labelled images, as `load_dataset` lists them.

    Parameters
    ----------
    path
        The folder or table.
    layout
        How it was read, such as "class folders" or "KDEF".
    examples
        The images, with their labels and people.
    cropped
        Whether the images are already faces.
    skipped
        For each reason, the names that were passed over.
    sources
        The tables or label files that it was read from.

    Examples
    --------
    >>> data = mien.load_dataset("faces/")
    >>> len(data), data.classes
    (48, ['happiness', 'anger', 'pain'])
    """

    path: Path
    layout: str
    examples: Sequence[Example]
    cropped: bool = False
    skipped: dict[str, list[str]] = field(default_factory=dict)
    sources: Sequence[Path] = ()

    def __len__(self) -> int:
        return len(self.examples)

    def _column(self, name: str) -> np.ndarray | None:
        values = [getattr(example, name) for example in self.examples]
        return None if None in values else np.array(values)

    @cached_property
    def labels(self) -> np.ndarray:
        """Each image's class."""
        return np.array([example.label for example in self.examples])

    @cached_property
    def subjects(self) -> np.ndarray | None:
        """Each image's person, or None if they are not known."""
        return self._column("subject")

    @cached_property
    def splits(self) -> np.ndarray | None:
        """Each image's 'train', 'validation' or 'test', if the set has a split of its own."""
        splits = self._column("split")
        if splits is None or "train" not in splits or len(set(splits)) < 2:
            return None
        return splits if "test" in splits else np.where(splits == "train", "train", "test")

    @cached_property
    def classes(self) -> list[str]:
        """The distinct labels: expressions in their usual order, and then the others by name."""
        return in_order(np.unique(self.labels))

    @property
    def files(self) -> list[Path]:
        """Every file that the set is read from."""
        images = (example.image for example in self.examples)
        paths = (image.path if isinstance(image, VideoFrame) else image for image in images)
        return [*self.sources, *dict.fromkeys(path for path in paths if isinstance(path, Path))]

    def subset(self, keep: Sequence[bool] | np.ndarray) -> "Dataset":
        """The images for which `keep` is true."""
        kept = [example for example, wanted in zip(self.examples, keep, strict=True) if wanted]
        if not kept:
            raise InputError(f"{self.path}: no image is left to use.")
        return replace(self, examples=kept)

    def split(self, name: str) -> "Dataset":
        """The set's own 'train' or 'test' images, or the whole of a set that has no split."""
        return self if self.splits is None else self.subset(self.splits == name)

    def describe(self) -> str:
        """What was found, and what was skipped and why."""
        counts = Counter(self.labels.tolist())
        people = (
            "people unknown"
            if self.subjects is None
            else counted(len(set(self.subjects)), "person")
        )
        images = counted(len(self), "cropped image" if self.cropped else "image")
        lines = [
            f"{self.path} ({self.layout}): {images}, {counted(len(counts), 'class')}, {people}.",
            "  " + ", ".join(f"{name} {counts[name]}" for name in self.classes),
        ]
        if self.splits is not None:
            sizes = Counter(self.splits.tolist())
            lines.append("  Its own split: " + ", ".join(f"{s} {n}" for s, n in sizes.items()))
        for reason, names in self.skipped.items():
            lines.append(f"  Skipped {len(names)}, {reason}: {some_of(names)}")
        return "\n".join(lines)
