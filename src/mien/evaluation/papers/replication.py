"""What the papers' experiments share: their protocols, their rows, and the verdict."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from mien.datasets.dataset import Dataset
from mien.errors import MienError, check_whole
from mien.evaluation.experiment import Experiment
from mien.evaluation.metrics import Evaluation
from mien.jobs import progress
from mien.methods.catalogue import make_method
from mien.methods.job import Job
from mien.methods.method import Method
from mien.methods.settings import as_text, settable, with_settings
from mien.options import JobOptions, MethodOptions
from mien.splits.protocols import Plan, plan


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
    headline: Headline
    notes: tuple[str, ...] = ()
    figures: Mapping[str, Any] = field(default_factory=dict, repr=False)
    errors: tuple[str, ...] = ()
    seed: int = 0
    citation: str = ""
    readings: tuple[str, ...] = ()

    def to_list(self) -> list[dict[str, Any]]:
        """The rows, in the types of JSON."""
        return [row._asdict() for row in self.rows]


class Outcome(NamedTuple):
    """One method under each run of the paper's protocol, and on new people."""

    runs: list[Evaluation]
    new_people: Evaluation

    def row(self, name: str, percent: float | None) -> Row:
        measured = float(np.mean([run.mean_recall for run in self.runs]))
        paper = None if percent is None else round(percent / 100, 6)
        return Row(name, paper, measured, self.new_people.mean_recall)

    @property
    def pooled(self) -> Evaluation:
        """All the runs' answers as one evaluation, in which each person is still one unit."""
        return replace(
            self.runs[0],
            examples=[example for run in self.runs for example in run.examples],
            predicted=np.concatenate([run.predicted for run in self.runs]),
            confidence=np.concatenate([run.confidence for run in self.runs]),
            probabilities=None,
            fold=None,
            units=np.concatenate([run.units for run in self.runs]),
        )


def position_in_group(keys: Sequence[Any]) -> tuple[np.ndarray, np.ndarray]:
    """For each key, how many equal ones came before it, and how many there are in all."""
    counts: Counter = Counter()
    before = []
    for key in keys:
        before.append(counts[key])
        counts[key] += 1
    return np.array(before), np.array([counts[key] for key in keys])


class Replication:
    """One paper on one data set: take its `data`, `prepare`, `run` the methods, and `report`."""

    def __init__(self, paper: str, data: Dataset, repeats: int, options: JobOptions) -> None:
        self.paper, self._data = paper, data
        self.repeats = check_whole("The number of repeats", repeats, 1, 1000)
        self._options = options
        keys = *MethodOptions.__annotations__, "detector"
        self._changes: Any = {key: value for key in keys if (value := options.get(key))}
        self._unused = {*self._changes.get("settings", ())}
        self._changed = {k: v for k, v in self._changes.items() if k != "settings"}
        self._changed |= self._changes.get("settings", {})
        listed = ", ".join(f"{key}={as_text(value)}" for key, value in self._changed.items())
        self.notes = [f"Options changed the paper's settings: {listed}."] if listed else []

    def data(self, layouts: Sequence[str]) -> Dataset:
        """The data set, if it is one that the paper used."""
        data = self._data
        if data.layout not in layouts:
            raise MienError(
                f"{self.paper} is reproduced on {' or '.join(layouts)}, and {data.path} is laid "
                f"out as {data.layout}. For other data, use mien evaluate or mien compare."
            )
        return data

    def method(
        self,
        name: str,
        size: int | None = None,
        grid: int | None = None,
        classifier: str | None = None,
        **settings: Any,
    ) -> Method:
        """A method as the paper sets it, except for what the user has changed."""
        own = {"size": size, "grid": grid, "classifier": classifier}
        options: dict[str, Any] = own | self._changes | {"settings": settings}
        method = make_method(name, **options)
        changed = self._changes.get("settings", {})
        self._unused -= settable(method)
        return with_settings(method, changed)

    def prepare(self, data: Dataset, methods: Sequence[Method]) -> None:
        """Find and crop the faces, once for all the methods."""
        if self._unused:
            raise MienError(f"There is no setting '{min(self._unused)}' in this paper's methods.")
        job = Job.of(data, self._options)
        for method in methods:
            method.check_memory(len(data))
        crops = [crop for method in methods for crop in method.crops]
        self.seed, self.face_set = job.seed, job.crop(data, methods[0].detector, crops)
        self.items = self.face_set.items
        self._new_people = Experiment(
            self.face_set,
            self.items,
            plan(self.items, "subject", 10, self.seed),
            self.seed,
            calibrated=False,
        )

    def random_folds(self, folds: int = 10, only_one: bool = False) -> list[Plan]:
        seeds = range(self.seed, self.seed + self.repeats)
        plans = [plan(self.items, "random", folds, seed) for seed in seeds]
        return [replace(each, folds=each.folds[:1]) for each in plans] if only_one else plans

    @property
    def averaging(self) -> str:
        """The end of the description of a protocol with random folds."""
        return f", averaged over {self.repeats} seeds" if self.repeats > 1 else ""

    def held_out(self, masks: Sequence[np.ndarray]) -> list[Plan]:
        """A run for each choice of test images; all the others train."""
        if not all(0 < mask.sum() < len(mask) for mask in masks):
            raise MienError(f"{self.face_set.data.path} is too incomplete for the paper's split.")
        return [Plan("paper", [(np.flatnonzero(~mask), np.flatnonzero(mask))]) for mask in masks]

    def one_image_each(self) -> list[Plan]:
        """The survey's JAFFE split: each image of a person and class tests in turn."""
        place, count = position_in_group(
            [(e.subject, e.label) for e in self.face_set.data.examples]
        )
        return self.held_out([place == choice % count for choice in range(3)])

    def run(self, methods: Sequence[Method], plans: Sequence[Plan]) -> list[Outcome]:
        """Each method's outcome."""
        experiments = [replace(self._new_people, plan=each, grouped=False) for each in plans]
        outcomes = []
        for method in progress(methods, "Methods", len(methods)):
            samples = method.prepared(self.face_set.clean)
            runs = [experiment.run(method, samples) for experiment in experiments]
            outcomes.append(Outcome(runs, self._new_people.run(method, samples)))
        return outcomes

    def report(
        self,
        paper: Paper,
        protocol: str,
        rows: list[Row],
        main: tuple[Row, Outcome],
        **figures: Any,
    ) -> Reproduction:
        """`main` is the row that the paper leads with, and its outcome."""
        (row, outcome), face_set = main, self.face_set
        low, high = outcome.pooled.interval
        no_face = int((~face_set.found).sum())
        return Reproduction(
            paper=self.paper,
            dataset=face_set.data.layout,
            protocol=protocol,
            rows=rows,
            notes=tuple(self.notes),
            figures=figures,
            errors=tuple(face_set.errors),
            seed=self.seed,
            headline=Headline(
                row, (low, high), len(face_set.data), outcome.new_people.people, no_face
            ),
            citation=paper.citation,
            readings=tuple(
                text for text, keys in paper.readings if not self._changed.keys() & keys.split()
            ),
        )
