"""The web page, in a browser."""

import base64
import io
import json
import re
import shutil
import socket
import subprocess
import threading
from pathlib import Path
from queue import SimpleQueue

import cv2
import numpy as np
import pillow_heif
import pytest
import uvicorn
from fastapi import Request
from fastapi.responses import Response
from PIL import Image
from playwright.sync_api import expect
from samples import ASTRONAUT, HEAD, HTML, PHOTO, at_night

import mien
from mien.web import create_app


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
    advice = r"does not answer. Start it again with: mien serve --port 0 --model \S*m.mien"
    expect(page.locator("#status")).to_have_text(re.compile(advice))


def test_an_unplugged_camera_is_named(page):
    page.evaluate("""() => {
        const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
        navigator.mediaDevices.getUserMedia = async (kind) => (window.stream = await open(kind));
    }""")
    page.click("#camera")
    expect(page.locator("#trace-names")).to_contain_text("smile")
    page.evaluate("stream.getTracks()[0].stop()")
    expect(page.locator("#status")).to_contain_text("it was unplugged or turned off")


def test_the_camera_streams_and_skips_frames_while_it_waits(page):
    held = []
    page.route_web_socket("**/stream?*", lambda route: route.on_message(held.append))
    page.reload()
    page.click("#camera")
    while not held:
        page.wait_for_timeout(50)
    page.wait_for_timeout(500)
    assert len(held) == 1
    page.click("#camera")
    expect(page.locator("#status")).to_have_text("The camera is off.")


def test_the_cameras_timelines_have_legends_and_colours_of_their_own(page):
    page.click("#camera")
    expect(page.locator("#class-names span")).to_have_text([HTML, "pain"])
    colours = page.evaluate(
        "[...document.querySelectorAll('.legend i')].map(e => e.style.background)"
    )
    assert len({*colours}) == len(colours) == 6


RECORD_RECTANGLES = """() => {
    for (const name of ["fillRect", "strokeRect"]) {
        const draw = CanvasRenderingContext2D.prototype[name];
        window[name] = [];
        CanvasRenderingContext2D.prototype[name] = function (...box) {
            window[name].push(box);
            draw.apply(this, box);
        };
    }
}"""


def overlaps(boxes, others, margin):
    a, b = boxes[:, None], others[None]
    starts, ends = (
        np.maximum(a[..., :2], b[..., :2]),
        np.minimum(*(e[..., :2] + e[..., 2:] for e in (a, b))),
    )
    return (starts < ends + margin).all(axis=2)


@pytest.mark.parametrize(("columns", "rows"), [(4, 3), (3, 3), (4, 4), (6, 1)])
def test_each_tag_touches_its_own_box_and_no_other_face(columns, rows, page):
    page.evaluate(RECORD_RECTANGLES)
    upload(page, np.tile(HEAD[20:160, 20:150], (rows, columns, 1)), "group.png")
    tags, boxes = (np.array(page.evaluate(name)) for name in ("fillRect", "strokeRect"))
    own = np.eye(columns * rows, dtype=bool)
    assert np.array_equal(overlaps(tags, boxes, 0.5), own)
    assert np.array_equal(overlaps(tags, tags, -0.01), own) and tags.min() >= 0


def test_another_model_is_credited_after_a_restart(page):
    page.route("**/about", lambda route: route.fulfill(json={"model": "new.mien", "patterns": {}}))
    upload(page, PHOTO, "a.png")
    expect(page.locator("#model")).to_have_text("new.mien")


def test_a_dropped_folder_and_a_second_file_are_named(page, tmp_path):
    def drop(*paths):
        data = {"items": [], "files": [*map(str, paths)], "dragOperationsMask": 1}
        for kind in ("dragEnter", "dragOver", "drop"):
            session.send("Input.dispatchDragEvent", {"type": kind, "x": 99, "y": 300, "data": data})

    session = page.context.new_cdp_session(page)
    drop(tmp_path)
    expect(page.locator("#status")).to_contain_text(f"{tmp_path.name} is a folder")
    drop(ASTRONAUT, shutil.copy(ASTRONAUT, tmp_path))
    expect(page.locator("#status")).to_contain_text("1 face. Only the first of 2 files")


def test_a_code_map_comes_into_view_with_captions_and_never_under_another_name(page):
    upload(page, np.vstack([PHOTO, 0 * PHOTO]), "tall.png")
    page.evaluate("pattern.value = 'ltp'; pattern.onchange()")
    expect(page.locator("#code-names span")).to_have_text(["the face", "ltp, map 1", "ltp, map 2"])
    expect(page.locator("#codes")).to_be_in_viewport(ratio=0.99)
    page.route("**/code-map*", lambda route: None)
    page.select_option("#pattern", "lbp")
    assert page.locator("#codes").is_hidden()


FIREFOX = shutil.which("firefox") or shutil.which("firefox-esr")
# A made-up camera, and a dead proxy on loopback for all that Firefox would fetch by itself.
FIREFOX_SETTINGS = {
    "media.navigator.streams.fake": True,
    "media.navigator.permission.disabled": True,
    "network.proxy.type": 1,
    **{f"network.proxy.{kind}": "127.0.0.1" for kind in ("http", "ssl")},
}
# Playwright drives only its own build of Firefox, so the page drives itself and reports.
SELF_TEST = """
import "./static/main.js";
const status = document.getElementById("status");
new MutationObserver(() => fetch("told", { method: "POST", body: status.textContent }))
    .observe(status, { childList: true });
document.getElementById("camera").click();
"""


@pytest.mark.skipif(not FIREFOX, reason="firefox is not on PATH")
def test_the_page_and_its_camera_work_in_firefox(tmp_path):
    app, told = create_app(), SimpleQueue()
    html = (Path(mien.web.__file__).parent / "static/index.html").read_text()
    page = html.replace("static/main.js", "test.js")
    app.get("/test")(lambda: Response(page, media_type="text/html"))
    app.get("/test.js")(lambda: Response(SELF_TEST, media_type="text/javascript"))

    @app.post("/told")
    async def tell(request: Request):
        told.put((await request.body()).decode())

    listener, dead = (socket.create_server(("127.0.0.1", 0)) for _ in range(2))
    ports = {f"network.proxy.{kind}_port": dead.getsockname()[1] for kind in ("http", "ssl")}
    lines = (
        f"user_pref({json.dumps([*pair])[1:-1]});" for pair in (FIREFOX_SETTINGS | ports).items()
    )
    (tmp_path / "user.js").write_text("\n".join(lines))
    server = uvicorn.Server(uvicorn.Config(app, log_level="error"))
    threading.Thread(target=server.run, args=[[listener]], daemon=True).start()
    url = f"http://127.0.0.1:{listener.getsockname()[1]}/test"
    with dead, subprocess.Popen([FIREFOX, "--headless", "--profile", tmp_path, url]) as firefox:
        try:
            # Its made-up camera shows a plain colour.
            assert told.get(timeout=90) == "Camera: no faces."
        finally:
            firefox.terminate()
            server.should_exit = True
