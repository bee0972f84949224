"""List a data set's images, with the user's choice of classes and people."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from mien.datasets.classes import class_name, fold, identifier
from mien.datasets.dataset import Dataset, Example, Skipped, VideoFrame
from mien.datasets.layouts import read_file, read_folder
from mien.datasets.research import ANGLES, Choices, subjects_in_names
from mien.errors import InputError, MienError, check_whole
from mien.files.output import StrPath
from mien.jobs import log
from mien.media.images import read_grey

TINY = 64
_SIZE_SAMPLE = 12


def load_dataset(
    path: StrPath,
    *,
    layout: str | None = None,
    label_map: Mapping[str, str] | str | None = None,
    classes: Sequence[str] | str | None = None,
    subject_pattern: str | None = None,
    cropped: bool = False,
    angles: Sequence[str] | str = "S",
    neutral: bool = False,
    frames: int | None = None,
) -> Dataset:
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
        For KDEF: any of S, HL, HR, FL and FR, or "all".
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
    root, wanted = Path(path), [class_name(name) for name in _words(classes or ())]
    angles = ANGLES if angles == "all" else [angle.upper() for angle in _words(angles)]
    if not {*angles} <= {*ANGLES}:
        raise MienError(f"The angles must be 'all', or some of {','.join(ANGLES)}.")
    if frames is not None:
        frames = check_whole("frames", frames, 1, 10**6)
    if not root.exists():
        raise InputError(f"{root}: there is no such file or folder.")
    skipped, choices = Skipped(), Choices(angles, neutral or "neutral" in wanted, frames)
    if root.is_dir():
        data = read_folder(root, layout, choices, skipped)
    else:
        data = read_file(root, choices, skipped)
    if not data.examples:
        raise InputError(
            f"{root}: no labelled images were found. Sort them into a folder for each class, or "
            "list them in a CSV table with the columns file and label."
        )
    if label_map:
        data = _relabelled(data, _pairs(label_map))
    if wanted:
        data = _keep_classes(data, wanted, skipped)
    data = _with_subjects(data, subject_pattern)
    cropped = cropped or data.cropped or is_tiny(data)
    name = "CK+48" if cropped and data.layout == "class folders of CK+" else data.layout
    return replace(data, layout=name, cropped=cropped, skipped=dict(skipped))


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


def _relabelled(data: Dataset, pairs: list[tuple[str, str]]) -> Dataset:
    present = {identifier(name): name for name in data.classes}
    spelling = {fold(name): name for name in data.classes}
    renamed: dict[str, str] = {}
    for old, new in pairs:
        key, new = identifier(class_name(old)), class_name(new)
        new = spelling.setdefault(fold(new), new)
        if renamed.setdefault(key, new) != new:
            raise MienError(f"The label map gives '{old}' two new names.")
    if not renamed.keys() & present.keys():
        raise MienError(
            f"The label map names no class of {data.path}, which has {', '.join(data.classes)}."
        )
    if unknown := [old for old, _ in pairs if identifier(class_name(old)) not in present]:
        log.warning(
            "%s has no class %s for the label map to rename.", data.path, ", ".join(unknown)
        )
    labels = {name: renamed.get(identifier(name), name) for name in data.classes}
    return replace(data, examples=[e._replace(label=labels[e.label]) for e in data.examples])


def _keep_classes(data: Dataset, wanted: list[str], skipped: Skipped) -> Dataset:
    if missing := [name for name in wanted if name not in data.classes]:
        raise MienError(
            f"{data.path} has no class '{missing[0]}'; it has {', '.join(data.classes)}."
        )
    if others := [example.name for example in data.examples if example.label not in wanted]:
        skipped["of other classes"] = others
    return data.subset([example.label in wanted for example in data.examples])


def _with_subjects(data: Dataset, pattern: str | None) -> Dataset:
    if pattern:
        pairs = zip(data.examples, _match_subjects(data.examples, pattern), strict=True)
        return replace(data, examples=[e._replace(subject=subject) for e, subject in pairs])
    if data.subjects is not None:
        return data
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
        subjects.append(subject.casefold())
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
