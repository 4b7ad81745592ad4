"""Time one of our jobs, or a peer's, on a table of ratings, each in a process of its own."""

import importlib.util
import re
import shutil
import subprocess
import sys
import tempfile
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
_HERE = Path(__file__).parent


class Timing(NamedTuple):
    seconds: float
    answer: list[float]  # the first estimate and its standard error
    megabytes: float


def peak_megabytes(pid: int | str = "self") -> float:
    """On Linux, as getrusage there counts the peak of the process that started this one."""
    try:
        return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024
    except (OSError, TypeError):
        return float("nan")


def _measure(job: Job, table: pd.DataFrame) -> Timing:
    answer = job(table).loc[0, ["estimate", "se"]].tolist()
    seconds = min(timeit.repeat(lambda: job(table), number=1, repeat=3))
    return Timing(seconds, answer, peak_megabytes())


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
    start, peak = time.perf_counter(), 0.0
    with (
        tempfile.TemporaryFile("w+") as output,
        subprocess.Popen(command, stdout=output) as process,
    ):
        while process.poll() is None:
            peak = max(peak, peak_megabytes(process.pid))
            time.sleep(0.005)
            if time.perf_counter() - start > limit:
                process.kill()
                return None
        if process.returncode:
            raise RuntimeError(f"{command} failed")
        output.seek(0)
        return time.perf_counter() - start, output.read(), peak


def peer(name: str, table: pd.DataFrame, limit: float = 600) -> Timing | None:
    """Loading the package and reading the file are not counted."""
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(path := Path(folder) / "study.csv", index=False)
        if not (run := whole_process(peer_command(name, path), limit)):
            return None
    seconds, *answer = map(float, run[1].split()[-3:])
    return Timing(seconds, answer, run[2])
