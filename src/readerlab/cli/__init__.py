"""The command line: options in, one library call, render."""

import io
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError

from readerlab.api.commands import agreement, analyze, convert, mrmc, roc, vgc, vgr
from readerlab.api.psychophysics import display, patterns, psychometric
from readerlab.cli.commands import as_command
from readerlab.cli.study import study_commands
from readerlab.errors import ReaderlabError
from readerlab.version import __version__

USER_CAN_FIX = 2


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a Windows pipe may lack a label's letters
    app = App(
        name="readerlab",
        help="Analyse a reader study. Start with: readerlab analyze ratings.csv --report "
        "report.html",
        version=__version__,
        help_format="plaintext",
        result_action="return_value",
    )
    app.command(as_command(analyze, options_of=[psychometric, mrmc, vgr]))
    for analysis in (mrmc, roc, agreement, vgr, vgc, psychometric, display, patterns, convert):
        app.command(as_command(analysis, options_of=[analysis]))
    app.command(study_commands())
    try:
        app(arguments, exit_on_error=False)
    except CycloptsError:
        return USER_CAN_FIX
    except ReaderlabError as error:
        print(f"Error: {error}", file=sys.stderr)
        return USER_CAN_FIX
    except BrokenPipeError:
        return 1
    return 0
