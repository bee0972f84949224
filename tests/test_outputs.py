"""No output takes the place of anything but an earlier output of its own kind."""

import json
import shutil
import stat

import pytest
from samples import ASTRONAUT, PHOTO, generated_study, run, save, scene, write_clip, write_table

import mien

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


def test_one_kind_of_output_does_not_replace_another_nor_one_that_was_added_to(inputs, tmp_path):
    output = tmp_path / "out.csv"
    run("predict", "photo.jpg", "-o", output, cwd=inputs)
    run("summarize", "results.csv", "-o", output, cwd=inputs, code=2)
    output.write_text(output.read_text().replace("\n", ",my notes\n", 1))
    run("predict", "photo.jpg", "-o", output, cwd=inputs, code=2)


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
