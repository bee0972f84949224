"""FER2013's table of pixels, and FER+'s table of votes beside it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mien.datasets.classes import EXPRESSIONS
from mien.datasets.dataset import Example, Skipped, split_name
from mien.errors import InputError
from mien.files.tables import Row, read_table

PIXELS_FILE, VOTES_FILE = "fer2013.csv", "fer2013new.csv"
SIDE = 48
NO_EXPRESSION = "voted unknown or not a face"
_FER2013_CLASSES = ("anger", "disgust", "fear", "happiness", "sadness", "surprise", "neutral")
_VOTES = (*EXPRESSIONS, "unknown", "nf")


def _whole(cell: str) -> int:
    """A spreadsheet may have saved 3 as 3.0."""
    if not float(cell).is_integer() or float(cell) < 0:
        raise ValueError(cell)
    return int(float(cell))


def _example(path: Path, number: int, row: Row) -> Example:
    try:
        pixels = np.fromstring(row.cells["pixels"], np.int32, sep=" ").reshape(SIDE, SIDE)
        label = dict(enumerate(_FER2013_CLASSES))[_whole(row.cells["emotion"])]
        usage = row.cells.get("usage")
        split = None if usage is None else split_name(usage)
        if pixels.min() < 0 or pixels.max() > 255 or (usage is not None and split is None):
            raise ValueError
    except (ValueError, KeyError) as error:
        raise InputError(
            f"{path}, line {row.line}: expected an emotion from 0 to 6, {SIDE * SIDE} grey levels, "
            "and Training, PublicTest or PrivateTest."
        ) from error
    return Example(pixels.astype(np.uint8), f"row {number}", label, split=split)


def read_fer2013(path: Path) -> list[Example]:
    rows = read_table(path, ["emotion", "pixels"])[1]
    return [_example(path, number, row) for number, row in enumerate(rows)]


def top_vote(cells: Sequence[str], where: str) -> str | None:
    """The expression with most of FER+'s votes, the earlier of tied ones, or None if none won."""
    try:
        votes = dict(zip(_VOTES, map(_whole, cells), strict=True))
    except ValueError as error:
        raise InputError(f"{where}: the votes must be ten whole numbers.") from error
    top = max(votes, key=votes.__getitem__)
    return top if top in EXPRESSIONS else None


def relabel(examples: list[Example], path: Path, skipped: Skipped) -> list[Example]:
    """Give each image its top vote. The two tables' rows join by position."""
    rows, kept = list(read_table(path, ["usage", *_VOTES])[1]), []
    if len(rows) != len(examples):
        raise InputError(f"{path} has {len(rows)} rows, and {PIXELS_FILE} has {len(examples)}.")
    for example, (line, cells) in zip(examples, rows, strict=True):
        label = top_vote([cells[name] for name in _VOTES], f"{path}, line {line}")
        if example.split not in (None, split_name(cells["usage"])):
            raise InputError(f"{path}, line {line}: its usage differs from {PIXELS_FILE}'s.")
        if label is None:
            skipped[NO_EXPRESSION].append(example.name)
        else:
            kept.append(example._replace(label=label))
    return kept
