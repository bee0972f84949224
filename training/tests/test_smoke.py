"""Every step runs for a moment, on made-up data, with random weights in place of the hub's."""

import shutil
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
import torch
from transformers import Dinov2Config, Dinov2Model

from mien import networks
from mien.datasets.classes import EXPRESSIONS
from mien.networks import Network
from training import (
    calibration,
    covers,
    data,
    detector,
    expression,
    heads,
    landmarks,
    looks,
    onnx_files,
    robustness,
    ship,
    teacher,
)
from training.examples import HEADS
from training.labels import FER2013_CLASSES, LANDMARKS, load_ferplus
from training.onnx_files import network_path
from training.trainer import Run
from training.warm_start import warm_start

ASTRONAUT = Path(__file__).parents[2] / "examples/astronaut.jpg"
USAGES = ["Training"] * 16 + ["PublicTest", "PrivateTest"]
# FER2013's numbers and FER+'s columns, as their makers publish them.
NUMBERED = ["anger", "disgust", "fear", "happiness", "sadness", "surprise", "neutral"]
COLUMNS = "neutral,happiness,surprise,sadness,anger,disgust,fear,contempt,unknown,NF"


def write_fer(folder, random):
    pixels, votes = ["emotion,pixels,Usage"], [f"Usage,Image name,{COLUMNS}"]
    for row, usage in enumerate(USAGES):
        pixels.append(f"{row % 7},{' '.join(map(str, random.integers(0, 256, 48 * 48)))},{usage}")
        counts = (
            8 if name == NUMBERED[row % 7] else int(name == "contempt")
            for name in COLUMNS.split(",")
        )
        votes.append(f"{usage},,{','.join(map(str, counts))}")
    (folder / "fer2013.csv").write_text("\n".join(pixels))
    (folder / "votes.csv").write_text("\n".join(votes))


def write_labels(path, count, corner, side, random):
    """As `label_faces.py` would, for a face in the same square of each picture."""
    points = corner + side * np.array([(0.3, 0.38), (0.7, 0.38), (0.35, 0.77), (0.65, 0.77)])
    mesh = np.dstack(
        [corner + side * random.uniform(0.2, 0.9, (count, 478, 2)), random.random((count, 478))]
    )
    mesh[:, LANDMARKS, :2] = points
    row = [*corner, side, side, *points[:2].ravel(), 0, 0, *points[2:].ravel(), 0.9]
    shapes, turns = random.random((count, 52)), np.tile(np.eye(3), (count, 1, 1))
    arrays = {"blendshapes": shapes, "rotation": turns}
    arrays |= {f"mirrored_{name}": values for name, values in arrays.items()}
    np.savez(path, picture=range(count), yunet=[row] * count, mesh=np.float32(mesh), **arrays)


def random_resnet():
    weights = {}

    def add(filters, norm, *shape):
        weights[f"{filters}.weight"] = torch.randn(shape)
        weights[f"{norm}.weight"], weights[f"{norm}.bias"] = (
            torch.ones(shape[0]),
            torch.zeros(shape[0]),
        )

    add("conv1", "bn1", 64, 3, 7, 7)
    for layer, (before, width) in enumerate([(64, 64), (64, 128), (128, 256)], 1):
        add(f"layer{layer}.0.downsample.0", f"layer{layer}.0.downsample.1", width, before, 1, 1)
        for block, number in np.ndindex(2, 2):
            name, inputs = f"layer{layer}.{block}", width if block or number else before
            add(f"{name}.conv{number + 1}", f"{name}.bn{number + 1}", width, inputs, 3, 3)
    return weights


@pytest.fixture(autouse=True)
def small(monkeypatch):
    config = Dinov2Config(
        hidden_size=72, num_hidden_layers=3, num_attention_heads=2, image_size=112
    )
    monkeypatch.setattr(teacher, "pretrained", lambda: Dinov2Model(config))
    monkeypatch.setattr(expression, "pretrained", random_resnet)
    monkeypatch.setattr(heads, "TURNED_HEADS", 4)
    monkeypatch.setattr(covers, "TEXTURES", 4)
    monkeypatch.setattr(landmarks, "MISTAKE_LOGIT", -9)
    monkeypatch.setitem(robustness.REAL_COVERS, "ferplus", [3])


@pytest.fixture
def run(tmp_path, monkeypatch):
    random, photo = np.random.default_rng(0), cv2.imread(str(ASTRONAUT))
    write_fer(tmp_path, random)
    monkeypatch.setattr(data, "VOTES_URL", (tmp_path / "votes.csv").as_uri())
    data.build_ferplus(tmp_path)
    write_labels(tmp_path / "labels-ferplus.npz", 16, np.zeros(2), 48, random)
    pictures = {
        "portraits/a.jpg": photo,
        "scenes-train/a.jpg": photo,
        "fairface/a.jpg": photo,
        "backgrounds/a.png": photo[256:],
        "things/a.png": photo[200:],
    }
    for name, picture in (
        pictures | {"objects/a.png": cv2.cvtColor(photo[:99], cv2.COLOR_BGR2BGRA)}
    ).items():
        (tmp_path / name).parent.mkdir()
        cv2.imwrite(str(tmp_path / name), picture)
    for name in ("portraits", "scenes-train", "fairface"):
        write_labels(tmp_path / f"labels-{name}.npz", 1, np.array([170, 62]), 110, random)
    return Run(tmp_path, tmp_path, steps=2)


