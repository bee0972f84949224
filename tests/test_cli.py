import csv
import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from PIL import Image
from samples import ASTRONAUT, MIEN, PHOTO, frame_record, run, save, scene, write_clip, write_table

import mien
from mien import MienError
from mien.cluster import Cluster
from mien.evaluation.comparison import journalled
from mien.files.kinds import RESULTS
from mien.files.resumable import resumable


def test_a_batch_goes_on_past_bad_files_and_its_formats_agree(tmp_path):
    shutil.copy(ASTRONAUT, tmp_path / "=cmd().jpg")
    save(PHOTO[300:], tmp_path / "none.png")
    (tmp_path / "empty.png").touch()
    names = ["=cmd().jpg", "empty.png", "none.png", "gone.png"]
    lines, table = (
        run("predict", *names, "--format", f, cwd=tmp_path, code=1).stdout.splitlines()
        for f in ("jsonl", "csv")
    )
    records, rows = list(map(json.loads, lines)), list(csv.DictReader(table))
    assert [record["status"] for record in records] == ["ok", "error", "no_face", "error"]
    assert rows[0].pop("file") == "'=cmd().jpg" and records[0].pop("file") == "=cmd().jpg"
    assert rows == [
        {key: "" if value is None else str(value) for key, value in r.items()} for r in records
    ]


def test_annotated_pictures_keep_apart_and_spare_the_inputs(tmp_path):
    for name in ("in/a/x.png", "in/b/x.png", "in/b/x.bmp"):
        save(PHOTO, tmp_path / name)
    run("predict", "in", "--annotate", "out", cwd=tmp_path)
    copies = sorted(
        path.relative_to(tmp_path).as_posix() for path in (tmp_path / "out").rglob("*.*")
    )
    assert copies == ["out/a/x.png", "out/b/x.bmp.png", "out/b/x.png"]
    assert 500 < (np.asarray(Image.open(tmp_path / copies[0])) != PHOTO).any(axis=2).sum() < 9000
    assert "is an input" in run("predict", "in", "--annotate", "in", cwd=tmp_path, code=2).stderr


@pytest.fixture(scope="module")
def collection(tmp_path_factory):
    root = tmp_path_factory.mktemp("collection")
    for number in range(6):
        save(scene((10 * number, 20), size=(240, 320)), root / f"{number}.png")
        write_clip(root / f"{number}v.mp4", [scene((x, 20), size=(240, 320)) for x in range(80)])
    return root, run("predict", root, "--format", "csv").stdout


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL, "full disk"])
def test_resuming_loses_and_doubles_nothing(stop, collection, tmp_path):
    (root, expected), output, partial = collection, tmp_path / "r.csv", tmp_path / "r.csv.partial"
    command = ["predict", root, "-o", output]
    if stop == "full disk":
        run(
            *command,
            code=1,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (30_000,) * 2),
        )
    else:
        process = subprocess.Popen(
            [*MIEN, *command], preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
        )
        while process.poll() is None and not (partial.exists() and partial.stat().st_size > 30_000):
            time.sleep(0.002)
        process.send_signal(stop)
        assert process.wait() != 0
    assert not output.exists()
    kept = partial.read_bytes()
    assert "add --resume" in run(*command, code=2).stderr and partial.read_bytes() == kept
    assert "settings differ" in run(*command, "--resume", "--fps", 5, code=2).stderr
    assert "Resuming" in run(*command, "--resume").stderr
    assert output.read_text() == expected and list(tmp_path.iterdir()) == [output]


def test_resuming_goes_on_within_a_long_video(tmp_path):
    frames = [scene((x % 100, 20), size=(220, 280)) for x in range(620)]
    clip = write_clip(tmp_path / "long.mp4", frames)
    command, output = ["predict", clip, "--fps", 10, "-o"], tmp_path / "r.csv"
    run(*command, tmp_path / "whole.csv")
    limit = (tmp_path / "whole.csv").stat().st_size - 3000
    run(
        *command,
        output,
        code=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit,) * 2),
    )
    # A change in what was kept survives only if those frames are not read again.
    partial = tmp_path / "r.csv.partial"
    partial.write_bytes(partial.read_bytes().replace(b",ok,", b",OK,", 1))
    run(*command, output, "--resume")
    assert output.read_text() == (tmp_path / "whole.csv").read_text().replace(",ok,", ",OK,", 1)


def test_looks_are_kept_only_while_their_video_is_unfinished(tmp_path):
    def stored():
        return b"".join(path.read_bytes() for path in tmp_path.iterdir())

    with resumable(tmp_path / "r.csv", RESULTS, {}, resume=False) as output:
        output.set_bookmark("first look")
        output.set_bookmark("second look")
        assert b"second look" in stored() and b"first look" not in stored()
        output.finish_unit()
        assert b"look" not in stored()


def test_two_runs_cannot_share_an_output(tmp_path):
    with resumable(tmp_path / "r.csv", RESULTS, {}, resume=False):
        assert "Another run" in run("predict", ASTRONAUT, "-o", tmp_path / "r.csv", code=2).stderr


def test_train_evaluate_and_features(folders, tmp_path):
    shared = [
        folders,
        "--subject-pattern",
        r"p\d+",
        "--method",
        "ltp",
        "--grid",
        "2x3",
        "--set",
        "threshold=4",
    ]
    assert (
        "48 cropped images, 3 classes, 8 people"
        in run("train", *shared, "-o", tmp_path / "m.mien").stderr
    )
    result = json.loads(run("evaluate", *shared, "--json").stdout)
    assert (result["protocol"], result["images"], result["features"]) == ("subject", 48, 6 * 512)
    for suffix in ("npz", "csv"):
        run("features", *shared, "-o", tmp_path / f"f.{suffix}")
    table = np.loadtxt(
        tmp_path / "f.csv", np.float32, delimiter=",", skiprows=1, usecols=range(3, 3 + 6 * 512)
    )
    assert np.array_equal(table, np.load(tmp_path / "f.npz")["features"])
    run("explain", ASTRONAUT, "--model", tmp_path / "m.mien", "-o", tmp_path / "why.png")
    assert Image.open(tmp_path / "why.png").width > 300


