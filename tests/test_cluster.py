"""A real scheduler and two workers, on loopback."""

import json
import subprocess
import sys
import time
from operator import methodcaller

import numpy as np
import pytest
from distributed import Client
from samples import save, scene, write_clip
from threadpoolctl import threadpool_info

import mien
from mien import cluster as cluster_module
from mien.recognition import files


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    card = folder / "scheduler.json"

    def start(*words):
        shared = ["--scheduler-file", card, "--host", "127.0.0.1", "--no-dashboard"]
        command = [sys.executable, "-m", "dask", *words, *shared]
        return subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)

    local = ["--dashboard-address", "127.0.0.1:0"]
    processes = [start("scheduler", "--port", "0", *local)]
    processes += [start("worker", "--no-nanny", "--nthreads", "1", *local) for _ in range(2)]
    try:
        deadline = time.monotonic() + 120
        while not (card.exists() and card.stat().st_size) and time.monotonic() < deadline:
            time.sleep(0.1)
        address = json.loads(card.read_text())["address"]
        with Client(address) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_features_and_compare(cluster, data):
    address, _ = cluster
    assert np.array_equal(
        mien.features(data, "hog", scheduler=address).features, mien.features(data, "hog").features
    )
    there, here = (mien.compare(data, ["lbp", "hog"], scheduler=where) for where in (address, None))
    assert [row.to_dict() for row in there.rows] == [row.to_dict() for row in here.rows]


def test_blas_has_one_thread_on_a_worker(cluster):
    with Client(cluster[0]) as client:
        # As a task, since only the first thread that sets OpenBLAS's limit can change it.
        code = "import scipy.linalg, threadpoolctl; threadpoolctl.threadpool_limits(2)"
        for worker in client.nthreads():
            client.submit(exec, code, workers=[worker], pure=False).result()
    ((*pools,),) = cluster_module.map_on(cluster[0], methodcaller("__call__"), [threadpool_info])
    assert {pool["num_threads"] for pool in pools if pool["user_api"] == "blas"} == {1}


def test_a_long_video_comes_back_in_pieces(cluster, recognizer, tmp_path, monkeypatch):
    address, _ = cluster
    clip = write_clip(
        tmp_path / "long.mp4", [scene((x % 90, 20), size=(220, 280)) for x in range(560)]
    )
    with Client(address) as client:
        client.run(exec, "import mien.recognition.files as f; f._RECORDS_A_TASK = 1")
    calls, run = [], cluster_module.Cluster.run
    monkeypatch.setattr(files.Cluster, "run", lambda *given: calls.append(1) or run(*given))
    there = list(recognizer.predict_files(clip, fps=5, scheduler=address))
    assert len(calls) == 2 and there == list(recognizer.predict_files(clip, fps=5))


def test_a_worker_that_dies_loses_nothing(cluster, recognizer, tmp_path, monkeypatch):
    address, (worker, _) = cluster
    for number in range(24):
        save(scene((5 * number, 20), size=(240, 320)), tmp_path / f"in/{number:02}.png")
        write_clip(tmp_path / f"in/{number:02}v.mp4", [scene((number, 20), size=(240, 320))] * 20)
    monkeypatch.chdir(tmp_path)
    records = recognizer.predict_files("in", scheduler=address)
    first = [next(records) for _ in range(30)]
    worker.kill()
    assert [*first, *records] == list(recognizer.predict_files("in"))


def test_with_no_worker_left_it_says_so_and_in_the_end_gives_up(cluster, data, caplog, monkeypatch):
    address, workers = cluster
    for worker in workers:
        worker.kill()
    monkeypatch.setattr(cluster_module, "LONGEST_WAIT_SECONDS", 3)
    with pytest.raises(mien.MienError, match="has had no worker"):
        mien.features(data, "hog", scheduler=address)
    assert "Waiting for a worker" in caplog.text
