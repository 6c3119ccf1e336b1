"""Running tasks on this machine's cores or on a Dask cluster. Results always come in order."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain, islice
from typing import Any, Self, TypeVar

import cv2
import loky
from threadpoolctl import threadpool_limits

from wherewhat.errors import UsageError, WorkerError

Task, Result = TypeVar("Task"), TypeVar("Result")

_CONNECT_SECONDS = 15
_WAIT_FOR_WORKER_SECONDS = 3600
_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1")


class Workers:
    """`jobs` local processes, by default one for each core, or the workers of the scheduler at `cluster`."""

    def __init__(self, jobs: int | None = None, cluster: str | None = None) -> None:
        if jobs is not None and jobs < 1:
            raise UsageError(f"jobs is {jobs}. Give 1 or more, or leave it out to use every core.")
        self.jobs, self._cluster = jobs or loky.cpu_count(), cluster
        self._exit = ExitStack()
        self._pool: Any = None

    def __enter__(self) -> Self:
        if self._cluster:
            self._pool = self._exit.enter_context(_connect(self._cluster))
        self._exit.enter_context(_one_thread_each())
        return self

    def __exit__(self, *exception: object) -> None:
        self._exit.close()

    def map(
        self, function: Callable[[Task], Result], tasks: Iterable[Task], light: bool = False
    ) -> Iterator[Result]:
        """Run the tasks elsewhere, unless there is only one or they are too `light` to be worth a process."""
        tasks = iter(tasks)
        first = list(islice(tasks, 2))
        tasks = chain(first, tasks)
        if light or (self.in_process(len(first))):
            return map(function, tasks)
        return self._remotely(function, tasks)

    def in_process(self, count: int) -> bool:
        """Whether `map` would run this many tasks in the calling process."""
        return not self._cluster and (self.jobs == 1 or count < 2)

    def threads(
        self, function: Callable[[Task], Result], tasks: Iterable[Task], most: int = 8
    ) -> Iterator[Result]:
        """Run tasks that share large arrays on local threads."""
        count = min(self.jobs, most)
        with ThreadPoolExecutor(count) as pool:
            yield from _in_order(partial(pool.submit, function), tasks, lambda: 4 * count)

    def _remotely(self, function: Callable[[Task], Result], tasks: Iterator[Task]) -> Iterator[Result]:
        if self._cluster:
            yield from self._on_cluster(function, tasks)
            return
        if self._pool is None:
            # Unlike the standard pool, loky neither forks nor imports the caller's script again.
            self._pool = loky.ProcessPoolExecutor(self.jobs, env=_ONE_THREAD, initializer=_end_with_parent)
            self._exit.callback(self._pool.shutdown, kill_workers=True)
        try:
            yield from _in_order(partial(self._pool.submit, function), tasks, lambda: 3 * self.jobs)
        except loky.BrokenProcessPool as error:
            raise WorkerError(
                "A worker process was killed, perhaps for lack of memory. Run again with fewer --jobs."
            ) from error

    def _on_cluster(self, function: Callable[[Task], Result], tasks: Iterator[Task]) -> Iterator[Result]:
        from distributed import KilledWorker

        client = self._pool
        submit = partial(client.submit, _on_one_thread, function, pure=False)
        try:
            client.wait_for_workers(1, timeout=_WAIT_FOR_WORKER_SECONDS)
            yield from _in_order(submit, tasks, lambda: 3 * max(sum(client.nthreads().values()), 1))
        except (KilledWorker, OSError, CancelledError) as error:
            raise WorkerError(
                f"The cluster stopped working ({type(error).__name__}). Mend it and give the same command again."
            ) from error


def _in_order(
    submit: Callable[[Task], Any], tasks: Iterable[Task], ahead: Callable[[], int]
) -> Iterator[Any]:
    """Keep only a few tasks under way, so that memory does not grow with their number."""
    waiting: deque[Any] = deque()
    try:
        for task in tasks:
            waiting.append(submit(task))
            if len(waiting) >= ahead():
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        for future in waiting:
            future.cancel()


@contextmanager
def _one_thread_each() -> Iterator[None]:
    """Libraries' own threads only spin on arrays this small, and would make sums depend on the cores."""
    before = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        with threadpool_limits(1):
            yield
    finally:
        cv2.setNumThreads(before)


def _on_one_thread(function: Callable[[Task], Result], task: Task) -> Result:
    with _one_thread_each():
        return function(task)


def _end_with_parent() -> None:
    """A worker leaves Ctrl-C to its parent, and does not outlive one that is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise WorkerError(
            'A cluster needs Dask. Install wherewhat with its extra: pip install ".[cluster]"'
        ) from None
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise WorkerError(
            f"{address}: no Dask scheduler answers. Start `dask scheduler` and give the address that it prints."
        ) from error
