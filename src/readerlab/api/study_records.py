"""Steps that show, export and safeguard what a study has stored."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from readerlab.errors import StudyError
from readerlab.options import Place
from readerlab.phrases import counted, listed

if TYPE_CHECKING:
    from readerlab.report.saving import Report


def status(folder: Place) -> Report:
    """Show each reader's progress, and no results.

    Parameters
    ----------
    folder
        The study.
    """
    from readerlab.api.study_support import opened
    from readerlab.conduct import summaries, versions
    from readerlab.report.saving import Report

    with opened(folder) as store:
        with store.transaction(writes=False) as db:
            plan = versions.plan_of(db)
        return Report.of(summaries.of_progress(store, plan, versions.problems(store)))


def export(folder: Place, *, to: Place | None = None) -> Report:
    """Write the ratings, every answer, the schedule, the deviations and the audit trail as CSV.

    Parameters
    ----------
    folder
        The study.
    to
        The folder to write in; else export within the study or, if that is read-only,
        STUDY-export in the current folder.
    """
    from readerlab.api.study_support import done, opened
    from readerlab.conduct import summaries, versions
    from readerlab.conduct.folders import is_writable
    from readerlab.conduct.records import export as files
    from readerlab.conduct.records.transcript import note_look, take
    from readerlab.result import Note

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


def backup(folder: Place, *, to: Place | None = None) -> Report:
    """Copy the whole study into one zip file. It is safe while readers are at work.

    Parameters
    ----------
    folder
        The study.
    to
        The new file; else one named by the time, beside the study or, if that place is
        read-only, in the current folder.
    """
    from readerlab.api.study_support import done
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


def restore(file: Place, folder: Place) -> Report:
    """Unpack a backup as a new folder, and verify it. Every reader gets a new link.

    Parameters
    ----------
    file
        A backup, a file from a study's folder snapshots or discarded, or a study.sqlite.
    folder
        A folder that does not exist yet.
    """
    from readerlab.api.study_support import done
    from readerlab.conduct import restoring
    from readerlab.conduct.store.trail import minute_of
    from readerlab.result import Note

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


def display(
    folder: Place, file: Place, *, name: str, ambient: float = 0.0, report: Place | None = None
) -> Report:
    """Check a display's photometer readings, and store the check with the readings made on it.

    Parameters
    ----------
    folder
        The study.
    file
        The columns level and luminance, as for readerlab display.
    name
        The display's name, which readers then choose when they start.
    ambient
        Reflected room light in cd/m², to add to each reading.
    report
        Write the check's report to this .html or .docx file.
    """
    from readerlab.api import psychophysics
    from readerlab.api.study_support import opened
    from readerlab.conduct import oversight

    with opened(folder) as store:
        result = psychophysics.display(file, ambient=ambient, report=report)
        oversight.record_display(store, name, result)
    return result
