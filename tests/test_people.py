"""The tracker's numbers: each stays with one face."""

import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
from samples import HEAD, OTHER_HEAD, PHOTO, scene, write_clip

from mien.descriptors.histograms import uniform_bins
from mien.faces import Detector, looks, people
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


def test_a_moment_out_of_focus_is_no_newcomer(recognizer):
    blurred = cv2.GaussianBlur(sharp := scene(LEFT), (0, 0), 5)
    assert numbers(recognizer, ([sharp] * 4 + [blurred] * 3) * 2) == [[0]] * 14


def test_a_cross_fade_does_not_join_two_people(recognizer):
    one, other = scene(LEFT), scene((*LEFT, OTHER_HEAD))
    fade = [cv2.addWeighted(one, 1 - s, other, s, 0) for s in np.linspace(-1, 2, 75).clip(0, 1)]
    first, *_, last = numbers(recognizer, fade, 25)
    assert len(last) == 1 and first != last


def test_someone_who_came_back_unrecognisable_gets_their_number_later():
    other = scene((*LEFT, OTHER_HEAD))
    tracker, frames = Tracker(Detector()), [*map(read_grey, (scene(LEFT), other))]
    assert [[*tracker.update(frame, 3 * n)] for n, frame in enumerate(frames)] == [[0], [1]]
    state = tracker.state()
    # As if the second number's look had led, by small steps, to the first's.
    state["known"][1]["looks"] += state["known"][0]["looks"]
    state["known"][1]["motion"][0] = state["time"] = 3.1
    state["known"][0]["motion"][1][0] += 400
    tracker.restore(state)
    assert [*tracker.update(frames[0], 3.2)] == [0]


def test_a_plain_head_has_one_code_in_every_cell():
    face = replace(Detector().largest(read_grey(PHOTO)), picture=np.full((512, 512), 9, np.uint8))
    counts = looks.histograms(face, uniform_bins()).reshape(looks.CELLS**2, looks.BINS) ** 2
    assert (counts[:, uniform_bins()[255]] == 64).all() and counts.sum() == 64**2


def test_frames_that_come_at_once_are_searched_while_nobody_is_in_view(recognizer):
    stream = recognizer.stream()
    assert [len(stream.feed(frame)) for frame in (EMPTY, scene(LEFT)) * 2] == [0, 1, 0, 1]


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
