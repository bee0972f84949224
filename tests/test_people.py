"""The tracker's numbers: each stays with one face."""

import json

import numpy as np
import pytest
from samples import HEAD, OTHER_HEAD, PHOTO, scene, write_clip

import mien
from mien.faces import Detector, people
from mien.faces.tracking import Tracker
from mien.media.images import read_grey

LEFT, RIGHT = (40, 100), (400, 120)
EMPTY = scene()


def numbers(recognizer, frames, rate=5):
    """Each frame's numbers, from left to right."""
    stream = recognizer.stream()
    found = (stream.feed(frame, n / rate) for n, frame in enumerate(frames))
    return [[face.person for face in sorted(faces, key=lambda f: f.box.x)] for faces in found]


@pytest.mark.parametrize("place", [LEFT, RIGHT])
@pytest.mark.parametrize("rate", [5, 25])
def test_someone_who_comes_back_has_their_number(place, rate, recognizer):
    frames = [scene(LEFT)] * 3 + [EMPTY] * 3 * rate + [scene(place) // 2] * rate
    assert numbers(recognizer, frames, rate)[-1] == [0]


@pytest.mark.parametrize("gap", [0, 2, 15])
def test_another_face_in_their_place_gets_another(gap, recognizer):
    turns = [scene(LEFT)], [scene((*LEFT, OTHER_HEAD))], [scene(LEFT)]
    found = numbers(recognizer, [frame for turn in turns for frame in turn * 4 + [EMPTY] * gap])
    assert [*filter(None, found)] == [[0]] * 4 + [[1]] * 4 + [[0]] * 4


def test_numbers_follow_faces_when_tiles_swap_or_go_black(recognizer):
    both, swapped = scene(LEFT, (*RIGHT, OTHER_HEAD)), scene(RIGHT, (*LEFT, OTHER_HEAD))
    dark = both * (np.arange(640) < 320)[:, None].astype(np.uint8)
    (one, other), *later = numbers(recognizer, [both, swapped, dark, dark, both])
    assert later == [[other, one], [one], [one], [one, other]]


def test_a_cut_to_the_same_person_keeps_their_number(recognizer):
    elsewhere = np.pad(PHOTO[272:], ((0, 240), (0, 128), (0, 0)))
    elsewhere[200:380, 300:470] = HEAD
    assert numbers(recognizer, [scene(LEFT)] * 2 + [elsewhere] * 2) == [[0]] * 4


def test_look_alikes_in_view_together_are_never_one(recognizer):
    found = numbers(recognizer, [scene(LEFT), *[scene(LEFT, RIGHT)] * 3, *[scene(RIGHT)] * 8])
    assert found[3] == [0, 1] and found[4:] == [[1]] * 8


def test_a_newcomer_is_picked_up_within_half_a_second(recognizer):
    assert numbers(recognizer, [scene(LEFT)] * 11 + [scene(LEFT, RIGHT)] * 13, 25)[-1] == [0, 1]


@pytest.mark.parametrize(("step", "apart"), [(4, 0), (8, 0), (8, 40), (14, 10)])
@pytest.mark.parametrize("other", [HEAD[:, ::-1] // 4 * 3, OTHER_HEAD], ids=["twin", "stranger"])
def test_two_people_crossing_keep_their_numbers(step, apart, other, recognizer):
    frames = [scene((450 - x, 120 + apart, other), (20 + x, 120)) for x in range(0, 430, step)]
    first, *_, last = numbers(recognizer, frames, 25)
    assert len(first) == 2 and last == first[::-1]


def test_each_file_starts_afresh(recognizer, tmp_path):
    write_clip(tmp_path / "a.mp4", [scene(LEFT)] * 2 + [scene((*LEFT, OTHER_HEAD))] * 2)
    write_clip(tmp_path / "b.mp4", [scene((*LEFT, OTHER_HEAD))] * 2)
    assert [r["person"] for r in recognizer.predict_files(tmp_path)] == [0, 0, 1, 1, 0, 0]


def test_a_restored_tracker_still_knows_people():
    first, second = Tracker(Detector()), Tracker(Detector())
    for time, frame in enumerate([scene(LEFT), scene((*LEFT, OTHER_HEAD)), EMPTY]):
        first.update(read_grey(frame), time)
    second.restore(json.loads(json.dumps(first.state())))
    assert [*second.update(read_grey(scene((*RIGHT, OTHER_HEAD))), 9)] == [1]


def test_memory_is_bounded_in_a_crowd(monkeypatch):
    monkeypatch.setattr(people, "MOST_REMEMBERED", 3)
    monkeypatch.setattr(people.Person, "likeness", lambda *_: 0)
    tracker, frames = Tracker(Detector()), [*map(read_grey, (scene(LEFT), scene(RIGHT)))]
    for time in range(20):
        tracker.update(frames[time % 2], time)
    assert tracker.state()["count"] == 20 and len(tracker.state()["known"]) == 4


def test_records_hold_nothing_of_a_look(recognizer, tmp_path):
    (record,) = recognizer.predict_video(write_clip(tmp_path / "a.mp4", [scene(LEFT)]))
    (photo,) = mien.Recognizer().predict(scene(LEFT)).to_records()
    assert {*record} - {*photo} == {"frame", "time", "person", "duration"}
