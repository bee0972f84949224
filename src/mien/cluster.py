"""Run one function on the workers of a Dask cluster."""

import pickle
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from typing import Generic, TypeVar

from mien.errors import MienError, needing_all_libraries
from mien.jobs import MAX_JOBS, become_worker, log, ordered_map

T = TypeVar("T")
R = TypeVar("R")

_CHECK_SECONDS, _REMINDER_SECONDS = 2, 60
# A cluster that grows on demand may be without workers for a while, but not for this long.
LONGEST_WAIT_SECONDS = 1800


def _call_on_worker(function: Callable[[T], R], item: T) -> R:
    from threadpoolctl import threadpool_limits

    become_worker()
    # As `jobs.threads` does at home. It is not lifted, since the worker's other threads need it.
    threadpool_limits(1)
    return function(item)


class Cluster(Generic[T, R]):
    """A connection to a scheduler. `width` threads that call `run` keep its workers busy."""

    def __init__(self, address: str, function: Callable[[T], R]) -> None:
        with needing_all_libraries():
            import distributed
        import cloudpickle  # It comes with Dask, and takes the functions of a script too.

        self._address, self._distributed = address, distributed
        try:
            self._client = self._distributed.Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise MienError(f"No Dask scheduler answers at {address}.") from error
        self.width = min(2 * max(sum(self._client.nthreads().values()), 8), MAX_JOBS)
        # A task, unlike scattered data, is made again if the worker that holds it dies.
        self._function = self._client.submit(pickle.loads, cloudpickle.dumps(function), pure=False)
        self._last_staffed, self._next_reminder = time.monotonic(), 0.0

    def close(self) -> None:
        self._client.close()

    def run(self, item: T) -> R:
        """The function's result for one item."""
        future = self._client.submit(_call_on_worker, self._function, item, pure=False)
        while True:
            try:
                return future.result(_CHECK_SECONDS)
            except TimeoutError:
                if future.done():
                    return future.result()
                self._check_workers()
            except self._distributed.KilledWorker as error:
                raise MienError(
                    f"The workers at {self._address} keep dying on one task."
                ) from error
            except self._distributed.client.FutureCancelledError as error:
                raise MienError(f"The Dask scheduler at {self._address} has gone.") from error

    def _check_workers(self) -> None:
        now = time.monotonic()
        if self._client.nthreads():
            self._last_staffed = now
        elif now - self._last_staffed > LONGEST_WAIT_SECONDS:
            minutes = LONGEST_WAIT_SECONDS // 60
            raise MienError(
                f"The cluster at {self._address} has had no worker for {minutes} minutes."
            )
        elif now >= self._next_reminder:
            self._next_reminder = now + _REMINDER_SECONDS
            log.warning("Waiting for a worker to join %s, which has none.", self._address)


def map_on(scheduler: str | None, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """`ordered_map`, on the cluster at this address if there is one."""
    if not scheduler:
        yield from ordered_map(function, items)
        return
    with closing(Cluster(scheduler, function)) as cluster:
        yield from ordered_map(cluster.run, items, cluster.width, wait=False)
