"""What is left out carries its reason, from the video to the report."""

import re

import cv2
import numpy as np
import pytest
from samples import HEAD, OTHER_HEAD, at_night, frame_record, run, scene, write_clip, write_table

import mien

CLEAR = scene((200, 150))
SMALL = cv2.resize(HEAD, None, fx=0.22, fy=0.22, interpolation=cv2.INTER_AREA)
PICTURES = {
    "small": scene((40, 40, SMALL), size=(160, 160)),
    "cut_off": CLEAR[:266],
    "dark": np.dstack([at_night()] * 3),
    "blurred": cv2.GaussianBlur(CLEAR, (0, 0), 5.5),
    "covered": cv2.ellipse(CLEAR.copy(), (284, 270), (48, 26), 0, 0, 360, (150, 190, 220), -1),
    "no_face": scene(),
    "several_people": scene((40, 100), (400, 120, OTHER_HEAD)),
}
EVENT = [{"onset": 0, "offset": 0.4, "condition": "a"}]


def report_of(study, folder):
    mien.reports.write_report(study, folder / "report.html")
    return (folder / "report.html").read_text()


def test_each_reason_goes_from_the_video_to_the_report(recognizer, tmp_path, monkeypatch):
    for name, picture in (PICTURES | {"clear": CLEAR}).items():
        write_clip(tmp_path / f"videos/{name}.mp4", [picture] * 2, rate=5)
    (tmp_path / "videos/not_recorded.mp4").write_bytes(b"no video")
    records = [*recognizer.predict_files(tmp_path / "videos")]
    # No example photo shows a profile, so every head counts as one.
    monkeypatch.setattr("mien.measurements.readability.GREATEST_YAW", -1)
    records += recognizer.predict_video(write_clip(tmp_path / "turned.mp4", [CLEAR] * 2, rate=5))
    study = mien.summarize(records, events=write_table(tmp_path / "e.csv", EVENT))
    reasons = dict(study.events[["participant", "left_out"]].fillna("").to_numpy())
    assert reasons == {n: n for n in (*PICTURES, "turned", "not_recorded")} | {"clear": ""}
    assert study.statistics.participants == ["clear"]
    page = report_of(study, tmp_path)
    for reason in filter(None, reasons.values()):
        assert re.search(rf">{reason}</td><td>0 of 1, \d+%; {reason}: 1<", page)
    assert "Left out: 9 of 10 events" in page and "Nobody was left out" not in page


def test_the_reason_is_what_took_most_of_the_time(tmp_path):
    obstacles = [None] + ["covered"] * 6 + ["dark"] * 3
    records = [frame_record(n, 0.5, readable=not o, obstacle=o) for n, o in enumerate(obstacles)]
    write_table(tmp_path / "r.csv", records)
    (tmp_path / "e.csv").write_text("onset,offset,condition\n0,1,a\n0.6,1,a\n0,3,a\n0,0.2,a\n")
    for options, expected in (
        ((), ["covered", "dark", "not_recorded", ""]),
        (("--min-coverage", 0), ["", "dark", "", ""]),
    ):
        command = "summarize r.csv --events e.csv --format csv".split()
        lines = run(*command, *options, cwd=tmp_path).stdout.splitlines()
        assert [line.split(",")[7] for line in lines[1:]] == expected


@pytest.mark.parametrize(
    ("rows", "shown"),
    [
        ("1a 1b 2a 2b 3a 3b", "Nobody was left out"),
        ("1a 2b 3b", "Nobody was left out"),
        ("1a 1b 2a 2b 3a", "<td>3</td><td>1 of 1, 100%</td><td>no events</td>"),
        ("1a 1b 2a 2b", "<td>3</td><td>no events</td>"),
        ("1a 2a 3a 4a", "<td>4</td><td>no recording</td>"),
    ],
)
def test_nobody_was_left_out_only_if_that_is_true(rows, shown, tmp_path):
    records = [frame_record(n, k * n / 30, file=f"{k}.mp4") for k in (1, 2, 3) for n in range(9)]
    times = {"a": EVENT[0], "b": {"onset": 0.4, "offset": 0.8, "condition": "b"}}
    events = [times[name] | {"participant": who} for who, name in rows.split()]
    study = mien.summarize(
        records, events=write_table(tmp_path / "e.csv", events), measures="smile"
    )
    page = report_of(study, tmp_path)
    assert shown in page and ("Nobody was left out" in page) == shown.startswith("Nobody")


def test_those_without_a_tested_value_are_not_nobody(tmp_path):
    records = [
        frame_record(n, 0.8 * (k < 3 and n % 10 > k + n // 10), file=f"{k}.mp4")
        for k in range(4)
        for n in range(20 + k)
    ]
    events = [
        {"onset": 0, "offset": 1, "condition": "a"},
        {"onset": 1, "offset": 2, "condition": "b"},
    ]
    records[11] |= {"action_smile": 0.8}  # One smiles a little sooner.
    table = write_table(tmp_path / "e.csv", events)
    page = report_of(mien.summarize(records, events=table, measures="smile_latency"), tmp_path)
    assert "lack up to 1 participant" in page and "Nobody was left out" not in page
