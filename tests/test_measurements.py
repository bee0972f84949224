"""Actions, pose and readability, and a measurement of one's own."""

import csv
import json

import cv2
import numpy as np
import pytest
from fastapi.testclient import TestClient
from samples import ASTRONAUT, HEAD, PHOTO, at_night, run, save, scene, write_clip, write_table
from typer.testing import CliRunner

import mien
from mien.cli import app
from mien.datasets.classes import EXPRESSIONS
from mien.web import create_app

RELEASED_COLUMNS = (
    "file status face x y width height face_score label confidence p_neutral p_happiness "
    "p_surprise p_sadness p_anger p_disgust p_fear p_contempt message left_eye_x left_eye_y "
    "right_eye_x right_eye_y left_mouth_x left_mouth_y right_mouth_x right_mouth_y"
).split()


def test_new_columns_follow_the_released_ones_whatever_the_model(recognizer, data):
    (record,) = recognizer.predict(PHOTO).to_records()
    added = list(record)[len(RELEASED_COLUMNS) :]
    assert list(record)[: len(RELEASED_COLUMNS)] == RELEASED_COLUMNS
    assert added[:6] == ["readable", "obstacle", "yaw", "pitch", "roll", "action_smile"]
    (own,) = mien.Recognizer(mien.train(data, "hog")).predict(PHOTO).to_records()
    assert [name for name in added if own[name] != record[name]] == ["model"] == added[-1:]


def test_one_definition_reaches_every_format(tmp_path):
    @mien.register_measurement(mien.Column("tone", float, "Mean grey.", decimals=1, averaged=True))
    def tone(faces):
        return {"tone": faces.crops.mean(axis=(1, 2))}

    def printed(form):
        return CliRunner().invoke(app, ["predict", str(ASTRONAUT), "--format", form]).stdout

    value = mien.Recognizer().predict(ASTRONAUT).to_records()[0]["tone"]
    assert 100 < value < 220 and value == round(value, 1)
    assert next(csv.DictReader(printed("csv").splitlines()))["tone"] == str(value)
    assert json.loads(printed("jsonl"))["tone"] == value
    client = TestClient(create_app())
    assert (
        client.post("/predict", files={"file": ASTRONAUT.read_bytes()}).json()[0]["tone"] == value
    )
    assert (
        '"tone":{"type":["number","null"],"description":"Mean grey."}'
        in client.get("/openapi.json").text
    )
    (tmp_path / "e.csv").write_text("onset,offset,condition\n0,1,a\n")
    records = mien.Recognizer().predict_video(write_clip(tmp_path / "a.mp4", [HEAD] * 3))
    assert mien.summarize(records, events=tmp_path / "e.csv").events["tone"][0] == pytest.approx(
        value, abs=8
    )


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("p_x", "must not start"),
        ("yaw", "more than one"),
        ("width", "more than one"),
        ("short", "a value for each"),
    ],
)
def test_a_faulty_measurement_is_named(name, message):
    with pytest.raises(mien.MienError, match=message):
        mien.register_measurement(mien.Column(name, int, ""))(lambda faces: {name: []})
        mien.Recognizer().predict(PHOTO)


def test_a_measurement_of_one_recogniser_is_averaged_in_another_process(tmp_path):
    columns = mien.Column("tone", float, "", averaged=True), mien.Column("mood", str, "")
    own = mien.Measurement(
        columns, lambda faces: {"tone": [7] * len(faces), "mood": ["calm"] * len(faces)}
    )
    clip = write_clip(tmp_path / "a.mp4", [HEAD] * 3)
    records = [r | {"age": 40} for r in mien.Recognizer(measurements=[own]).predict_video(clip)]
    assert "tone" not in mien.Recognizer().predict(HEAD)[0].values
    (tmp_path / "e.csv").write_text("onset,offset,condition\n0,1,a\n")
    write_table(tmp_path / "r.csv", records)
    (row,) = json.loads(
        run("summarize", "r.csv", "--events", "e.csv", "--json", cwd=tmp_path).stdout
    )
    assert row["tone"] == 7 and not {"mood", "age"} & {*row}


def test_the_model_column_tells_weights_apart(recognizer, data, tmp_path):
    model = mien.train(data, "hog")
    model.save(tmp_path / "a.mien")
    recognizers = [
        mien.Recognizer(model),
        mien.Recognizer(mien.train(data.subset(data.subjects != "p01"), "hog")),
        mien.Recognizer(detector="viola-jones"),
        recognizer,
        mien.Recognizer(tmp_path / "a.mien"),
    ]
    *different, reopened = (each.predict(scene()).to_records()[0]["model"] for each in recognizers)
    assert len({*different}) == 4 and reopened == different[0] and reopened.startswith("hog ")


