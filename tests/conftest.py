import shutil
import subprocess
from unittest import mock

import pytest
from hypothesis import settings
from samples import HTML, MIEN, class_folders

import mien
from mien.measurements import MEASUREMENTS

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
# For a long search: pytest --hypothesis-profile fuzz -m hypothesis
settings.register_profile("fuzz", deadline=None, max_examples=5000, derandomize=False)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def forget_what_was_registered():
    with mock.patch.dict(mien.descriptors.PATTERNS), mock.patch.dict(MEASUREMENTS):
        yield


@pytest.fixture(scope="session")
def folders(tmp_path_factory):
    return class_folders(tmp_path_factory.mktemp("sets") / "faces")


@pytest.fixture(scope="session")
def data(folders):
    return mien.load_dataset(folders, subject_pattern=r"p\d+")


@pytest.fixture(scope="session")
def recognizer():
    return mien.Recognizer()


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    """Chromium, with a camera that shows the astronaut."""
    from playwright.sync_api import sync_playwright
    from samples import save, scene

    chromium = shutil.which("chromium")
    if not chromium:
        pytest.skip("chromium is not on PATH")
    camera = save(scene((230, 120)), tmp_path_factory.mktemp("camera") / "f.mjpeg", format="jpeg")
    flags = [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-quic",
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-video-capture={camera}",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    """A server whose model has a label made of HTML."""
    folder = tmp_path_factory.mktemp("served")
    mien.train(class_folders(folder / "set", classes=(HTML, "pain")), "hog").save(folder / "m.mien")
    command = [*MIEN, "serve", "--port", "0", "--model", folder / "m.mien"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        yield server.stderr.readline().split()[-1], mien.Recognizer(folder / "m.mien")
        server.kill()
