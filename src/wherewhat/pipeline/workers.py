"""Running tasks on this machine's cores or on a Dask cluster. Results always come in order."""

import logging
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import chain, islice
from typing import Any, Self

import cv2
import loky
from threadpoolctl import threadpool_limits

import wherewhat
from wherewhat.errors import UsageError, WorkerError
from wherewhat.pipeline.faults import CRASH, Fault, Result, Task, or_fault

_FEW_TASKS = 2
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
        self._abandoned = threading.Event()

    def __enter__(self) -> Self:
        if self._cluster:
            self._pool = self._exit.enter_context(_connect(self._cluster))
        else:
            self._exit.callback(self._end_processes)
        self._exit.enter_context(_one_thread_each())
        return self

    def __exit__(self, *exception: object) -> None:
        self._exit.close()

    def map(
        self, function: Callable[[Task], Result], tasks: Iterable[Task], light: bool = False
    ) -> Iterator[Result | Fault]:
        """Run the tasks elsewhere, unless there is only one or they are too `light` to be worth a process.

        A task that raises, or that kills its process, gives a `Fault` and leaves the others unharmed.
        """
        tasks, guarded = iter(tasks), partial(or_fault, function)
        first = list(islice(tasks, 2))
        tasks = chain(first, tasks)
        if light or self.in_process(len(first)):
            return map(guarded, tasks)
        return self._on_cluster(guarded, tasks) if self._cluster else self._on_cores(guarded, tasks)

    def in_process(self, count: int) -> bool:
        """Whether `map` would run this many tasks in the calling process."""
        return not self._cluster and (self.jobs == 1 or count < 2)

    def threads(
        self, function: Callable[[Task], Result], tasks: Iterable[Task], most: int = 8
    ) -> Iterator[Result]:
        """Run tasks that share large arrays on local threads."""
        count = min(self.jobs, most)
        with ThreadPoolExecutor(count) as pool:
            self._abandoned.clear()
            try:
                yield from _in_order(lambda task: pool.submit(function, task), tasks, lambda: 4 * count)
            finally:
                self._abandoned.set()

    def check_wanted(self, _: object = None) -> None:
        """A long task on a thread calls this now and then, so that Ctrl-C need not wait for its end."""
        if self._abandoned.is_set():
            raise CancelledError

    def on_threads(self, count: int) -> bool:
        """Whether this many tasks are too few to repay the start of a process for each core."""
        return not self._cluster and not self.in_process(count) and count <= _FEW_TASKS

    def _on_cores(self, function: Callable[[Task], Any], tasks: Iterator[Task]) -> Iterator[Any]:
        def submit(task: Task) -> Any:
            if self._pool is None:
                self._pool = process_pool(self.jobs)
            with interrupts_held():
                return self._pool.submit(function, task)

        unfinished: deque[Task] = deque()

        def noted() -> Iterator[Task]:
            for task in tasks:
                unfinished.append(task)
                yield task

        while True:
            with suppress(loky.BrokenProcessPool):
                for result in _in_order(submit, noted(), lambda: 3 * self.jobs):
                    unfinished.popleft()
                    yield result
                return
            # One dead process fails every task under way, so each is tried alone to find the culprit.
            self._end_processes()
            while unfinished:
                try:
                    yield submit(unfinished.popleft()).result()
                except loky.BrokenProcessPool:
                    self._end_processes()
                    yield CRASH

    def _end_processes(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(kill_workers=True)
            self._pool = None

    def _on_cluster(self, function: Callable[[Task], Any], tasks: Iterator[Task]) -> Iterator[Any]:
        from distributed import KilledWorker

        def outcome(future: Any) -> Any:
            try:
                return future.result()
            except KilledWorker:  # Dask has tried it on several workers by now.
                return CRASH

        client = self._pool
        submit = partial(client.submit, _as_cluster_task, wherewhat.__version__, function, pure=False)
        try:
            client.wait_for_workers(1, timeout=_WAIT_FOR_WORKER_SECONDS)
            yield from _in_order(submit, tasks, lambda: 3 * max(sum(client.nthreads().values()), 1), outcome)
        except WorkerError:
            raise
        except Exception as error:  # Tasks catch their own, so this is Dask's.
            raise WorkerError(
                f"{self._cluster}: the cluster failed ({type(error).__name__}). Check that it is running and "
                "that its workers have wherewhat, then give the same command again."
            ) from error


def process_pool(count: int) -> Any:
    """Unlike the standard pool, loky neither forks nor imports the caller's script again."""
    return loky.ProcessPoolExecutor(count, env=_ONE_THREAD, initializer=_end_with, initargs=(os.getpid(),))


def _in_order(
    submit: Callable[[Task], Any],
    tasks: Iterable[Task],
    ahead: Callable[[], int],
    outcome: Callable[[Any], Any] = lambda future: future.result(),
) -> Iterator[Any]:
    """Keep only a few tasks under way, so that memory does not grow with their number."""
    waiting: deque[Any] = deque()
    try:
        for task in tasks:
            waiting.append(submit(task))
            while len(waiting) >= ahead():
                yield outcome(waiting.popleft())
        while waiting:
            yield outcome(waiting.popleft())
    finally:
        for future in waiting:
            with suppress(Exception):  # Its pool may be gone.
                future.cancel()


@contextmanager
def interrupts_held() -> Iterator[None]:
    """Processes started meanwhile inherit this, so Ctrl-C cannot catch them while they load."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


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


def _as_cluster_task(version: str, function: Callable[[Task], Result], task: Task) -> Result:
    if version != wherewhat.__version__:
        raise WorkerError(
            f"A worker has wherewhat {wherewhat.__version__}. Install {version} on all of them."
        )
    # Never put back, since other threads of this worker may be in the middle of a task.
    cv2.setNumThreads(1)
    threadpool_limits(1)
    return function(task)


def _end_with(parent: int) -> None:
    """A worker leaves Ctrl-C to its parent, and does not outlive one that is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _connect(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
        from distributed.comm import resolve_address
    except ImportError:
        raise WorkerError(
            'A cluster needs Dask. Install wherewhat with its extra: pip install ".[cluster]"'
        ) from None
    # Dask logs a traceback for each failure that is also raised, and so reported in one line.
    log = logging.getLogger("distributed.client")
    was_disabled, log.disabled = log.disabled, True
    with ExitStack() as stack:
        stack.callback(setattr, log, "disabled", was_disabled)
        try:
            resolve_address(address)  # A client that fails on the address's form cannot be closed.
            client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise WorkerError(
                f"{address}: no Dask scheduler answers. Start `dask scheduler` and give its address."
            ) from error
        try:
            yield client
        finally:
            with suppress(OSError):  # The scheduler may be gone.
                client.close()
