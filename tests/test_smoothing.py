"""A stream's labels, steadied by looking back."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import PHOTO, RESTING, write_clip

from mien.recognition.files import FileReader
from mien.recognition.inputs import ReadOptions
from mien.recognition.smoothing import Smoother
from mien.reports import annotated_copies


def smoothed(chances, seconds=0.5):
    smoother = Smoother(seconds)
    faces = ({"readable": True, "label": "", "p_a": 1 - p, "p_b": p} for p in chances)
    return [smoother.smooth(n / 25, {0: face})[0] for n, face in enumerate(faces)]


@given(st.integers(0, 99))
def test_a_borderline_face_changes_label_at_most_once(seed):
    faces = smoothed(np.random.default_rng(seed).normal(0.5, 0.05, 100))
    labels = np.array([face["label"] for face in faces])
    assert (labels[1:] != labels[:-1]).sum() <= 1
    for face in faces:
        assert face["confidence"] == face[f"p_{face['label']}"] == max(face["p_a"], face["p_b"])
        assert face["p_a"] + face["p_b"] == pytest.approx(1)


def test_a_real_change_shows_within_the_window_and_never_before_it_happens():
    chances = [face["p_b"] for face in smoothed([0.1] * 20 + [0.9] * 20)]
    assert chances[:20] + chances[33:] == pytest.approx([0.1] * 20 + [0.9] * 7)


def test_one_persons_past_does_not_colour_anothers(recognizer):
    plain, steady = recognizer.stream(), recognizer.stream(smoothing=5)
    for time, frame in enumerate((PHOTO, RESTING)):
        assert steady.feed(frame, time).to_records() == plain.feed(frame, time).to_records()


def test_an_annotated_video_is_steadied_and_its_records_are_not(recognizer, tmp_path, monkeypatch):
    clip = write_clip(tmp_path / "a.mp4", [PHOTO, PHOTO // 9] * 2)
    drawn, reader = [], FileReader(recognizer.pipeline, ReadOptions())
    monkeypatch.setattr(
        annotated_copies, "draw_marks", lambda pixels, marks: drawn.extend(marks) or pixels
    )
    passages = next(reader.read([str(clip)], 1, None))
    passed = annotated_copies.annotating(
        {str(clip): tmp_path / "b.mp4"}, reader, str(clip), passages
    )
    records = [record for passage in passed for record in passage.records]
    assert records == [*recognizer.predict_video(clip)]
    assert drawn[-1]["p_happiness"] == pytest.approx(np.mean([r["p_happiness"] for r in records]))
