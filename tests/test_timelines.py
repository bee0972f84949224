"""Totals and episodes, and the results that they are read from."""

import csv
import io
import json
import signal
import threading
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import frame_record, run, write_table

import mien
from mien.files.tables import csv_text

# Neutral with one stray frame, a smile, out of view, and then unreadable.
HAPPINESS = [0.25] * 10 + [0.75] + [0.25] * 9 + [0.75] * 10 + [None] * 5 + [0.75] * 5
RECORDS = [
    frame_record(n, happy, file="=a.mp4", readable=n < 35) for n, happy in enumerate(HAPPINESS)
]
CLEAN = csv_text([RECORDS[0], *map(dict.values, RECORDS)])


def totals(results, **options):
    return mien.summarize(results, **options).totals


def test_totals_are_raw_and_episodes_are_smoothed():
    (timeline,) = mien.summarize(RECORDS)
    row = timeline.to_record()
    assert (row["length"], row["seconds_seen"], row["coverage"]) == (4, 3.5, 0.75)
    assert (row["seconds_neutral"], row["seconds_happiness"]) == (1.9, 1.1)
    assert row["readable_share"] == round(30 / 35, 4)
    assert [each[2:5] for each in timeline.episodes] == [(0, 2, "neutral"), (2, 3, "happiness")]


@pytest.mark.parametrize(
    "frames",
    [[*range(6), *range(80, 86)], [*range(4), *range(5, 13)], [0, 1, *range(50, 60)]],
    ids=["two runs", "one missing", "a short run"],
)
def test_missing_records_are_no_expression(frames):
    (timeline,) = mien.summarize([frame_record(n, 0.9) for n in frames])
    assert timeline.to_record()["seconds_happiness"] == 1.2
    assert sum(each.offset - each.onset for each in timeline.episodes) == pytest.approx(1.2)


@pytest.mark.parametrize("fps", [2, 10, 12, 20])
def test_uneven_sampling_is_no_gap(fps):
    frames = [n for n in range(500) if n == 0 or n * fps // 25 > (n - 1) * fps // 25]
    (row,) = totals([frame_record(n, 0.9, rate=25) for n in frames])
    assert row["coverage"] == 1 and row["length"] == pytest.approx(20, abs=0.05)


def test_a_long_frame_of_a_variable_rate_is_no_gap():
    times = [0, 0.1, 0.2, 0.3, 3, 3.1]
    assert (
        totals([frame_record(n, 0.9) | {"time": t} for n, t in enumerate(times)])[0]["coverage"]
        == 1
    )


def test_a_frame_lasts_as_long_as_its_record_says():
    records = [frame_record(n, 0.9, duration=0.1) for n in range(100) if n % 3 == 0 or n > 90]
    assert totals(records)[0]["seconds_happiness"] == len(records) / 10


def test_records_of_different_weights_are_not_pooled(tmp_path):
    old = [frame_record(n, 0.9, file="old.mp4") for n in range(3)]
    new, other = ([r | {"file": f"{m}.mp4", "model": f"builtin {m}"} for r in old] for m in "ab")
    for records in (new + other, old + new):
        with pytest.raises(mien.InputError, match=r"different weights.*a\.mp4 by builtin a"):
            totals(records)
    parts = [write_table(tmp_path / "part.csv", each).read_text() for each in (old, new)]
    for text in ("".join(parts), "".join(reversed(parts))):
        (tmp_path / "joined.csv").write_text(text)
        with pytest.raises(mien.InputError, match="run predict again"):
            totals(tmp_path / "joined.csv")


def test_every_recording_gets_a_row_with_its_damage():
    failed = {"status": "error", "time": None, "frame": None}
    records = [
        *(frame_record(n, None, file="empty.mp4") for n in range(5)),
        *(frame_record(n, 0.9, file="cut.mp4") for n in range(5)),
        frame_record(0, None, file="cut.mp4") | failed | {"message": "cut.mp4: it is cut short."},
        frame_record(0, None, file="bad.mp4") | failed | {"message": "bad.mp4: the file is empty."},
    ]
    assert [
        [row[key] for key in ("file", "person", "length", "coverage", "damage")]
        for row in totals(records)
    ] == [
        ["empty.mp4", None, 0.5, 0, None],
        ["cut.mp4", 0, 0.5, 1, "it is cut short."],
        ["bad.mp4", None, None, 0, "the file is empty."],
    ]


def test_results_of_the_first_release_are_judged_by_its_rule():
    level = {"left_eye_x": 0, "left_eye_y": 0, "left_mouth_x": 5, "left_mouth_y": 40}
    eyes_apart_and_width = [(40, 100), (40, 39), (15, 100), (40, 100)]
    records = [
        frame_record(
            n,
            0.9,
            width=width,
            **level,
            right_eye_x=apart,
            right_eye_y=0,
            right_mouth_y=40,
            right_mouth_x=apart - 5,
        )
        for n, (apart, width) in enumerate(eyes_apart_and_width)
    ]
    old = [
        {k: v for k, v in each.items() if k not in ("readable", "action_smile")} for each in records
    ]
    assert mien.summarize(old)[0].readable.tolist() == [True, False, False, True]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN + CLEAN,
        "\ufeff"
        + "\n".join(
            [
                (lines := CLEAN.replace(",", ";").replace("0.", "0,").splitlines())[0].upper(),
                *lines[:0:-1],
                ";;;",
            ]
        ),
        "My results\n\n" + CLEAN.replace(",", " , ").replace("True", "TRUE"),
        "\n".join(map(json.dumps, RECORDS)),
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
    ],
    ids=["clean", "twice", "german", "spaced", "lines", "list", "indented"],
)
def test_results_as_other_programs_save_them(text, tmp_path):
    (tmp_path / "results").write_text(text, "utf-8", newline="")
    assert totals(tmp_path / "results") == totals(RECORDS)


