"""One ordered, bounded map over threads, and its progress."""

import logging
import math
import os
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from itertools import chain, islice
from typing import Any, TypeVar

from mien.errors import MienError, check_whole

T = TypeVar("T")
R = TypeVar("R")

MAX_JOBS = 1024
# Work is shared out by picture and by fold. The libraries' own pools would only spin.
ONE_THREAD_EACH = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "OPENCV_FOR_THREADS_NUM": "1",
}
_QUIET_SECONDS = 1
_LOG_SECONDS = 15

log = logging.getLogger("mien")
_jobs: ContextVar[int | None] = ContextVar("jobs", default=None)
_showing_progress: ContextVar[bool] = ContextVar("showing_progress", default=False)


def thread_count(jobs: int | None = None) -> int:
    """`jobs`, or else the count set by `threads`, or else every core this process may use."""
    if jobs not in (None, -1):
        return check_whole("The number of jobs", jobs, 1, MAX_JOBS)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return _jobs.get() or cores or 1


@contextmanager
def threads(jobs: int | None) -> Iterator[None]:
    """Share all work inside over `jobs` threads.

    BLAS gets none of its own: they would compete with ours, and their number changes its rounding.
    """
    from threadpoolctl import threadpool_limits

    token = _jobs.set(thread_count(jobs))
    try:
        with threadpool_limits(1):
            yield
    finally:
        _jobs.reset(token)


def batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(items)
    return iter(lambda: list(islice(remaining, size)), [])


def slices(length: int, size: int) -> list[slice]:
    """Consecutive slices of `size` items, or of one if that is less, that cover `length`."""
    step = max(size, 1)
    return [slice(start, start + step) for start in range(0, length, step)]


def ordered_map(
    function: Callable[[T], R], items: Iterable[T], jobs: int | None = None, wait: bool = True
) -> Iterator[R]:
    """`map`, in parallel, reading only a few items ahead. A map inside a map runs in place.

    If it is broken off, it waits for the calls that are under way, unless `wait` is false.
    """
    count, remaining = thread_count(jobs), iter(items)
    first = list(islice(remaining, 2))
    if count == 1 or len(first) < 2:
        yield from map(function, chain(first, remaining))
        return
    pool = ThreadPoolExecutor(count, "mien", become_worker)
    pending: deque[Future[R]] = deque()
    try:
        for item in chain(first, remaining):
            pending.append(pool.submit(function, item))
            if len(pending) >= 3 * count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(wait, cancel_futures=True)


def read_ahead(items: Iterator[T]) -> Iterator[T]:
    """Make each item on another thread, while the one before it is in use."""
    with ThreadPoolExecutor(1, "mien", become_worker) as pool:
        coming = pool.submit(list, islice(items, 1))
        while made := coming.result():
            coming = pool.submit(list, islice(items, 1))
            yield made[0]


def become_worker() -> None:
    """Mark this thread as one of many, which starts no more threads and shows no progress."""
    _jobs.set(1)
    _showing_progress.set(True)


def run_all(function: Callable[[T], R], items: Sequence[T], task: str | None = None) -> list[R]:
    """Every result of `ordered_map`, with progress if the task has a name."""
    results = ordered_map(function, items)
    return list(progress(results, task, len(items)) if task else results)


class Progress(ExitStack):
    """Once work has taken a while: a bar on a terminal, or else a log line now and then.

    Only the outermost one shows.
    """

    def __init__(self, task: str, total: int | None = None, quiet: bool = False) -> None:
        super().__init__()
        self._task, self._total = task, total
        self._bar: Any = None
        self._terminal = sys.stderr is not None and sys.stderr.isatty()
        self._due = time.monotonic() + (_QUIET_SECONDS if self._terminal else _LOG_SECONDS)
        if quiet or _showing_progress.get():
            self._due = math.inf
        else:
            _showing_progress.set(True)
            self.callback(_showing_progress.set, False)

    def update(self, done: int, detail: str = "") -> None:
        if time.monotonic() < self._due:
            return
        self._due = time.monotonic() + (0.1 if self._terminal else _LOG_SECONDS)
        if not self._terminal:
            count = f"{done} of {self._total}" if self._total else str(done)
            log.info("%s: %s %s", self._task, count, detail)
            return
        self._bar = self._bar or self._open_bar()
        self._bar.update(
            self._bar.task_ids[0], completed=done, description=f"{self._task} {detail}"
        )

    def _open_bar(self) -> Any:
        from rich import console, progress

        columns = *progress.Progress.get_default_columns(), progress.MofNCompleteColumn()
        bar = progress.Progress(
            *columns, console=console.Console(stderr=True), transient=True, redirect_stdout=False
        )
        bar.add_task(self._task, total=self._total)
        return self.enter_context(bar)


def progress(items: Iterable[T], task: str, total: int | None = None) -> Iterator[T]:
    """Pass items through, showing how many have gone by."""
    with Progress(task, total) as shown:
        for done, item in enumerate(items, 1):
            yield item
            shown.update(done)


def require_memory(needed: float, job: str, remedy: str) -> None:
    """Refuse a job of `needed` bytes before it starts, rather than be killed in the middle."""
    import psutil

    free = psutil.virtual_memory().available
    if needed > free:
        raise MienError(
            f"{job} needs about {needed / 1e9:.1f} GB of memory, and {free / 1e9:.1f} GB are "
            f"free. {remedy}"
        )
