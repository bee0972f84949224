"""List a data set's images, with the user's choice of classes and people."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Unpack

import numpy as np

from mien.datasets.classes import class_name, identifier, in_order, normalise
from mien.datasets.dataset import Dataset, Example, Skipped, VideoFrame, one_name_each
from mien.datasets.layouts import read_file, read_folder
from mien.datasets.research import ANGLES, Choices, subjects_in_names
from mien.errors import InputError, MienError, check_whole
from mien.files.output import StrPath
from mien.jobs import log
from mien.media.images import read_grey
from mien.options import DatasetOptions, check_keywords

TINY = 64
_SIZE_SAMPLE = 12


class NoLabelsError(InputError):
    """A folder in which nothing has a label."""


def load_dataset(path: StrPath, **options: Unpack[DatasetOptions]) -> Dataset:
    r"""List the labelled images of a folder or a table, or the coded intervals of videos.

    Parameters
    ----------
    path
        The folder or table. Its layout is recognised, and refused if it has two readings.
    layout
        The role of each level of folders, such as "person/class" or "split/any/class". "names"
        takes the labels from a research set's file names, whatever folders they lie in.
    label_map
        New names for labels, as a mapping or as "1=surprise,2=fear". Equal names merge classes.
    classes
        Keep only these, by their new names.
    subject_pattern
        A regular expression that finds the person in each file's name, or failing that in its
        path within the set: its first group, or else all that it matches.
    cropped
        The images are already faces. Sets of tiny images are taken to be.
    angles
        For KDEF: any of S (the default), HL, HR, FL and FR, or "all".
    neutral
        For CK+: add each sequence's first frame as neutral. Naming that class does so too.
    frames
        How many frames to take of each sequence of CK+ (by default 1) or MUG (4), or of each
        coded interval (two a second).

    Returns
    -------
    The set. Its images are not read until they are needed.

    Examples
    --------
    >>> data = mien.load_dataset("faces/", subject_pattern=r"p\d+", label_map={"pain": "other"})
    >>> data.classes, len(set(data.subjects))
    (['happiness', 'anger', 'other'], 8)
    """
    check_keywords(DatasetOptions, options)
    return load_together([(Path(path), options.get("subject_pattern"))], options)[0]


def load_together(
    sets: Sequence[tuple[Path, str | None]], options: DatasetOptions
) -> list[Dataset]:
    """Several sets, each with its subject pattern. A class that is named must be in one of them."""
    wanted = [class_name(name) for name in _words(options.get("classes") or ())]
    angles = [angle.upper() for angle in _words(options.get("angles", "S"))]
    if not {*angles} <= {*ANGLES, "ALL"}:
        raise MienError(f"The angles must be 'all', or some of {','.join(ANGLES)}.")
    if (frames := options.get("frames")) is not None:
        frames = check_whole("frames", frames, 1, 10**6)
    neutral = options.get("neutral") or "neutral" in wanted
    choices = Choices(ANGLES if "ALL" in angles else angles, neutral, frames)
    listed = [_list(root, options.get("layout"), choices) for root, _ in sets]
    if label_map := options.get("label_map"):
        listed = _relabelled(listed, _pairs(label_map))
    if wanted:
        listed = _keep_classes(listed, wanted)
    return [
        _with_cropped(_with_subjects(data, pattern), options.get("cropped", False))
        for data, (_, pattern) in zip(listed, sets, strict=True)
    ]


def _list(root: Path, layout: str | None, choices: Choices) -> Dataset:
    if not root.exists():
        raise InputError(f"{root}: there is no such file or folder.")
    skipped = Skipped(list)
    data = (
        read_folder(root, layout, choices, skipped)
        if root.is_dir()
        else read_file(root, choices, skipped)
    )
    if not data.examples:
        raise NoLabelsError(
            f"{root}: no labelled images were found. Sort them into a folder for each class, or "
            "list them in a CSV table with the columns file and label."
        )
    return replace(data, skipped=dict(skipped))


def _with_cropped(data: Dataset, cropped: bool) -> Dataset:
    cropped = cropped or data.cropped or is_tiny(data)
    name = "CK+48" if cropped and data.layout == "class folders of CK+" else data.layout
    return replace(data, layout=name, cropped=cropped)


def _words(words: Sequence[str] | str) -> list[str]:
    listed = words.split(",") if isinstance(words, str) else words
    return [word.strip() for word in listed if word.strip()]


def _pairs(label_map: Mapping[str, str] | str) -> list[tuple[str, str]]:
    if not isinstance(label_map, str):
        return [(str(old), str(new)) for old, new in label_map.items()]
    pairs = [tuple(map(str.strip, word.split("="))) for word in _words(label_map)]
    if not all(len(pair) == 2 and all(pair) for pair in pairs):
        raise MienError(f"A label map is written as 1=surprise,2=fear, not as '{label_map}'.")
    return [(old, new) for old, new in pairs]


def _classes_of(sets: list[Dataset]) -> tuple[list[str], str]:
    """The classes that any of the sets has, and the sets' names for a message."""
    classes = in_order(name for data in sets for name in data.classes)
    return classes, " or ".join(str(data.path) for data in sets)


