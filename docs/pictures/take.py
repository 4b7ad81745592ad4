"""Redraw the README's pictures, from simulated data: python docs/pictures/take.py"""

import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import readerlab

HERE = Path(__file__).parent
sys.path.append(str(HERE.parents[1] / "tests"))
import studies  # noqa: E402

with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
    page = studies.launch_chromium(playwright).new_page(viewport={"width": 1100, "height": 800})
    readerlab.study.new(folder := Path(scratch, "study"), template="aided", seed=3)
    with studies.served(folder) as running:
        while not any(each["score"] > 65 for each in running.state()["current"].get("aid", [])):
            running.answer(responses=[60, 1])
        studies.start(page, running.address())
        page.keyboard.type("85\ny")
        page.screenshot(path=HERE / "viewer.png")
    readerlab.analyze("example:roc", report=Path(scratch, "report.html"))
    page.set_viewport_size({"width": 1100, "height": 1150})
    page.goto(Path(scratch, "report.html").as_uri())
    page.screenshot(path=HERE / "report.png")
