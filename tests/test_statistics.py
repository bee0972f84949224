"""Statistics over participants, on generated studies with a planted effect."""

import numpy as np
import pytest
from samples import frame_record, generated_study, write_table
from scipy import stats

import mien
from mien.studies.statistics import Statistics
from mien.studies.t_tests import difference
from mien.studies.time_course import time_courses


def between_groups(participants):
    records, events = generated_study(participants, effect=0.12)
    groups = ["funny", "dull", "dull"]
    return records, [e for e in events if e["condition"] == groups[int(e["participant"][1:]) % 3]]


def brief_trials(participants):
    """Stimuli of 0.5 s, after which the smile comes from 1 s to 2 s, over a level that drifts."""
    random, records, events = np.random.default_rng(0), [], []
    for number in range(participants):
        name, smiles = f"p{number}", 0.3 + np.cumsum(random.normal(0, 0.003, 500))
        for trial, condition in enumerate(random.permutation(["funny", "dull"] * 4)):
            onset = 2 + 6 * trial
            events.append({"participant": name, "onset": onset, "duration": 0.5})
            events[-1]["condition"] = condition
            smiles[10 * onset + 10 : 10 * onset + 20] += 0.15 * (condition == "funny")
        records += [frame_record(n, each, file=f"{name}.mp4") for n, each in enumerate(smiles)]
    return records, events


DESIGNS = {
    "within": (generated_study(24, effect=0.05), {}, 0.05),
    "between": (between_groups(36), {}, 0.12),
    "brief": (brief_trials(12), {"window": (0, 3), "baseline": (-1, 0)}, 0.05),
}


@pytest.fixture(scope="module")
def studies(tmp_path_factory):
    folder = tmp_path_factory.mktemp("designs")
    return {
        name: mien.summarize(
            records, events=write_table(folder / f"{name}.csv", events), measures="smile", **options
        )
        for name, ((records, events), options, _) in DESIGNS.items()
    }


@pytest.mark.parametrize("design", DESIGNS)
def test_a_planted_difference_is_found_as_scipy_finds_it(design, studies):
    study = studies[design]
    found = next(r for r in study.differences.itertuples() if {*r[2:4]} == {"funny", "dull"})
    means = study.events.pivot_table(found.measure, "participant", "condition")
    one, other = means[found.condition].dropna(), means[found.versus].dropna()
    if design == "between":
        test, theirs = "Welch", stats.ttest_ind(one, other, equal_var=False)
        sd = np.sqrt((one.var() + other.var()) / 2)
    else:
        test, theirs, sd = "paired", stats.ttest_rel(one, other), (one - other).std()
    assert (found.test, found.n_condition, found.n_versus) == (test, len(one), len(other))
    assert [found.t, found.p, found.df, found.low, found.high] == pytest.approx(
        [*theirs, theirs.df, *theirs.confidence_interval()]
    )
    assert [found.sd, found.effect_size] == pytest.approx([sd, (one.mean() - other.mean()) / sd])
    planted = DESIGNS[design][2] * (1 if found.condition == "funny" else -1)
    assert found.low < planted < found.high and found.p_holm < 0.01


@pytest.mark.parametrize("design", DESIGNS)
def test_with_shuffled_conditions_one_test_in_twenty_is_significant(design, studies):
    study, random, p_values = studies[design], np.random.default_rng(0), []
    rows = study.events.copy()
    conditions = rows["condition"].to_numpy().reshape(rows["participant"].nunique(), -1)
    while len(p_values) < 300:
        shuffled = random.permuted(random.permutation(conditions), axis=1)
        rows["condition"] = shuffled.ravel()
        p_values += Statistics(study.statistics.table, rows).differences()["p"].tolist()
    assert 0.02 < np.mean(np.array(p_values) < 0.05) < 0.08


def test_two_shared_participants_do_not_cost_the_groups_and_no_spread_is_no_test():
    values = np.random.default_rng(0).normal(size=(2, 40, 1))
    values[0, 22:] = values[1, :20] = np.nan
    found = difference(*values)
    assert (found["test"], found["n_condition"], found["n_versus"]) == ("Welch", 20, 18)
    assert np.isnan(difference(np.ones((5, 1)), np.zeros((5, 1)))["p"])


def test_holm_covers_only_the_chosen_measures(studies):
    (row,) = studies["brief"].differences.itertuples()
    assert row.measure == "action_smile_change" and row.p_holm == row.p


def test_the_time_course_goes_on_after_a_brief_stimulus(tmp_path):
    records, events = DESIGNS["brief"][0]
    study = mien.summarize(
        records, events=write_table(tmp_path / "e.csv", events), baseline="-1..0"
    )
    times, estimate = time_courses(study.statistics, study.sittings())["funny"]
    smile = estimate.mean[:, study.measures.index("action_smile")]
    assert times[-1] > 2.9 and np.allclose(smile, 0.15 * (abs(times - 1.5) < 0.5), atol=0.02)


def test_a_long_rest_has_no_rows_of_zeros_and_does_not_stretch_the_time_course(tmp_path):
    records = [frame_record(n, 0.1 * k, file=f"{k}.mp4") for k in (1, 2) for n in range(1300)]
    (events := tmp_path / "e.csv").write_text("onset,duration,condition\n0,120,rest\n120,5,funny")
    study = mien.summarize(records, events=events, baseline="rest")
    assert {*study.conditions["condition"]} == {"funny"}
    assert mien.reports.plot_time_course(study).axes[0].get_xlim() == (-1, 5)


def test_a_lone_condition_is_tested_against_each_events_baseline(tmp_path):
    records, events = DESIGNS["brief"][0]
    table = write_table(tmp_path / "e.csv", [e for e in events if e["condition"] == "funny"])
    study = mien.summarize(records, events=table, window="1..2", baseline="-1..0", measures="smile")
    (row,) = study.differences.itertuples()
    assert row.low < 0.15 < row.high and row.df == 11
