import json
import os
import shutil

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright
from studies import launch_chromium
from support import REFERENCE

from readerlab import study
from readerlab.planning.models.grading import simulate_grading
from readerlab.planning.models.roe_metz import simulate_roc

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference():
    """Gives a public study's path, and what other programs computed on it."""
    if not REFERENCE.is_dir():
        reason = "the public reference studies are not in ../shared/reference"
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)

    def load(name):
        return REFERENCE / f"{name}.csv", json.loads(
            (REFERENCE / f"{name}.expected.json").read_text()
        )

    return load


@pytest.fixture
def roc_table():
    """A small simulated ROC study, with scores to one decimal."""
    table = simulate_roc(np.random.default_rng(1), [0.75, 0.85], 3, 9, 7)
    return table.assign(
        score=table["score"].round(1),
        reader=table["reader"].map({1: "Åsa", 2: "R2", 3: "R10"}),
        case=table["case"].map("{:03}".format),
        modality=table["modality"].map({1: "FBP", 2: "IR"}),
    )


@pytest.fixture
def grading_table():
    return simulate_grading(np.random.default_rng(2), {"modality": {"A": -0.6, "B": 0.6}}, 4, 14)


@pytest.fixture
def save(tmp_path):
    def write(content, name="ratings.csv", encoding="utf-8"):
        text = (
            content.to_csv(index=False, lineterminator="\n")
            if isinstance(content, pd.DataFrame)
            else content
        )
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


def _named(table):
    return table.assign(
        reader="R" + table["reader"].astype(str), case="P" + table["case"].astype(str).str.zfill(2)
    )


@pytest.fixture
def roc():
    """Simulated confidence from 0 to 100."""
    table = _named(simulate_roc(np.random.default_rng(3), [0.8, 0.9], 3, 14, 12))
    return table.assign(
        score=(45 + 15 * table["score"]).clip(0, 100).round().astype(int),
        modality=table["modality"].map({1: "FBP", 2: "IR"}),
    )


@pytest.fixture
def grades():
    conditions = {"modality": {"FBP": -0.6, "IR": 0.6}}
    return _named(simulate_grading(np.random.default_rng(4), conditions, 3, 16))


@pytest.fixture
def folder(tmp_path):
    """Writes tables, texts or workbooks (as dicts of sheets) under their names."""

    def write(files):
        for name, content in files.items():
            (path := tmp_path / "study" / name).parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, dict):
                with pd.ExcelWriter(path) as book:
                    for title, table in content.items():
                        table.to_excel(book, sheet_name=title, index=False)
            else:
                text = content if isinstance(content, str) else content.to_csv(index=False)
                path.write_text(text, "utf-8")
        return tmp_path / "study"

    return write


@pytest.fixture(scope="session")
def templates(tmp_path_factory):
    return tmp_path_factory.mktemp("templates")


@pytest.fixture
def new_study(templates, tmp_path):
    def make(template, name="study"):
        if not (templates / template).exists():
            study.new(templates / template, template=template, seed=1)
        return shutil.copytree(templates / template, tmp_path / name)

    return make


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        if not (launched := launch_chromium(playwright)):
            (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("no Chromium on PATH")
        yield launched
        launched.close()


@pytest.fixture
def new_page(browser):
    """Each page is on a computer of its own. An error in a page's script fails the test."""
    contexts, errors = [], []

    def make(width=1280, height=800, scaling=1):
        viewport = {"width": width, "height": height}
        contexts.append(browser.new_context(viewport=viewport, device_scale_factor=scaling))
        contexts[-1].set_default_timeout(20_000)
        contexts[-1].on("weberror", lambda event: errors.append(event.error))
        return contexts[-1].new_page()

    yield make
    for context in contexts:
        context.close()
    assert not errors
