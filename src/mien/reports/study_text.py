"""A study in sentences: its answer, and a paragraph of methods for a paper."""

from collections import Counter
from collections.abc import Iterable
from importlib.metadata import version
from typing import Any

import numpy as np

from mien.errors import counted
from mien.files.times import Stretch
from mien.reports.study_tables import comparison_title, leading_first, measure_title
from mien.reports.table import number, p_value
from mien.resampling import SIGNIFICANCE
from mien.studies.analysis import CHANGE, PAIRED, WELCH
from mien.studies.derived import BLINK_RATE, SMILE_LATENCY, SMILE_SHARE
from mien.studies.study import Study

_MOST_FINDINGS = 3
_OFTEN_EMPTY = SMILE_LATENCY, BLINK_RATE, BLINK_RATE + CHANGE
_DEFINITIONS = {
    BLINK_RATE: "A blink was a rise in eye closure that was over within 0.5 s.",
    SMILE_SHARE: "Smile share is the time in smiles that rose 0.2 above the person's own level.",
    SMILE_LATENCY: "Smile latency ran from the onset to the first new smile, with no baseline.",
}
_TESTS = {
    PAIRED: "paired t tests (effect size: Cohen's dz)",
    WELCH: "Welch's t tests where few or no participants had both (effect size: Cohen's d)",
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
        return ["Nothing could be tested: that takes two participants who differ, on each side."]
    found = int((corrected < SIGNIFICANCE).sum())
    correction = " after Holm's correction" if len(corrected) > 1 else ""
    verdict = f"{found or 'None'} of {len(corrected)} tests found a difference"
    if len(corrected) == 1:
        verdict = f"The one test found {'a' if found else 'no'} difference"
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
        listed = ", ".join(
            f"{reason.replace('_', ' ')}: {count}" for reason, count in reasons.most_common()
        )
        events = counted(sum(each.events for each in trials), "event")
        sentences.append(f"Left out: {reasons.total()} of {events} ({listed}).")
    if missing := len(statistics.trials) - len(statistics.participants):
        sentences.append(f"No event was kept for {counted(missing, 'participant')}.")
    if unmatched := len(statistics.table.schedule.unmatched):
        sentences.append(f"Missing from the results: {counted(unmatched, 'recording')}.")
    if not all(statistics.table.schedule.events.values()):
        sentences.append("Some recordings have no events.")
    if study.has_passed_over:
        sentences.append("Faces that were not a participant's were passed over.")
    tests = study.differences.dropna(subset="p")
    lacking = [(row.measure, n) for row in tests.itertuples() if (n := statistics.lacking(row))]
    if not lacking:
        return " ".join(sentences) or "Nobody was left out."
    short = dict.fromkeys(measure for measure, _ in lacking)
    most = f"up to {counted(max(count for _, count in lacking), 'participant')}"
    if len(short) < tests["measure"].nunique() and {*short} <= {*_OFTEN_EMPTY}:
        lack = f"tests of {_titles(short)} lack {most} with no such value."
        return (
            " ".join([*sentences, f"The {lack}"])
            if sentences
            else f"Nobody was left out, but {lack}"
        )
    rule = "a paired test needs a value in both conditions, and Welch's in only one"
    return " ".join([*sentences, f"Some tests lack {most}: {rule}."])


def _titles(measures: Iterable[str]) -> str:
    return ", ".join(measure_title(name.removesuffix(CHANGE)) for name in measures)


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
        sentences.append(
            f"The participant's own such mean in '{analysis.baseline}' was subtracted."
        )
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
        f"{counted(len(statistics.participants), 'participant')}, and {_range([*kept] or [0])} "
        "for each participant in a condition. These were averaged, weighted by readable time.",
    ]
    if unnamed := int(study.events["condition"].isna().sum()):
        sentences.append(f"Not analysed, for want of a condition: {counted(unnamed, 'event')}.")
    tested = {name.removesuffix(CHANGE) for name in statistics.tested}
    sentences += [words for name, words in _DEFINITIONS.items() if name in tested]
    tests = study.differences.dropna(subset="p")
    if len(tests):
        titles = _titles(tests["measure"].unique())
        used = " and by ".join(words for test, words in _TESTS.items() if test in {*tests["test"]})
        sentences.append(
            f"Conditions were compared by two-sided {used}. "
            f"Holm's correction covered {counted(len(tests), 'test')}, of {titles}."
        )
    title = "mien: facial expression recognition on an ordinary CPU, offline"
    sentences.append(f"Reference: The mien maintainers, {title}, version {version('mien')}.")
    return " ".join(sentences)
