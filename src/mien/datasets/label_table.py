"""A table of file and label, perhaps with subject and split, and with intervals for videos."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from mien.datasets.classes import class_name, identifier, one_spelling, spelling_notes
from mien.datasets.dataset import Example, Skipped, VideoFrame, split_name
from mien.datasets.elan import is_elan_heading, read_elan
from mien.datasets.locator import Locator
from mien.errors import InputError
from mien.files import times
from mien.files.tables import MissingColumnError, Row, is_blank, is_missing, read_header, read_rows
from mien.jobs import log
from mien.media import is_video

PERSON_HEADINGS = (
    "subject participant subj sub ppt pid subject_id participant_id subj_id sub_id subject_no "
    "participant_no subject_nr participant_nr subject_number participant_number subject_code "
    "participant_code"
)
# Of a picture, these say who is shown. Beside a recording, they may say whom its viewer saw.
PICTURED_HEADINGS = "person person_id actor actor_id identity"
SYNONYMS = times.HEADINGS | {
    "file": "filename filepath path image image_path image_name img video recording",
    "label": "class emotion expression annotation",
    "subject": PERSON_HEADINGS,
    "split": "usage set partition",
}
FRAMES_A_SECOND = 2
MOST_FRAMES = 2_000_000


class _Interval(NamedTuple):
    onset: float
    offset: float
    line: int
    example: Example


def _rows(path: Path, skipped: Skipped) -> list[Row]:
    try:
        header = read_header(path, ["file", "label"], SYNONYMS)
    except MissingColumnError:
        if (exported := read_elan(path)) is None:
            raise
        return exported
    # One of ELAN's tiers may be called "emotion".
    if is_elan_heading(header.headings[0]):
        return read_elan(path) or []
    if not {"subject", "onset"} & {*header.columns}:
        header = read_header(path, ["file", "label"], SYNONYMS | {"subject": PICTURED_HEADINGS})
    pairs = zip(header.columns, header.headings, strict=True)
    if unused := [heading for column, heading in pairs if heading and column not in SYNONYMS]:
        skipped["columns that are not used"] = unused
    return list(read_rows(path, header))


def read_label_table(path: Path, frames: int | None, skipped: Skipped) -> list[Example]:
    """The table's images or, if it has intervals, `frames` frames from each of those."""
    rows, locator = _rows(path, skipped), Locator(path)
    has_intervals = any(row.cells.get("onset") for row in rows)
    examples = _labelled(path, rows, has_intervals, locator, skipped)
    if not has_intervals:
        return _each_once(path, examples, skipped)
    decimal_comma = times.has_decimal_commas([row.cells for row in rows])
    by_video: dict[Path, list[_Interval]] = defaultdict(list)
    for (line, cells), video, example in examples:
        onset, offset = times.interval(cells, f"{path}, line {line}", decimal_comma)
        by_video[video].append(_Interval(onset, offset, line, example))
    return _sampled(path, by_video, frames)


def _labelled(
    path: Path, rows: list[Row], videos: bool, locator: Locator, skipped: Skipped
) -> Iterator[tuple[Row, Path, Example]]:
    spelling = one_spelling(class_name(row.cells["label"]) for row in rows)
    for note in spelling_notes(spelling):
        log.info("%s: %s", path, note)
    # R writes NA for no label, but among codes such as PA it is one of them.
    has_codes = any(re.fullmatch("(?!NA)[A-Z]{2}", label) for label in spelling)
    unlabelled = ("nan",) if has_codes else ("nan", "na")
    given = [
        c for c in ("subject", "split") if not all(is_missing(row.cells.get(c, "")) for row in rows)
    ]
    for row in rows:
        cells, where = row.cells, f"{path}, line {row.line}"
        name = cells["file"].replace("\\", "/")
        if is_blank(cells["label"]) or cells["label"].lower() in unlabelled:
            skipped["with no label"].append(name or f"line {row.line}")
            continue
        for column in given if videos else ("file", *given):
            # NA may be someone's initials, as it is in JAFFE.
            if is_missing(cells[column]) and cells[column].lower() != "na":
                raise InputError(f"{where}: the {column} is missing.")
        split = split_name(cells["split"]) if "split" in given else None
        if "split" in given and split is None:
            raise InputError(
                f"{where}: the split '{cells['split']}' is not train, validation or test."
            )
        if is_video(name) and not videos:
            raise InputError(f"{where}: {name} is a video, so it needs an onset and an offset.")
        subject = cells["subject"] if "subject" in given else None
        # A spreadsheet may have made 7.0 of it.
        subject = identifier(subject) if subject and identifier(subject).isdecimal() else subject
        file = locator.video(name, where) if videos else locator.file(name)
        label = spelling[class_name(cells["label"])]
        yield row, file, Example(file, name or file.name, label, subject, split)


def _meaning(example: Example) -> tuple[str, str, str | None]:
    return example.label, identifier(example.subject or ""), example.split


def _each_once(
    path: Path, listed: Iterator[tuple[Row, Path, Example]], skipped: Skipped
) -> list[Example]:
    examples: dict[Path, Example] = {}
    for row, file, example in listed:
        earlier = examples.setdefault(file, example)
        if _meaning(earlier) != _meaning(example):
            raise InputError(
                f"{path}, line {row.line}: {example.name} is listed before, with another label, "
                "subject or split."
            )
        if earlier is not example:
            skipped["listed twice"].append(example.name)
    return list(examples.values())


def _sampled(
    path: Path, by_video: dict[Path, list[_Interval]], frames: int | None
) -> list[Example]:
    """Frames spread evenly over each interval, in the order of each video's time."""
    # Imported here, since photos need not wait for FFmpeg to load.
    from mien.media.video import length_of

    examples: list[Example] = []
    longest = max(map(length_of, by_video), default=0)
    for video, listed in by_video.items():
        times.check_are_seconds(str(path), [each[:2] for each in listed], longest)
        # A row that is there twice counts once.
        intervals = sorted({(*each[:2], *_meaning(each.example)): each for each in listed}.values())
        for earlier, later in pairwise(intervals):
            if later.onset < earlier.offset - 1e-3:
                raise InputError(
                    f"{path}, line {later.line}: its interval overlaps that of line "
                    f"{earlier.line}, so keep one coder's labels of one face."
                )
        for onset, offset, line, example in intervals:
            count = frames or max(round((offset - onset) * FRAMES_A_SECOND), 1)
            if len(examples) + count > MOST_FRAMES:
                raise InputError(
                    f"{path}, line {line}: the intervals give over {MOST_FRAMES:,} frames, so "
                    "check that the times are seconds, or pass --frames."
                )
            for step in range(count):
                time = onset + (step + 0.5) / count * (offset - onset)
                frame, name = VideoFrame(video, time), f"{example.name} at {time:.2f} s"
                examples.append(example._replace(image=frame, name=name, recording=str(video)))
    return examples
