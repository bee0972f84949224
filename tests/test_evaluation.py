import shutil
from dataclasses import replace

import numpy as np
import pytest
from samples import CLASSES, PHOTO, class_folders, run, save, texture, write_table
from sklearn import metrics

import mien
from mien.datasets.dataset import Example
from mien.methods.catalogue import METHODS as NAMED_METHODS
from mien.resampling import holm, interval, sign_flip_test

METHODS = ["lbp", *NAMED_METHODS]


def in_memory(rows):
    examples = [
        Example(image, f"{n}", label, subject) for n, (image, label, subject) in enumerate(rows)
    ]
    return mien.Dataset("memory", "class folders", examples, cropped=True)


@pytest.fixture(scope="module")
def one_label_a_person():
    labels = np.random.default_rng(0).permutation(np.resize(CLASSES, 45))
    return in_memory(
        (texture(p, 0, take), labels[p], f"p{p}") for p in range(45) for take in range(3)
    )


@pytest.mark.parametrize("method", METHODS)
def test_one_random_label_for_each_person_scores_at_chance(method, one_label_a_person):
    assert mien.evaluate(one_label_a_person, method, folds=3).mean_recall < 0.55


def test_that_check_would_catch_a_leak(one_label_a_person):
    leaky = mien.evaluate(one_label_a_person, "hog", protocol="random")
    assert leaky.mean_recall > 0.8 and "will not hold" in leaky.notes[0]


@pytest.mark.parametrize("method", METHODS)
def test_shuffled_labels_score_at_chance(method):
    def score(seed):
        labels = iter(np.random.default_rng(seed).permutation(np.resize(CLASSES, 90)))
        rows = ((texture(p, k, 0), next(labels), f"p{p}") for p in range(30) for k in range(3))
        return mien.evaluate(in_memory(rows), method, folds=3).mean_recall

    assert np.mean([score(seed) for seed in range(3)]) < 0.45


@pytest.mark.parametrize("method", [name for name in METHODS if name not in ("pixels", "actions")])
def test_real_labels_are_learnt(method, data):
    assert mien.evaluate(data, method, folds=4).mean_recall > 0.65


def test_a_sets_own_split_loses_what_its_test_part_also_has(tmp_path):
    class_folders(tmp_path / "train", range(5))
    class_folders(tmp_path / "test", range(5, 7))
    shutil.copy(tmp_path / "test/pain/p05_0.png", tmp_path / "train/pain/p00_9.png")
    save(texture(6, 0, 7), tmp_path / "train/anger/p06_7.png")
    plain = mien.evaluate(tmp_path, "hog")
    assert (plain.protocol, plain.images) == ("split", 12) and "1 training images" in plain.notes[1]
    assert (
        "2 training images"
        in mien.evaluate(mien.load_dataset(tmp_path, subject_pattern=r"p\d+"), "hog").notes[0]
    )


def test_testing_on_another_set(data, tmp_path):
    result = mien.evaluate(
        data, "hog", test=class_folders(tmp_path, range(20, 23), classes=CLASSES[:2])
    )
    assert (result.images, result.classes) == (12, ("happiness", "anger")) and result.accuracy > 0.9
    with pytest.raises(mien.MienError, match="also in the test split"):
        mien.evaluate(data, "hog", test=data)


@pytest.mark.parametrize(
    ("protocol", "folds", "images"),
    [("subject", 8, 48), ("loso", 8, 48), ("random", 10, 48), ("holdout", 1, 12)],
)
def test_protocols(data, protocol, folds, images):
    result = mien.evaluate(data, "hog", protocol=protocol)
    assert (result.folds, result.images) == (folds, images)


@pytest.mark.parametrize("method", ["hybrid", "fusion-vote"])
def test_the_same_figures_at_any_number_of_jobs(method, data):
    one, three = (mien.evaluate(data, method, folds=3, jobs=jobs) for jobs in (1, 3))
    assert one.to_dict() == three.to_dict() and np.array_equal(one.confidence, three.confidence)


def test_no_face_counts_as_wrong_and_an_unreadable_file_is_named(tmp_path):
    save(PHOTO, tmp_path / "happy/a.png")
    save(PHOTO[300:], tmp_path / "sad/b.png")
    (tmp_path / "sad/c.png").touch()
    result = mien.evaluate(tmp_path, model="builtin")
    assert (result.images, result.no_face, result.accuracy, result.mean_recall) == (2, 1, 0.5, 0.5)
    assert "c.png: the file is empty" in result.errors[0]


