"""Eight clients against `mien serve` on loopback, sharing its cores."""

import http.client
import io
import subprocess
import time
from argparse import Namespace
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
from measuring import MIEN, Row, photo, timed
from PIL import Image
from websockets.sync.client import connect

import mien
from mien.jobs import ordered_map

CLIENTS, REQUESTS = 8, 2000
HEADERS = {"content-type": "multipart/form-data; boundary=cut"}
FORM = (
    b'--cut\r\nContent-Disposition: form-data; name="file"; filename="a.jpg"\r\n'
    b"\r\n%b\r\n--cut--\r\n"
)


def jpeg(shift: int) -> bytes:
    Image.fromarray(np.roll(photo(640, 490), 7 * shift, axis=1)).save(
        buffer := io.BytesIO(), "jpeg"
    )
    return buffer.getvalue()


def ask(address: str, pictures: list[bytes]) -> list[bytes]:
    connection, answers = http.client.HTTPConnection(address, timeout=60), []
    for picture in pictures:
        connection.request("POST", "/predict", FORM % picture, HEADERS)
        response = connection.getresponse()
        answers.append(response.read())
        if response.status != 200:
            raise RuntimeError(answers[-1])
    return answers


def run(arguments: Namespace, scratch: Path) -> Iterator[Row]:
    pictures, recognizer = [jpeg(shift) for shift in range(10)], mien.Recognizer()
    library = timed(lambda: list(ordered_map(recognizer.predict, pictures * 50)), 3, 500)
    with subprocess.Popen(
        [MIEN, "serve", "--port", "0"], stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            address, watched = (
                server.stderr.readline().split("//")[-1].strip(),
                psutil.Process(server.pid),
            )
            alone, rounds = ask(address, pictures), REQUESTS // CLIENTS // len(pictures)
            with ThreadPoolExecutor(CLIENTS) as clients:
                list(clients.map(ask, [address] * CLIENTS, [pictures * 3] * CLIENTS))
                before, started = watched.memory_info().rss, time.perf_counter()
                answers = list(clients.map(ask, [address] * CLIENTS, [pictures * rounds] * CLIENTS))
                seconds, after = time.perf_counter() - started, watched.memory_info().rss
            with connect(f"ws://{address}/stream", proxy=None) as socket:
                frame = timed(
                    lambda: [socket.send(pictures[0]) or socket.recv() for _ in range(200)], 3, 200
                )
        finally:
            server.kill()
    if any(each != alone * rounds for each in answers):
        raise RuntimeError("A client among eight got other answers than one alone.")
    task, note = (
        f"POST /predict, {CLIENTS} clients, {REQUESTS:,} requests",
        f"{before >> 20} MB, then {after >> 20}",
    )
    yield Row(task, seconds / REQUESTS, "the library, from JPEG bytes", library, note)
    stream = recognizer.stream()
    floor = timed(lambda: [stream.feed(pictures[0]).to_records() for _ in range(200)], 3, 200)
    yield Row("WS /stream, one client, a frame", frame, "the library, from JPEG bytes", floor)
