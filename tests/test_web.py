"""The HTTP interface."""

import asyncio
import http.client
import json
import mimetypes
import tempfile
from concurrent.futures import ThreadPoolExecutor

import cv2
import httpx
import pytest
from fastapi.testclient import TestClient
from samples import ASTRONAUT, HEAD, OTHER_HEAD, scene
from starlette.websockets import WebSocketDisconnect
from websockets.sync.client import connect

import mien
from mien.web import create_app
from mien.web.guard import MAX_UPLOAD, Guard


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


@pytest.mark.parametrize("kind", ["image/jpeg", "application/x-www-form-urlencoded"])
def test_a_picture_can_be_the_body_and_health_names_the_model(kind, served):
    url, recognizer = served
    sent = {"content": ASTRONAUT.read_bytes(), "headers": {"content-type": kind}}
    (record,) = httpx.post(f"{url}/predict", **sent).json()
    assert [record] == recognizer.predict(ASTRONAUT, name="upload").to_records()
    assert httpx.get(f"{url}/health").json()["model"] == record["model"]


def test_a_stream_keeps_peoples_numbers_and_goes_on_after_a_bad_message(served):
    one, other = (
        cv2.imencode(".png", scene((40, 100, h)))[1].tobytes() for h in (HEAD, OTHER_HEAD)
    )
    with connect(served[0].replace("http", "ws") + "/stream", proxy=None) as socket:
        replies = [
            socket.send(m) or json.loads(socket.recv()) for m in (one, other, b"?", "a", one)
        ]
    assert [(record["status"], record["person"]) for (record,) in replies] == [
        *[("ok", 0), ("ok", 1)],
        *[("error", None)] * 2,
        ("ok", 0),
    ]


@pytest.mark.parametrize("hosts", [None, ["testserver"]])
def test_only_an_allowed_site_can_read_answers_or_open_a_stream(hosts):
    client = TestClient(create_app(hosts=hosts, allow_origins=["HTTP://localhost:3000/"]))
    ours, theirs = ({"origin": f"http://localhost:{port}"} for port in (3000, 3001))
    asking = {"access-control-request-method": "POST", "access-control-request-headers": "a"}
    for answer in (
        client.options("/predict", headers=ours | asking),
        client.post("/predict", content=b"?", headers=ours),
    ):
        assert answer.headers["access-control-allow-origin"] == ours["origin"]
    assert "access-control-allow-origin" not in client.get("/health", headers=theirs).headers
    with client.websocket_connect("/stream", headers=ours) as socket:
        socket.send_bytes(bytes(MAX_UPLOAD + 1))
        assert socket.receive()["code"] == 1009
    with pytest.raises(WebSocketDisconnect), client.websocket_connect("/stream", headers=theirs):
        pass


@pytest.mark.parametrize(
    "url", ["*", "localhost:3000", "null", "http://a/page", "http://*.a", "http://a:b", "http://["]
)
def test_an_origin_is_one_sites_address(url):
    with pytest.raises(mien.MienError, match="one site's address"):
        create_app(allow_origins=[url])


def test_one_stream_too_many_is_told_why(monkeypatch):
    monkeypatch.setattr("mien.web.guard.MOST_STREAMS", 1)
    with TestClient(create_app()) as client, client.websocket_connect("/stream"):  # noqa: SIM117
        with client.websocket_connect("/stream") as second:
            assert "too many streams" in second.receive()["reason"]
