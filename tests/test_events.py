"""Events, their windows and their baselines."""

import json

import numpy as np
import pandas as pd
import pytest
from samples import frame_record, run, write_table

import mien

# A second at rest, a second of smiling, and a second out of view.
RECORDS = [frame_record(n, [0.2, 0.8, None][n // 10], file="rec/P01.mp4") for n in range(30)]
OTHER = [record | {"file": "rec/P02.mp4"} for record in RECORDS]


@pytest.fixture
def study_of(tmp_path):
    def summarize(events, records=RECORDS, name="events.csv", **options):
        (tmp_path / name).write_text(events, "utf-8")
        return mien.summarize(records, events=tmp_path / name, **options)

    return summarize


def test_means_are_over_readable_time_and_coverage_is_of_the_event(study_of):
    table = study_of("onset,offset,condition\n0.75,1.75,a\n1.5,2.5,b\n2,3,c\n1,9,d\n").events
    leading = (
        "file person participant condition onset offset coverage left_out p_neutral p_happiness"
    )
    assert list(table) == [
        *leading.split(),
        "p_sadness",
        "valence",
        "action_smile",
        "smile_share",
        "smile_latency",
    ]
    assert table["coverage"].tolist() == [1, 0.5, 0, 0.125]
    assert np.allclose(table["valence"], [0.65, 0.8, np.nan, 0.8], equal_nan=True)


@pytest.mark.parametrize(
    "events",
    [
        "onset\tduration\ttrial_type\n0.5\t1\tfunny\n",
        "Participant;Start;End;Condition\np01;0,5;1,5;funny\n",
        "File,Onset (s),Offset (s),cond\nC:\\lab\\rec\\P01.mp4,0:00.5,0:00:01.500,funny\n",
        "Study 1\n\nfile,onset,offset,duration,condition\nP01.mp4, .5 ,1.5s,1, funny\n,,,,\n",
    ],
)
def test_tables_as_labs_type_them(events, study_of):
    (row,) = study_of(events).events.to_dict("records")
    assert (row["onset"], row["offset"], row["condition"], row["p_happiness"]) == (
        0.5,
        1.5,
        "funny",
        0.5,
    )


@pytest.mark.parametrize(
    ("events", "message"),
    [
        ("onset,condition\n1,a\n", "no offset or duration, so give --window"),
        ("onset,offset,stimulus\n1,2,a\n", "no column 'condition'"),
        ("onset,offset,condition\n2,1,a\n", "line 2: the interval ends before"),
        ("onset,offset,condition\nsoon,1,a\n", "line 2: the onset 'soon' is neither"),
        ('onset,offset,condition\n1,"1,500",a\n', "could mean two things"),
        ("onset,offset,duration,condition\n1,2,5,a\n", "do not add up"),
        ("file,onset,offset,condition\nrec,1,2,a\n", "could be rec/P01.mp4 or rec/P02.mp4"),
        ("onset,duration,condition\n0,3000,rest\n3,3000,funny\n", "look like milliseconds"),
        ("onset,duration,condition\n0,150,rest\n1,150,funny\n", "look like milliseconds"),
        ("onset,duration,condition\n0,100,a\n1,100,b\n2,100,a\n", "look like milliseconds"),
        ("onset,offset,condition\n0,1.157e-5,a\n1.157e-5,2.315e-5,b\n", "fractions of a day"),
        ("onset,duration,condition\n0,1,a\n0.0000116,1,b\n", "fractions of a day"),
        ("onset (ms),duration,condition\n0,1,a\n", "in milliseconds"),
        ('onset,duration,condition\n0,1,"a\n1,1,b"\n', "line 2: a quotation mark"),
        ("onset,duration,condition\n14:03:20,1,a\n", "look like times of day"),
        ("onset,offset,condition\n0:00:00,0:03:00,a\n", "a spreadsheet took for hours"),
        ("file,onset,offset,condition\na/rec/P01.mp4,0,1,a\nb/rec/P01.mp4,0,1,b\n", "both 'a/"),
        ("actor,onset,offset,condition\nP01,0,1,a\nP02,0,1,b\n", "'participant' or 'stimulus'"),
        ("file,onset,offset,condition\nP09,1,2,a\n", "no event is of a recording"),
    ],
)
def test_unclear_tables_are_refused(events, message, study_of):
    with pytest.raises(mien.InputError, match=f"events.csv.*{message}"):
        study_of(events, RECORDS + OTHER)


def test_other_columns_are_carried_and_what_does_not_match_is_named(study_of):
    study = study_of(
        "participant,onset,offset,condition,Rating,valence\nP01,0,1,a,-2,7\nP03,0,1,a,1,1\n",
        RECORDS + OTHER,
    )
    assert study.events.iloc[0, -2:].to_dict() == {"Rating": "-2", "event_valence": "7"}
    assert study.notes == [
        "There are events for 'P03', but no such recording.",
        "rec/P02.mp4 has no events.",
    ]


def test_conditions_keep_their_names_and_only_words_are_pooled(study_of):
    names = ["NA", "null", "AB", "Ab", "No Go", "no go", "no go", "n/a"]
    study = study_of(
        "onset,offset,condition\n" + "".join(f"0,1.{k},{name}\n" for k, name in enumerate(names))
    )
    assert study.statistics.conditions == ["NA", "null", "AB", "Ab", "no go"]
    assert study.notes == [
        "The conditions 'AB' and 'Ab' were taken for different names.",
        "The conditions 'No Go' and 'no go' were taken for one name.",
    ]


def test_a_repeated_event_is_named(study_of):
    assert "same event twice" in study_of("onset,offset,condition\n0,1,a\n0,1,a\n").notes[0]


def test_the_stimulus_is_not_taken_for_the_participant(study_of):
    events = "file,actor,onset,offset,condition\nP01,eve,0,1,a\nP02,eve,0,1,a\n"
    table = study_of(events, RECORDS + OTHER).events
    assert table[["participant", "actor"]].to_numpy().tolist() == [["P01", "eve"], ["P02", "eve"]]


RUNS = [f"sub-0{n}/beh/sub-0{n}_task-a_run-{run}_video.mp4" for n in (1, 2) for run in (1, 2)]


@pytest.mark.parametrize(
    ("tables", "given", "conditions"),
    [
        (["task-a"], "task-a_events.tsv", "0000"),
        (["sub-01_task-a"], "sub-01_task-a_events.tsv", "00"),
        (["task-a", "task-b", "sub-02/sub-02_task-a"], ".", "0022"),
        (["task-a", "sub-01/beh/sub-01_task-a_run-02", "derivatives/x/task-a"], ".", "0100"),
        (["task-a", "sub-01/eeg/sub-01_task-a", "sub-01/beh/sub-01_task-a"], ".", "2200"),
        (["task-a", "sub-01/eeg/sub-01_task-a"], ".", "0000"),
    ],
)
def test_bids_tables_are_inherited_and_keep_their_own_columns(tables, given, conditions, tmp_path):
    for number, name in enumerate(tables):
        (path := tmp_path / f"{name}_events.tsv").parent.mkdir(parents=True, exist_ok=True)
        path.write_text(
            "onset\tduration\tcondition\ttrial_type\tsubject\toffset\tfile\n"
            f"0\t1\tblock\t{number}\teve\t9\tface.png\n"
        )
    records = [record | {"file": file} for file in RUNS for record in RECORDS]
    table = mien.summarize(records, events=tmp_path / given).events
    assert "".join(table["condition"]) == conditions and {*table["offset"]} == {1}
    assert table["participant"].tolist() == [file[:6] for file in RUNS][: len(conditions)]
    assert table.iloc[0, -4:].to_dict() == {
        "event_condition": "block",
        "subject": "eve",
        "event_offset": "9",
        "event_file": "face.png",
    }


def test_a_folder_of_bids_files(tmp_path):
    records = [each | {"file": f"sub-0{n}_task-a_video.mp4"} for n in (1, 2) for each in RECORDS]
    for n in (1, 2):
        (tmp_path / f"sub-0{n}_task-a_events.tsv").write_text(
            f"onset\tduration\ttrial_type\n{n - 1}\t1\tx\n1\tn/a\tn/a\n"
        )
    table = mien.summarize(records, events=tmp_path).events
    assert table["participant"].tolist() == ["sub-01", "sub-01", "sub-02", "sub-02"]
    assert np.allclose(table["p_happiness"], [0.2, np.nan, 0.8, np.nan], equal_nan=True)


def test_a_baseline_is_the_participants_own_wherever_it_falls(study_of):
    events = "file,participant,onset,offset,condition\nP01,ann,1,2,funny\nP02,ann,0,1,Rest\n"
    study = study_of(events, RECORDS + OTHER, baseline="rest")
    assert study.events["action_smile_change"].tolist() == [0.6, 0] and not study.notes


def test_a_baseline_that_is_no_rest_or_is_absent_is_named(study_of):
    events = "file,onset,offset,condition\nP01,1,2,rest\nP02,0,1,funny\nP02,2,3,rest\n"
    study = study_of(events, RECORDS + OTHER, baseline="rest")
    assert "P01 does not look at rest" in study.notes[0] and "P02 has no readable" in study.notes[1]
    assert study.events["valence_change"].isna().tolist() == [False, True, True]
    assert study.events["left_out"].fillna("").tolist() == ["", "no_baseline", "no_face"]
    with pytest.raises(mien.MienError, match="Did you mean 'rest'"):
        study_of(events, RECORDS + OTHER, baseline="rset")


@pytest.mark.parametrize(
    "events",
    ["onset,condition\n1,a", "onset,duration,condition\n1,n/a,a", "onset,offset,condition\n1,3,a"],
)
def test_a_window_replaces_the_length_and_each_event_can_have_its_baseline(events, study_of):
    study = study_of(events, window="0.2..0.7", baseline=(-1, 0))
    (row,) = study.events.to_dict("records")
    assert (row["onset"], row["offset"], row["coverage"]) == (1, 1.7, 1)
    assert (row["action_smile"], row["action_smile_change"]) == (0.8, 0.6)
    frames = next(study.frames()).dropna(subset="condition")
    assert frames["time_in_event"].tolist() == [0.2, 0.3, 0.4, 0.5, 0.6]
    assert {*frames["action_smile_change"]} == {0.6}


def test_events_without_a_length_or_their_own_baseline_are_left_out(study_of):
    study = study_of("onset,duration,condition\n0.2,1,a\n1,0,a\n1,1,a\n", baseline="-1..0")
    assert study.events["left_out"].fillna("").tolist() == ["no_baseline", "no_duration", ""]
    assert "--window" in study.notes[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"window": "3..0"}, "START..END"),
        ({"baseline": "0..3"}, "count from each event's onset"),
        ({"min_coverage": 50}, "from 0 to 1"),
        ({"measures": ["smiel"]}, "Did you mean 'smile'"),
    ],
)
def test_unclear_options_are_refused(options, message, study_of):
    with pytest.raises(mien.MienError, match=message):
        study_of("onset,duration,condition\n1,1,a\n", **options)


def test_the_files_load_in_pandas_as_they_are(tmp_path):
    write_table(tmp_path / "r.csv", RECORDS)
    (tmp_path / "e.csv").write_text(
        'onset,offset,condition,note,dose\n0,1,rest,=1+1,-2\n1.5,3,nan bread,"a,b",\n'
    )
    command = "summarize r.csv --events e.csv --baseline rest".split()
    run(*command, "-o", "out.csv", "--frames", "frames.tsv", cwd=tmp_path)
    table, frames = (
        pd.read_csv(tmp_path / "out.csv"),
        pd.read_csv(tmp_path / "frames.tsv", sep="\t"),
    )
    assert table["note"].tolist() == ["'=1+1", "a,b"] and table["dose"][0] == -2
    as_json = json.loads(run(*command, "--json", cwd=tmp_path).stdout)
    assert (
        [row["valence_change"] for row in as_json] == table["valence_change"].tolist() == [0, 0.6]
    )
    assert frames["condition"].fillna("").tolist() == ["rest"] * 10 + [""] * 5 + ["nan bread"] * 5
    assert frames.iloc[-1][["frame", "time_in_event", "valence_change"]].tolist() == [19, 0.4, 0.6]
