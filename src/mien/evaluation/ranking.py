"""Evaluations of several methods on the same faces and folds, ranked and tested."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, overload

import numpy as np

from mien.descriptors import PATTERNS
from mien.errors import counted
from mien.evaluation.metrics import Evaluation
from mien.evaluation.sweeps import BASELINE
from mien.resampling import SIGNIFICANCE, holm, sign_flip_test

OPTIMISM = (
    "The winner's score is optimistic, since the winner was picked on these same folds. "
    "Confirm it on other data with --test."
)
NO_BETTER_THAN_PIXELS = "No method did better than raw pixels."


@dataclass(frozen=True, eq=False)
class Comparison(Sequence[Evaluation]):
    """What `compare` gives: a sequence of evaluations, by falling mean recall.

    Parameters
    ----------
    ranking
        The methods' evaluations on unharmed images, and on the first set to test on if any.
    baseline
        That of raw pixels.
    others
        A comparison like this for each further degradation and set to test on.

    Examples
    --------
    >>> comparison = mien.compare("faces/", ["lbp", "hog"], degrade=["noise=30"])
    >>> len(comparison), [each.condition for each in comparison.conditions]
    (2, ['', 'noise=30'])
    """

    ranking: list[Evaluation]
    baseline: Evaluation | None = None
    others: tuple["Comparison", ...] = ()

    @classmethod
    def of(cls, evaluations: Sequence[Evaluation]) -> "Comparison":
        """Rank some evaluations within each of their conditions."""
        by_condition = defaultdict(list)
        for evaluation in evaluations:
            by_condition[evaluation.test, evaluation.degrade].append(evaluation)
        first, *others = map(cls._ranked, by_condition.values())
        return replace(first, others=tuple(others))

    @classmethod
    def _ranked(cls, evaluations: list[Evaluation]) -> "Comparison":
        ranking = sorted(evaluations, key=lambda each: (-each.mean_recall, each.method))
        methods = [each for each in ranking if each.method != BASELINE]
        baseline = next((each for each in ranking if each.method == BASELINE), None)
        return cls(methods, baseline) if methods else cls(ranking)

    def __len__(self) -> int:
        return len(self.ranking)

    @overload
    def __getitem__(self, index: int) -> Evaluation: ...
    @overload
    def __getitem__(self, index: slice) -> list[Evaluation]: ...
    def __getitem__(self, index: int | slice) -> Evaluation | list[Evaluation]:
        return self.ranking[index]

    @property
    def rows(self) -> list[Evaluation]:
        """The ranking, and then the baseline."""
        return [*self.ranking, *filter(None, [self.baseline])]

    @property
    def conditions(self) -> tuple["Comparison", ...]:
        """This comparison, and then the `others`."""
        return self, *self.others

    @property
    def condition(self) -> str:
        """The set that was tested on and the degradation, as far as there are any."""
        return ", ".join(filter(None, (self[0].test, self[0].degrade)))

    @property
    def best(self) -> Evaluation:
        """The row with the highest mean recall, which may be the baseline."""
        return max(self.rows, key=lambda row: row.mean_recall)

    @cached_property
    def p_values(self) -> dict[str, float]:
        """For each but the best, a paired test against it over people, with Holm's correction."""
        best = self.best
        rest = [row for row in self.rows if row is not best]
        tests = [
            sign_flip_test(best.unit_contributions - row.unit_contributions, best.seed)
            for row in rest
        ]
        return dict(zip((row.method for row in rest), holm(np.array(tests)).tolist(), strict=True))

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader must know to judge the figures."""
        notes = [note for each in self.conditions for row in each.rows for note in row.notes]
        units = len(self[0].unit_contributions)
        if len(self.p_values) * 0.5 ** (units - 1) >= SIGNIFICANCE:
            sizes = f"{counted(units, 'person')} and {counted(len(self.rows), 'row')}"
            notes.append(f"With {sizes}, no gap can be shown to be real.")
        notes.append(NO_BETTER_THAN_PIXELS if self.best is self.baseline else OPTIMISM)
        return tuple(dict.fromkeys(notes))

    def to_list(self) -> list[dict[str, Any]]:
        """Every row of every condition, in the types of JSON."""
        notes = self.notes
        return [
            row.to_dict()
            | {
                "baseline": row is each.baseline,
                "p_value": (p := each.p_values.get(row.method)),
                "differs_from_best": p is not None and p < SIGNIFICANCE,
                "extraction_ms": row.extraction_ms,
                "definition": definition_of(row),
                "notes": notes,
            }
            for each in self.conditions
            for row in each.rows
        ]


def definition_of(row: Evaluation) -> str | None:
    """How well a row's pattern is sourced, if it is one of the patterns."""
    pattern = PATTERNS.get(row.method.partition(" ")[0])
    return None if pattern is None else str(pattern.grade)
