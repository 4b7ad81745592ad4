"""Steps that show, export and safeguard what a study has stored."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from readerlab.analysis.display.options import Ambient
from readerlab.commands.declaring import ReportFile, step
from readerlab.commands.steps.options import Folder
from readerlab.core.errors import StudyError
from readerlab.core.options import About, Place
from readerlab.core.phrases import counted, listed

if TYPE_CHECKING:
    from readerlab.core.result import Result


@step("study status")
def status(folder: Folder) -> "Result":
    """Show each reader's progress, and no results."""
    from readerlab.commands.steps.support import opened
    from readerlab.conduct import summaries, versions

    with opened(folder) as store:
        with store.transaction(writes=False) as db:
            plan = versions.plan_of(db)
        return summaries.of_progress(store, plan, versions.problems(store))


@step("study export")
def export(
    folder: Folder,
    *,
    to: Annotated[
        Place | None,
        About(
            "The folder to write in; else export within the study or, if that is read-only, "
            "STUDY-export in the current folder."
        ),
    ] = None,
) -> "Result":
    """Write the ratings, every answer, the schedule, the deviations and the audit trail as CSV."""
    from readerlab.commands.steps.support import done, opened
    from readerlab.conduct import summaries, versions
    from readerlab.conduct.folders import is_writable
    from readerlab.conduct.records import export as files
    from readerlab.conduct.records.transcript import note_look, take
    from readerlab.core.result import Note

    with opened(folder) as store:
        outside = Path(f"{store.folder.resolve().name}-export")
        usual = outside if store.is_read_only else store.folder / "export"
        target = Path(to).expanduser() if to else usual
        if not to and store.is_read_only and not is_writable(Path.cwd()):
            raise StudyError(
                "The study and the current folder are both read-only. Say where to write with "
                "--to FOLDER."
            )
        if not store.setback():
            note_look(store, take(store), "export")
        transcript, problems = take(store), versions.problems(store)
        # Model observers need the study's files, and nothing may stand in the way of the answers.
        tables = files.export(transcript, target, with_observers=not problems)
        problems += transcript.tampering
    return done(
        "export",
        store.folder,
        f"Written to {target}: {listed((f'{name}.csv' for name in tables), most=12)}.",
        f"The ratings hold {counted(len(transcript.readings), 'reading')}.",
        tables=tables,
        notes=[
            *(Note("problem", p, True) for p in problems),
            summaries.hash_note(transcript.last_hash),
        ],
        trail_hash=transcript.last_hash,
    )


@step("study backup")
def backup(
    folder: Folder,
    *,
    to: Annotated[
        Place | None,
        About(
            "The new file; else one named by the time, beside the study or, if that place is "
            "read-only, in the current folder."
        ),
    ] = None,
) -> "Result":
    """Copy the whole study into one zip file. It is safe while readers are at work."""
    from readerlab.commands.steps.support import done
    from readerlab.conduct.backup import back_up
    from readerlab.conduct.folders import is_writable
    from readerlab.conduct.protocol.toml_file import study_folder
    from readerlab.conduct.store.database import Store

    with Store(path := study_folder(folder)) as store:
        name = f"{path.resolve().name}-{store.clock():%Y%m%d-%H%M%S}.zip"
        target = Path(to).expanduser() if to else path.resolve().parent
        if not (to or is_writable(target)):
            target = Path.cwd()
        back_up(store, target := target / name if target.is_dir() else target)
    message = f"Written: {target}. It holds the images and the truth, so keep it private."
    return done("backup", path, message, file=str(target))


@step("study restore")
def restore(
    file: Annotated[
        Place,
        About("A backup, a file from a study's folder snapshots or discarded, or a study.sqlite."),
    ],
    folder: Annotated[Place, About("A folder that does not exist yet.")],
) -> "Result":
    """Unpack a backup as a new folder, and verify it. Every reader gets a new link."""
    from readerlab.commands.steps.support import done
    from readerlab.conduct import restoring
    from readerlab.conduct.store.trail import minute_of
    from readerlab.core.result import Note

    path = Path(folder).expanduser()
    made_at, problems = restoring.restore(Path(file).expanduser(), path)
    verdict = "with problems" if problems else "and its images and audit trail are intact"
    notes = [Note("problem", each, caution=True) for each in problems]
    since = (
        f"This is the study as it was at {minute_of(made_at)} UTC. If you have since withdrawn a "
        "reader, amended it or locked it, do so again."
    )
    conclusion = (
        f"The study was restored, {verdict}. No earlier link works: readerlab study serve shows "
        "the new ones, to give to the readers."
    )
    return done("restore", path, conclusion, notes=[*notes, Note("since", since, caution=True)])


@step("study display")
def display(
    folder: Folder,
    file: Annotated[Place, About("The columns level and luminance, as for readerlab display.")],
    *,
    name: Annotated[str, About("The display's name, which readers then choose when they start.")],
    ambient: Ambient = 0.0,
    report: ReportFile = None,
) -> "Result":
    """Check a display's photometer readings, and store the check with the readings made on it."""
    from readerlab.analysis.display.options import DisplayOptions
    from readerlab.analysis.display.run import run
    from readerlab.commands.steps.support import opened
    from readerlab.conduct import oversight
    from readerlab.ratings.options import ReadOptions

    with opened(folder) as store:
        result = run(file, ReadOptions(), DisplayOptions(ambient=ambient))
        oversight.record_display(store, name, result)
    return result
