"""Run one function in worker processes on this machine, as `Cluster` does on others."""

import math
import os
import pickle
import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from multiprocessing import resource_tracker
from typing import Any, Generic, TypeVar
from weakref import WeakSet

from mien.errors import MienError
from mien.jobs import ONE_THREAD_EACH, log, threads

T = TypeVar("T")
R = TypeVar("R")

_MOST_TRIES = 4
# Generous, since a worker may decode large frames.
_BYTES_A_WORKER = 400e6
# In a worker: its pickled function, and its number of threads.
_work: dict[str, Any] = {}
_open: WeakSet["Workers"] = WeakSet()


def most_workers(cores: int) -> int:
    """No more than a container's share of the CPU, and the free memory, allow."""
    import loky
    import psutil

    return min(cores, loky.cpu_count(), int(psutil.virtual_memory().available / _BYTES_A_WORKER))


def _start(parent: int, function: bytes, thread_count: int) -> None:
    # Ctrl-C reaches every process of a terminal, and the parent alone deals with it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    warnings.filterwarnings("ignore", module=r"PIL\.")
    threading.Thread(target=_end_with, args=[parent], daemon=True).start()
    _work.update(function=function, threads=thread_count)


@cache
def _function() -> Callable[[Any], Any]:
    """Loaded by the first task, so that any error in loading goes back as that task's."""
    function = pickle.loads(_work["function"])
    _work["limit"] = limit = threads(_work["threads"])
    limit.__enter__()
    return function


@cache
def _close_all_at_exit() -> None:
    """Pools finish their work before `atexit` runs. Their own hook runs after any later one."""

    def close_all() -> None:
        for workers in list(_open):
            workers.close()

    threading._register_atexit(close_all)  # type: ignore[attr-defined]


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """A process that starts inside inherits this, until it can ignore the signal itself."""
    if os.name != "posix":
        yield
        return
    resource_tracker.ensure_running()  # Starting it later would lift the block.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _end_with(parent: int) -> None:
    """A parent that is killed cannot stop its workers."""
    import psutil

    watched = psutil.Process(parent)
    while watched.is_running() and watched.status() != psutil.STATUS_ZOMBIE:
        time.sleep(0.5)
    os._exit(1)


def _call(item: object) -> object:
    return _function()(item)


class Workers(Generic[T, R]):
    """`count` processes that share `cores`. `width` threads that call `run` keep them busy.

    They do not import the main script, so that needs no guard.
    """

    def __init__(self, function: Callable[[T], R], count: int, cores: int) -> None:
        self.width, self._count = count + 2, count
        self._arguments = os.getpid(), pickle.dumps(function), math.ceil(cores / count)
        self._lock, self._is_closed, self._pool = threading.Lock(), False, self._new_pool()
        _open.add(self)

    def _new_pool(self) -> Any:
        from loky import ProcessPoolExecutor

        return ProcessPoolExecutor(
            self._count, initializer=_start, initargs=self._arguments, env=ONE_THREAD_EACH
        )

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._pool.shutdown(kill_workers=True)

    def run(self, item: T) -> R:
        """The function's result for one item. If a worker dies, the work is done again."""
        from loky import BrokenProcessPool

        for _ in range(_MOST_TRIES):
            pool = self._pool
            try:
                with _deaf_to_ctrl_c():
                    future = pool.submit(_call, item)
                _close_all_at_exit()
                return future.result()
            except BrokenProcessPool:
                with self._lock:
                    if pool is self._pool and not self._is_closed:
                        log.warning("A worker process died, so its work is done again.")
                        self._pool = self._new_pool()
        raise MienError(
            "The worker processes keep dying, perhaps for want of memory: lower --jobs."
        )
