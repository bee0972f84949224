import os
import shutil
import subprocess
import sys
import types
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import ASTRONAUT, HEAD, MIEN, PHOTO, ROOT, scene
from skimage import data as examples

import mien
from mien.faces import NETWORK_CROP, Detector, EyeCrop, LipMask
from mien.faces.detectors import find_builtin
from mien.faces.geometry import Window, aligned_window, cut, eye_window
from mien.faces.landmarks import fit_landmarks, refine
from mien.media.images import read_grey

EYES = np.array([203.5 + 101j, 246.5 + 103.5j])


def test_the_astronaut_is_happy(recognizer):
    (face,) = recognizer.predict(ASTRONAUT)
    assert face.label == "happiness" and sum(face.probabilities.values()) == pytest.approx(
        1, abs=1e-5
    )
    found = [complex(*face.landmarks[name]) for name in ("left_eye", "right_eye")]
    assert np.abs(found - EYES).max() < 3


@pytest.mark.parametrize("degrees", [-30, 30])
def test_a_tilted_head_is_found_and_levelled(degrees):
    grey = read_grey(PHOTO)
    tilted = cv2.warpAffine(grey, cv2.getRotationMatrix2D((225, 120), degrees, 1), (512, 512))
    crops = [EyeCrop(32)(Detector().find(picture)[0]).ravel() for picture in (grey, tilted)]
    assert np.corrcoef(crops)[0, 1] > 0.95


def test_faces_of_several_sizes_come_largest_first(recognizer):
    small, large = (
        cv2.resize(HEAD, None, fx=f, fy=f, interpolation=cv2.INTER_AREA) for f in (0.35, 1.8)
    )
    picture = scene((10, 10, small), (100, 200), (310, 60, large))
    assert [face.box.x // 100 for face in recognizer.predict(picture)] == [3, 1, 0]
    assert len(mien.Recognizer(min_face=80).predict(picture)) == 2


def test_only_a_clear_face_is_believed_on_the_head_of_another():
    grey = read_grey(scene((30, 30), size=(240, 240)))
    (face,) = find_builtin(grey, 60)
    neighbour = Window(face.window.centre + 0.7 * face.window.across, face.window.across)
    fading = [cv2.GaussianBlur(grey, (0, 0), sigma) for sigma in np.arange(1, 14, 0.25)]
    alone, beside = (
        [len(find_builtin(picture, 60, known)) for picture in fading] for known in ([], [neighbour])
    )
    assert beside[0] == 1 and sum(beside) < sum(alone)


def test_only_a_badly_framed_face_is_fitted_again():
    grey = read_grey(PHOTO)
    centre, across, _ = Detector().largest(grey).window
    rough = fit_landmarks([(grey, Window(centre, across * zoom)) for zoom in (1, 1.3)])
    fine = refine(rough)
    assert fine[0] is rough[0] and fine[1].view == rough[1].window
    assert all(np.abs(fit.landmarks[:2] - EYES).max() < 3 for fit in fine)


def test_the_papers_crops_get_a_second_fit_which_harm_to_the_picture_does_not_move():
    grey = read_grey(PHOTO)
    (first,) = fit_landmarks([(grey, Detector().largest(grey).window)])
    (second,) = fit_landmarks([(grey, first.window)])
    assert np.abs(second.landmarks - first.landmarks).max() > 0.01
    blank = replace(first.face(), picture=np.zeros_like(grey))
    assert EyeCrop(96).window(blank) == pytest.approx(eye_window(second.landmarks, 2, 0.25))
    assert NETWORK_CROP.window(blank) == aligned_window(first.landmarks)


def test_the_largest_face_is_the_first_that_is_found():
    heads = [cv2.resize(HEAD, None, fx=f, fy=f, interpolation=cv2.INTER_AREA) for f in (1, 1.2)]
    picture = read_grey(scene((10, 10, heads[0]), (300, 60, heads[1])))
    assert Detector().largest(picture).box == Detector().find(picture)[0].box


@pytest.mark.parametrize("stretch", [0.8, 1.25])
def test_a_squashed_face_gives_nearly_the_same_aligned_crop(stretch):
    grey = read_grey(PHOTO)
    faces = [Detector().largest(each) for each in (grey, cv2.resize(grey, None, fx=1, fy=stretch))]
    aligned, by_eyes = (
        np.corrcoef([c(f).ravel() for f in faces])[0, 1] for c in (NETWORK_CROP, EyeCrop(48))
    )
    assert aligned > 0.85 > by_eyes


def test_a_tall_picture_is_scanned_across_its_bands():
    tops = range(0, 2200, 200)
    assert (
        len(
            mien.Recognizer(min_face=16).predict(
                scene(*((5, top) for top in tops), size=(2200, 180))
            )
        )
        == 11
    )


@pytest.mark.parametrize("side", [48, 300])
def test_a_picture_that_is_all_face(recognizer, side):
    crop = cv2.resize(PHOTO[62:172, 170:280], (side, side), interpolation=cv2.INTER_AREA)
    assert [face.label for face in recognizer.predict(crop)] == ["happiness"]
    assert recognizer.predict(crop, cropped=True)[0].box == (0, 0, side, side)


@pytest.mark.parametrize(
    "picture",
    [examples.coffee(), examples.brick(), np.zeros((48, 48)), np.ones((1, 1)), np.ones((2, 3000))],
)
def test_no_face_is_no_error(recognizer, picture):
    assert [record["status"] for record in recognizer.predict(picture).to_records()] == ["no_face"]


def test_the_lip_mask_spans_the_mouth_corners():
    face, crop = Detector().find(read_grey(PHOTO))[0], LipMask(96)
    columns = np.flatnonzero(crop(face).any(axis=0))
    assert np.allclose(
        columns[[0, -1]], crop.window(face).to_crop(face.landmarks[2:], 96).real, atol=6
    )


@pytest.mark.parametrize("detector", ["builtin", "viola-jones"])
def test_threads_give_the_same_answers(detector):
    recognizer, pictures = (
        mien.Recognizer(detector=detector),
        [scene((x, 20), size=(220, 300)) for x in range(0, 120, 10)],
    )
    alone = [recognizer.predict(picture) for picture in pictures]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(recognizer.predict, pictures)) == alone and all(alone)


