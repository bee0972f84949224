"""No output takes the place of anything but an earlier output of its own kind."""

import json
import shutil
import stat
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from samples import ASTRONAUT, PHOTO, generated_study, run, save, scene, write_clip, write_table
from typer.testing import CliRunner

import mien
from mien.cli import app

# Each command up to the name of one of its outputs, and that name.
OUTPUTS = [
    *(("predict photo.jpg -o", f"out.{suffix}") for suffix in ("csv", "tsv", "json", "txt")),
    ("predict photo.jpg --resume -o", "out.jsonl"),
    *(("summarize results.csv -o", f"out.{suffix}") for suffix in ("csv", "json", "txt")),
    ("summarize results.csv --events events.csv -o", "out.tsv"),
    ("summarize results.csv --episodes", "out.csv"),
    ("summarize results.csv --frames", "out.csv"),
    ("train faces --method hog -o", "out.mien"),
    ("features faces --grid 1 -o", "out.npz"),
    ("compare faces --method hog --folds 2 -o", "out.jsonl"),
    ("evaluate faces --method hog --folds 2 --report", "out.html"),
    ("explain photo.jpg --model model.mien -o", "out.pdf"),
]


@pytest.fixture(scope="module")
def inputs(folders, tmp_path_factory):
    root = tmp_path_factory.mktemp("inputs")
    shutil.copy(ASTRONAUT, root / "photo.jpg")
    shutil.copytree(folders, root / "faces")
    for name, rows in zip(("results.csv", "events.csv"), generated_study(2), strict=True):
        write_table(root / name, rows)
    mien.train(folders, "hog").save(root / "model.mien")
    return root


@pytest.mark.parametrize(("command", "name"), OUTPUTS)
def test_only_an_earlier_output_is_replaced_and_it_keeps_its_mode(command, name, inputs, tmp_path):
    output, own = tmp_path / name, b"file,label\nmy,own work\n"
    output.write_bytes(own)
    assert "will not be written over" in run(*command.split(), output, cwd=inputs, code=2).stderr
    assert output.read_bytes() == own
    output.unlink()
    run(*command.split(), output, cwd=inputs)
    output.chmod(0o600)
    earlier = output.stat().st_ino
    run(*command.split(), output, cwd=inputs)
    assert stat.S_IMODE(output.stat().st_mode) == 0o600 and output.stat().st_ino != earlier


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("summarize results.csv -o clip.mp4", "must end in"),
        ("summarize results.csv --episodes a.jpg", "must end in"),
        ("train faces -o 1.jpg", "must end in .mien"),
        ("predict photo.jpg -o out.xlsx", "must end in"),
        ("evaluate faces --report out.pdf", "must end in .html"),
        ("predict photo.jpg -o out.csv --format jsonl", "cannot hold the format"),
        ("summarize results.csv -o results.csv", "is an input"),
    ],
)
def test_a_suffix_is_never_filled_with_another_format(command, message, inputs):
    assert message in run(*command.split(), cwd=inputs, code=2).stderr


def test_each_suffix_is_honoured(inputs, tmp_path):
    for name in ("out.tsv", "out.json"):
        run("predict", "photo.jpg", "photo.jpg", "-o", tmp_path / name, cwd=inputs)
    assert (tmp_path / "out.tsv").read_text().startswith("file\tstatus\t")
    assert [r["label"] for r in json.loads((tmp_path / "out.json").read_text())] == [
        "happiness"
    ] * 2


def in_process(command, *words):
    """The error that a command ends with, if any."""
    return CliRunner().invoke(app, [*command.split(), *map(str, words)]).exception


def test_one_kind_of_output_does_not_replace_another(inputs, tmp_path):
    run("predict", "photo.jpg", "-o", tmp_path / "out.csv", cwd=inputs)
    run("summarize", "results.csv", "-o", tmp_path / "out.csv", cwd=inputs, code=2)


def with_a_column(path, name, place):
    if path.suffix == ".npz":
        np.savez(path, **dict(np.load(path)), **{name: [1]})
    elif path.suffix == ".json":
        records = json.loads(path.read_text())
        path.write_text(json.dumps([*records[:-1], records[-1] | {name: 1}]))
    elif path.suffix == ".jsonl":
        *lines, last = path.read_text().splitlines()
        path.write_text("\n".join([*lines, json.dumps(json.loads(last) | {name: 1})]))
    else:
        table = pd.read_csv(path).copy()
        table.insert(round(place * table.shape[1]), name, 1)
        table.to_csv(path, index=False)


