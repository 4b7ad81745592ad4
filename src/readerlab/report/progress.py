"""A progress bar for long runs, shown only where someone is watching."""

from collections.abc import Iterable
from typing import TypeVar

from rich.console import Console
from rich.progress import track

Item = TypeVar("Item")


def with_progress_bar(items: Iterable[Item], total: int, title: str) -> Iterable[Item]:
    """On standard error, so that `--json` stays clean."""
    console = Console(stderr=True)
    if not (console.is_terminal or console.is_jupyter):
        return items
    return track(items, title, total, console=console, transient=True)
