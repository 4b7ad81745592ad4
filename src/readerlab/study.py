"""Run a reader study. `readerlab study STEP FOLDER` is `readerlab.study.STEP(folder)`.

`study import` is `import_images`. Nothing heavy is loaded until a step is called.
"""

from readerlab.commands.steps.readers import (
    add_reader,
    lock,
    new_link,
    serve,
    waive_washout,
    withdraw,
)
from readerlab.commands.steps.records import backup, display, export, restore, status
from readerlab.commands.steps.setup import (
    amend,
    check,
    discard_answers,
    import_images,
    new,
    preview,
    rehearse,
)

__all__ = [
    "add_reader",
    "amend",
    "backup",
    "check",
    "discard_answers",
    "display",
    "export",
    "import_images",
    "lock",
    "new",
    "new_link",
    "preview",
    "rehearse",
    "restore",
    "serve",
    "status",
    "waive_washout",
    "withdraw",
]
