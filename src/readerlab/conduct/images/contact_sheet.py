"""All images by case and condition, as a page and in notes, to spot holes and burned-in text."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd
from jinja2 import Environment, PackageLoader

from readerlab.conduct.images.library import Image, file_of
from readerlab.conduct.protocol.image_study import Mask, boxes_on
from readerlab.core.phrases import listed
from readerlab.core.result import Note
from readerlab.core.writing import write_file
from readerlab.ratings.sheets.cells import natural_order

NAME = "contact-sheet.html"


def _cells(images: Sequence[Image]) -> tuple[list[str], dict[str, dict[str, list[Image]]]]:
    cells: dict[str, dict[str, list[Image]]] = defaultdict(lambda: defaultdict(list))
    for image in images:
        cells[image.case][image.condition].append(image)
    return sorted({image.condition for image in images}, key=natural_order), cells


def grid(images: Sequence[Image]) -> pd.DataFrame:
    """Cases by conditions: the number of frames, which is 0 in a hole."""
    conditions, cells = _cells(images)
    counts = [
        [sum(image.shape[0] for image in row[name]) for name in conditions]
        for row in cells.values()
    ]
    return pd.DataFrame(counts, list(cells), conditions)


def write_contact_sheet(folder: Path, images: Sequence[Image], masks: Sequence[Mask]) -> None:
    conditions, cells = _cells(images)
    pages = Environment(loader=PackageLoader("readerlab.conduct"), autoescape=True)
    page = pages.get_template(NAME).render(
        conditions=conditions,
        cells=cells,
        address=lambda image: file_of(Path(), image.sha256, ".png").as_posix(),
        boxes=lambda image: boxes_on(masks, image.key),
    )
    write_file(folder / NAME, page.encode())


def image_notes(images: Sequence[Image]) -> Iterator[Note]:
    yield from _missing_views(images)
    by_warning = defaultdict(list)
    for image in images:
        for warning in image.warnings:
            by_warning[warning].append(f"{image.case} ({image.condition})")
    for warning, names in by_warning.items():
        yield Note("image", f"The image of {listed(names, most=5)} {warning}.", caution=True)


def _missing_views(images: Sequence[Image]) -> Iterator[Note]:
    hung = defaultdict(set)
    for image in images:
        hung[image.case, image.condition].add(image.view)
    counts = Counter(view for views in hung.values() for view in views)
    usual = {view for view, count in counts.items() if view and 2 * count > len(hung)}
    lacking = [
        f"{case} ({condition}) lacks {listed(sorted(usual - views))}"
        for (case, condition), views in hung.items()
        if usual - views
    ]
    if lacking:
        yield Note("missing_views", f"Unlike most cases, {listed(lacking, most=5)}.", caution=True)