def test_what_cannot_work_is_refused_in_a_sentence(data):
    lonely = replace(data, examples=[*data.examples, data.examples[0]._replace(label="rare")])
    for source, options, message in [
        (lonely, {}, "'rare' is too small"),
        (data, {"grid": 49}, "finer than"),
        (data, {"settings": {"treshold": 2}}, "no setting 'treshold'"),
        (data, {"protocol": "split"}, "no training and test splits"),
        (replace(data, examples=data.examples * 10**4), {"size": 1024, "grid": 64}, "GB of memory"),
    ]:
        with pytest.raises(mien.MienError, match=message):
            mien.evaluate(source, "ltp", **options)


def test_metrics_agree_with_scikit_learn(data):
    result = mien.evaluate(data, "pixels")
    truth, predicted = result.truth, result.predicted
    assert result.mean_recall == pytest.approx(metrics.balanced_accuracy_score(truth, predicted))
    assert np.array_equal(result.confusion_matrix, metrics.confusion_matrix(truth, predicted))
    assert np.allclose(
        [result.precision, result.recall, result.f1],
        metrics.precision_recall_fscore_support(truth, predicted, average=None)[:3],
    )
    assert result.to_dict()["kappa"] == pytest.approx(metrics.cohen_kappa_score(truth, predicted))
    assert result.interval[0] < result.mean_recall < result.interval[1]


def test_the_interval_is_over_people_not_images():
    totals = np.full((10, 1), 100)
    by_person = interval(totals * (np.arange(10)[:, None] % 2), totals)
    assert by_person == pytest.approx([0.14, 0.86], abs=0.01)


@pytest.mark.parametrize("people", [2, 3, 5, 10, 40])
@pytest.mark.parametrize(("truth", "likeness"), [(0.69, 5), (0.69, 500), (0.93, 15)])
def test_intervals_cover_however_few_the_people(people, truth, likeness):
    random, totals = np.random.default_rng(people), np.full((people, 7), 3)
    skills = random.beta(likeness * truth, likeness * (1 - truth), (500, people, 1))
    lows, highs = np.transpose([interval(hits, totals) for hits in random.binomial(totals, skills)])
    assert ((lows <= truth) & (truth <= highs)).mean() > 0.93
    assert people < 40 or (highs - lows).mean() < 0.15


def test_one_person_under_two_spellings_does_not_leak_across_sets(tmp_path):
    rows = []
    for person, kind in np.ndindex(4, 3):
        save(texture(person, kind, 0), tmp_path / f"a/{CLASSES[kind]}/00{person}/1.png")
        other = save(texture(person + 3, kind, 1), tmp_path / f"{person}{kind}.png")
        rows.append({"file": other.name, "label": CLASSES[kind], "subject": f"00{person + 3}"})
    result = mien.evaluate(tmp_path / "a", "hog", test=write_table(tmp_path / "b.csv", rows))
    assert "3 training images were left out" in result.notes[-1]


def test_a_label_map_may_be_for_one_of_the_sets(folders, tmp_path):
    other = class_folders(tmp_path, range(20, 22), classes=("anger", "happiness"))
    options = "--method hog --label-map pain=anger --classes anger,happiness --json".split()
    assert '"images": 8' in run("evaluate", folders, "--test", other, *options).stdout


def test_reports_state_what_was_done(data, tmp_path):
    other = class_folders(tmp_path / "other", range(20, 22))
    result = mien.compare(data, ["hog", "builtin"], test=other, classifier="knn")
    mien.reports.write_report(result, tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text()
    assert f"<title>2 methods on {other}, trained on {data.path}" in page
    assert "(builtin) were tested as they are" in page and "Everything that" not in page
    assert "classifier=NearestNeighbours in PCASpace" in page


def test_the_paired_test_and_its_correction():
    assert sign_flip_test(np.ones(5), 0) == pytest.approx(2 / 32, abs=0.006)
    assert sign_flip_test(np.zeros(5), 0) == 1
    assert holm(np.array([0.04, 0.01, 0.03])).tolist() == pytest.approx([0.06, 0.03, 0.06])


def test_compare_ranks_on_the_same_folds(data):
    mien.register_pattern("blind", lambda image: image * 0, bins=2)
    result = mien.compare(data, ["blind", "ltp", "hog"], settings={"threshold": 4})
    rows = {row["method"]: row for row in result.to_list()}
    assert (
        result[-1].method == "blind"
        and rows["blind"]["differs_from_best"]
        and rows["pixels"]["baseline"]
    )
    assert (
        rows["ltp"]["confusion_matrix"]
        == mien.evaluate(data, "ltp", settings={"threshold": 4}).confusion_matrix.tolist()
    )
    assert "optimistic" in result.notes[-1]


def test_compare_refuses_two_methods_of_one_name(data):
    with pytest.raises(mien.MienError, match="different names"):
        mien.compare(data, [mien.make_method("lbp", grid=grid) for grid in (2, 3)])
