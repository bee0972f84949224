"""What the measurements of accuracy share."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np

import mien


def is_even(name: str) -> bool:
    return int(re.findall(r"\d+", name)[0]) % 2 == 0


def whole_and_even(
    score: Callable[[np.ndarray], float], people: Sequence[str], digits: int = 1
) -> str:
    """A score of the rows that a mask picks: for everyone, and in brackets for the even half."""
    even = np.array([is_even(person) for person in people])
    return f"{score(np.ones(len(even), bool)):.{digits}f} ({score(even):.{digits}f})"


def share(flags: Sequence[bool], people: Sequence[str]) -> str:
    return whole_and_even(lambda rows: 100 * np.array(flags)[rows].mean(), people)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"| {' | '.join(headings)} |\n|---|{'--:|' * (len(headings) - 1)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()


def largest_faces(images: Sequence, cropped: bool = False) -> list[mien.Recognition | None]:
    return [next(iter(faces), None) for faces in mien.Recognizer().predict_batch(images, cropped)]


def london(root: Path, expression: str) -> tuple[list[Path], list[str]]:
    """The pictures of one expression, and their people."""
    paths = sorted((root / "london" / expression).glob("*.jpg"))
    return paths, [path.name[:3] for path in paths]
