"""The manual's `python` and `sh` blocks run, in order, beside the files that they name."""

import re
import runpy
import shlex
import shutil

import pytest
from samples import ASTRONAUT, ROOT, class_folders, run, scene, write_clip

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), ROOT / "training/README.md"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_examples_run_and_links_lead_somewhere(page, tmp_path, monkeypatch):
    for name in ("photo.jpg", "photos/a.jpg", "examples/astronaut.jpg"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(ASTRONAUT, tmp_path / name)
    (tmp_path / "interviews").mkdir()
    write_clip(tmp_path / "interviews/first.mp4", [scene((70, 30), size=(240, 320))] * 40)
    class_folders(tmp_path / "faces")
    monkeypatch.chdir(tmp_path)
    text = page.read_text("utf-8")
    for language, block in re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL):
        if language == "python":
            exec(block, {})
        for command in re.findall(r"^(?:uv run )?mien (.*)", block, re.MULTILINE) * (
            language == "sh"
        ):
            run(*shlex.split(command, comments=True))
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_the_generated_pages_are_current(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "docs")
    for path, text in runpy.run_path(ROOT / "docs/make_reference.py")["pages"]().items():
        assert path.read_text("utf-8") == text, "Run docs/make_reference.py"
