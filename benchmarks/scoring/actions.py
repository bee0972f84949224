"""Actions and pose, beside their teacher: MediaPipe's Face Landmarker."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from measuring import ask_mediapipe
from sklearn.metrics import roc_auc_score

import mien
from mien.measurements.actions import ACTIONS
from mien.media.images import read_image
from mien.media.video import read_frames
from scoring import largest_faces, london, share, table, whole_and_even
from training.labels import BLENDSHAPES

NAMES = [*ACTIONS, "yaw", "pitch"]
# The expression that calls for each action, in CK+'s own criteria.
CALLED_FOR = {
    "smile": "happiness",
    "brow_raise": "surprise",
    "inner_brow_raise": "surprise",
    "brow_lower": "anger",
    "squint": "anger",
    "eye_widen": "surprise",
    "jaw_drop": "surprise",
    "upper_lip_raise": "disgust",
    "lip_stretch": "fear",
}
FEWEST_CODED = 10
# The clips are cut to the head, since both models can take a skull on a shirt for the face.
HEAD = np.s_[:200, 190:390]


class Pair(NamedTuple):
    """Our values and the teacher's, as (pictures, NAMES), with NaN where no face was found."""

    ours: np.ndarray
    teacher: np.ndarray


def measured(images: list, arguments: Namespace, cropped: bool = False) -> Pair:
    ours = [
        [*face.actions.values(), face.yaw, face.pitch] if face else [np.nan] * len(NAMES)
        for face in largest_faces(images, cropped)
    ]
    pictures = [np.asarray(read_image(image).convert("RGB")) for image in images]
    if cropped:
        margins = (14, 14), (14, 14), (0, 0)
        pictures = [
            cv2.resize(np.pad(each, margins, "edge"), (256, 256), interpolation=cv2.INTER_CUBIC)
            for each in pictures
        ]
    answer = ask_mediapipe(arguments.mediapipe, arguments.root, "read", pictures)
    right, up, forward = answer["facing"].T
    actions = [
        answer["blendshapes"][:, sides].mean(axis=1) for sides in map(BLENDSHAPES.get, ACTIONS)
    ]
    pose = np.degrees([np.arctan2(right, forward), np.arctan2(up, np.hypot(right, forward))])
    return Pair(np.array(ours), np.transpose([*actions, *pose]))


def correlation(pair: Pair, name: str, rows: np.ndarray | slice = slice(None)) -> float:
    values = np.array([each[rows, NAMES.index(name)] for each in pair])
    return np.corrcoef(values[:, np.isfinite(values).all(axis=0)])[0, 1]


def areas(peaks: Pair, firsts: Pair, name: str, rows: np.ndarray) -> str:
    """The area under the curve for peaks against their first frames: ours, and the teacher's."""
    column, truth = NAMES.index(name), np.repeat([1, 0], rows.sum())
    found = (
        np.nan_to_num([*p[rows, column], *f[rows, column]])
        for p, f in zip(peaks, firsts, strict=True)
    )
    return "{:.2f} / {:.2f}".format(*(roc_auc_score(truth, values) for values in found))


def action_rows(arguments: Namespace) -> Iterator[list[str]]:
    ck = mien.load_dataset(arguments.root / "ckplus")
    paths = [example.image for example in ck.examples]
    peaks = measured(paths, arguments)
    firsts = measured([min(path.parent.glob("*.png")) for path in paths], arguments)
    kdef = mien.load_dataset(arguments.root / "kdef")
    frontal = measured([example.image for example in kdef.examples], arguments)
    everyone = Pair(*(np.concatenate(each) for each in zip(peaks, firsts, frontal, strict=True)))
    people = [*ck.subjects, *ck.subjects, *kdef.subjects]
    facs = arguments.root / "facs.txt"
    lines = map(str.split, facs.read_text().splitlines() if facs.exists() else ())
    units = {stem: {*map(int, codes)} for stem, *codes in lines}
    for name, (_, unit) in ACTIONS.items():
        coded, expression = (
            np.array([unit in units.get(p.stem, ()) for p in paths]),
            CALLED_FOR.get(name),
        )
        yield [
            f"`{name}`",
            f"{expression}: {areas(peaks, firsts, name, ck.labels == expression)}"
            if expression
            else "",
            f"AU {unit}, {coded.sum()}: {areas(peaks, firsts, name, coded)}"
            if coded.sum() >= FEWEST_CODED
            else "",
            whole_and_even(lambda rows, name=name: correlation(everyone, name, rows), people, 2),
        ]
    median = whole_and_even(
        lambda rows: np.median([correlation(everyone, n, rows) for n in ACTIONS]), people, 2
    )
    yield ["The median action", "", "", median]


def roll_errors(paths: list[Path]) -> np.ndarray:
    """How far the roll's change is from the angle that each picture was turned by."""
    pictures = [np.asarray(read_image(path)) for path in paths]
    angles = np.resize([-30, -15, -5, 10, 20, 30], len(paths))
    turned = [
        cv2.warpAffine(
            each, cv2.getRotationMatrix2D((225, 225), -float(angle), 1), each.shape[1::-1]
        )
        for each, angle in zip(pictures, angles, strict=True)
    ]
    before, after = (
        np.array([face.roll for face in largest_faces(each)]) for each in (pictures, turned)
    )
    return abs(after - before - angles)


def other_rows(arguments: Namespace) -> Iterator[tuple[str, str]]:
    root = arguments.root
    (resting, people), (smiling, _) = london(root, "neutral"), london(root, "happiness")
    rest, smile = measured(resting, arguments), measured(smiling, arguments)
    ours, theirs = (
        (after[:, 0] > before[:, 0]).sum() for before, after in zip(rest, smile, strict=True)
    )
    yield f"London: smile above the person's own rest, of {len(people)}", f"{ours} / {theirs}"
    for clip in sorted((root / "video").glob("*.mkv")):
        pair = measured([frame.pixels("rgb24")[HEAD] for frame in read_frames(clip)], arguments)
        yield (
            f"`eye_close` on {clip.name}: correlation",
            f"{correlation(pair, 'eye_close'):.2f}",
        )
    fer = mien.load_dataset(root / "fer").split("test")
    pair = measured([example.image for example in fer.examples], arguments, cropped=True)
    for name in ("yaw", "pitch"):
        yield f"FER+ test: correlation of {name}", f"{correlation(pair, name):.2f}"
    halves = mien.load_dataset(root / "kdef", angles="HL,HR")
    pair = measured([example.image for example in halves.examples], arguments)
    for name in ("yaw", "pitch"):
        yield (
            f"KDEF's half profiles: correlation of {name}",
            whole_and_even(lambda r, n=name: correlation(pair, n, r), halves.subjects, 2),
        )
    sides = np.array(
        [1 if example.name.upper().endswith("HR.JPG") else -1 for example in halves.examples]
    )
    right = [share(each[:, NAMES.index("yaw")] * sides > 0, halves.subjects) for each in pair]
    yield "KDEF's half profiles: the right sign of yaw, %", " / ".join(right)
    errors = roll_errors(resting)
    yield (
        "London turned by up to 30 degrees: mean and largest error of roll",
        f"{errors.mean():.1f}, {errors.max():.1f}",
    )


def run(arguments: Namespace) -> None:
    if not arguments.mediapipe:
        raise SystemExit("The group 'actions' needs --mediapipe.")
    table(
        ["Action", "AUC by expression", "AUC by FACS code, with its count", "Correlation"],
        action_rows(arguments),
    )
    table(["Check", "Result"], other_rows(arguments))
