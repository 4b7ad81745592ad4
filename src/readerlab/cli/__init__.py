"""The command line: options in, one library call, render."""

import gc
import io
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError

from readerlab.api.commands import agreement, analyze, convert, mrmc, roc, vgc, vgr
from readerlab.api.planning import power, simulate
from readerlab.api.psychophysics import display, patterns, psychometric
from readerlab.api.study_setup import demo
from readerlab.cli.commands import Analysis, as_command
from readerlab.cli.study import as_step, study_commands
from readerlab.errors import ReaderlabError
from readerlab.version import __version__

USER_CAN_FIX = 2
INTERRUPTED = 130
_COMMANDS: tuple[Analysis, ...] = (
    *(analyze, mrmc, roc, agreement, vgr, vgc, psychometric),
    *(power, simulate, display, patterns, convert),
)


def _app(first_word: str) -> App:
    """With only the command that was asked for, if that is one, as each takes time to build."""
    app = App(
        name="readerlab",
        help="Plan, run and analyse a reader study. Start with: readerlab demo",
        version=__version__,
        help_format="plaintext",
        suppress_keyboard_interrupt=False,
        result_action="return_value",
    )
    asked = [command for command in _COMMANDS if command.__name__ == first_word]
    for command in asked or _COMMANDS:
        app.command(
            as_command(
                command, [agreement, psychometric, mrmc, vgr] if command is analyze else [command]
            )
        )
    if not asked:
        app.command(as_step(demo))
        app.command(study_commands())
    return app


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:
        arguments = sys.argv[1:]
        gc.set_threshold(200_000)  # loading the libraries makes many objects and no garbage
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a Windows pipe may lack a label's letters
    try:
        _app("".join(arguments[:1]))(arguments, exit_on_error=False)
    except CycloptsError:
        return USER_CAN_FIX
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:
        return 1
    except (ReaderlabError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return USER_CAN_FIX
    except MemoryError:
        print("Error: This computer has too little free memory for the job.", file=sys.stderr)
        return USER_CAN_FIX
    return 0


def run() -> None:
    status = main()
    gc.freeze()  # or Python would search all of those objects for garbage as it exits
    sys.exit(status)
