"""Bring the records of tasks that run in other processes back, in order and as they come."""

import pickle
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue
from tempfile import SpooledTemporaryFile
from typing import TypeVar

from mien.recognition.pipeline import Passage

T = TypeVar("T")

_BYTES_IN_MEMORY = 1 << 20


class _Spool:
    """One task's pickled pieces, which wait for their turn on disk so that memory stays small."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115 (reading closes it)
        self._lock = threading.Lock()
        self._starts: SimpleQueue[int | BaseException | None] = SimpleQueue()

    def fill(self, pieces: Iterable[bytes]) -> None:
        try:
            for piece in pieces:
                with self._lock:
                    self._starts.put(self._file.seek(0, 2))
                    self._file.write(piece)
            self._starts.put(None)
        except BaseException as error:
            self._starts.put(error)

    def __iter__(self) -> Iterator[Passage]:
        with self._file:
            for start in iter(self._starts.get, None):
                if isinstance(start, BaseException):
                    raise start
                with self._lock:
                    self._file.seek(start)
                    passages = pickle.load(self._file)
                yield from passages


def relay(
    pieces_of: Callable[[T], Iterable[bytes]], tasks: Iterable[T], width: int
) -> Iterator[tuple[T, Iterable[Passage]]]:
    """Each task with its passages. `width` tasks are under way at a time, and a few more wait."""
    pool, waiting = ThreadPoolExecutor(width, "mien"), deque[tuple[T, _Spool]]()
    try:
        for task in tasks:
            waiting.append((task, spool := _Spool()))
            pool.submit(spool.fill, pieces_of(task))
            if len(waiting) >= 3 * width:
                yield waiting.popleft()
        yield from waiting
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
