"""Sets whose makers keep the labels in files of their own: FER2013, FER+, RAF-DB and AffectNet."""

import csv
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path, PurePosixPath

import numpy as np

from mien.datasets.classes import EXPRESSIONS
from mien.datasets.dataset import Dataset, Example, Skipped, split_name
from mien.errors import InputError
from mien.files.tables import Row, read_header, read_rows

PIXELS_FILE, VOTES_FILE = "fer2013.csv", "fer2013new.csv"
SIDE = 48
NO_EXPRESSION = "voted unknown or not a face"
_FER2013_CLASSES = ("anger", "disgust", "fear", "happiness", "sadness", "surprise", "neutral")
_VOTES = (*EXPRESSIONS, "unknown", "nf")
# Every file of a folder, by its path within it.
Files = dict[str, Path]

_RAF_LABELS = "list_patition_label.txt"  # The makers' own spelling.
_RAF_BASIC = "surprise fear disgust happiness sadness anger neutral".split()
_RAF_COMPOUND = (
    "happily surprised,happily disgusted,sadly fearful,sadly angry,sadly surprised,sadly disgusted,"
    "fearfully angry,fearfully surprised,angrily surprised,angrily disgusted,disgustedly surprised"
).split(",")
# Its numbers from 8 on stand for "none", "uncertain" and "no face".
_AFFECTNET = "neutral happiness sadness surprise fear disgust anger contempt".split()
_AFFECTNET_LISTS = ("training.csv", "validation.csv")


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
    rows = read_rows(path, read_header(path, ["emotion", "pixels"]))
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
    rows, kept = list(read_rows(path, read_header(path, ["usage", *_VOTES]))), []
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


def _named(files: Files, *names: str) -> list[Path]:
    return [path for path in files.values() if path.name.lower() in names]


def _lines(path: Path) -> list[str]:
    try:
        return path.read_text("utf-8-sig").splitlines()
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: this is not UTF-8 text.") from error


def _raf_db(root: Path, files: Files, skipped: Skipped) -> Dataset | None:
    """EmoLabel/list_patition_label.txt, with Image/aligned or Image/original."""
    lists = _named(files, _RAF_LABELS, _RAF_LABELS.replace("patition", "partition"))
    if not lists:
        return None
    if len(lists) > 1:
        raise InputError(
            f"{root} holds two sets of RAF-DB: name one, such as {lists[0].parents[1]}."
        )
    try:
        rows = [
            (name, int(code)) for name, code in map(str.split, filter(str.strip, _lines(lists[0])))
        ]
        compound = max(code for _, code in rows) > len(_RAF_BASIC) or "compound" in lists[0].parts
        classes = dict(enumerate(_RAF_COMPOUND if compound else _RAF_BASIC, 1))
        labels = {PurePosixPath(name).stem: classes[code] for name, code in rows}
    except (ValueError, KeyError) as error:
        raise InputError(
            f"{lists[0]}: each line should be an image and its class's number."
        ) from error
    by_stem = {path.stem: name for name, path in files.items()}
    aligned = all(f"{stem}_aligned" in by_stem for stem in labels if stem in by_stem)
    examples = []
    for stem, label in labels.items():
        name = by_stem.get(f"{stem}_aligned" if aligned else stem)
        if name is None:
            skipped["listed but absent"].append(stem)
        else:
            split = split_name(stem.partition("_")[0])
            examples.append(Example(files[name], name, label, split=split))
    return Dataset(root, "RAF-DB", examples, cropped=aligned, sources=lists)


def _affectnet_arrays(root: Path, files: Files, skipped: Skipped) -> Dataset | None:
    """train_set and val_set, each with images/N.jpg and annotations/N_exp.npy."""
    label_files = {name: path for name, path in files.items() if name.endswith("_exp.npy")}
    if not label_files:
        return None
    by_stem = {name.rpartition(".")[0]: name for name in files}
    examples = []
    for label_file, path in label_files.items():
        folder = PurePosixPath(label_file).parent.parent
        name = by_stem.get(str(folder / "images" / path.name.removesuffix("_exp.npy")))
        try:
            code = int(np.load(path, allow_pickle=False).item())
        except (OSError, ValueError, EOFError) as error:
            raise InputError(f"{path}: this should hold one number, of AffectNet's.") from error
        if name is None:
            skipped["labelled but absent"].append(label_file)
        elif 0 <= code < len(_AFFECTNET):
            split = split_name(folder.name)
            examples.append(Example(files[name], name, _AFFECTNET[code], split=split))
        else:
            skipped["labelled none, uncertain or no face"].append(name)
    return Dataset(root, "AffectNet", examples, cropped=True, sources=[*label_files.values()])


def _affectnet_tables(root: Path, files: Files, skipped: Skipped) -> Dataset | None:
    """training.csv and validation.csv, which name images as FOLDER/FILE."""
    tables = _named(files, *_AFFECTNET_LISTS)
    if not any("subdirectory_filepath" in _first_line(table).lower() for table in tables):
        return None
    by_end = {"/".join(name.split("/")[-2:]): name for name in files}
    examples = []
    for table in tables:
        header = read_header(table, ["subdirectory_filepath", "expression"])
        for line, cells in read_rows(table, header):
            name, code = by_end.get(cells["subdirectory_filepath"]), cells["expression"]
            if not code.isdecimal():
                raise InputError(f"{table}, line {line}: the expression must be a number.")
            if name is None:
                skipped["listed but absent"].append(cells["subdirectory_filepath"])
            elif int(code) < len(_AFFECTNET):
                split = split_name(table.stem)
                examples.append(Example(files[name], name, _AFFECTNET[int(code)], split=split))
            else:
                skipped["labelled none, uncertain or no face"].append(name)
    return Dataset(root, "AffectNet", examples, sources=tables)


def _first_line(path: Path) -> str:
    with path.open("rb") as file:
        return file.readline(4096).decode("utf-8", "replace")


def _fer_plus_folders(root: Path, files: Files, skipped: Skipped) -> Dataset | None:
    """FER2013Train, FER2013Valid and FER2013Test, each with its images and a label.csv of votes."""
    tables = [path for path in _named(files, "label.csv") if "(0, 0, 48, 48)" in _first_line(path)]
    if not tables:
        return None
    examples = [example for table in tables for example in _voted_images(root, table, skipped)]
    return Dataset(root, "FER+", examples, cropped=True, sources=tables)


def _voted_images(root: Path, table: Path, skipped: Skipped) -> Iterator[Example]:
    for line, row in enumerate(csv.reader(_lines(table)), 1):
        if not row:
            continue
        path, label = table.parent / row[0], top_vote(row[2:], f"{table}, line {line}")
        name = path.relative_to(root).as_posix()
        if label is None:
            skipped[NO_EXPRESSION].append(name)
        else:
            yield Example(path, name, label, split=split_name(table.parent.name))


READERS: tuple[Callable[[Path, Files, Skipped], Dataset | None], ...] = (
    _raf_db,
    _affectnet_arrays,
    _affectnet_tables,
    _fer_plus_folders,
)
