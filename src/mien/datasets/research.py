"""The research sets, known by how their files are named."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from mien.datasets.classes import EXPRESSIONS, class_name
from mien.datasets.dataset import Example, Skipped
from mien.errors import InputError

ANGLES = ("S", "HL", "HR", "FL", "FR")
_CODES = {
    "AN": "anger",
    "DI": "disgust",
    "FE": "fear",
    "AF": "fear",
    "HA": "happiness",
    "NE": "neutral",
    "SA": "sadness",
    "SU": "surprise",
}
_CK_CLASSES = (
    "neutral",
    "anger",
    "contempt",
    "disgust",
    "fear",
    "happiness",
    "sadness",
    "surprise",
)


@dataclass(frozen=True)
class Choices:
    """Which of a research set's images to take; `load_dataset` describes them."""

    angles: Sequence[str]
    neutral: bool
    frames: int | None


@dataclass(frozen=True)
class Found:
    """An image whose path fits a layout."""

    path: Path
    name: str
    match: re.Match[str]

    def example(self, label: str, subject: str, take: str | None = None) -> Example:
        return Example(self.path, self.name, label, subject.upper(), take=take)


def _jaffe(images: list[Found], *_: object) -> Iterator[Example]:
    for image in images:
        subject, code = image.match.groups()
        yield image.example(_CODES[code.upper()], subject)


def _kdef(images: list[Found], choices: Choices, skipped: Skipped, _: object) -> Iterator[Example]:
    for image in images:
        session, subject, code, angle = map(str.upper, image.match.groups())
        if angle in choices.angles:
            yield image.example(_CODES[code], subject, session)
        else:
            skipped["taken from another angle (see --angles)"].append(image.name)


def _tfeid(images: list[Found], *_: object) -> Iterator[Example]:
    for image in images:
        label, subject = image.match.groups()
        yield image.example(class_name(label), subject)


def _clips(images: list[Found]) -> dict[tuple[str, ...], list[Found]]:
    clips = defaultdict(list)
    for image in images:
        clips[image.match.groups()].append(image)
    return clips


def _mug(images: list[Found], choices: Choices, skipped: Skipped, _: object) -> Iterator[Example]:
    for (subject, label, take), frames in _clips(images).items():
        count = min(choices.frames or 4, len(frames))
        first = (len(frames) - count) // 2
        for number, frame in enumerate(frames):
            if class_name(label) not in EXPRESSIONS:
                skipped["not of one expression"].append(frame.name)
            elif first <= number < first + count:
                yield frame.example(class_name(label), subject, take)
            else:
                skipped["not in the middle of its take"].append(frame.name)


def _ck_label(path: Path) -> str:
    try:
        return dict(enumerate(_CK_CLASSES))[float(path.read_text("utf-8-sig"))]  # type: ignore[index]
    except (ValueError, KeyError) as error:
        raise InputError(f"{path}: this should hold one number from 0 to 7.") from error


def _ck(
    images: list[Found], choices: Choices, skipped: Skipped, others: list[Path]
) -> Iterator[Example]:
    labels = {path.name[:8].upper(): path for path in others if path.name.endswith("_emotion.txt")}
    if not labels:
        raise InputError(
            f"{images[0].path.parents[2]}: these are CK+ frames without their labels. "
            "Name the folder that holds both them and 'Emotion'."
        )
    for (subject, sequence), frames in _clips(images).items():
        label_file = labels.get(f"{subject}_{sequence}".upper())
        peaks = frames[-(choices.frames or 1) :] if label_file else []
        for frame in frames:
            if label_file and frame in peaks:
                yield frame.example(_ck_label(label_file), subject, sequence)
            elif choices.neutral and frame is frames[0]:
                yield frame.example("neutral", subject, sequence)
            else:
                reason = "not a peak frame" if label_file else "in a sequence with no label"
                skipped[reason].append(frame.name)


@dataclass(frozen=True)
class Layout:
    """`pattern` is searched for at the end of an image's path, less its suffix."""

    name: str
    pattern: str
    read: Callable[[list[Found], Choices, Skipped, list[Path]], Iterator[Example]]
    # Where a layout's names say who is shown, they still do when sorted into other folders.
    subject: str | None = None


_CODE = "|".join(_CODES)
LAYOUTS = (
    Layout(
        "JAFFE", rf"/([a-z]{{2}})[.-]({_CODE})\d\.\d+", _jaffe, r"([a-z]{2})[.-][a-z]{2}\d\.\d+"
    ),
    # Two of KDEF's own files, AF31V and AM31H, lack part of their names.
    Layout("KDEF", rf"/([ab])([fm]\d\d)({_CODE})(s|[hf][lr])", _kdef, r"[ab]([fm]\d\d)[a-z]{1,4}"),
    Layout("CK+", r"/(s\d{3})/(\d{3})/s\d{3}_\d{3}_\d{8}", _ck, r"(s\d{3})_\d{3}_\d{8}"),
    Layout("TFEID", r"/dfh_([a-z]+)_x/([fm]\d+)_dfh_\w+", _tfeid, r"([fm]\d+)_dfh_\w+"),
    Layout("MUG", r"/(\d+)/([a-z]+)/([^/]+)/img_\d+", _mug),
)


def subjects_in_names(stems: list[str]) -> tuple[str, list[str]] | None:
    """The research set that most files are named as, and each one's person, or "" if it has none.

    A name may have gained a prefix or a suffix, as copies' names do.
    """
    for layout in LAYOUTS:
        if layout.subject is None:
            continue
        pattern = re.compile(rf"(?<![a-z0-9]){layout.subject}(?![a-z0-9])", re.IGNORECASE)
        subjects = [match[1].upper() if (match := pattern.search(s)) else "" for s in stems]
        if 2 * sum(map(bool, subjects)) > len(stems):
            return layout.name, subjects
    return None
