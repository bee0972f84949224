"""Who the participant is: the one who stays, or whoever is in their seat."""

import numpy as np
import pandas as pd
import pytest
from samples import frame_record, write_table

import mien

WHOLE = "onset,offset,condition\n0,12,a\n"


def track(person, frames=range(120), happy=0.5, sway=8, x=50, **box):
    return [
        frame_record(n, happy, person=person, x=x + round(sway * np.sin(n)), **box) for n in frames
    ]


@pytest.fixture
def study_of(tmp_path):
    def summarize(events, records, **options):
        (tmp_path / "events.csv").write_text(events)
        return mien.summarize(records, events=tmp_path / "events.csv", **options)

    return summarize


def test_the_participant_is_the_one_who_stays(study_of):
    walking = [frame_record(n, 0.9, person=2, x=15 * n) for n in range(40)]
    poster = track(3, sway=0, x=400, width=200, height=200)
    own = track(1, [*range(30), *range(60, 120)])
    study = study_of(WHOLE, track(0, range(9), x=300) + own + walking + poster)
    assert study.events[["person", "coverage", "left_out"]].to_numpy().tolist() == [[1, 0.75, None]]
    assert study.notes == [
        "a.mp4: passed over as passing by: people 0 and 2.",
        "a.mp4: passed over as motionless: person 3.",
    ]


def test_a_participant_who_keeps_still_alone_is_no_poster(study_of):
    assert study_of(WHOLE, track(0, sway=0)).events["coverage"].tolist() == [1]


@pytest.mark.parametrize("seats", [[""], ["left", "right"]])
def test_a_poster_does_not_take_the_place_of_someone_who_left_early(seats, study_of):
    records = track(0, range(120)) + track(2, range(600), sway=0, x=600)
    records += track(1, range(600), x=300) if "right" in seats else []
    events = "seat,onset,offset,condition\n" + "".join(f"{seat},0,9,a\n" for seat in seats)
    assert study_of(events, records).events["person"].tolist() == [0, 1][: len(seats)]


def test_what_may_have_shifted_the_seats_is_named(study_of):
    records = track(2, x=600)
    for person, (first, then) in enumerate([(50, 300), (300, 50)]):
        records += track(person, range(40), x=first) + track(person, range(40, 120), x=then)
    assert study_of("seat,onset,offset,condition\n1,0,9,a\n2,0,9,a\n", records).notes == [
        "a.mp4: taking up a seat that has no events: person 2.",
        "a.mp4: changing places, and seated where they were most: people 0 and 1.",
    ]


def test_each_seat_has_its_own_rest(study_of):
    records = track(0, happy=0.05) + track(1, happy=0.4, x=400)
    events = "seat,onset,offset,condition\n1,0,9,rest\n2,0,9,rest\n"
    left, right = study_of(events, records, rest="rest").events["p_neutral"]
    assert left == pytest.approx(right, abs=0.01)


def test_a_long_absence_takes_no_memory():
    (timeline, _) = mien.summarize(track(0, [0, 5, 999]) + track(1, range(1000), x=400))
    assert timeline.frames.tolist() == [0, 1, 2, 3, 4, 5, 999]


def test_numbers_are_never_joined(study_of):
    in_turn = track(0, range(50), happy=0) + track(1, range(50, 120), happy=1)
    study = study_of(WHOLE, in_turn)
    assert study.events["left_out"].tolist() == ["several_people"] * 2
    assert "seat" in study.notes[0] and "--one-person" in study.notes[0]
    assert not study.conditions["participants"].any()
    assert {*pd.concat(study.frames())["left_out"]} == {"several_people"}
    (row,) = study_of(WHOLE, in_turn, one_person=True).events.to_dict("records")
    assert (row["person"], row["action_smile"], row["coverage"]) == (1, 1, round(7 / 12, 4))


def test_one_person_keeps_whoever_fills_most_of_the_picture():
    study = mien.summarize(track(0, x=400, width=50) + track(1, range(90)), one_person=True)
    assert [row["person"] for row in study.totals] == [1]


@pytest.mark.parametrize("seats", [("1", "2"), ("Left", "right")])
def test_a_dyad_is_two_participants_with_their_own_baselines(seats, study_of):
    right = track(0, range(60), 0.1, x=400) + track(0, range(60, 120), 0.4, x=400)
    rows = [
        f"{name},{seat},{event}\n"
        for name, seat in zip(("ann", "bo"), seats, strict=True)
        for event in ("0,6,rest", "6,12,talk")
    ]
    events = "participant,seat,onset,offset,condition\n" + "".join(rows)
    study = study_of(events, right + track(1, happy=0.2), baseline="rest")
    talk = study.events.query("condition == 'talk'")
    columns = ["participant", "person", "action_smile_change"]
    assert talk[columns].to_numpy().tolist() == [["ann", 1, 0], ["bo", 0, 0.3]]
    wide = pd.concat(study.frames()).pivot(index="time", columns="participant")["action_smile"]
    assert wide.shape == (120, 2) and wide.iloc[-1].tolist() == [0.2, 0.4]


def test_a_gallery_is_seated_in_reading_order(study_of, tmp_path):
    places = {2: (50, 70), 0: (400, 40), 3: (60, 300), 1: (390, 330)}
    records = [r for person, (x, y) in places.items() for r in track(person, x=x, y=y)]
    events = "seat,onset,offset,condition\n" + "".join(f"{n},0,9,a\n" for n in (1, 2, 3, 4))
    study = study_of(events, records + track(4, range(5), x=200))
    assert study.events["person"].tolist() == [*places]
    mien.reports.write_report(study, tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text()
    assert "in seat 4" in page and "passed over: passing by" in page


@pytest.mark.parametrize(
    "records",
    [
        track(0),
        track(0, range(60)) + track(1, range(60, 120)),
        track(0, range(60)) + track(1, range(60, 120), x=130) + track(2, x=400),
    ],
    ids=["one is missing", "in turns", "one has two numbers"],
)
def test_seats_that_are_in_doubt_get_no_values(records, study_of):
    study = study_of("seat,onset,offset,condition\n1,0,9,a\n2,0,9,a\n", records)
    assert study.events["left_out"].notna().all() and study.events["valence"].isna().all()


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("ann,,0,1,a\nbo,,0,1,a", "in a column 'seat'"),
        ("ann,1,0,1,a\nbo,right,0,1,a", "both by number and by side"),
        ("ann,1,0,1,a\nann,2,0,1,a", "one participant in two seats"),
        ("ann,middle,0,1,a", "line 2: the seat 'middle'"),
    ],
)
def test_unclear_seats_are_refused(rows, message, tmp_path):
    header = "file participant seat onset offset condition".split()
    table = [dict(zip(header, ["a.mp4", *r.split(",")], strict=True)) for r in rows.split("\n")]
    with pytest.raises(mien.InputError, match=message):
        mien.summarize(track(0), events=write_table(tmp_path / "e.csv", table))
