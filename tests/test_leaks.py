"""Copies and people stay on one side of a split, or the result says that they did not."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import CLASSES, HEAD, PHOTO, ROOT, class_folders, save, texture
from sklearn.model_selection import StratifiedGroupKFold

import mien
from mien.datasets.dataset import Example
from mien.faces import Detector
from mien.methods.cropping import crop_dataset
from mien.splits import duplicates
from mien.splits.folds import inner_folds, stratified_folds

COPIES = {
    "mirrored": lambda image: image[:, ::-1],
    "noisy": lambda image: image + np.random.default_rng(0).normal(0, 8, image.shape),
    "relit": lambda image: 230 * (image / 255) ** 0.6 * np.linspace(0.8, 1.1, image.shape[1]),
    "resized": lambda image: cv2.resize(image, None, fx=1.2, fy=1.2),
}


def copy_of(image, kind):
    return np.ascontiguousarray(COPIES[kind](image)).clip(0, 255).astype(np.uint8)


def in_memory(rows, cropped=True):
    examples = [Example(image, f"{n}", *rest) for n, (image, *rest) in enumerate(rows)]
    return mien.Dataset("memory", "class folders", examples, cropped)


@pytest.mark.parametrize("kind", COPIES)
def test_random_labels_with_augmented_copies_score_at_chance(kind):
    labels = np.random.default_rng(0).permutation(np.resize(CLASSES, 60))
    images = [texture(number, 0, 0) for number in range(60)]
    rows = [*zip(images, labels, strict=True)]
    data = in_memory(rows + [(copy_of(image, kind), label) for image, label in rows])
    result = mien.evaluate(data, "hog", settings={"mirror": True})
    assert result.mean_recall < 0.55 and "120 images into 60 groups" in result.notes[1]


def test_a_photo_is_known_again_when_turned_and_all_the_rest_at_once():
    grey = cv2.cvtColor(PHOTO, cv2.COLOR_RGB2GRAY)
    changed = cv2.warpAffine(grey, cv2.getRotationMatrix2D((200, 150), 12, 0.9), grey.shape)
    for kind in COPIES:
        changed = copy_of(changed, kind)
    face_set = crop_dataset(in_memory([(grey, "a"), (changed, "a")], False), Detector(), [])
    assert face_set.items.groups.tolist() == [0, 0]


def test_one_picture_under_two_names_joins_those_people():
    images = [texture(0, 0, 0), texture(0, 0, 0)[:, ::-1], texture(1, 0, 0)]
    face_set = crop_dataset(in_memory(zip(images, "xxx", "abc", strict=True)), Detector(), [])
    assert face_set.items.groups.tolist() == [0, 0, 1]


def test_among_many_images_the_search_finds_the_copies_without_comparing_all(monkeypatch):
    random, count = np.random.default_rng(0), 12_000
    faces = random.normal(size=(count, 1, 256)) / np.sqrt(1 + np.arange(256) % 128)
    faces[-500:] = faces[:500] + random.normal(0, 0.045, (500, 1, 256))
    faces[-250:, :, 128:] *= -1
    faces = (faces / np.linalg.norm(faces, axis=2, keepdims=True)).astype(np.float32)
    pairs, compare = [], duplicates._similarities
    monkeypatch.setattr(
        duplicates, "_similarities", lambda s: pairs.append(len(s) ** 2) or compare(s)
    )
    groups = duplicates.group(faces, np.arange(count), duplicates.NEAR_DUPLICATE)
    assert np.array_equal(groups[:500], groups[-500:]) and groups.max() == count - 501
    assert sum(pairs) <= 10 * 512 * count


@pytest.fixture(scope="module")
def model(data):
    return mien.train(data, "hog")


@pytest.mark.parametrize("kind", ["mirrored", "noisy"])
def test_a_model_knows_changed_copies_of_its_training_images(kind, model):
    rows = [(copy_of(texture(p, k, 0), kind), CLASSES[k]) for p in range(8) for k in range(3)]
    assert "The model was trained on 2" in mien.evaluate(in_memory(rows), model=model).notes[0]


@pytest.mark.parametrize("options", [{"min_face": 40}, {"detector": "viola-jones"}])
def test_a_model_knows_its_photos_however_their_faces_are_found(options, tmp_path):
    for number in range(4):
        save(HEAD + number, tmp_path / CLASSES[number % 2] / f"{number}.png")
    notes = mien.evaluate(tmp_path, model=mien.train(tmp_path, "hog"), **options).notes
    assert "trained on 4 of these" in notes[0]


def test_a_model_says_what_it_can_tell_of_the_people(model, tmp_path):
    def notes(data):
        return " ".join(mien.evaluate(data, model=model).notes)

    others = mien.load_dataset(class_folders(tmp_path, range(50, 53)), subject_pattern=r"p\d+")
    renamed = [example._replace(subject="p01") for example in others.examples]
    assert "1 of these people have the names" in notes(replace(others, examples=renamed))
    assert "cannot tell whether any was there under another name" in notes(others)
    assert "cannot tell whether the model was trained on these people" in notes(tmp_path)


def test_a_model_of_format_1_says_that_it_cannot_tell(tmp_path):
    old = ROOT / "tests/data/format-1/tree.mien"
    (note,) = mien.evaluate(class_folders(tmp_path, range(50, 52)), model=old).notes
    assert "cannot tell whether the model was trained on these images or their people" in note


def test_inner_folds_keep_people_whole_when_a_class_has_one_person():
    people, labels = np.repeat(range(8), 6), np.resize([0, 1], 48)
    labels[:3] = 2
    for train, test in inner_folds(labels, people, 0):
        assert not {*people[train]} & {*people[test]} and {*labels[test]} <= {*labels[train]}


def test_folds_are_even_though_people_are_not():
    random = np.random.default_rng(0)
    people = np.repeat(range(100), random.integers(1, 30, 100))
    sizes = [
        len(test) for _, test in stratified_folds(random.integers(0, 4, len(people)), people, 10, 0)
    ]
    assert max(sizes) < 1.2 * min(sizes)


@pytest.mark.parametrize("seed", range(4))
def test_folds_by_group_are_those_of_scikit_learn(seed):
    random = np.random.default_rng(seed)
    groups = random.permutation(np.arange(300) % 41)
    labels = groups % 5 if seed % 2 else random.integers(0, 8, len(groups))
    shuffled = np.random.default_rng(seed).permutation(41)[groups]
    theirs = StratifiedGroupKFold(10).split(labels, labels, shuffled)
    for (_, test), (_, same) in zip(
        stratified_folds(labels, groups, 10, seed), theirs, strict=True
    ):
        assert np.array_equal(test, same)


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 12)), min_size=1), st.integers(2, 10))
def test_every_image_tests_once_and_no_group_is_split(rows, count):
    labels, groups = np.array(rows).T
    folds = stratified_folds(labels, groups, count, 0)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(rows)))
    assert not any(set(groups[train]) & set(groups[test]) for train, test in folds)
