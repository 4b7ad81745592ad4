"""Time one of our jobs, or a peer's, on a table of ratings."""

import resource
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import pandas as pd

Job = Callable[[pd.DataFrame], pd.DataFrame]  # gives the table of comparisons


class Timing(NamedTuple):
    seconds: float
    answer: list[float]  # the first estimate and its standard error
    megabytes: float = 0


def _measure(job: Job, table: pd.DataFrame) -> Timing:
    answer = job(table).loc[0, ["estimate", "se"]].tolist()
    seconds = min(timeit.repeat(lambda: job(table), number=1, repeat=3))
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return Timing(seconds, answer, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit)


def ours(job: Job, table: pd.DataFrame) -> Timing:
    """The best of three, in a fresh process so that the peak memory is the job's own."""
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as fresh:
        return fresh.submit(_measure, job, table).result()


def peer(name: str, table: pd.DataFrame) -> Timing:
    """Loading the package and reading the file are not counted."""
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(path := Path(folder) / "study.csv", index=False)
        command = ["Rscript", Path(__file__).with_name("peers.R"), name, path]
        seconds, *answer = map(float, subprocess.check_output(command, text=True).split()[-3:])
    return Timing(seconds, answer)
