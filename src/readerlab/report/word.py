"""A Word document with real tables, so that a co-author can edit it."""

import datetime
import io
from itertools import count

import docx
from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Inches, Pt, RGBColor
from docx.table import _Cell
from docx.text.paragraph import Paragraph

from readerlab.core.charts import Chart
from readerlab.core.result import Result
from readerlab.report.figures import render_chart
from readerlab.report.tables import TextTable, as_text, settings_text

_TEXT_WIDTH = Inches(6.5)
_TALLEST_FIGURE = Inches(8)


def render_word(result: Result) -> bytes:
    document = _new_document(result)
    document.add_heading(result.title, 0)
    document.add_paragraph(result.settings["source"])
    for line in result.reading:
        document.add_paragraph().add_run(line).font.size = Pt(9)
    document.add_paragraph().add_run(result.conclusion).bold = True
    for note in result.remarks:
        if note.caution:
            _add_labelled(document, "Caution.", note.message)
    figures, tables = count(1), count(1)
    for section in result.sections:
        document.add_heading(section.title, 1)
        if section.text:
            document.add_paragraph(section.text)
        for chart in section.charts:
            _add_figure(document, chart, next(figures))
        for view in section.views:
            _add_table(document, as_text(view, result.all_rows), next(tables))
    if notes := [note for note in result.remarks if not note.caution]:
        document.add_heading("Notes", 1)
        for note in notes:
            document.add_paragraph(note.message, "List Bullet")
    document.add_heading("Methods", 1)
    document.add_paragraph(result.methods)
    for reference in result.references:
        document.add_paragraph(reference, "List Number")
    document.add_heading("Settings", 1)
    document.add_paragraph("; ".join(f"{k}: {v}" for k, v in settings_text(result).items()))
    saved = io.BytesIO()
    document.save(saved)
    return saved.getvalue()


def _new_document(result: Result) -> Document:
    document = docx.Document()
    properties = document.core_properties
    properties.title, properties.author, properties.comments = result.title, "readerlab", ""
    properties.created = properties.modified = datetime.datetime.now(datetime.UTC)
    page = document.sections[0]
    page.left_margin = page.right_margin = Inches(1)
    body, caption = document.styles["Normal"].font, document.styles["Caption"].font
    body.name, body.size = "Calibri", Pt(10.5)
    caption.bold, caption.color.rgb = False, RGBColor(0, 0, 0)
    document.styles["Title"].font.size = Pt(20)
    return document


def _add_labelled(document: Document, label: str, text: str, style: str = "Normal") -> Paragraph:
    paragraph = document.add_paragraph(style=style)
    paragraph.add_run(label).bold = True
    paragraph.add_run(f" {text}")
    return paragraph


def _add_figure(document: Document, chart: Chart, number: int) -> None:
    picture = document.add_picture(io.BytesIO(render_chart(chart, ["png"])["png"]))
    shrink = min(1, _TEXT_WIDTH / picture.width, _TALLEST_FIGURE / picture.height)
    picture.width = Inches(picture.width.inches * shrink)
    picture.height = Inches(picture.height.inches * shrink)
    holder = document.paragraphs[-1]
    holder.alignment = WD_ALIGN_PARAGRAPH.CENTER
    holder.paragraph_format.keep_with_next = True
    _add_labelled(document, f"Figure {number}.", chart.caption, "Caption")


def _add_table(document: Document, table: TextTable, number: int) -> None:
    caption = _add_labelled(document, f"Table {number}.", table.caption, "Caption")
    caption.paragraph_format.keep_with_next = True
    caption.paragraph_format.space_before, caption.paragraph_format.space_after = Pt(12), Pt(4)
    rows = [table.headings, *table.rows]
    grid = document.add_table(len(rows), len(table.headings))
    widths = _column_widths(rows, table.is_numeric)
    for column, width in zip(grid.columns, widths, strict=True):
        column.width = width
    for index, (row, texts) in enumerate(zip(grid.rows, rows, strict=True)):
        is_last = index == len(rows) - 1
        for cell, text, width, right in zip(
            row.cells, texts, widths, table.is_numeric, strict=True
        ):
            cell.width = width
            paragraph = cell.paragraphs[0]
            paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if right else WD_ALIGN_PARAGRAPH.LEFT
            layout = paragraph.paragraph_format
            layout.space_before = layout.space_after = Pt(1)
            layout.keep_with_next = index == 0 or (len(rows) <= 20 and not is_last)
            run = paragraph.add_run(text.replace(" ", "\xa0") if right and index else text)
            run.font.size, run.bold = Pt(9), index == 0
            _rule(cell, ["top", "bottom"] if index == 0 else ["bottom"] * is_last)
    grid.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))  # repeats on each page
    document.add_paragraph().paragraph_format.space_after = Pt(0)


def _column_widths(rows: list[list[str]], is_numeric: list[bool]) -> list[Inches]:
    """Each column gets room for what must not break, and the rest is shared out."""
    needed, wanted = [], []
    for (heading, *cells), whole in zip(zip(*rows, strict=True), is_numeric, strict=True):
        pieces = [*heading.split(), *(cells if whole else " ".join(cells).split())]
        needed.append(0.18 + 0.075 * min(max(map(len, pieces), default=0), 24))
        wanted.append(min(max(map(len, (heading, *cells))), 40) * (0.3 if whole else 1))
    spare = _TEXT_WIDTH.inches - sum(needed)
    return [
        Inches(least + spare * share / sum(wanted))
        for least, share in zip(needed, wanted, strict=True)
    ]


def _rule(cell: _Cell, sides: list[str]) -> None:
    if sides:
        borders = OxmlElement("w:tcBorders")
        for side in sides:
            borders.append(OxmlElement(f"w:{side}", {qn("w:val"): "single", qn("w:sz"): "6"}))
        cell._tc.get_or_add_tcPr().append(borders)