def test_every_step_runs_and_only_ship_replaces_the_networks(run, tmp_path, monkeypatch):
    bundled = Path(networks.__file__).parent
    before = {path.stem: path.read_bytes() for path in bundled.glob("*.onnx")}
    for step in (detector, landmarks, teacher):
        step.main(run)
    expression.main(replace(run, start_from=bundled / "expression.onnx"))
    robustness.main(run)
    calibration.main(run)
    monkeypatch.setattr(looks, "SHARED_DIRECTIONS", 2)
    looks.main(run)
    for name, weights in before.items():
        assert (bundled / f"{name}.onnx").read_bytes() == weights
        assert Network(network_path(run, name).read_bytes()).shapes == Network(weights).shapes
    package = shutil.copytree(bundled, tmp_path / "package")
    monkeypatch.setattr(networks, "__file__", str(package / "__init__.py"))
    ship.main(run)
    assert (package / "detector.onnx").read_bytes() == network_path(run, "detector").read_bytes()
    assert np.load(package / "looks.npz")["shared"].shape[0] == 2


def test_tuning_starts_from_the_answers_of_an_exported_network(run):
    photo = cv2.imread(str(ASTRONAUT), cv2.IMREAD_GRAYSCALE)
    grey = np.array([cv2.resize(photo[60 + n : 175, 165 + n : 280], (48, 48)) for n in range(8)])
    bundled = Path(networks.__file__).parent
    steps = {detector: "detector", landmarks: "landmarks", robustness: "expression"}
    for step, name in steps.items():
        step.main(replace(run, start_from=bundled / f"{name}.onnx"))
    calibration.main(run)
    for name, output in zip(steps.values(), ("cells", "landmarks", "actions"), strict=True):
        before, after = (
            Network(path.read_bytes())(grey, output)[0].ravel()
            for path in (bundled / f"{name}.onnx", network_path(run, name))
        )
        assert np.corrcoef(before, after)[0, 1] > 0.95


def test_a_run_that_is_stopped_goes_on_to_the_same_weights_and_only_with_its_settings(run):
    def weights(*runs):
        (run.work / "detector.pt").unlink(missing_ok=True)
        for each in runs:
            torch.manual_seed(0)
            detector.main(each)
        return torch.load(run.work / "detector.pt")["network"]

    whole, resumed = weights(run), weights(replace(run, minutes=0), run)
    assert all(torch.equal(whole[name], resumed[name]) for name in whole)
    with pytest.raises(SystemExit, match="was made with"):
        detector.main(replace(run, seed=1))
    detector.main(replace(run, steps=3))
    assert torch.load(run.work / "detector.pt")["done"] == 3


@pytest.mark.parametrize("size", [5, 7])
def test_reading_blocks_changes_no_output(size, tmp_path, monkeypatch):
    class Stem(torch.nn.Conv2d):
        def forward(self, grey):
            return super().forward(grey[:, None].float()).relu()

    stem = Stem(1, 16, size, 2, size // 2)
    grey = np.random.default_rng(0).integers(0, 256, (2, 48, 48), np.uint8)
    onnx_files.export(stem, tmp_path / "blocks.onnx", ["maps"], [grey], any_size=True)
    monkeypatch.setattr(onnx_files, "block_first_convolution", lambda model: None)
    onnx_files.export(stem, tmp_path / "plain.onnx", ["maps"], [grey], any_size=True)
    blocks, plain = (Network((tmp_path / f"{n}.onnx").read_bytes()) for n in ("blocks", "plain"))
    assert blocks != plain and np.array_equal(blocks(grey, "maps"), plain(grey, "maps"))


def test_a_warm_start_has_the_features_of_the_file():
    path = Path(networks.__file__).parent / "expression.onnx"
    photo = cv2.imread(str(ASTRONAUT), cv2.IMREAD_GRAYSCALE)
    grey = np.array([cv2.resize(photo[50 + n : 180, 160 + n : 290], (48, 48)) for n in range(16)])
    warm_start(network := expression.ExpressionNetwork(), path, grey)
    found = network.maps(torch.from_numpy(grey))[1].detach().flatten(1)
    (embedding,) = Network(path.read_bytes())(grey, "embedding")
    assert np.corrcoef(found.ravel(), embedding[:, -found.shape[1] :].ravel())[0, 1] > 0.98


@pytest.mark.parametrize("head", ["votes", "fer2013"])
def test_no_two_classes_are_swapped_between_the_public_files_and_the_output(head, run):
    fer, network = load_ferplus(run.data, "train"), expression.ExpressionNetwork().eval()
    for row, name in enumerate(NUMBERED):
        targets = {
            "votes": fer["votes"][row].argmax(),
            "fer2013": FER2013_CLASSES.index(fer["fer2013_label"][row]),
        }
        with torch.no_grad():
            network.head.weight.zero_()
            network.head.bias.zero_()[
                targets[head] + (HEADS["votes"] if head == "fer2013" else 0)
            ] = 30
            probabilities = calibration.Shipped(network)(torch.zeros(1, 48, 48))[0][0]
        assert EXPRESSIONS[probabilities[: len(NUMBERED)].argmax()] == name
