"""Run one random task many times: here, on all cores, or on a Dask cluster.

Each run has its own spawned seed and the answers come back in order, so where they were computed
changes nothing. They come one by one, so that memory does not grow with their number.
"""

import signal
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, TypeVar

import joblib
import numpy as np

from readerlab.errors import OptionError

Answer = TypeVar("Answer")
Task = Callable[[np.random.SeedSequence], Answer]
Progress = Callable[[Iterable[Any], int, str], Iterable[Any]]  # answers, their number, a title

_BATCH_SECONDS = 0.2
_TRIAL_RUNS = 4
_WORTH_STARTING = 3.0  # seconds of work; a worker process takes about one to start
_CONNECT_SECONDS = 10
_QUEUE_SECONDS = 3600  # a cluster's workers may be waiting in a job queue
_BATCHES_ON_CLUSTER = 1000  # enough for workers that join later


@dataclass(frozen=True)
class Workers:
    """Without `jobs`, all cores are used unless the work is too short to repay starting them."""

    jobs: int | None = None
    is_cluster: bool = False
    progress: Progress | None = None

    def run(
        self, task: Task[Answer], n: int, seed: int | Sequence[int], title: str = ""
    ) -> Iterable[Answer]:
        answers = self._answers(task, n, seed)
        return self.progress(answers, n, title) if self.progress else answers

    def _answers(self, task: Task[Answer], n: int, seed: int | Sequence[int]) -> Iterator[Answer]:
        first, seconds = range(min(n, _TRIAL_RUNS)), np.inf
        for index in first:
            started = time.perf_counter()
            answers = _batch(task, seed, range(index, index + 1))
            seconds = min(seconds, time.perf_counter() - started + 1e-6)
            yield from answers
        is_short = seconds * n < _WORTH_STARTING and not self.is_cluster
        n_jobs = self.jobs or (1 if is_short else -1)
        size = int(np.clip(_BATCH_SECONDS / seconds, 1, max(n // 20, 1)))
        # As closures, since Dask loses arguments that were sent ahead to a worker that dies.
        batches = (
            joblib.delayed(partial(_batch, task, seed, range(start, min(start + size, n))))()
            for start in range(len(first), n, size)
        )
        ahead = _BATCHES_ON_CLUSTER if self.is_cluster else "2 * n_jobs"
        local = {} if self.is_cluster else {"backend": "loky", "initializer": _leave_interrupts}
        parallel = joblib.Parallel(
            n_jobs, return_as="generator", batch_size=1, pre_dispatch=ahead, **local
        )
        yield from chain.from_iterable(parallel(batches))


def _batch(task: Task[Answer], seed: int | Sequence[int], indices: range) -> list[Answer]:
    return [task(np.random.SeedSequence(seed, spawn_key=(index,))) for index in indices]


def _leave_interrupts() -> None:
    """Ctrl-C reaches every process. The main one ends the workers, which then print nothing."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


@contextmanager
def open_workers(
    jobs: int | None = None, scheduler: str | None = None, progress: Progress | None = None
) -> Iterator[Workers]:
    with ExitStack() as stack:
        if scheduler:
            client = stack.enter_context(_connected(scheduler))
            stack.enter_context(joblib.parallel_config(backend="dask", client=client))
        yield Workers(jobs, bool(scheduler), progress)


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    try:
        import distributed
    except ImportError as error:
        raise OptionError(
            '--scheduler needs Dask. Install it with: pip install "readerlab[cluster]"'
        ) from error
    connect: Any = distributed.Client
    try:
        client = connect(address, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError, TypeError) as error:
        raise OptionError(
            f"No Dask scheduler answers at {address}. Check that it is running, and give its "
            "address as tcp://HOST:PORT."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_QUEUE_SECONDS)
        except TimeoutError as error:
            raise OptionError(f"No worker joined {address} within an hour.") from error
        _require_same_version(client)
        try:
            yield client
        except (distributed.KilledWorker, distributed.CancelledError, ConnectionError) as error:
            raise OptionError(
                f"The run was lost on the cluster at {address} ({type(error).__name__}). Check its "
                "log, and run again: the same seed gives the same numbers."
            ) from error


def _require_same_version(client: Any) -> None:
    def version() -> str | None:  # nested, so that it is sent whole to a worker that lacks us
        try:
            from readerlab.version import __version__
        except ImportError:
            return None
        return __version__

    if set(client.run(version, on_error="ignore").values()) - {version()}:
        raise OptionError(f"Install readerlab {version()} on every worker of the cluster.")
