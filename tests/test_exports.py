"""What other tools get: features without labels, and every test image's probabilities."""

import numpy as np
import pandas as pd
import pytest
from samples import OTHER_HEAD, PHOTO, run, save, scene, write_clip

import mien
from mien.files.kinds import began_as_our_table


def test_every_face_of_every_frame_has_a_row_that_matches_its_record(recognizer, tmp_path):
    write_clip(tmp_path / "in/a.mp4", [scene((40, 100), (400, 120, OTHER_HEAD))] * 10)
    save(PHOTO, tmp_path / "in/b.png")
    save(scene(), tmp_path / "in/c.png")
    for output in ("f.csv", "f.npz") * 2:
        run("features", tmp_path / "in", "--method", "actions", "--fps", 5, "-o", tmp_path / output)
    table, arrays = pd.read_csv(tmp_path / "f.csv"), np.load(tmp_path / "f.npz")
    records = pd.DataFrame(recognizer.predict_files(tmp_path / "in", fps=5)).query("status == 'ok'")
    places = ["frame", "time", "person", "face", "x", "width"]
    assert len(table) == 5 and table[places].astype(float).equals(records[places].astype(float))
    assert table["f0"].tolist() == pytest.approx(records["action_smile"].tolist(), abs=0.05)
    assert arrays["times"][:4].tolist() == [0, 0, 0.2, 0.2]
    assert arrays["no_face"].tolist() == [str(tmp_path / "in/c.png")]


def test_a_picture_has_the_same_features_with_a_label_or_without(tmp_path):
    for label in ("happy", "sad"):
        save(PHOTO, tmp_path / label / "a.png")
    labelled, plain = mien.features(tmp_path), mien.features(tmp_path / "sad")
    assert np.array_equal(labelled.features[:1], plain.features) and plain.labels.tolist() == [""]


def test_predictions_give_the_scores_and_are_never_taken_for_labels(data, folders, tmp_path):
    command = "evaluate", folders, "--subject-pattern", r"p\d+", "--method", "hog", "--folds", 4
    run(*command, "--degrade", "noise=90", "--predictions", tmp_path / "p.csv")
    table, result = (
        pd.read_csv(tmp_path / "p.csv"),
        mien.evaluate(data, "hog", folds=4, degrade="noise=90"),
    )
    assert [*table] == "file subject fold truth label p_happiness p_anger p_pain".split()
    assert (table["truth"] == table["label"]).mean() == result.accuracy
    assert table.groupby("subject")["fold"].nunique().max() == 1 and table["fold"].nunique() == 4
    assert (table.iloc[:, 5:].idxmax(axis=1) == "p_" + table["label"]).all()
    assert began_as_our_table(tmp_path / "p.csv")
