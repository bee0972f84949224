"""A study in sentences: its answer, and a paragraph of methods for a paper."""

from collections import Counter
from importlib.metadata import version
from typing import Any

import numpy as np

from mien.errors import counted
from mien.files.times import Stretch
from mien.reports.study_tables import comparison_title, leading_first, measure_title
from mien.reports.table import number, p_value
from mien.resampling import SIGNIFICANCE
from mien.studies.analysis import CHANGE, PAIRED, WELCH
from mien.studies.study import Study

_MOST_FINDINGS = 3
_TESTS = {
    PAIRED: "paired t tests, with Cohen's dz",
    WELCH: "Welch's t tests where fewer than two participants had both, with Cohen's d",
}


def _findings(study: Study) -> list[Any]:
    """The tests to open with: those that survive the correction, or else the nearest one."""
    tests = study.differences.dropna(subset="p").sort_values("p", kind="stable")
    found = [*tests[tests["p_holm"] < SIGNIFICANCE].itertuples()]
    order = leading_first([*dict.fromkeys(row.measure for row in found)])
    found.sort(key=lambda row: order.index(row.measure))
    return found or [*tests[:1].itertuples()]


def drawn(study: Study) -> list[str]:
    """The measures that get figures, from the one that the answer is about."""
    usual = study.chosen or leading_first(study.statistics.measures)[:3]
    return list(dict.fromkeys([*(row.measure for row in _findings(study)[:1]), *usual]))


def answer(study: Study) -> list[str]:
    """How many tests found a difference, and then the chief ones."""
    corrected = study.differences["p_holm"].dropna()
    if corrected.empty:
        return ["Nothing could be tested, which takes two conditions with two participants each."]
    found = int((corrected < SIGNIFICANCE).sum())
    correction = " after Holm's correction" if len(corrected) > 1 else ""
    verdict = f"{found or 'None'} of {counted(len(corrected), 'test')} found a difference"
    return [
        f"{verdict} at p < {SIGNIFICANCE}{correction}.",
        *(_sentence(row) for row in _findings(study)[:_MOST_FINDINGS]),
    ]


def _sentence(row: Any) -> str:
    def p(value: float) -> str:
        return f"= {p_value(value)}".replace("= <", "< ")

    return (
        f"{comparison_title(row)} = "
        f"{number(row.mean, 3)} (95% interval {number(row.low, 3)} to {number(row.high, 3)}), "
        f"t({round(row.df, 1):g}) = {number(row.t, 2)}, p {p(row.p)}, Holm's p {p(row.p_holm)}, "
        f"{'dz' if row.test == PAIRED else 'd'} = {number(row.effect_size, 2)}, "
        f"n = {row.participants}."
    )


def exclusions(study: Study) -> str:
    """Says that nobody was left out only if every event, recording and face counts."""
    statistics = study.statistics
    trials = [each for own in statistics.trials.values() for each in own.values()]
    reasons = sum((each.reasons for each in trials), Counter[str]())
    sentences = []
    if reasons:
        listed = ", ".join(f"{reason}: {count}" for reason, count in reasons.most_common())
        events = counted(sum(each.events for each in trials), "event")
        sentences.append(f"Left out: {reasons.total()} of {events} ({listed}).")
    missing = len(statistics.trials) - len(statistics.participants)
    if missing := missing + len(statistics.table.schedule.unmatched):
        sentences.append(f"No event was kept for {counted(missing, 'participant')}.")
    if statistics.has_unpaired:
        sentences.append("A paired test leaves out those who lack one of its conditions.")
    if not all(statistics.table.schedule.events.values()):
        sentences.append("Some recordings have no events.")
    if study.has_passed_over:
        sentences.append("Faces that were not a participant's were passed over.")
    return " ".join(sentences) or "Nobody was left out."


def _stretch(seconds: Stretch) -> str:
    return "{:g} to {:g} s".format(*seconds)


def _range(values: list[float]) -> str:
    low, high = (f"{round(each, 1):g}" for each in (min(values), max(values)))
    return low if low == high else f"{low} to {high}"


def methods(study: Study) -> str:
    statistics, analysis = study.statistics, study.statistics.analysis
    software = f"mien {version('mien')}"
    model = f" (model {study.model})" if study.model else ""
    rates = [*study.frame_rates.values()] or [np.nan]
    sentences = [
        f"Facial expression was measured with {software}{model}, "
        f"at {_range(rates)} frames a second."
    ]
    if study.one_person:
        sentences.append("The participant was the face that filled most of the picture.")
    if study.rest is not None:
        where = f"'{study.rest}'" if isinstance(study.rest, str) else _stretch(study.rest)
        sentences.append(f"Probabilities were judged against each person's own rest, in {where}.")
    stretch = f"{_stretch(analysis.window)} from its onset" if analysis.window else "the event"
    sentences.append(f"Each event's measures were averaged over the readable frames of {stretch}.")
    if isinstance(analysis.baseline, str):
        sentences.append(f"The participant's own mean in '{analysis.baseline}' was subtracted.")
    elif analysis.baseline:
        sentences.append(
            f"Its mean in {_stretch(analysis.baseline)} from the onset was subtracted."
        )
    kept = [t.kept for own in statistics.trials.values() for t in own.values() if t.kept]
    sentences += [
        f"An event counted if the face was readable for at least {100 * analysis.min_coverage:g}% "
        "of its averaged time.",
        exclusions(study),
        f"The analysis has {counted(sum(kept), 'event')} of "
        f"{counted(len(statistics.participants), 'participant')}, with {_range([*kept] or [0])} "
        "for each participant and condition, which were averaged by readable time.",
    ]
    tests = study.differences.dropna(subset="p")
    if len(tests):
        titles = ", ".join(measure_title(m.removesuffix(CHANGE)) for m in tests["measure"].unique())
        used = " and by ".join(words for test, words in _TESTS.items() if test in {*tests["test"]})
        sentences.append(
            f"Conditions were compared by two-sided {used}. "
            f"Holm's correction covered {counted(len(tests), 'test')}, of {titles}."
        )
    title = "mien: facial expression recognition on an ordinary CPU, offline"
    sentences.append(f"Reference: The mien maintainers, {title}, version {version('mien')}.")
    return " ".join(sentences)
