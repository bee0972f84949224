import json
import re
import zipfile
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import ASTRONAUT, CLASSES, PHOTO, ROOT, run, save, texture

import mien
from mien.descriptors import PATTERNS
from mien.jobs import threads
from mien.methods.catalogue import CLASSIFIERS, METHODS
from mien.networks import Network, bundled

CASES = [
    *((name, None) for name in (*PATTERNS, *METHODS, "lbp,hog")),
    *(
        (name, classifier)
        for name in ("hog", "fusion-vote", "msflbp")
        for classifier in CLASSIFIERS
    ),
]


@pytest.fixture(scope="module")
def model_file(data, tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "hog.mien"
    mien.train(data, "hog").save(path)
    return path


@pytest.mark.parametrize(("method", "classifier"), CASES)
def test_a_saved_model_answers_as_before(method, classifier, data, tmp_path):
    model = mien.train(data, method, classifier=classifier, grid=3)
    model.save(tmp_path / "m.mien")
    photo = PHOTO[20:220, 130:320]
    before, after = (mien.Recognizer(each).predict(photo) for each in (model, tmp_path / "m.mien"))
    assert before == after and set(after[0].probabilities) == set(CLASSES)


def test_another_process_predicts_identically(data, tmp_path):
    model = mien.train(data)
    model.save(tmp_path / "m.mien")
    there = json.loads(
        run("predict", ASTRONAUT, "--model", tmp_path / "m.mien", "--format", "jsonl").stdout
    )
    assert [there] == mien.Recognizer(model).predict(ASTRONAUT).to_records()
    assert {name.split(".")[-1] for name in zipfile.ZipFile(tmp_path / "m.mien").namelist()} == {
        "json",
        "npy",
        "onnx",
    }


def test_training_gives_the_same_bytes_at_any_number_of_jobs(data, model_file, tmp_path):
    mien.train(data, "hog", jobs=3).save(tmp_path / "again.mien")
    assert (tmp_path / "again.mien").read_bytes() == model_file.read_bytes()


@pytest.mark.parametrize(
    "path", sorted((ROOT / "tests/data/format-1").glob("*.mien")), ids=lambda path: path.stem
)
def test_files_of_format_1_still_open(path):
    """These were written by the first release. Never make them again: add a migration."""
    expected = json.loads((path.parent / "answers.json").read_text())[path.stem]
    faces = [
        mien.Recognizer(path).predict(texture(99, kind, 0), cropped=True)[0] for kind in range(3)
    ]
    assert np.allclose([list(face.probabilities.values()) for face in faces], expected, atol=0.05)


def stored_names(value):
    """Each class in a manifest, with each of its parameters and learnt attributes."""
    if isinstance(value, dict):
        if "type" in value and "given" in value:
            yield from (f"{value['type']}.{name}" for name in (*value["given"], *value["learnt"]))
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        yield from stored_names(item)


def test_the_names_in_a_model_file_are_those_of_its_format(data, tmp_path):
    """If this fails because a name has gone, add a migration. A new name is added to the list."""
    names = set()
    for method, classifier in (*((m, None) for m in METHODS), *(("hog", c) for c in CLASSIFIERS)):
        mien.train(data, method, classifier=classifier, grid=2).save(tmp_path / "m.mien")
        names |= {
            *stored_names(json.loads(zipfile.ZipFile(tmp_path / "m.mien").read("model.json")))
        }
    assert sorted(names) == (ROOT / "tests/data/format-2-names.txt").read_text().split()


@given(place=st.floats(0, 0.999), value=st.sampled_from([None, -1, 1e30, "x", [], {}, True]))
def test_a_manifest_with_a_wrong_value_is_refused_or_works(model_file, place, value):
    with zipfile.ZipFile(model_file) as archive:
        text = archive.read("model.json")
    values = list(re.finditer(rb"(?<=: )[^{\[\n]+?(?=,?\n)", text))
    chosen = values[int(place * len(values))]
    changed = text[: chosen.start()] + json.dumps(value).encode() + text[chosen.end() :]
    path = rewritten(model_file, model_file.with_name("odd.mien"), (text, changed))
    try:
        (face,) = mien.Recognizer(path).predict(PHOTO)
    except mien.InputError as error:
        assert "odd.mien" in str(error)
    else:
        assert sum(face.probabilities.values()) == pytest.approx(1)


def rewritten(source, target, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            new.writestr(
                name, old.read(name).replace(*change) if name == "model.json" else old.read(name)
            )
    return target


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ((b'"version": 2', b'"version": 3'), "from a newer mien"),
        ((b'"type": "SVM"', b'"type": "Popen"'), "damaged"),
        ((b'"size": 48', b'"size": 64'), "damaged"),
        ((b'"size": 48', b'"size": 999999'), "size must be"),
    ],
)
def test_a_changed_file_gets_one_sentence(change, message, model_file, tmp_path):
    with pytest.raises(mien.InputError, match=f"changed.mien: .*{message}"):
        mien.load_model(rewritten(model_file, tmp_path / "changed.mien", change))


@given(place=st.floats(0, 0.999), cut=st.booleans())
def test_a_damaged_file_is_refused_or_unharmed(model_file, place, cut):
    content = bytearray(model_file.read_bytes())
    content[int(place * len(content))] ^= 0xFF
    damaged = model_file.with_name("damaged.mien")
    damaged.write_bytes(content[: int(place * len(content))] if cut else content)
    try:
        answer = mien.Recognizer(damaged).predict(PHOTO)
    except mien.InputError as error:
        assert "damaged.mien" in str(error)
    else:
        assert answer == mien.Recognizer(model_file).predict(PHOTO)


@pytest.mark.parametrize("method", ["lbp", "hog"])
def test_an_explanation_points_to_where_the_classes_differ(method, tmp_path):
    def picture(person, kind):
        image = texture(person, 2, kind)
        image[8:24, 24:42] = texture(person, kind, 0)[8:24, 24:42]
        return image

    for person in range(20):
        for kind in (0, 1):
            save(picture(person, kind), tmp_path / CLASSES[kind] / f"{person}.png")
    explanation = mien.explain(mien.train(tmp_path, method, grid=4), picture(50, 1), cropped=True)
    cells = explanation.maps[0][2]
    assert explanation.label == CLASSES[1] and cells[:2, 2:].sum() > 0.5 * cells.sum() > 0


def test_a_detector_named_in_any_case_is_saved_by_its_own_name(data, tmp_path):
    mien.train(data, "hog", detector="Viola-Jones").save(tmp_path / "m.mien")
    assert mien.load_model(tmp_path / "m.mien").detector == "viola-jones"


def test_a_model_answers_by_its_own_network_in_any_batch(data):
    model = mien.train(data, "embedding,actions")
    faces = mien.faces.Detector().find(mien.media.images.read_grey(PHOTO))
    alone, batch = model.probabilities(faces), mien.FaceBatch(faces).run_network()
    batch.outputs["actions"][:] = 0
    assert np.array_equal(model.probabilities(batch), alone)
    # An empty doc_string makes another file of the same network.
    other = Network(bundled("expression").weights + b"\x32\x00")
    model.method.features[1].descriptor.set_params(network=other)
    assert np.array_equal(model.probabilities(batch), alone)


def test_a_set_as_large_as_fer2013_fits_a_small_machine_with_many_cores(monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=4e9))
    with threads(16):
        mien.make_method("hybrid", size=48, grid=6).check_memory(28_709)
        with pytest.raises(mien.MienError, match="GB of memory"):
            mien.make_method("hybrid", size=48, grid=6, classifier="tree").check_memory(28_709)