@given(st.floats(20, 700), st.floats(-3, 3))
def test_a_cut_lands_where_its_window_says(side, angle):
    window, ramp = (
        Window(600 + 590j, side * np.exp(1j * angle)),
        np.float32(np.mgrid[:1200, :1200][1]),
    )
    expected = window.to_picture(np.arange(24) + 1j * np.arange(24)[:, None], 24).real
    assert np.abs(cut(ramp, window, 24) - expected).max() < 0.15


def test_the_eye_window_puts_the_eyes_level():
    window = eye_window([10 + 10j, 40 + 50j, -20 + 50j, 0 + 70j], 2, 0.25)
    assert np.allclose(
        window.to_crop(np.array([10 + 10j, 40 + 50j]), 100), [24.5 + 24.5j, 74.5 + 24.5j]
    )


def test_predict_opens_no_connection_and_stays_light():
    script = f"""
import os, sys
def watch(event, arguments):
    if event.startswith("socket."):
        os._exit(3)
    if event == "import" and arguments[0] == "onnxruntime":
        assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
sys.addaudithook(watch)
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
import mien
assert mien.Recognizer().predict({str(ASTRONAUT)!r})
assert not {{"numba", "sklearn", "scipy", "av", "matplotlib"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.skipif(not shutil.which("strace"), reason="strace is not on PATH")
def test_no_library_opens_a_connection_either(tmp_path):
    trace = ["strace", "-f", "-e", "trace=socket,connect,execve", "-o", tmp_path / "calls"]
    subprocess.run([*trace, *MIEN, "predict", ASTRONAUT], check=True, env={"HOME": str(tmp_path)})
    calls = (tmp_path / "calls").read_text()
    assert "execve" in calls and "AF_INET" not in calls


def test_the_networks_are_small():
    assert sum(path.stat().st_size for path in (ROOT / "src/mien/networks").glob("*.onnx")) < 12e6


def fake_hub(monkeypatch, download):
    hub = types.SimpleNamespace(try_to_load_from_cache=lambda *_: None, hf_hub_download=download)
    monkeypatch.setitem(sys.modules, "huggingface_hub", hub)


def test_yunet_says_what_to_do(monkeypatch):
    def offline(*_, **__):
        raise ConnectionError("offline")

    fake_hub(monkeypatch, offline)
    with pytest.raises(mien.MienError, match=r"offline.*--yunet-file"):
        Detector.named("yunet")
    fake_hub(monkeypatch, lambda *_, **__: ASTRONAUT)
    with pytest.raises(mien.MienError, match="checksum"):
        Detector.named("yunet")
    with pytest.raises(mien.InputError, match="not a YuNet model"):
        Detector.named("yunet", yunet_file=ASTRONAUT)


@pytest.mark.skipif(
    not os.environ.get("MIEN_TEST_YUNET"), reason="MIEN_TEST_YUNET names no weights"
)
def test_yunet_finds_the_astronaut(monkeypatch):
    fake_hub(monkeypatch, lambda *_, **__: os.environ["MIEN_TEST_YUNET"])
    assert [face.label for face in mien.Recognizer(detector="yunet").predict(PHOTO)] == [
        "happiness"
    ]


@pytest.mark.parametrize("divisor", [4, 10, 20])
def test_an_underexposed_photo_has_its_face_where_it_was(divisor, recognizer):
    (bright,), (dark,) = recognizer.predict(PHOTO), recognizer.predict(PHOTO // divisor)
    assert np.allclose(dark.box, bright.box, atol=6)


def test_a_face_in_deep_shade_beside_a_window_is_found(recognizer):
    picture = PHOTO // 6
    picture[:, 400:] = 255
    assert len(recognizer.predict(picture)) == 1
