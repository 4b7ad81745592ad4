"""Time one of our jobs, or a peer's, on a table of ratings, each in a process of its own."""

import importlib.util
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import threading
import time
import timeit
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import pandas as pd

Job = Callable[[pd.DataFrame], pd.DataFrame]  # gives the table of comparisons
_MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10
_HERE = Path(__file__).parent


class Timing(NamedTuple):
    seconds: float
    answer: list[float]  # the first estimate and its standard error
    megabytes: float


def _measure(job: Job, table: pd.DataFrame) -> Timing:
    answer = job(table).loc[0, ["estimate", "se"]].tolist()
    seconds = min(timeit.repeat(lambda: job(table), number=1, repeat=3))
    return Timing(seconds, answer, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / _MEGABYTE)


def ours(job: Job, table: pd.DataFrame) -> Timing:
    """The best of three."""
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as fresh:
        return fresh.submit(_measure, job, table).result()


@cache
def is_installed(peer: str) -> bool:
    if peer == "statsmodels":
        return importlib.util.find_spec(peer) is not None
    check = ["Rscript", "-e", f"library({'ordinal' if peer.startswith('clm') else peer})"]
    return (
        bool(shutil.which("Rscript")) and not subprocess.run(check, capture_output=True).returncode
    )


def peer_command(name: str, path: Path) -> list[str | Path]:
    if name == "statsmodels":
        return [sys.executable, _HERE / "peer_statsmodels.py", path]
    return ["Rscript", _HERE / "peers.R", name, path]


def whole_process(command: list[str | Path], limit: float) -> tuple[float, str, float] | None:
    """Seconds, output and peak megabytes; or None if it was stopped at the limit."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        (timer := threading.Timer(limit, process.kill)).start()
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        timer.cancel()
    if (seconds := time.perf_counter() - start) >= limit:
        return None
    if status:
        raise RuntimeError(f"{command} failed")
    return seconds, output, usage.ru_maxrss / _MEGABYTE


def peer(name: str, table: pd.DataFrame, limit: float = 600) -> Timing | None:
    """Loading the package and reading the file are not counted."""
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(path := Path(folder) / "study.csv", index=False)
        if not (run := whole_process(peer_command(name, path), limit)):
            return None
    seconds, *answer = map(float, run[1].split()[-3:])
    return Timing(seconds, answer, run[2])
