"""One page of all images, by case and condition, for spotting holes and burned-in text."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from jinja2 import Environment, PackageLoader

from readerlab.conduct.images.library import Image, file_of
from readerlab.conduct.protocol.image_study import Mask, boxes_on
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


def write_contact_sheet(folder: Path, images: Sequence[Image], masks: Sequence[Mask]) -> Path:
    conditions, cells = _cells(images)
    pages = Environment(loader=PackageLoader("readerlab.conduct"), autoescape=True)
    page = pages.get_template(NAME).render(
        conditions=conditions,
        cells=cells,
        address=lambda image: file_of(Path(), image.sha256, ".png").as_posix(),
        boxes=lambda image: boxes_on(masks, image.key),
    )
    return write_file(folder / NAME, page.encode())
