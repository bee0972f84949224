"""A person's own rest, from a photo, a clip, a stretch of seconds or a condition."""

import json

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import ASTRONAUT, PHOTO, RESTING, frame_record, run, save, scene, write_clip
from scipy.special import expit, logit

import mien
from mien.datasets.classes import EXPRESSIONS
from mien.measurements.rest import NEUTRAL_LEAD, Rest, expression_at_rest

RESTING_HEAD = RESTING[30:210, 140:310]


def lead_of_neutral(probabilities):
    return np.log(probabilities[0] / max(probabilities[1:]))


@given(st.lists(st.floats(-6, 6), min_size=8, max_size=8))
def test_any_rest_is_neutral_against_itself(logits):
    probabilities = np.exp([logits]) / np.exp(logits).sum()
    (judged,) = Rest.of(EXPRESSIONS, probabilities).judge(probabilities)
    assert judged.sum() == pytest.approx(1)
    assert lead_of_neutral(judged) == pytest.approx(NEUTRAL_LEAD)


def test_the_rule_on_a_worked_example():
    # Happiness gains 0.5 (0.1 - log 0.1). Neutral then leads its log, -1.101, by 2.1.
    rest = Rest.of(("neutral", "happiness"), np.array([[0.9, 0.1]]))
    assert rest.offsets == pytest.approx((1.104, 1.201), abs=0.001)


def test_mixed_expressions_and_a_half_smiling_clip_are_no_rest():
    classes, blank, smile = ("neutral", "happiness", "anger", "fear"), [1, 0, 0, 0], [0, 1, 0, 0]
    for frames in ([[0.02, 0, 0.5, 0.48]], [blank, smile]):
        assert expression_at_rest(classes, np.array(frames))
    assert expression_at_rest(classes, np.array([blank] * 3 + [smile])) is None


def test_one_readable_frame_is_no_rest():
    records = [frame_record(n, 0.1, readable=n == 0 or n > 9) for n in range(20)]
    with pytest.raises(mien.MienError, match="could not be read"):
        mien.summarize(records, rest="0..1")


def test_a_faint_smile_is_found_and_a_gloomy_rest_is_no_sadness():
    classes = ("neutral", "happiness", "sadness")
    blank, gloomy = (
        Rest.of(classes, np.array([p])) for p in ([0.99, 0.003, 0.007], [0.4, 0.01, 0.59])
    )
    assert blank.judge(np.array([[0.7, 0.29, 0.01]])).argmax() == 1
    assert gloomy.judge(np.array([[0.3, 0.01, 0.69]])).argmax() == 0


def test_one_rule_serves_python_predict_and_summarize(tmp_path, recognizer):
    rows, columns = np.indices(RESTING.shape[:2], np.float32)
    corners = np.exp(-((abs(columns - 226) - 19) ** 2 + (rows - 141) ** 2) / 200)
    smiling = cv2.remap(RESTING, columns, rows + 7 * corners, cv2.INTER_LINEAR)
    clip = write_clip(tmp_path / "a.mp4", [RESTING] * 5 + [smiling] * 5, rate=5)
    rest = write_clip(tmp_path / "rest.mp4", [RESTING] * 5, rate=5)
    records = list(mien.Recognizer(rest=rest).predict_video(clip))
    printed = run("predict", clip, "--rest", rest, "--format", "json").stdout
    assert json.loads(printed) == records
    (before,), (plain,) = map(mien.summarize, (records, recognizer.predict_video(clip)))
    (after,) = mien.summarize(recognizer.predict_video(clip), rest="0..1")
    assert after.probabilities == pytest.approx(before.probabilities, abs=0.03)
    assert abs(after.probabilities - plain.probabilities).max() > 0.05
    assert after.probabilities[-1, 1] > 3 * after.probabilities[0, 1]
    assert np.array_equal(before.other_values, plain.other_values)


def test_a_rest_is_one_picture_or_several():
    for rest in (RESTING, [RESTING, RESTING], np.array([RESTING] * 2)):
        (face,) = mien.Recognizer(rest=rest).predict(RESTING)
        lead = lead_of_neutral([*face.probabilities.values()])
        assert lead == pytest.approx(NEUTRAL_LEAD, abs=0.01)


@pytest.mark.parametrize(
    ("picture", "cause"),
    [
        (PHOTO, r"not at rest, as p\(happiness\) is"),
        (scene(), "no face was found"),
        (scene((10, 10, RESTING_HEAD), (300, 100, RESTING_HEAD)), "several people"),
        (RESTING[:144], r"not readable \(cut_off\)"),
    ],
    ids=["smiling", "empty", "two", "cut"],
)
def test_a_rest_that_cannot_serve_is_refused(picture, cause, tmp_path):
    for path in (save(picture, tmp_path / "r.png"), write_clip(tmp_path / "r.mp4", [picture] * 9)):
        with pytest.raises(mien.InputError, match=f"{path.name}: .*{cause}"):
            mien.Recognizer(rest=path)


def test_a_rest_needs_a_neutral_class(data):
    with pytest.raises(mien.MienError, match="needs the class 'neutral'"):
        mien.Recognizer(mien.train(data, "hog"), rest=RESTING)


def test_other_faces_beside_the_one_at_rest_are_named(tmp_path):
    pair, rest = save(scene((10, 10), (300, 100)), tmp_path / "2.png"), tmp_path / "rest.png"
    notes = run("predict", ASTRONAUT, pair, pair, "--rest", save(RESTING, rest)).stderr
    assert notes.count("shows several faces") == 1 and "2.png" in notes


def recording(file, *levels):
    return [frame_record(n, levels[n // 10], file=file) for n in range(10 * len(levels))]


def test_each_participant_is_judged_against_their_own_rest_in_any_recording(tmp_path):
    (events := tmp_path / "events.csv").write_text(
        "file,participant,onset,offset,condition\n"
        "a1,a,0,1,Rest\na2,a,0,1,joke\nb,b,0,1,joke\nb,b,1,2,Rest\nc,c,0,1,Rest\nc,c,1,2,joke\n"
    )
    records = recording("a1.mp4", 0.01) + recording("a2.mp4", 0.3)
    records += recording("b.mp4", 0.3, 0.3) + recording("c.mp4", 0.9, 0.9)
    study = mien.summarize(records, events=events, rest="rest")
    jokes = study.events.query("condition == 'joke'")["p_happiness"].tolist()
    above_rest = np.array([logit(0.3) - logit(0.01), 0, np.nan])
    assert jokes == pytest.approx(expit(above_rest - NEUTRAL_LEAD), abs=0.001, nan_ok=True)
    assert study.notes == [
        "c.mp4: person 0 is not at rest in 'Rest', where p(happiness) is 0.90, and is left out."
    ]


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("0-1", "For seconds, write START..END"),
        ("3..1", "takes seconds as START..END"),
        ((5, 6), "Nobody has a rest.*could not be read in 5..6"),
        ("1..2", "Nobody has a rest.*is not at rest"),
    ],
)
def test_a_study_with_no_rest_is_refused(rest, message):
    with pytest.raises(mien.MienError, match=message):
        mien.summarize(recording("a.mp4", 0.1, 0.9), rest=rest)