def test_the_astronaut_smiles_with_open_eyes(recognizer):
    (face,) = recognizer.predict(PHOTO)
    assert face.readable and face.obstacle is None
    assert face.actions["smile"] > 0.6 and face.actions["eye_close"] < 0.4


@pytest.mark.parametrize("degrees", [-25, -8, 15])
def test_roll_is_clockwise_and_within_two_degrees(degrees, recognizer):
    turned = cv2.warpAffine(PHOTO, cv2.getRotationMatrix2D((225, 150), -degrees, 1), (512, 512))
    assert recognizer.predict(turned)[0].roll - recognizer.predict(PHOTO)[0].roll == pytest.approx(
        degrees, abs=2
    )


def pushed(right, up):
    """The photo with the middle of the face moved by some pixels, as when the head turns."""
    rows, columns = np.indices(PHOTO.shape[:2], np.float32)
    relief = np.exp(-((columns - 224) ** 2 + (rows - 122) ** 2) / (2 * 24**2))
    return cv2.remap(PHOTO, columns - right * relief, rows + up * relief, cv2.INTER_LINEAR)


def test_yaw_is_to_the_right_and_pitch_upwards(recognizer):
    left, right, down, up = (
        recognizer.predict(pushed(*each))[0] for each in ((-12, 0), (12, 0), (0, -10), (0, 10))
    )
    assert right.yaw > left.yaw + 10 and up.pitch > down.pitch + 5


def lit(gain, ground=0):
    """The photo in grey, with each pixel's share of the light, and what is added to it."""
    return np.rint(GREY * gain + ground).clip(0, 255).astype(np.uint8)


GREY = cv2.cvtColor(PHOTO, cv2.COLOR_RGB2GRAY)
OVAL = cv2.blur(cv2.ellipse(np.zeros((512, 512)), (224, 112), (46, 68), 0, 0, 360, 1, -1), (5, 5))


@pytest.mark.parametrize(
    "picture",
    [lit(0.2 * OVAL, 255 * (1 - OVAL)), lit(0.06), lit(np.linspace(-11, 14.6, 512).clip(0.1, 1))],
    ids=["backlit", "dim", "half in shadow"],
)
def test_a_smile_is_read_in_poor_light(picture, recognizer):
    (face,) = recognizer.predict(picture)
    assert (face.label, face.obstacle) == ("happiness", None) and face.actions["smile"] > 0.5


def covered(top, bottom, shade):
    picture = PHOTO.copy()
    cv2.ellipse(
        picture, (224, (top + bottom) // 2), (48, (bottom - top) // 2), 0, 0, 360, shade, -1
    )
    return picture


@pytest.mark.parametrize(
    ("obstacle", "picture"),
    [
        (
            "small",
            scene(
                (40, 40, cv2.resize(HEAD, None, fx=0.22, fy=0.22, interpolation=cv2.INTER_AREA)),
                size=(160, 160),
            ),
        ),
        ("cut_off", PHOTO[:146]),
        ("cut_off", PHOTO[:, 203:]),
        ("dark", at_night()),
        ("blurred", cv2.GaussianBlur(PHOTO, (0, 0), 5.5)),
        ("covered", covered(124, 176, (150, 190, 220))),
        ("covered", covered(86, 118, (20, 20, 20))),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_obstacle_is_named_and_the_record_is_still_filled(obstacle, picture, recognizer):
    (record,) = recognizer.predict(picture).to_records()
    assert (record["status"], record["readable"], record["obstacle"]) == ("ok", False, obstacle)
    assert record["label"] is not None and record["action_smile"] is not None


def test_the_table_shows_the_obstacle_in_place_of_a_label(tmp_path):
    table = run("predict", save(PHOTO[:146], tmp_path / "cut.png")).stdout
    assert (
        "(cut_off)" in table and "%" not in table and not any(name in table for name in EXPRESSIONS)
    )


@pytest.mark.parametrize("cropped", [False, True])
@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_picture_on_its_side_or_head_gives_the_upright_answer(turns, cropped, recognizer):
    picture = PHOTO[62:172, 170:280] if cropped else PHOTO
    (upright,), (face,) = (
        recognizer.predict(each, cropped) for each in (picture, np.rot90(picture, -turns))
    )
    assert face.label == "happiness" and (face.roll - upright.roll) % 360 == pytest.approx(
        90 * turns, abs=3
    )
