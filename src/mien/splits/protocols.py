"""The ways to divide a data set into training and test images."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mien.errors import MienError, check_whole, known_name
from mien.splits.duplicates import NEAR_DUPLICATE, SAME_PICTURE, group, has_duplicate
from mien.splits.folds import Fold, groups_per_class, stratified_folds

# What each protocol is called, where a unit is a person, a recording or an image.
PROTOCOLS = {
    "subject": "folds by {unit}",
    "loso": "leave one person out",
    "random": "random folds",
    "holdout": "one fifth held out",
    "split": "a given split",
}
_HOLDOUT_SHARES = 5

UNKNOWN_PEOPLE = (
    "The people are not known, so one person may be in both training and test: the score may not "
    "hold for new people. Copies of an image, also mirrored, relit, noisy or turned ones, were "
    "looked for and kept on one side, but heavily changed ones can be missed."
)
SAME_PEOPLE = (
    "Random folds put the same people, and any copies of an image, in both training and test: the "
    "score will not hold for new people."
)


@dataclass(frozen=True)
class Items:
    """What splitting needs to know of each image. A recording is "" where there is none."""

    labels: np.ndarray
    signatures: np.ndarray
    subjects: np.ndarray | None
    recordings: np.ndarray
    splits: np.ndarray | None

    @cached_property
    def unit(self) -> str:
        """What is kept whole in a fold."""
        if self.subjects is not None:
            return "person"
        return "recording" if (self.recordings != "").all() else "image"

    @cached_property
    def names(self) -> np.ndarray:
        """Equal for images that are known to belong together."""
        if self.subjects is not None:
            return self.subjects
        numbers = np.unique(self.recordings, return_inverse=True)[1]
        return np.where(self.recordings == "", -1 - np.arange(len(numbers)), numbers)

    @cached_property
    def groups(self) -> np.ndarray:
        """A number shared by all images that are linked by a person, a recording or duplicates."""
        least = NEAR_DUPLICATE if self.unit == "image" else SAME_PICTURE
        return group(self.signatures, self.names, least)


@dataclass(frozen=True)
class Plan:
    protocol: str
    folds: list[Fold]
    notes: tuple[str, ...] = ()


def choose_protocol(protocol: str | None, has_subjects: bool, has_split: bool) -> str:
    """The protocol asked for, if the data allows it; by default the strictest that fits."""
    if protocol is None:
        return "split" if has_split else "subject"
    protocol = known_name(PROTOCOLS, protocol, "protocol")
    if protocol == "loso" and not has_subjects:
        raise MienError("Leaving one person out needs a subject column or --subject-pattern.")
    if protocol == "split" and not has_split:
        raise MienError("This data set has no training and test splits of its own.")
    return protocol


def plan(items: Items, protocol: str, folds: int = 10, seed: int = 0) -> Plan:
    notes: tuple[str, ...] = (UNKNOWN_PEOPLE,) if items.subjects is None else ()
    if protocol == "split":
        return _own_split(items, notes)
    if protocol == "random":
        groups, unit, notes = np.arange(len(items.labels)), "image", (SAME_PEOPLE,)
    else:
        groups, unit = items.groups, f"{items.unit}, if duplicates count as one"
        notes += _duplicate_notes(items)
    for name, count in groups_per_class(items.labels, groups).items():
        if count < 2:
            raise MienError(
                f"The class '{name}' is too small to split: it has only one {unit}. "
                "Add more, or leave it out with --classes."
            )
    counts = {"loso": len(groups), "holdout": _HOLDOUT_SHARES}
    count = counts.get(protocol) or check_whole("The number of folds", folds, 2, 10**6)
    made = stratified_folds(items.labels, groups, count, seed)
    return Plan(protocol, made[:1] if protocol == "holdout" else made, notes)


def _duplicate_notes(items: Items) -> tuple[str, ...]:
    named, kept = len(np.unique(items.names)), len(np.unique(items.groups))
    if kept == named:
        return ()
    units = "people" if items.unit == "person" else f"{items.unit}s"
    return (f"Near duplicates join the {named} {units} into {kept} groups, each in one fold.",)


def _own_split(items: Items, notes: tuple[str, ...]) -> Plan:
    train, test = np.flatnonzero(items.splits == "train"), np.flatnonzero(items.splits == "test")
    least = NEAR_DUPLICATE if items.unit == "image" else SAME_PICTURE
    leaked = has_duplicate(items.signatures[train], items.signatures[test], least)
    leaked |= np.isin(items.names[train], items.names[test])
    if leaked.all():
        raise MienError(
            "Every training image, or its person, is also in the test split. "
            "Use --protocol subject on one set for folds by person."
        )
    if leaked.any():
        notes += (
            f"{leaked.sum()} training images were left out, because they or their people are "
            "also in the test split.",
        )
    return Plan("split", [(train[~leaked], test)], notes)
