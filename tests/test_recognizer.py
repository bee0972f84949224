"""The ways in which a program can hand pictures over."""

import subprocess
import sys

import cv2
import numpy as np
import pytest
from PIL import Image, ImageSequence
from samples import ASTRONAUT, HEAD, PHOTO, ROOT, save, scene, write_clip

import mien
from mien.media.images import read_grey

CROPS = np.array([cv2.resize(PHOTO[62 + n : 172, 170 : 280 - n], (64, 64)) for n in range(21)])


@pytest.mark.parametrize("trained", [False, True])
def test_a_faces_values_do_not_depend_on_its_batch_or_the_threads(trained, data):
    recognizer = mien.Recognizer(mien.train(data) if trained else None)
    alone = [recognizer.predict(crop, cropped=True) for crop in CROPS]
    assert len({faces[0].confidence for faces in alone}) > 5
    for jobs in (1, 3):
        assert recognizer.predict_batch(CROPS, cropped=True, jobs=jobs) == alone


def test_a_batch_of_anything(recognizer):
    with ASTRONAUT.open("rb") as file:
        pictures = [ASTRONAUT, file, np.zeros((90, 90)), scene((10, 10), (300, 100))]
        results = recognizer.predict_batch(iter(pictures))
    assert [len(faces) for faces in results] == [1, 1, 0, 2] and results[0] == results[1]
    assert recognizer.predict_batch([]) == []
    with pytest.raises(mien.InputError, match="Picture 1: the file is empty"):
        recognizer.predict_batch([PHOTO, b""])


def test_boxes_from_elsewhere_keep_their_order(recognizer):
    picture, boxes = scene((10, 10), (300, 100)), [(335.2, 130, 100, 120), (40, 40, 110, 110)]
    faces = recognizer.predict(picture, boxes=np.array(boxes))
    assert [face.box for face in faces] == [(335, 130, 100, 120), (40, 40, 110, 110)]
    assert [face.label for face in faces] == ["happiness"] * 2
    assert len(recognizer.predict(picture, boxes=[])) == 0


def test_an_open_video_file(recognizer, tmp_path):
    clip = write_clip(tmp_path / "a.mp4", [HEAD] * 3)
    with clip.open("rb") as file:
        assert list(recognizer.predict_video(file)) == list(recognizer.predict_video(clip))


def test_a_file_that_is_named_twice_gets_two_records(recognizer):
    files = [str(ASTRONAUT), "absent.jpg", str(ASTRONAUT)]
    assert [record["file"] for record in recognizer.predict_files(files)] == files


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda r: r.predict_files([PHOTO]), "use predict or predict_batch"),
        (lambda r: r.predict_files(PHOTO), "use predict or predict_batch"),
        (lambda r: r.predict_video(0), r"recognizer.stream\(\)"),
        (lambda r: r.predict_batch(PHOTO), "for one, use predict"),
        (lambda r: r.predict_batch("photo.jpg"), "for one, use predict"),
        (lambda r: r.predict(PHOTO, boxes=(1, 2, 30, 40)), "a list with"),
        (lambda r: r.predict(PHOTO, boxes=[(0.1, 0.1, 0.4, 0.4)]), "in pixels"),
        (lambda r: r.predict(PHOTO, boxes=[(600, 0, 40, 40)]), "outside the picture"),
        (lambda r: r.predict(sys.__stdin__), "open as text"),
    ],
)
def test_a_wrong_call_says_what_to_do(call, message, recognizer):
    with pytest.raises(mien.MienError, match=message):
        call(recognizer)


def test_a_type_checker_sees_records_and_keywords(tmp_path):
    program = """
import mien
mien.train("d", seed=1, grid=(2, 2))
mien.train("d", sead=1)
mien.compare("d", folds="3")
record = mien.Recognizer().predict("a.jpg").to_records()[0]
width: int | None = record["width"]
smile: str = record["action_smile"]
"""
    (tmp_path / "program.py").write_text(program)
    command = [sys.executable, "-m", "mypy", tmp_path / "program.py"]
    lines = subprocess.run(command, capture_output=True, text=True, cwd=ROOT).stdout.splitlines()
    assert [line.split(":")[1] for line in lines if ": error:" in line] == ["4", "5", "8"]


def test_an_iterator_may_reuse_its_object(recognizer, tmp_path):
    def refilled(buffer):
        for crop in CROPS:
            buffer[:] = crop if buffer.ndim == 3 else read_grey(crop)
            yield buffer

    expected = recognizer.predict_batch(CROPS, cropped=True)
    for shape in ((64, 64), (64, 64, 3)):
        assert recognizer.predict_batch(refilled(np.empty(shape, np.uint8)), True) == expected
    same_file = (save(crop, tmp_path / "now.png") for crop in CROPS)
    assert [faces[0] for faces in recognizer.predict_batch(same_file, True)] == [
        f[0] for f in expected
    ]
    first, *others = map(Image.fromarray, CROPS)
    first.save(tmp_path / "a.tif", save_all=True, append_images=others)
    with Image.open(tmp_path / "a.tif") as pages:
        assert recognizer.predict_batch(ImageSequence.Iterator(pages), True) == expected
