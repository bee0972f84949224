"""Run one function in worker processes on this machine, as `Cluster` does on others."""

import os
import pickle
import signal
import threading
import time
import warnings
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from mien.errors import MienError
from mien.jobs import ONE_THREAD_EACH, log, threads

T = TypeVar("T")
R = TypeVar("R")

_MOST_TRIES = 4
# In a worker: its function, and the threads that it may use.
_work: dict[str, Any] = {}


def _start(parent: int, function: bytes, thread_count: int) -> None:
    # Ctrl-C reaches every process of a terminal, and the parent alone deals with it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    warnings.filterwarnings("ignore", module=r"PIL\.")
    threading.Thread(target=_end_with, args=[parent], daemon=True).start()
    _work.update(function=pickle.loads(function), limit=threads(thread_count))
    _work["limit"].__enter__()


def _end_with(parent: int) -> None:
    """A parent that is killed cannot stop its workers."""
    import psutil

    watched = psutil.Process(parent)
    while watched.is_running() and watched.status() != psutil.STATUS_ZOMBIE:
        time.sleep(0.5)
    os._exit(1)


def _call(item: object) -> object:
    return _work["function"](item)


class Workers(Generic[T, R]):
    """`count` processes that share `cores`. `width` threads that call `run` keep them busy.

    They do not import the main script, so that needs no guard.
    """

    def __init__(self, function: Callable[[T], R], count: int, cores: int) -> None:
        self.width, self._count = count + 2, count
        self._arguments = os.getpid(), pickle.dumps(function), cores // count
        self._lock, self._is_closed, self._pool = threading.Lock(), False, self._new_pool()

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
                return pool.submit(_call, item).result()
            except BrokenProcessPool:
                with self._lock:
                    if pool is self._pool and not self._is_closed:
                        log.warning("A worker process died, so its work is done again.")
                        self._pool = self._new_pool()
        raise MienError(
            "The worker processes keep dying, perhaps for want of memory: lower --jobs."
        )
