"""The cases of `cases.txt`, and how one is run."""

import contextlib
import shlex
import shutil
import tempfile
from pathlib import Path

from golden.transcript import REPORT, transcript

HERE = Path(__file__).parent
WITHOUT_REPORT = {"convert", "simulate", "patterns"}

_LINES = (HERE / "cases.txt").read_text("utf-8").splitlines()
_ROWS = [line.split(maxsplit=1) for line in _LINES if line and not line.startswith("#")]
CASES = dict(_ROWS)
assert len(CASES) == len(_ROWS), "two cases have one name"


def recorded_in(name):
    return HERE / "recorded" / f"{name.partition('-')[0]}.txt"


def run(name):
    """In an empty folder, with only the simulated files that the case names."""
    lines = []
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for command in CASES[name].split(" && "):
            words = shlex.split(command)
            for word in words:
                source = HERE / "simulated" / word
                if word and source.exists() and not Path(word).exists():
                    Path(word).parent.mkdir(exist_ok=True)
                    (shutil.copytree if source.is_dir() else shutil.copy)(source, word)
            is_whole = words[0] in WITHOUT_REPORT or {"--json", "--report"} & set(words)
            lines += transcript(command if is_whole else f"{command} --report {REPORT}")
    return lines
