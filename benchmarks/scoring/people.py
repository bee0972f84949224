"""Whether people keep their numbers, in recordings that are made up from the sets' photos.

Someone rests for a second. Then they, or a newcomer, appear with another expression and light.
"""

from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np

import mien
from mien.datasets.dataset import Example
from mien.faces import Detector
from mien.faces.tracking import Tracker
from mien.media.images import read_grey
from scoring import is_even, london, share, table

RATE, ABSENCE = 5, 3
RETURNS, NEWCOMERS = 2, 6
_TILE = 360
Random = np.random.Generator


def shots(path: Path, random: Random, relit: bool, right: bool = False) -> list[np.ndarray]:
    """A second of a swaying head in one half of a grainy picture."""
    grey = read_grey(path)
    zoom, (height, width) = _TILE / len(grey) * random.uniform(0.9, 1.1), grey.shape
    light = np.ones(1)
    if relit:
        grey = 255 * (grey / 255) ** np.exp(random.normal(0, 0.2))
        light = random.uniform(0.5, 1) * (1 + random.uniform(-0.5, 0.5) * np.linspace(-1, 1, _TILE))
    frames = []
    for _ in range(RATE):
        matrix = cv2.getRotationMatrix2D((width / 2, height / 2), random.normal(0, 1), zoom)
        matrix[:, 2] += _TILE / 2 - np.array([width, height]) / 2 + random.normal(0, 2, 2)
        tile = cv2.warpAffine(grey, matrix, (_TILE, _TILE), borderMode=cv2.BORDER_REPLICATE)
        tile = (tile * light + random.normal(0, 2, tile.shape)).clip(0, 255).astype(np.uint8)
        frame = np.pad(tile, [(0, 0), (_TILE, 0) if right else (0, _TILE)])
        frames.append(
            read_grey(cv2.imencode(".jpg", frame, [cv2.IMWRITE_JPEG_QUALITY, 75])[1].data)
        )
    return frames


def numbers(tracker: Tracker, frames: Sequence[np.ndarray], start: float) -> list[int]:
    return [
        n for step, frame in enumerate(frames) for n in tracker.update(frame, start + step / RATE)
    ]


def trials(examples: list[Example], turned: list[Example]) -> Iterator[tuple[str, str, bool]]:
    """The kind of each trial, whose it is, and whether the first number was given."""
    random = np.random.default_rng(0)

    def pick(choices: list[Example], count: int) -> list[Path]:
        return [choices[index].image for index in random.permutation(len(choices))[:count]]

    for first in {each.subject: each for each in examples if each.label == "neutral"}.values():
        who, opening = first.subject, Tracker(Detector())
        numbers(opening, shots(first.image, random, False), 0)

        def then(frames: list[np.ndarray], gap: float, opening: Tracker = opening) -> list[int]:
            tracker = Tracker(Detector())
            tracker.restore(opening.state())
            numbers(tracker, [0 * frames[0]] * bool(gap), 1)
            return numbers(tracker, frames, 1 + gap) or [-1]

        later = [each for each in examples if each.label != "neutral" and each.take != first.take]
        own = [each for each in later if each.subject == who]
        others = [e for e in later if e.subject != who and is_even(e.subject) == is_even(who)]
        for path in pick(own, RETURNS):
            frames = shots(path, random, True)
            yield "Back at their place", who, then(frames, ABSENCE)[-1] == 0
            yield "Back elsewhere", who, then(shots(path, random, True, True), ABSENCE)[-1] == 0
            for aside in pick([each for each in turned if each.subject == who], 1):
                frames = shots(aside, random, True) + frames
                yield "Back turned away, then facing", who, then(frames, ABSENCE)[-1] == 0
        for path in pick(others, NEWCOMERS):
            frames = shots(path, random, True)
            yield "A newcomer at their place", who, 0 in then(frames, ABSENCE)
            yield "A newcomer after a cut", who, 0 in then(frames, 0)
        resting = [e for e in examples if e.label == "neutral" and e.subject != who]
        for path in pick([e for e in resting if is_even(e.subject) == is_even(who)], RETURNS):
            frames = shots(path, random, False)
            yield "The same, at rest and in the same light", who, 0 in then(frames, 0)


def run(arguments: Namespace) -> None:
    root = arguments.root
    londoners = [
        Example(path, path.name, label, who, take=label)
        for label in ("neutral", "happiness")
        for path, who in zip(*london(root, label), strict=True)
    ]
    turned = mien.load_dataset(root / "kdef", angles="HL,HR").examples
    sets = {
        "London": trials(londoners, []),
        "KDEF, other session": trials(mien.load_dataset(root / "kdef").examples, turned),
        "CK+": trials(mien.load_dataset(root / "ckplus", neutral=True).examples, []),
    }
    results: dict[str, dict[str, list]] = defaultdict(lambda: defaultdict(list))
    for name, each in sets.items():
        for kind, who, given in each:
            for column in (name, "All"):
                results[kind][column].append((given, who))
    table(
        ["Given the first number, %", *sets, "All"],
        (
            [kind, *(share(*zip(*row[c], strict=True)) if row[c] else "" for c in (*sets, "All"))]
            for kind, row in results.items()
        ),
    )
