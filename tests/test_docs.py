"""The manual's examples run."""

import re
import shlex
from pathlib import Path

import pytest

from readerlab.cli import main

ROOT = Path(__file__).parents[1]
TEXT = "\n".join(
    page.read_text("utf-8") for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
)
COMMANDS = re.findall(r"^(?:readerlab|python run\.py) (\w+ example:.*)$", TEXT, re.MULTILINE)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("command", COMMANDS)
def test_commands(command, capsys):
    assert main(shlex.split(command)) == 0
    assert "simulated" in capsys.readouterr().out
    for report in re.findall(r"--report (\S+)", command):
        assert Path(report).stat().st_size > 10_000


@pytest.mark.parametrize(
    "code", re.findall(r"```python\n(.*?)```", TEXT, re.DOTALL), ids=lambda _: ""
)
def test_python(code):
    names = {}
    exec(code, names)
    assert len(
        (result := names["result"]).tables["power" if result.analysis == "power" else "comparisons"]
    )
