"""One self-contained HTML file: no script, and nothing to fetch."""

import base64

from jinja2 import Environment, PackageLoader, StrictUndefined

from readerlab.core.charts import Chart
from readerlab.core.result import Result
from readerlab.report.figures import MEDIA_TYPES, render_chart
from readerlab.report.tables import as_text, settings_text

_TEMPLATES = Environment(
    loader=PackageLoader("readerlab.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals["as_text"] = as_text


def render_html(result: Result) -> str:
    return _TEMPLATES.get_template("report.html").render(
        result=result, images=_data_urls, settings=settings_text(result)
    )


def render_notebook_html(result: Result) -> str:
    """The summary alone, with no page-wide style, for a notebook's output cell."""
    return _TEMPLATES.get_template("notebook.html").render(result=result)


def _data_urls(chart: Chart) -> dict[str, str]:
    return {
        kind: f"data:{MEDIA_TYPES[kind]};base64,{base64.b64encode(image).decode()}"
        for kind, image in render_chart(chart, MEDIA_TYPES).items()
    }