def test_a_quoted_cell_may_follow_a_space_far_down_the_file(tmp_path):
    records = [frame_record(n, 0.9, file=name) for name in ("a", "b, c") for n in range(200)]
    table = csv_text(reversed(list(row)) for row in [records[0], *map(dict.values, records)])
    assert ',"b, c"' in table
    (tmp_path / "results").write_text(table.replace(',"b, c"', ', "b, c"'), newline="")
    assert totals(tmp_path / "results") == totals(records)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("0.75", "75"), "line 2: p_neutral is '75'"),
        (CLEAN.replace("0.75", "much", 1), "line 2: p_neutral is 'much'"),
        (CLEAN[:-30], "line 41: .* is missing"),
        (CLEAN.replace(",time,", ",when,"), "Only the results of videos"),
        (json.dumps(RECORDS[0]) + '\n{"file": ', "line 2: this is not a whole JSON record"),
        (
            CLEAN.splitlines()[0].replace("status", "status,other,face") + "\n",
            "there are no records",
        ),
    ],
    ids=["per cent", "text", "cut", "photos", "cut json", "only headings"],
)
def test_bad_results_are_refused_by_line(text, message, tmp_path):
    (tmp_path / "bad.csv").write_text(text, newline="")
    with pytest.raises(mien.InputError, match=f"bad.csv.*{message}"):
        mien.summarize(tmp_path / "bad.csv")


ODD_VALUES = [
    None,
    "",
    "x",
    -1,
    0.5,
    1e300,
    10**400,
    float("nan"),
    True,
    [],
    {"a": 1},
    '"',
    "error",
]


@given(
    st.lists(
        st.tuples(st.integers(0, 39), st.sampled_from([*RECORDS[0]]), st.sampled_from(ODD_VALUES)),
        max_size=3,
    ),
    st.booleans(),
)
def test_any_changed_results_are_read_or_refused(tmp_path_factory, changes, as_json):
    records, path = [dict(record) for record in RECORDS], tmp_path_factory.mktemp("fuzz") / "r"
    for row, column, value in changes:
        records[row][column] = value
    if as_json:
        path.write_text("\n".join(map(json.dumps, records)))
    try:
        study = mien.summarize(path if as_json else write_table(path, records), one_person=True)
    except mien.InputError as error:
        assert str(path) in str(error) or "a.mp4" in str(error)
    else:
        assert all(0 <= row["coverage"] <= 1 for row in study.totals)
        assert all(each.onset <= each.offset for timeline in study for each in timeline.episodes)


def test_episodes_keep_their_columns_in_elan_which_ignores_quotes(tmp_path):
    write_table(tmp_path / "r.csv", [record | {"file": '=a, "b".mp4'} for record in RECORDS])
    assert "3.5" in run("summarize", "r.csv", "--episodes", "e.csv", cwd=tmp_path).stdout
    lines = (tmp_path / "e.csv").read_text().splitlines()
    assert [line.split(",") for line in lines] == list(csv.reader(lines))
    assert lines[2].split(",")[:5] == ["'=a%2C %22b%22.mp4", "0", "2.000", "3.000", "happiness"]
    assert lines[3].endswith(",2.000,3.000,smile,0.75,'=a%2C %22b%22.mp4 person 0 smiles")


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="needs POSIX signals")
def test_ctrl_c_while_pandas_reads_is_no_fault_of_the_file(tmp_path, monkeypatch, request):
    class Interrupted(io.StringIO):
        def read(self, size=-1):
            if self.tell() == 0:
                signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
                time.sleep(0.2)
            return super().read(size)

    (path := tmp_path / "results.csv").write_text(CLEAN)
    texts = iter([io.StringIO(CLEAN), Interrupted(CLEAN)])
    monkeypatch.setattr("mien.studies.results.open_table", lambda _: next(texts))
    # A job that was started in the background ignores the signal.
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, earlier))
    with pytest.raises(KeyboardInterrupt):
        mien.summarize(path)


def test_an_iterator_may_reuse_its_record():
    shared = {}
    assert totals(shared.update(record) or shared for record in RECORDS) == totals(RECORDS)
