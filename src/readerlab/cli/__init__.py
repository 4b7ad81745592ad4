"""The command line: options in, one library call, render."""

import io
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError

from readerlab.api.commands import agreement, analyze, convert, mrmc, roc, vgc, vgr
from readerlab.api.planning import power, simulate
from readerlab.cli.commands import as_command
from readerlab.errors import ReaderlabError
from readerlab.version import __version__

USER_CAN_FIX = 2
INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a Windows pipe may lack a label's letters
    app = App(
        name="readerlab",
        help="Analyse a reader study. Start with: readerlab analyze ratings.csv --report "
        "report.html",
        version=__version__,
        help_format="plaintext",
        suppress_keyboard_interrupt=False,
        result_action="return_value",
    )
    app.command(as_command(analyze, options_of=[mrmc, vgr]))
    for analysis in (mrmc, roc, agreement, vgr, vgc, convert):
        app.command(as_command(analysis, options_of=[analysis]))
    for step in (power, simulate):
        app.command(as_command(step, options_of=[step]))
    try:
        app(arguments, exit_on_error=False)
    except CycloptsError:
        return USER_CAN_FIX
    except ReaderlabError as error:
        print(f"Error: {error}", file=sys.stderr)
        return USER_CAN_FIX
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:
        return 1
    return 0
