"""Robustness, sweeps, other test sets, and models as rows."""

import csv
import json
from dataclasses import replace

import numpy as np
import pytest
from samples import CLASSES, PHOTO, class_folders, run
from sklearn.linear_model import Perceptron, RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier

import mien
from mien.faces import Detector, EyeCrop
from mien.media.images import read_grey
from mien.methods.degradation import Degradation
from mien.reports import score_tables

MILD_AND_HARSH = {
    "noise": (5, 40),
    "blur": (1, 4),
    "light": (0.2, 0.8),
    "resolution": (60, 12),
    "jpeg": (60, 3),
    "cover": (0.1, 0.6),
    "misalign": (1, 6),
}


@pytest.fixture(scope="module")
def face():
    return Detector().largest(read_grey(PHOTO))


@pytest.mark.parametrize("kind", MILD_AND_HARSH)
def test_each_degradation_is_seeded_and_grows_with_its_amount(kind, face):
    def harm(amount):
        return np.abs(
            EyeCrop(96)(Degradation(kind, amount)(face, (0, 1))) - EyeCrop(96)(face).astype(int)
        ).mean()

    mild, harsh = MILD_AND_HARSH[kind]
    assert 0 < harm(mild) == harm(mild) < harm(harsh)


def test_noise_is_in_grey_levels(face):
    grey = replace(face, picture=np.full((200, 200), 128, np.uint8))
    assert Degradation.parse("noise=15")(grey, (0, 0)).picture.std() == pytest.approx(15, rel=0.02)


@pytest.mark.parametrize(
    ("text", "message"),
    [("nois=3", "Did you mean"), ("noise", "written as"), ("cover=30", "from 0 to 1")],
)
def test_a_wrong_degradation_is_refused(text, message):
    with pytest.raises(mien.MienError, match=message):
        Degradation.parse(text)


def test_only_test_images_are_harmed_and_each_fold_is_fitted_once(data, monkeypatch):
    fits, fit = [], mien.Method.fit
    monkeypatch.setattr(
        mien.Method, "fit", lambda *given: fits.append(given[0].name) or fit(*given)
    )
    clean, none, harsh = mien.compare(
        data, ["lbp"], folds=4, degrade=["noise=0", "noise=120"]
    ).conditions
    assert fits.count("lbp") == 4
    assert np.allclose(clean[0].confidence, none[0].confidence, atol=1e-3)
    assert np.array_equal(clean[0].confidence, mien.evaluate(data, "lbp", folds=4).confidence)
    alone = mien.evaluate(data, "lbp", folds=4, degrade="noise=120")
    assert (
        np.array_equal(alone.confidence, harsh[0].confidence) and alone.accuracy < clean[0].accuracy
    )


def test_a_sweep_names_each_row_by_what_sets_it_apart(folders):
    sweep = "--method ltp --method hog --set threshold=2 --set threshold=9 --grid 2 --grid 2x3"
    rows = {
        row["method"]: row
        for row in json.loads(run("compare", folders, *sweep.split(), "--json").stdout)
    }
    names = [f"ltp grid={grid} threshold={t}" for grid in ("2", "2x3") for t in (2, 9)]
    assert sorted(rows) == ["hog", *names, "pixels"]
    assert rows[names[3]]["features"] == 6 * 512 and rows[names[3]]["settings"]["threshold"] == "9"


def test_a_table_across_sets_with_a_pattern_for_each(folders, tmp_path):
    class_folders(tmp_path / "b", range(20, 22))
    for path in list(
        class_folders(tmp_path / "c", range(30, 33), classes=CLASSES[:2]).rglob("*.png")
    ):
        path.rename(path.with_name(path.name.replace("p", "s", 1)))
    patterns = [word for letter in "pps" for word in ("--subject-pattern", rf"{letter}\d+")]
    command = ["compare", folders, "--method", "hog", "--test", "b", "--test", "c", *patterns]
    rows = json.loads(run(*command, "--json", cwd=tmp_path).stdout)
    assert [(r["test"], r["people"], r["images"]) for r in rows if r["method"] == "hog"] == [
        ("b", 2, 12),
        ("c", 3, 12),
    ]


def test_finished_models_are_rows_on_the_same_images(data, tmp_path):
    mien.train(data, "hog").save(path := tmp_path / "m.mien")
    result = mien.compare(data, ["builtin", str(path), "lbp"], folds=2)
    rows = {row.method: row for row in result}
    assert rows["builtin"].accuracy == mien.evaluate(data, model="builtin").accuracy
    assert any(f"{path}: The model was trained on 48" in note for note in result.notes)


def test_no_method_is_best_if_raw_pixels_beat_it_and_the_csv_has_plain_numbers(data):
    mien.register_pattern("blind", lambda image: image * 0, bins=2)
    result = mien.compare(data, ["blind"])
    table = score_tables.ranking(result)
    assert [row[0] for row in table.rows if "best" in row] == ["pixels"]
    assert "No method did better than raw pixels." in result.notes
    pixels = list(csv.DictReader(table.csv().splitlines()))[1]
    assert (
        int(pixels["features"]) == 2304 and float(pixels["low"]) < float(pixels["mean_recall"]) < 1
    )


def test_the_lead_does_not_speak_of_people_who_are_unknown(folders, data):
    assert score_tables.setting(mien.evaluate(folders, "hog")).startswith("Folds by image")
    assert score_tables.setting(mien.evaluate(data, "hog")).startswith("Folds by person")


@pytest.mark.parametrize("classifier", [KNeighborsClassifier(3), RidgeClassifier(), Perceptron()])
def test_any_scikit_learn_classifier_serves_in_a_method(classifier, data, tmp_path):
    method = replace(mien.make_method("hog"), classifier=classifier)
    assert mien.evaluate(data, method, folds=4).accuracy > 0.8
    with pytest.raises(mien.MienError, match=f"cannot hold a {type(classifier).__name__}"):
        mien.train(data, method).save(tmp_path / "m.mien")