CTRL_C_AT_THE_FIRST_SCORE = """
import logging, signal
from mien.cli import main

def interrupt(record):
    if "mean recall" in record.msg:
        signal.raise_signal(signal.SIGINT)
    return True

signal.signal(signal.SIGINT, signal.default_int_handler)
logging.getLogger("mien").addFilter(interrupt)
main()
"""


def test_an_interrupted_comparison_keeps_its_rows(folders, tmp_path):
    methods = ["--method", "lmebp", "--method", "lbp", "--method", "hog"]
    command = ["compare", folders, *methods, "--json", "-o", tmp_path / "rows.jsonl"]
    process = subprocess.run(
        [sys.executable, "-c", CTRL_C_AT_THE_FIRST_SCORE, *command], capture_output=True, text=True
    )
    assert process.returncode == 130 and "Interrupted" in process.stderr
    (early,) = json.loads(process.stdout)
    final = {row["method"]: row for row in json.loads(run(*command, "--resume").stdout)}
    assert len(final) == len((tmp_path / "rows.jsonl").read_text().splitlines()) == 4
    assert final[early["method"]]["extraction_ms"] == early["extraction_ms"]


def test_a_comparison_is_not_resumed_with_other_labels(folders, tmp_path):
    rows = [{"file": str(path), "label": path.parent.name} for path in folders.rglob("*.png")]
    data = mien.load_dataset(write_table(tmp_path / "t.csv", rows))
    finished = journalled(data, ["lbp"], {}, tmp_path / "rows.jsonl", resume=False)
    next(finished)
    finished.close()
    rows[0]["label"], rows[-1]["label"] = rows[-1]["label"], rows[0]["label"]
    swapped = mien.load_dataset(write_table(tmp_path / "t.csv", rows))
    with pytest.raises(MienError, match=r"settings differ.*labels"):
        next(journalled(swapped, ["lbp"], {}, tmp_path / "rows.jsonl", resume=True))


def test_flags_in_words_and_mirrored_features(folders, tmp_path):
    def features(*settings):
        run("features", folders, "--grid", 1, *settings, "-o", tmp_path / "f.npz")
        return np.load(tmp_path / "f.npz")["features"]

    plain = features("--set", "root=no")
    assert np.allclose(plain.sum(axis=1), 1)
    assert not np.allclose(features("--set", "mirror=true"), plain, atol=1e-3)
    assert "true or false" in run("evaluate", folders, "--set", "root=maybe", code=2).stderr


def test_list_says_how_well_each_definition_is_sourced():
    listed = run("list").stdout
    assert (
        listed.count("from the paper"),
        listed.count("secondary source"),
        listed.count("interpretation"),
    ) == (4, 19, 23)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["predict", ASTRONAUT, "--model", ASTRONAUT], "not a mien model file"),
        (["predict", ASTRONAUT, "-o", ASTRONAUT], "names a picture"),
        (["predict", ASTRONAUT, "--detector", "yunett"], "Did you mean 'yunet'"),
        (["predict", ASTRONAUT, "--fps", "0"], "above 0"),
        (["evaluate", "nowhere"], "no such file"),
        (["evaluate", "x", "--method", "lbp", "--method", "hog"], "--method is given more than"),
        (["evaluate", "x", "--test", "a", "--test", "b"], "--test is given more than once"),
        (["evaluate", "x", "--set", "C=1", "--set", "C=2"], "--set C is given more than once"),
        (["train", "x", "-o", "m.mien", "--grid", "2", "--grid", "3"], "only mien compare"),
        (["predict", ASTRONAUT, "--fps", "1", "--fps", "2"], "--fps is given more than once"),
    ],
)
def test_a_wrong_call_gets_one_sentence(arguments, message):
    (line,) = run(*arguments, code=2).stderr.splitlines()
    assert message in line


@pytest.mark.parametrize("command", ["evaluate", "compare", "summarize"])
def test_a_report_is_written_though_the_pipe_is_closed(command, folders, tmp_path):
    (tmp_path / "a.jsonl").write_text(json.dumps(frame_record(0, 0.9)))
    inputs = ["a.jsonl"] if command == "summarize" else [folders, "--method", "hog"]
    reading, writing = os.pipe()
    os.close(reading)
    subprocess.run(
        [*MIEN, command, *inputs, "--report", "report.html"],
        stdout=writing,
        cwd=tmp_path,
        env=os.environ | {"PYTHONUNBUFFERED": "1"},
    )
    os.close(writing)
    assert "</html>" in (tmp_path / "report.html").read_text("utf-8")


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(MienError, match="'cluster' extra: run pip install distributed"):
        Cluster("tcp://127.0.0.1:1", print)


def test_it_works_with_nowhere_to_keep_compiled_kernels(folders):
    # Root can write anywhere, so offer Numba only a place that cannot exist.
    nowhere = {
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
        "NUMBA_CACHE_DIR": "/dev/null/x",
        "HOME": "/dev/null",
    }
    assert (
        "mean recall"
        in run("evaluate", folders, "--method", "lbp", env=os.environ | nowhere).stdout
    )
