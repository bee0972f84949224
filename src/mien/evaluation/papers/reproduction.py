"""What a rerun of a paper gives: its table, its headline beside ours, and a verdict."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Reading(NamedTuple):
    """Our choice where a paper is silent, and the keys of the settings that would change it."""

    text: str
    keys: str = ""


class Paper(NamedTuple):
    citation: str
    readings: tuple[Reading, ...]


class Row(NamedTuple):
    """Fractions. `paper` is None where the paper prints no figure."""

    row: str
    paper: float | None
    measured: float
    new_people: float


class Headline(NamedTuple):
    """The paper's main row, with our 95% interval over people, and what it was measured on."""

    row: Row
    interval: tuple[float, float]
    images: int
    people: int | None
    no_face: int

    @property
    def verdict(self) -> str:
        (low, high), paper = self.interval, self.row.paper or 0
        if low <= paper <= high:
            return "Reproduced: the paper's figure lies within our interval."
        gap = 100 * abs(self.row.measured - paper)
        verdict, side = ("Exceeded", "higher") if paper < low else ("Not reproduced", "lower")
        return f"{verdict}: ours is {gap:.1f} points {side}, which is more than its interval."


@dataclass(frozen=True)
class Reproduction:
    """A paper's experiments, run again.

    Attributes
    ----------
    rows
        For each of its figures: the paper's, ours, and ours on new people.
    headline
        Its main figure beside ours, with an interval and a `verdict`.
    citation, readings
        The paper, and our choices where it is silent.
    figures
        The numbers behind its plots, by name.

    Examples
    --------
    >>> result = mien.reproduce("fusion-vote", "jaffe/", repeats=1)
    >>> result.headline.row.paper, result.headline.people
    (0.9458, 3)
    """

    paper: str
    dataset: str
    protocol: str
    rows: list[Row]
    notes: tuple[str, ...] = ()
    figures: Mapping[str, Any] = field(default_factory=dict, repr=False)
    errors: tuple[str, ...] = ()
    seed: int = 0
    headline: Headline | None = None
    citation: str = ""
    readings: tuple[str, ...] = ()

    def to_list(self) -> list[dict[str, Any]]:
        """The rows, in the types of JSON."""
        return [row._asdict() for row in self.rows]
