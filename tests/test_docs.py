"""The examples in the manual and in the docstrings run, beside the files that they name."""

import doctest
import inspect
import re
import runpy
import shlex
import shutil
import tomllib
from functools import cache
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from samples import (
    ASTRONAUT,
    RESTING,
    ROOT,
    class_folders,
    generated_study,
    run,
    save,
    scene,
    texture,
    write_clip,
    write_table,
)
from sklearn.datasets import make_blobs

import mien
import mien.web
from mien.media.images import read_grey

PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    *sorted((ROOT / "docs").glob("*.md")),
    ROOT / "training/README.md",
]
PUBLIC = dict(runpy.run_path(ROOT / "docs/python_reference.py")["public_objects"]())
PUBLIC["mien.web.create_app"] = mien.web.create_app


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    root = tmp_path_factory.mktemp("examples")
    for name in ("photo.jpg", "photos/a.jpg", "examples/astronaut.jpg"):
        (root / name).parent.mkdir(exist_ok=True)
        shutil.copy(ASTRONAUT, root / name)
    write_clip(root / "interviews/first.mp4", [scene((70, 30), size=(240, 320))] * 40)
    for name, left in (("p01", 40), ("p02", 90)):
        write_clip(root / f"recordings/{name}.mp4", [scene((left, 30), size=(240, 320))] * 40)
    save(RESTING, root / "resting.jpg")
    class_folders(root / "faces")
    class_folders(root / "other", range(20, 22))
    for person, kind, take in np.ndindex(3, 3, 3):
        name = f"K{'ABC'[person]}.{['AN', 'HA', 'SA'][kind]}{take + 1}.{person}{kind}{take}.tiff"
        save(texture(person, kind, take), root / "jaffe" / name)
    for name, rows in zip(("study.csv", "events.csv"), generated_study(6), strict=True):
        write_table(root / name, rows)
    return root


@pytest.fixture
def beside_the_examples(examples, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(examples, tmp_path / "examples"))


# Several examples run the same paper.
reproduce_once = cache(mien.reproduce)


@pytest.mark.parametrize("name", PUBLIC)
def test_each_public_name_has_an_example_that_runs(name, beside_the_examples):
    thing = PUBLIC[name]
    sections = re.findall(r"^(\w+)\n-+$", inspect.getdoc(thing), re.MULTILINE)
    assert "Examples" in sections and (inspect.isclass(thing) or "Parameters" in sections)
    X, y = make_blobs(60, 8, random_state=0)
    crops = np.array([texture(person, 0, 0) for person in range(4)])
    names = {
        "mien": mien,
        "np": np,
        "X": X,
        "y": y,
        "crops": crops,
        "grey_photo": read_grey(ASTRONAUT),
    }
    runner = doctest.DebugRunner(optionflags=doctest.ELLIPSIS)
    with mock.patch.object(mien, "reproduce", reproduce_once):
        for test in doctest.DocTestFinder().find(thing, globs=names):
            runner.run(test)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_examples_run_and_links_lead_somewhere(page, beside_the_examples):
    text = page.read_text("utf-8")
    for name, language, block in re.findall(
        r"(?:as `(\S+)`:\n\n)?```(\w+)\n(.*?)```", text, re.DOTALL
    ):
        if language == "python":
            exec(block, {})
        elif language == "csv":
            Path(name).write_text(block)
        elif language == "sh":
            for command in re.findall(r"^(?:uv run )?mien (.*)", block, re.MULTILINE):
                run(*shlex.split(command, comments=True))
    assert all((page.parent / file).exists() for file in re.findall(r'src="(.*?)"', text))
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_generated_pages_are_current(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "docs")
    for path, text in runpy.run_path(ROOT / "docs/make_reference.py")["pages"]().items():
        assert path.read_text("utf-8") == text, "Run docs/make_reference.py"


def test_the_small_install_asks_for_the_same_versions_as_the_whole():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())
    project, groups = settings["project"], settings["dependency-groups"]
    (own,) = {*groups["predict"]} - {*project["dependencies"]}
    assert own.startswith("opencv") and groups["web"] == project["optional-dependencies"]["web"]