@pytest.mark.parametrize(
    ("command", "name"),
    [
        *(("predict photo.jpg photo.jpg -o", f"out.{end}") for end in ("csv", "json", "jsonl")),
        *(("summarize results.csv --events events.csv -o", f"out.{e}") for e in ("csv", "json")),
        *((f"summarize results.csv {o}", "out.csv") for o in ("-o", "--frames", "--episodes")),
        *(("features faces --grid 1 -o", f"out.{end}") for end in ("csv", "npz")),
        ("compare faces --method hog --folds 2 -o", "out.jsonl"),
    ],
)
def test_a_column_that_someone_added_is_never_erased(command, name, inputs, tmp_path, monkeypatch):
    monkeypatch.chdir(inputs)
    output = tmp_path / name
    assert in_process(command, output) is None
    clean = output.read_bytes()
    added = dict.fromkeys(["p_value", "action_taken", "remark", "onset_change", "duration"], 1)
    for column, place in (*added.items(), ("age", 0.35), ("age", 0)):
        output.write_bytes(clean)
        with_a_column(output, column, place)
        edited = output.read_bytes()
        assert "will not be written over" in str(in_process(command, output))
        assert output.read_bytes() == edited


def test_other_options_or_models_replace_an_earlier_output(inputs, tmp_path, monkeypatch):
    monkeypatch.chdir(inputs)
    clip, events = write_clip(tmp_path / "a.mp4", [scene(size=(64, 64))]), "--events events.csv"
    for options in (f"{clip} --model model.mien", "photo.jpg"):
        assert in_process(f"predict {options} -o", tmp_path / "results.csv") is None
    for options in (f"{events} --baseline rest", events, "", events):
        for name in ("means.csv", "means.txt"):
            outputs = "-o", tmp_path / name, "--frames", tmp_path / "frames.csv"
            assert in_process(f"summarize results.csv {options}", *outputs) is None


@pytest.mark.parametrize("names", ["recordigns/", "photo.jpg fotos", "empty", "broken.jpg"])
def test_a_slip_in_the_inputs_does_not_cost_finished_results(names, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ASTRONAUT, "photo.jpg")
    (tmp_path / "empty").mkdir()
    (tmp_path / "broken.jpg").touch()
    in_process("predict photo.jpg -o results.csv")
    finished = (tmp_path / "results.csv").read_bytes()
    assert "results.csv was left as it is" in str(in_process(f"predict {names} -o results.csv"))
    assert [path.read_bytes() for path in tmp_path.glob("results*")] == [finished]


def test_a_file_that_windows_holds_open_is_named(inputs, tmp_path):
    model = mien.load_model(inputs / "model.mien")
    with (
        mock.patch("pathlib.Path.replace", side_effect=PermissionError(13, "Access is denied")),
        pytest.raises(mien.MienError, match=r"open\.mien cannot be replaced: close it"),
    ):
        model.save(tmp_path / "open.mien")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "arguments", ["P/day2 --annotate P", "P --annotate P/day2 -o r.csv --resume"]
)
def test_annotating_spares_originals_that_are_not_its_inputs(arguments, tmp_path):
    originals = {save(PHOTO, tmp_path / name): None for name in ("P/1.jpg", "P/day2/1.jpg")}
    originals = {path: path.read_bytes() for path in originals}
    assert "written over" in run("predict", *arguments.split(), cwd=tmp_path, code=2).stderr
    assert all(path.read_bytes() == content for path, content in originals.items())


def test_annotated_copies_are_replaced_and_are_no_inputs(tmp_path):
    for name in ("a.jpg", "b.png"):
        save(PHOTO, tmp_path / "P" / name)
    write_clip(tmp_path / "P/c.mp4", [scene(size=(64, 64))])
    first, second = (run("predict", "P", "--annotate", "P/boxed", cwd=tmp_path) for _ in range(2))
    assert first.stdout == second.stdout and len(list((tmp_path / "P/boxed").iterdir())) == 3


def test_python_has_the_same_guard_and_writes_through_a_link(inputs, tmp_path):
    model, (real, link) = (
        mien.load_model(inputs / "model.mien"),
        (tmp_path / n for n in ("a.mien", "b.mien")),
    )
    real.write_text("mine")
    with pytest.raises(mien.MienError, match="will not be written over"):
        model.save(real)
    real.unlink()
    link.symlink_to(real)
    model.save(link)
    assert link.is_symlink() and mien.load_model(real).name == "hog"
