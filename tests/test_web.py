import asyncio
import base64
import http.client
import io
import json
import mimetypes
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor

import cv2
import httpx
import numpy as np
import pillow_heif
import pytest
from fastapi.testclient import TestClient
from PIL import Image
from playwright.sync_api import expect
from samples import ASTRONAUT, HEAD, MIEN, PHOTO, at_night, class_folders, scene

import mien
from mien.web import create_app
from mien.web.guard import MAX_UPLOAD, Guard

HTML = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """A server whose model has a label made of HTML."""
    folder = tmp_path_factory.mktemp("served")
    mien.train(class_folders(folder / "set", classes=(HTML, "pain")), "hog").save(folder / "m.mien")
    command = [*MIEN, "serve", "--port", "0", "--model", folder / "m.mien"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        yield server.stderr.readline().split()[-1], mien.Recognizer(folder / "m.mien")
        server.kill()


@pytest.fixture
def page(browser, served):
    page, problems = browser.new_page(viewport={"width": 360, "height": 740}), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on(
        "request",
        lambda r: r.url.startswith((served[0], "blob:", "data:")) or problems.append(r.url),
    )
    # Listening starts a moment after it is asked for, so ask before any key is pressed.
    page.on("filechooser", lambda _: None)
    page.goto(served[0])
    expect.set_options(timeout=60_000)
    expect(page.locator("#model")).to_have_text("m.mien")
    yield page
    page.close()
    assert not problems


def test_it_listens_on_loopback_and_gives_the_librarys_records(served):
    url, recognizer = served
    answer = httpx.post(f"{url}/predict", files={"file": ("/etc/me.jpg", ASTRONAUT.read_bytes())})
    assert url.startswith("http://127.0.0.1:")
    assert answer.json() == recognizer.predict(ASTRONAUT, name="/etc/me.jpg").to_records()
    described = httpx.get(f"{url}/openapi.json").json()["paths"]["/predict"]["post"]["responses"][
        "200"
    ]
    assert list(described["content"]["application/json"]["schema"]["items"]["properties"]) == list(
        answer.json()[0]
    )


@pytest.mark.parametrize(
    ("request_parts", "status", "cause"),
    [
        ({"files": {"file": ("a.jpg", b"")}}, 422, "a.jpg: the file is empty"),
        ({"files": {"file": ("a.jpg", str(ASTRONAUT).encode())}}, 422, "not an image"),
        ({"files": {"file": (None, str(ASTRONAUT))}}, 422, "multipart field 'file'"),
        ({"json": {"file": str(ASTRONAUT)}}, 415, "multipart field 'file'"),
        (
            {"content": b"junk", "headers": {"content-type": "multipart/form-data; boundary=x"}},
            400,
            "multipart",
        ),
        ({"headers": {"host": "elsewhere.example"}}, 400, "local names"),
        ({"headers": {"origin": "http://elsewhere.example"}}, 403, "other sites"),
    ],
)
def test_bad_requests_get_their_cause(request_parts, status, cause, served):
    answer = httpx.post(f"{served[0]}/predict", **request_parts)
    assert answer.status_code == status and cause in answer.json()["detail"]


def test_a_large_upload_is_refused_before_it_is_sent(served):
    connection = http.client.HTTPConnection(served[0].removeprefix("http://"), timeout=60)
    connection.request("POST", "/predict", headers={"content-length": str(MAX_UPLOAD + 1)})
    answer = connection.getresponse()
    assert answer.status == 413 and "64 MB" in json.load(answer)["detail"]


def test_no_upload_touches_the_disk_and_chunks_count_towards_the_limit(monkeypatch):
    client = TestClient(create_app())
    monkeypatch.setattr(tempfile, "TemporaryFile", None)
    assert (
        client.post("/predict", files={"file": ASTRONAUT.read_bytes() + bytes(3 << 20)}).status_code
        == 200
    )
    chunks = iter([bytes(MAX_UPLOAD + 1)])
    headers = {"content-type": "multipart/form-data; boundary=x"}
    assert client.post("/predict", content=chunks, headers=headers).status_code == 413


def test_an_upload_by_keyboard_at_phone_width(page):
    page.keyboard.press("Tab")
    with page.expect_file_chooser() as chooser:
        page.keyboard.press("Enter")
    chooser.value.set_files(
        {"name": f"{HTML}.jpg", "mimeType": "image/jpeg", "buffer": ASTRONAUT.read_bytes()}
    )
    expect(page.locator("#status")).to_have_text(f"{HTML}.jpg: 1 face.")
    expect(page.locator("#faces .classes .name")).to_have_text([HTML, "pain"])
    page.select_option("#pattern", "stu+")
    expect(page.locator("#codes")).to_have_js_property("naturalWidth", 256)
    assert page.locator("img").count() == 1
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_bad_upload_shows_its_cause(page):
    page.set_input_files(
        "#file", {"name": "notes.jpg", "mimeType": "image/jpeg", "buffer": b"hello"}
    )
    expect(page.locator("#status")).to_contain_text("notes.jpg: this is not an image")


def test_the_camera_skips_frames_while_it_waits(page):
    page.click("#camera")
    expect(page.locator("#status")).to_have_text("Camera: 1 face.")
    expect(page.locator("#timeline")).to_be_visible()
    held = []
    page.route("**/predict", lambda route: held.append(route))
    with page.expect_request("**/predict"):
        pass
    page.wait_for_timeout(500)
    assert len(held) == 1
    page.click("#camera")
    held[0].continue_()
    expect(page.locator("#status")).to_have_text("The camera is off.")


def upload(page, pixels, name, **options):
    pillow_heif.register_heif_opener()
    form = Image.registered_extensions()[name[name.rindex(".") :]]
    Image.fromarray(pixels).save(buffer := io.BytesIO(), form, **options)
    page.set_input_files(
        "#file", {"name": name, "mimeType": "image/x", "buffer": buffer.getvalue()}
    )
    expect(page.locator("#status")).to_contain_text(f"{name}: ")


def pixels_of(canvas):
    content = base64.b64decode(canvas.evaluate("c => c.toDataURL()").partition(",")[2])
    return np.asarray(Image.open(io.BytesIO(content)).convert("RGB"))


@pytest.mark.parametrize("name", ["a.tiff", "a.webp", "a.heic"])
def test_any_picture_is_shown_upright_and_its_card_has_its_face(name, page):
    exif = Image.Exif()
    exif[0x0112] = 6
    upload(page, np.rot90(PHOTO[:300]), name, exif=exif.tobytes())
    expect(page.locator("#status")).to_have_text(f"{name}: 1 face.")
    assert page.locator("#view").evaluate("c => c.width / c.height") == pytest.approx(
        512 / 300, 0.01
    )
    face = cv2.resize(PHOTO[62:172, 170:280], (16, 16), interpolation=cv2.INTER_AREA)
    shown = cv2.resize(
        pixels_of(page.locator(".who canvas")), (16, 16), interpolation=cv2.INTER_AREA
    )
    assert np.corrcoef(face.ravel(), shown.ravel())[0, 1] > 0.8
    expect(page.locator(".actions .name").first).to_have_text("smile")


def test_six_people_in_a_row_have_tags_apart_and_inside(page):
    record_tags = """() => {
        const fill = CanvasRenderingContext2D.prototype.fillRect;
        window.tags = [];
        CanvasRenderingContext2D.prototype.fillRect = function (...box) {
            tags.push(box);
            fill.apply(this, box);
        };
    }"""
    page.evaluate(record_tags)
    upload(page, scene(*((170 * n, 0, HEAD[25:]) for n in range(6)), size=(260, 1020)), "row.png")
    expect(page.locator(".card")).to_have_count(6)
    covered = np.zeros((260, 1020), int)
    tags = np.rint(page.evaluate("tags")).astype(int)
    for x, y, width, height in tags:
        covered[y + 1 : y + height - 1, x + 1 : x + width - 1] += 1
    assert (
        len(tags) == 6
        and covered.max() == 1
        and covered.sum() == (tags[:, 2:] - 2).prod(axis=1).sum()
    )


def test_an_unreadable_face_shows_its_obstacle_and_no_label(page):
    upload(page, at_night(), "night.png")
    expect(page.locator(".card h2")).to_have_text("Face 1: cannot be read (dark)")
    assert not page.locator(".card .fill").count()


def test_a_server_that_has_gone_is_named_and_the_camera_is_not_blamed(page):
    upload(page, PHOTO, "a.png")
    page.route("**/*", lambda route: route.abort())
    page.select_option("#pattern", "lbp")
    expect(page.locator("#codes-status")).to_contain_text(
        "could not be made. The mien server does not"
    )
    page.click("#camera")
    expect(page.locator("#status")).to_have_text(
        "The mien server does not answer. Start it again with: mien serve"
    )


def test_an_unplugged_camera_is_named(page):
    page.evaluate("""() => {
        const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
        navigator.mediaDevices.getUserMedia = async (kind) => (window.stream = await open(kind));
    }""")
    page.click("#camera")
    expect(page.locator("#trace-names")).to_contain_text("smile")
    page.evaluate("stream.getTracks()[0].stop()")
    expect(page.locator("#status")).to_contain_text("it was unplugged or turned off")


def test_scripts_have_their_own_type_whatever_the_system_says():
    mimetypes.add_type("text/plain", ".js")
    answer = TestClient(create_app()).get("/static/main.js")
    assert answer.headers["content-type"].startswith("text/javascript")


def test_only_a_few_large_uploads_are_held_at_once():
    held, most = set(), []

    async def app(scope, receive, send):
        await receive()
        held.add(scope["number"])
        await asyncio.sleep(0.01)
        most.append(len(held))
        held.remove(scope["number"])

    async def receive():
        return {"body": bytes(2 << 20)}

    async def thirty_at_once():
        guard = Guard(app, None, workers=2)
        await asyncio.gather(
            *(guard({"type": "http", "headers": [], "number": n}, receive, None) for n in range(30))
        )

    with ThreadPoolExecutor(1) as thread:  # The browser's driver has this thread's event loop.
        thread.submit(asyncio.run, thirty_at_once()).result()
    assert len(most) == 30 and max(most) == 3
