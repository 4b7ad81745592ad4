import os
import shutil

import pytest
from playwright.sync_api import sync_playwright
from studies import launch_chromium

from readerlab import study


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
