"""The stored studies, and the golden results of the commands that open them.

cd tests && python -m stored.studies    # records those results anew
"""

import contextlib
import re
import tempfile
import zipfile
from pathlib import Path

from golden.transcript import read_recorded, settled, transcript, write_recorded

HERE = Path(__file__).parent
RECORDED = HERE / "recorded.txt"
STUDIES = {f"{path.parent.name}-{path.stem}": path for path in sorted(HERE.glob("*/*.zip"))}
TEMPLATES = ("grading", "pairs", "roc", "aided", "froc", "staircase", "afc")

_ON_STORED = (
    "study check study",
    "study check study --json",
    "study status study",
    "study status study --json",
    "study export study --to now",
    "analyze study --report report.html",
    "study rehearse study --json",
)
CASES = dict.fromkeys(STUDIES, _ON_STORED) | {
    f"new-{name}": (f"study new study --template {name} --seed 1", "study check study")
    for name in TEMPLATES
}


@contextlib.contextmanager
def unpacked(name):
    """Work in a new folder with `study`, `export` and `report.json`, if that study is stored."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        if name in STUDIES:
            with zipfile.ZipFile(STUDIES[name]) as archive:
                archive.extractall()
        yield


def run(name):
    with unpacked(name):
        return [_timeless(each, line) for each in CASES[name] for line in transcript(each)]


def _timeless(command, line):
    """A rehearsal is read today, so its dates and its trail's hash are new each time."""
    varying = r'\d{4}-\d\d-\d\d|(?<="trail_hash":")\w+'
    return re.sub(varying, "<today's>", line) if "rehearse" in command else line


if __name__ == "__main__":
    old = read_recorded(RECORDED)
    write_recorded(RECORDED, {name: settled(old.get(name, []), run(name)) for name in CASES})
