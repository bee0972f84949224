"""Many files go to worker processes, with the same results as on threads."""

import os
import signal
import subprocess
import sys

import av
import psutil
import pytest
from samples import MIEN, save, scene, write_clip

import mien
from mien.recognition.files import FileReader
from mien.recognition.inputs import ReadOptions
from mien.workers import Workers


@pytest.fixture(scope="module")
def collection(tmp_path_factory):
    root = tmp_path_factory.mktemp("many")
    for number in range(12):
        save(scene((9 * number, 20), size=(240, 320)), root / f"{number:02}.png")
        write_clip(root / f"{number:02}v.mp4", [scene((number, 20), size=(240, 320))] * 15)
    (root / "06w.mp4").write_bytes(b"no video")
    return root, [*mien.Recognizer().predict_files(root, jobs=1)]


def workers_of(process):
    return [each for each in process.children() if "popen_loky" in " ".join(each.cmdline())]


def test_a_killed_worker_loses_nothing_and_none_is_left(collection, recognizer):
    root, expected = collection
    records = recognizer.predict_files(root, jobs=2)
    first = next(records)
    worker, _ = workers_of(psutil.Process())
    worker.kill()
    assert [first, *records] == expected and not workers_of(psutil.Process())


def test_workers_that_keep_dying_are_named():
    workers = Workers(os._exit, 1, 1)
    with pytest.raises(mien.MienError, match="keep dying"):
        workers.run(1)
    workers.close()


def test_a_script_needs_no_guard_and_runs_once(collection, tmp_path):
    root, expected = collection
    (script := tmp_path / "script.py").write_text(
        f"import mien\nprint(len([*mien.Recognizer().predict_files({str(root)!r}, jobs=2)]))"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == (f"{len(expected)}\n", "")


def test_a_users_own_measurement_stays_in_their_process(collection):
    column = mien.Column("process", int, "")
    own = mien.Measurement([column], lambda faces: {"process": [os.getpid()] * len(faces)})
    records = mien.Recognizer(measurements=[own]).predict_files(collection[0], jobs=2)
    assert {record["process"] for record in records} == {os.getpid(), None}


def test_a_trained_model_gives_the_same_records_there(collection, data):
    recognizer, clips = mien.Recognizer(mien.train(data, "lbp")), [*collection[0].glob("0[0-2]v*")]
    assert recognizer.pipeline.is_portable
    assert [*recognizer.predict_files(clips, jobs=2)] == [*recognizer.predict_files(clips, jobs=1)]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_the_workers_end_with_their_parent(stop, collection):
    with subprocess.Popen(
        [*MIEN, "predict", *[collection[0]] * 50, "--jobs", "2"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as parent:
        parent.stdout.read(20_000)
        assert len(workers_of(psutil.Process(parent.pid))) == 2
        (os.killpg if stop == signal.SIGINT else os.kill)(parent.pid, stop)
        # The pipes close only when every worker has gone.
        _, errors = parent.communicate(timeout=60)
    assert stop == signal.SIGKILL or (parent.returncode, b"Traceback" in errors) == (130, False)


UNFINISHED = """
import time
from concurrent.futures import ThreadPoolExecutor
from mien.workers import Workers
workers = Workers(time.sleep, 1, 1)
workers.run(0)
ThreadPoolExecutor().submit(workers.run, 600)
time.sleep(0.2)
"""


def test_a_script_that_ends_does_not_wait_for_its_workers():
    assert subprocess.run([sys.executable, "-c", UNFINISHED], timeout=120).returncode == 0


def test_a_video_goes_on_from_a_bookmark_after_damage(recognizer, tmp_path, monkeypatch):
    monkeypatch.setattr("mien.recognition.videos._FRAMES_A_BOOKMARK", 10)
    clip = write_clip(tmp_path / "a.mp4", [scene((n, 20), size=(240, 320)) for n in range(60)])
    with av.open(clip) as file:
        start = [packet.pos for packet in file.demux()][5]
    with clip.open("r+b") as file:
        file.seek(start)
        file.write(b"\xff" * 16)
    reader = FileReader(recognizer.pipeline, ReadOptions())
    whole = [*next(reader.read([str(clip)], 1, None))]
    place = next(n for n, passage in enumerate(whole) if passage.bookmark)
    rest = next(reader.read([str(clip)], 1, None, whole[place].bookmark))
    assert [each.records for each in rest] == [each.records for each in whole[place + 1 :]]
    assert "damaged after" in whole[-1].records[0]["message"]
