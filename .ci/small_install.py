"""Run by the small install: it predicts, annotates and serves, and says what it lacks."""

import json
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path

import av
import pillow_heif
from PIL import Image

MIEN = Path(sys.executable).with_name("mien")
PHOTO = Path(__file__).parents[1] / "examples" / "astronaut.jpg"


def mien(*words, code=0):
    done = subprocess.run([MIEN, *words], cwd=folder, capture_output=True, text=True)
    assert done.returncode == code, done.stderr
    return done.stderr


with tempfile.TemporaryDirectory() as name:
    folder, photo = Path(name), Image.open(PHOTO)
    pillow_heif.from_pillow(photo).save(folder / "a.heic")
    with av.open(folder / "a.mp4", "w") as clip:
        stream = clip.add_stream("libx264", 25, width=photo.width, height=photo.height)
        for frame in (*[av.VideoFrame.from_image(photo) for _ in range(3)], None):
            clip.mux(stream.encode(frame))
    for _ in range(2):
        mien("predict", PHOTO, "a.heic", "a.mp4", "--annotate", "boxed", "-o", "r.json")
    records = json.loads((folder / "r.json").read_text())
    assert [record["label"] for record in records] == ["happiness"] * 5
    assert len([path for path in (folder / "boxed").rglob("*") if path.is_file()]) == 3
    mien("predict", *["a.mp4"] * 3, "--jobs", "2")  # In worker processes.
    for command in (["summarize", "r.json"], ["list"], ["predict", PHOTO, "--model", "m.mien"]):
        (message,) = mien(*command, code=2).splitlines()
        assert "pip install" in message

with subprocess.Popen([MIEN, "serve", "--port", "0"], stderr=subprocess.PIPE, text=True) as server:
    try:
        address = server.stderr.readline().split()[-1]
        assert json.load(urllib.request.urlopen(f"{address}/about"))["model"] == "builtin"
        form = (
            b'--x\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n%b\r\n--x--'
        )
        headers = {"content-type": "multipart/form-data; boundary=x"}
        request = urllib.request.Request(f"{address}/predict", form % PHOTO.read_bytes(), headers)
        assert json.load(urllib.request.urlopen(request))[0]["label"] == "happiness"
    finally:
        server.kill()