def _relabelled(sets: list[Dataset], pairs: list[tuple[str, str]]) -> list[Dataset]:
    classes, where = _classes_of(sets)
    present = {identifier(name): name for name in classes}
    spelling = {normalise(name): name for name in classes}
    renamed: dict[str, str] = {}
    for old, new in pairs:
        key, new = identifier(class_name(old)), class_name(new)
        new = spelling.setdefault(normalise(new), new)
        if renamed.setdefault(key, new) != new:
            raise MienError(f"The label map gives '{old}' two new names.")
    if not renamed.keys() & present.keys():
        raise MienError(f"The label map names no class of {where}, which has {', '.join(classes)}.")
    if unknown := [old for old, _ in pairs if identifier(class_name(old)) not in present]:
        log.warning("%s has no class %s for the label map to rename.", where, ", ".join(unknown))
    labels = {name: renamed.get(identifier(name), name) for name in classes}
    return [
        replace(data, examples=[e._replace(label=labels[e.label]) for e in data.examples])
        for data in sets
    ]


def _keep_classes(sets: list[Dataset], wanted: list[str]) -> list[Dataset]:
    classes, where = _classes_of(sets)
    if missing := [name for name in wanted if name not in classes]:
        raise MienError(f"{where} has no class '{missing[0]}'; it has {', '.join(classes)}.")
    for data in sets:
        if others := [example.name for example in data.examples if example.label not in wanted]:
            data.skipped["of other classes"] = others
    return [data.subset(np.isin(data.labels, wanted)) for data in sets]


def _with_subjects(data: Dataset, pattern: str | None) -> Dataset:
    if pattern:
        pairs = zip(data.examples, _match_subjects(data.examples, pattern), strict=True)
        data = replace(data, examples=[e._replace(subject=subject) for e, subject in pairs])
    if data.subjects is not None:
        return replace(data, examples=one_name_each(data.examples))
    known = subjects_in_names([PurePosixPath(example.name).stem for example in data.examples])
    if known is None:
        return data
    name, subjects = known
    pairs = zip(data.examples, subjects, strict=True)
    if all(subjects):
        examples = [example._replace(subject=subject) for example, subject in pairs]
    else:
        # Some files are of other people. Those who are known still stay in one fold.
        examples = [example._replace(recording=subject) for example, subject in pairs]
    return replace(data, layout=f"{data.layout} of {name}", examples=examples)


def _match_subjects(examples: Sequence[Example], pattern: str) -> list[str]:
    try:
        compiled = re.compile(pattern)
    except re.error as error:
        raise MienError(f"The subject pattern is no regular expression: {error}.") from error
    subjects = []
    for example in examples:
        is_frame = isinstance(example.image, VideoFrame)
        name = example.name.rpartition(" at ")[0] if is_frame else example.name
        match = compiled.search(PurePosixPath(name).name) or compiled.search(name)
        subject = match and match.group(min(compiled.groups, 1))
        if not subject:
            raise MienError(f"The subject pattern finds no person in '{name}'.")
        subjects.append(subject)
    return subjects


def is_tiny(data: Dataset) -> bool:
    """Whether a sample of the images are all too small to be anything but face crops."""
    readable = False
    for example in data.examples[:: len(data) // _SIZE_SAMPLE + 1]:
        try:
            if isinstance(example.image, VideoFrame) or max(read_grey(example.image).shape) > TINY:
                return False
            readable = True
        except InputError:
            continue  # It is reported when the whole set is read.
    return readable
