"""Per-photo work on every core, in processes that never outlive their job.

joblib's executor is used without `Parallel`, which would race ahead of a paused or slow reader.
"""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent import futures
from contextlib import contextmanager, suppress
from functools import cache, cached_property
from itertools import islice
from multiprocessing.connection import Connection
from typing import Any, Generic, TypeVar

from joblib.externals import loky
from threadpoolctl import ThreadpoolController, threadpool_limits

from patchword_core.errors import PatchwordError

_Result = TypeVar("_Result")
# Starting workers takes about as long as describing this many photos.
HANDFUL = 6
_TASKS_PER_WORKER = 4
_MOST_WORKERS_ON_WINDOWS = 60
_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
# The limit on BLAS threads is the whole process's, and two jobs would restore it out of turn.
_one_at_a_time = threading.Lock()


class WorkerDied(PatchwordError):
    """A worker process that stopped unexpectedly. `numbers` are the tasks that were under way."""

    def __init__(self, numbers: list[int]) -> None:
        super().__init__("A worker process stopped unexpectedly.")
        self.numbers = numbers


class OneThread:
    """Holds numerical libraries to one thread, whose idle helpers would spin on a worker's core."""

    @contextmanager
    def held(self) -> Iterator[None]:
        with _one_at_a_time, self._thread_pools.limit(limits=1):
            yield

    @cached_property
    def _thread_pools(self) -> Any:
        return ThreadpoolController()


class Workers(Generic[_Result]):
    """Runs numbered tasks. The first handful wait, and run in this process if no more come."""

    def __init__(self, workers: int | None) -> None:
        self._count = workers or loky.cpu_count()
        if sys.platform == "win32":
            self._count = min(self._count, _MOST_WORKERS_ON_WINDOWS)
        self._submitted = 0
        self._one_thread = OneThread()
        self._held: dict[int, Callable[[], _Result]] = {}
        self._running: dict[futures.Future[_Result], int] = {}
        self._pool: futures.Executor | None = None

    @property
    def full(self) -> bool:
        room = 1 if self._count == 1 else max(HANDFUL + 1, _TASKS_PER_WORKER * self._count)
        return len(self._held) + len(self._running) >= room

    def submit(self, number: int, task: Callable[[], _Result]) -> None:
        self._held[number] = task
        self._submitted += 1
        if self._count > 1 and self._submitted > HANDFUL:
            with _deaf_to_interrupts(), self._noticing_a_death():
                self._pool = self._pool or self._start()
                for waiting, held in self._held.items():
                    self._running[self._pool.submit(_run_in_worker, held)] = waiting
                self._held.clear()

    def collect(self, patience: float) -> Iterator[tuple[int, _Result]]:
        """Do one held task, or wait up to `patience` seconds for workers to finish some."""
        if self._held:
            number = next(iter(self._held))
            with self._one_thread.held():
                result = self._held.pop(number)()
            yield number, result
            return
        done, _ = futures.wait(self._running, patience, futures.FIRST_COMPLETED)
        yield from self.finished()
        with self._noticing_a_death():
            for future in done:
                future.result()

    def finished(self) -> Iterator[tuple[int, _Result]]:
        for future in list(self._running):
            if future.done() and future.exception() is None:
                yield self._running.pop(future), future.result()

    def stop(self) -> None:
        if self._pool is not None:
            if self._running:
                self._lifeline.close()
            self._pool.shutdown()
            self._lifeline.close()
            self._far_end.close()

    @contextmanager
    def _noticing_a_death(self) -> Iterator[None]:
        try:
            yield
        except futures.BrokenExecutor as error:
            lost = [n for task, n in self._running.items() if not task.done() or task.exception()]
            raise WorkerDied(lost[: self._count]) from error

    def _start(self) -> futures.Executor:
        self._far_end, self._lifeline = multiprocessing.Pipe(duplex=False)
        if getattr(sys, "frozen", False):
            # loky starts a worker with `python -m`, which a bundle does not have.
            context = multiprocessing.get_context("spawn")
            return futures.ProcessPoolExecutor(self._count, context, _set_up, (self._far_end,))
        pool: futures.Executor = loky.ProcessPoolExecutor(
            self._count,
            initializer=_set_up,
            initargs=(self._far_end,),
            env=dict.fromkeys(_THREAD_VARIABLES, "1"),
        )
        return pool


def in_order(tasks: Iterable[Callable[[], _Result]], count: int) -> Generator[_Result, None, None]:
    """The tasks' results, from `count` workers. Only a few wait at a time, so they may be large."""
    workers, numbered = Workers[_Result](count), enumerate(tasks)
    waiting, results = deque[int](), dict[int, _Result]()
    try:
        while True:
            for number, task in islice(numbered, max(HANDFUL + 1, 2 * count) - len(waiting)):
                workers.submit(number, task)
                waiting.append(number)
            if not waiting:
                return
            while waiting[0] not in results:
                results.update(workers.collect(patience=1))
            yield results.pop(waiting.popleft())
    finally:
        workers.stop()


@contextmanager
def _deaf_to_interrupts() -> Iterator[None]:
    """Block Ctrl+C for workers started in here, since it reaches every process of a terminal."""
    if sys.platform == "win32":
        yield
        return
    # The resource trackers unblock the signal as they start, so they go first.
    from multiprocessing import resource_tracker

    resource_tracker.ensure_running()
    if not getattr(sys, "frozen", False):
        loky.backend.resource_tracker.ensure_running()
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


_computing = threading.Event()
_abandoned = threading.Event()
# Without psutil, loky collects garbage every second. It need not look at the libraries' objects.
_freeze_once = cache(gc.freeze)


def _set_up(lifeline: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"))
    threadpool_limits(1)
    if sys.platform != "win32":
        # With every core busy, the window and the user's other programs still come first.
        os.nice(10)
    threading.Thread(target=_leave_when_cut, args=(lifeline,), daemon=True).start()


def _leave_when_cut(lifeline: Connection) -> None:
    """Exit once the pipe closes, as it does when the parent gives the job up or is killed."""
    with suppress(EOFError, OSError):
        lifeline.recv()
    _abandoned.set()
    # Leaving halfway through sending a result would leave the parent waiting for the rest.
    _computing.wait(timeout=1.0)
    os._exit(0)


def _run_in_worker(task: Callable[[], _Result]) -> _Result:
    _computing.set()
    try:
        return task()
    finally:
        _computing.clear()
        _freeze_once()
        if _abandoned.is_set():
            os._exit(0)
