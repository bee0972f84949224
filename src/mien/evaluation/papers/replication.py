"""What the papers' experiments share: their protocols, and a row with three figures."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from mien.datasets.dataset import Dataset
from mien.errors import MienError, check_whole
from mien.evaluation.experiment import Experiment
from mien.evaluation.metrics import Evaluation
from mien.evaluation.papers.reproduction import Headline, Paper, Reproduction, Row
from mien.jobs import progress
from mien.methods.job import Job
from mien.methods.method import Method
from mien.methods.recipes import make_method
from mien.methods.settings import as_text, settable, with_settings
from mien.options import JobOptions, MethodOptions
from mien.splits.protocols import Plan, plan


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
        self.seed, self.cropped = job.seed, job.crop(data, methods[0].detector, crops)
        self.items = self.cropped.items
        self._new_people = Experiment(
            self.cropped,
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
            raise MienError(f"{self.cropped.data.path} is too incomplete for the paper's split.")
        return [Plan("paper", [(np.flatnonzero(~mask), np.flatnonzero(mask))]) for mask in masks]

    def one_image_each(self) -> list[Plan]:
        """The survey's JAFFE split: each image of a person and class tests in turn."""
        place, count = position_in_group([(e.subject, e.label) for e in self.cropped.data.examples])
        return self.held_out([place == choice % count for choice in range(3)])

    def run(self, methods: Sequence[Method], plans: Sequence[Plan]) -> list[Outcome]:
        """Each method's outcome."""
        experiments = [replace(self._new_people, plan=each, grouped=False) for each in plans]
        outcomes = []
        for method in progress(methods, "Methods", len(methods)):
            samples = method.prepared(self.cropped.clean)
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
        (row, outcome), cropped = main, self.cropped
        low, high = outcome.pooled.interval
        no_face = int((~cropped.found).sum())
        return Reproduction(
            paper=self.paper,
            dataset=cropped.data.layout,
            protocol=protocol,
            rows=rows,
            notes=tuple(self.notes),
            figures=figures,
            errors=tuple(cropped.errors),
            seed=self.seed,
            headline=Headline(
                row, (low, high), len(cropped.data), outcome.new_people.people, no_face
            ),
            citation=paper.citation,
            readings=tuple(
                text for text, keys in paper.readings if not self._changed.keys() & keys.split()
            ),
        )
