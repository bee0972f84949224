"""Recognise how a folder or a table is laid out. What the user arranged outranks file names."""

import os
import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from mien.datasets import folders, published
from mien.datasets.classes import one_spelling
from mien.datasets.dataset import Dataset, Skipped, split_name
from mien.datasets.label_table import SYNONYMS, read_label_table
from mien.datasets.published import Files
from mien.datasets.research import LAYOUTS, Choices, Found
from mien.errors import InputError
from mien.files import walk
from mien.files.kinds import began_as_our_table
from mien.files.tables import SPREADSHEET_SUFFIXES, TEXT_SUFFIXES, read_header
from mien.media import is_image, is_video

BY_NAMES = "names"
_LABEL_WORDS = re.compile("label|annot|truth|codes|coding", re.IGNORECASE)
_NOT_LABELS = re.compile("credit|licen[cs]e|readme|_(emotion|facs|landmarks).txt$", re.IGNORECASE)


def read_file(path: Path, choices: Choices, skipped: Skipped) -> Dataset:
    """The set that a table describes."""
    if path.name.lower() == published.VOTES_FILE:
        pixels = path.with_name(published.PIXELS_FILE)
        examples = published.relabel(published.read_fer2013(pixels), path, skipped)
        return Dataset(path, "FER+", examples, sources=[pixels, path])
    if is_image(path) or is_video(path):
        raise InputError(
            f"{path}: this is one picture or video, and a data set is a folder or a table."
        )
    if _has_columns(path, ["emotion", "pixels"]):
        return Dataset(path, "FER2013", published.read_fer2013(path), sources=[path])
    return Dataset(path, "table", read_label_table(path, choices.frames, skipped), sources=[path])


def _has_columns(path: Path, columns: list[str], synonyms: Mapping[str, str] = {}) -> bool:
    try:
        return bool(read_header(path, columns, synonyms))
    except InputError:
        return False


def read_folder(root: Path, layout: str | None, choices: Choices, skipped: Skipped) -> Dataset:
    """The set in a folder. A `layout` from the user rules out every other reading."""
    files = {path.relative_to(root).as_posix(): path for path in walk(root)}
    images = {name: path for name, path in files.items() if is_image(name)}
    others = {name: path for name, path in files.items() if name not in images}
    if closed := [path for path in others.values() if os.path.isdir(path)]:  # noqa: PTH112
        raise InputError(f"{closed[0]}: the folder cannot be read.")
    if layout is None and (data := _by_label_files(root, files, images, choices, skipped)):
        return data
    if unused := [name for name in others if not name.endswith("_emotion.txt")]:
        skipped["not an image"] = unused
    if not images:
        return Dataset(root, "empty", [])
    if layout in (None, BY_NAMES):
        if data := _by_names(root, images, [*others.values()], choices, skipped, bool(layout)):
            return data
        if layout:
            known = ", ".join(each.name for each in LAYOUTS)
            raise InputError(f"{root}: its files are not named as those of any of {known}.")
    unwrappings = folders.unwrappings([*images])
    roles = folders.parse_roles(layout) if layout else folders.infer_roles(root, unwrappings[-1])
    places = folders.places_for(root, roles, unwrappings) if layout else unwrappings[-1]
    examples = list(folders.read_folders(images, places, roles, skipped))
    spelling = one_spelling(example.label for example in examples)
    examples = [example._replace(label=spelling[example.label]) for example in examples]
    return Dataset(root, folders.layout_name(roles), examples)


def _by_label_files(
    root: Path, files: Files, images: Files, choices: Choices, skipped: Skipped
) -> Dataset | None:
    for reader in published.READERS:
        if data := reader(root, files, skipped):
            return data
    for name in (published.VOTES_FILE, published.PIXELS_FILE):
        if name in files:
            return read_file(files[name], choices, skipped)
    tables = [path for name, path in files.items() if _is_meant_as_labels(name, path, images)]
    readable = [table for table in tables if _has_columns(table, ["file", "label"], SYNONYMS)]
    # A spreadsheet beside its own export is the same table.
    tables = [t for t in tables if t in readable or t.stem not in {each.stem for each in readable}]
    instead = "to take the labels from the folders' names instead, pass --layout"
    if len(tables) > 1:
        raise InputError(
            f"{root} holds several tables that could have its labels ({tables[0].name}, "
            f"{tables[1].name}): name one in place of the folder or, {instead} class or the like."
        )
    try:
        return read_file(tables[0], choices, skipped) if tables else None
    except InputError as error:
        if readable or not any("/" in name for name in images):
            raise
        raise InputError(f"{str(error).removesuffix('.')}; or, {instead} class.") from error


def _is_meant_as_labels(name: str, path: Path, images: Files) -> bool:
    """Whether a file is a table that has labels by its name, or that lists the set's images."""
    suffix, near_the_top = path.suffix.lower(), name.count("/") <= 1
    if suffix not in (*TEXT_SUFFIXES, *SPREADSHEET_SUFFIXES) or not near_the_top:
        return False
    if suffix in SPREADSHEET_SUFFIXES:
        return "/" not in name or bool(_LABEL_WORDS.search(path.stem))
    # Our own tables name files and labels too, and must never be taken for the truth.
    if not path.is_file() or _NOT_LABELS.search(path.name) or began_as_our_table(path):
        return False
    # Without its zero bytes, UTF-16 is legible enough for this.
    with path.open("rb") as file:
        text = file.read(1 << 16).decode("utf-8-sig", "replace").replace("\0", "")
    if _LABEL_WORDS.search(path.stem) or _has_columns(path, ["file", "label"], SYNONYMS):
        return True
    named = {word.lower() for word in re.findall(r"[^\s,;|\"/\\]+\.\w{3,4}", text)}
    return "/" not in name and any(path.name.lower() in named for path in images.values())


def _by_names(
    root: Path, images: Files, others: list[Path], choices: Choices, skipped: Skipped, forced: bool
) -> Dataset | None:
    above = root.resolve().as_posix()
    for layout in LAYOUTS:
        pattern = re.compile(layout.pattern + r"\.\w+$", re.IGNORECASE)
        matches = {name: pattern.search(f"{above}/{name}") for name in images}
        found = [Found(images[name], name, match) for name, match in matches.items() if match]
        if 2 * len(found) <= len(images):
            continue
        if not forced and _is_sorted_by_the_user(found):
            return None
        if misnamed := [name for name, match in matches.items() if not match]:
            skipped[f"not named as in {layout.name}"] = misnamed
        examples = [
            example._replace(
                split=next(filter(None, map(split_name, example.name.split("/"))), None)
            )
            for example in layout.read(found, choices, skipped, others)
        ]
        labels = [path for path in others if path.name.endswith("_emotion.txt")]
        return Dataset(root, layout.name, examples, sources=labels)
    return None


def _is_sorted_by_the_user(found: list[Found]) -> bool:
    """Whether the images lie in folders that could be classes, and are not the set's own."""
    places = []
    for image in found:
        name = PurePosixPath(image.name)
        # The set's own folders are in its pattern or, as KDEF's are, part of each file's name.
        outside = name.parts[: -image.match[0].count("/")]
        own = name.stem.lower()
        places.append([folder for folder in outside if folder.lower() not in own])
    nested = [place for place in places if place]
    if 2 * len(nested) < len(places):
        return False
    levels = [list(dict.fromkeys(names)) for names in zip(*nested, strict=False)]
    roles = [(folders.role_by_names(names), len(names)) for names in levels]
    return any(
        role == folders.CLASS or (role == folders.UNKNOWN and count > 1) for role, count in roles
    )
