"""Blinks, smiles and pose."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import frame_record, write_table

import mien


def records_of(rate=25, **columns):
    rows = zip(*columns.values(), strict=True)
    return [
        frame_record(n, 0.1, rate=rate, **dict(zip(columns, row, strict=True)))
        for n, row in enumerate(rows)
    ]


def events_of(records, folder, *stretches):
    rows = [{"onset": start, "offset": end, "condition": "a"} for start, end in stretches]
    return mien.summarize(records, events=write_table(folder / "e.csv", rows)).events


@given(
    st.floats(0.02, 0.3), st.floats(0.11, 0.5), st.sampled_from([15, 25, 60]), st.integers(0, 99)
)
def test_blinks_are_found_against_the_persons_own_level(level, height, rate, seed):
    times = np.arange(12 * rate) / rate
    closure = level + np.random.default_rng(seed).normal(0, 0.004, len(times))
    closure += height * sum(abs(times - middle) < 0.09 for middle in (1, 2, 9))
    closure += 0.15 * (abs(times - 5) < 1)  # Looking down.
    (timeline,) = mien.summarize(records_of(rate, action_eye_close=closure))
    assert [round(blink.onset) for blink in timeline.blinks] == [1, 2, 9]
    assert timeline.to_record()["blink_rate"] == pytest.approx(15, abs=0.01)


def test_noise_and_downcast_eyes_beside_a_gap_are_no_blinks():
    noisy = np.random.default_rng(0).normal(0.2, 0.03, 2000)
    cut = [0.1] * 25 + [0.5] * 25 + [0.1] * 25
    for records in (
        records_of(action_eye_close=noisy),
        records_of(action_eye_close=cut, readable=[not 29 < n < 46 for n in range(75)]),
        records_of(action_eye_close=cut[:29]),
        *(records_of(action_eye_close=0.1 + 0.4 * np.pad(np.hanning(n), 25)) for n in (28, 38, 75)),
        records_of(action_eye_close=[0.1] * 25 + [0.4] + [0.3] * 25),
    ):
        assert mien.summarize(records)[0].blinks == []


def test_too_few_frames_for_blinks_leave_the_rate_empty():
    study = mien.summarize(records_of(10, action_eye_close=[0.1] * 9 + [0.6] + [0.1] * 9))
    assert study.totals[0]["blink_rate"] is None and "15 frames a second" in study.notes[0]


@pytest.mark.parametrize("level", [0.02, 0.35])
def test_a_smiles_share_and_latency(level, tmp_path):
    smile = np.full(250, level)
    smile[75:125] += 0.3
    smile[200:202] += 0.3  # A twitch.
    table = events_of(records_of(action_smile=smile), tmp_path, (2, 6), (4, 6), (6, 10))
    assert table["smile_share"].tolist() == [0.5, 0.5, 0]
    assert table["smile_latency"].fillna(-1).tolist() == [1, -1, -1]


def test_someone_who_never_stops_smiling_smiles():
    assert mien.summarize(records_of(action_smile=[0.8] * 25)).totals[0]["smile_share"] == 1


def test_a_participant_has_one_level_in_all_their_recordings(tmp_path):
    records, rows = [], []
    for name, level in (("rest", 0.03), ("funny", 0.45)):
        records += records_of(action_smile=[level] * 25, file=[f"{name}.mp4"] * 25)
        rows.append(
            {"file": name, "participant": "ann", "onset": 0, "offset": 1, "condition": name}
        )
    study = mien.summarize(records, events=write_table(tmp_path / "e.csv", rows))
    assert study.events["smile_share"].tolist() == [0, 1]


def test_latencies_count_alike_however_long_their_events(tmp_path):
    smile = np.zeros(600)
    smile[25:40] = smile[275:300] = 0.8
    rows = [{"onset": start, "offset": end, "condition": "a"} for start, end in ((0, 2), (2, 22))]
    events = write_table(tmp_path / "e.csv", rows)
    study = mien.summarize(records_of(action_smile=smile), events=events, measures="smile_latency")
    assert study.conditions["mean"].tolist() == [5]


def test_pose_is_averaged_even_upside_down(tmp_path):
    records = records_of(yaw=[10, 20], pitch=[-5, -7], roll=[178, -178])
    row = events_of(records, tmp_path, (0, 0.08)).iloc[0]
    assert row[["yaw", "pitch", "roll"]].tolist() == [15, -6, 180]
    assert mien.summarize(records).totals[0]["yaw"] == 15
