"""The page of test patterns for a display."""

from importlib.resources import files


def patterns_page() -> str:
    """One HTML page that fetches nothing, with one inline script and one inline style."""
    return (files("readerlab.report") / "templates" / "patterns.html").read_text("utf-8")
