"""Steps that make a study and try it out."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, get_args

from readerlab.api.running import reported
from readerlab.errors import AnalysisError, OptionError, ReaderlabError, StudyError
from readerlab.options import Names, Place, Template, split_names
from readerlab.phrases import listed, quoted, typed, when

if TYPE_CHECKING:
    from readerlab.report.saving import Report


def new(folder: Place, *, template: Template = "grading", seed: int | None = None) -> Report:
    """Make a study that runs as it is, on generated images.

    Parameters
    ----------
    folder
        A new folder.
    template
        The kind of study.
    seed
        For the images and every random order; else a random one.
    """
    from readerlab.api.study_support import done
    from readerlab.conduct.starters import create

    if template not in get_args(Template):
        raise OptionError(
            f"--template cannot be {quoted(template)}. Use {listed(get_args(Template), 'or')}."
        )
    if seed is not None and not 0 <= seed < 2**63:
        raise OptionError(f"--seed cannot be {seed}. Give a whole number from 0.")
    path, name = Path(folder).expanduser(), typed(str(folder))
    outline = create(path, template, seed).outline()
    steps = (
        f"Next, edit {path / 'protocol.toml'}, or:\n"
        f"  readerlab study preview {name}\n"
        + when((path / "images").exists(), f"  readerlab study import {name} YOUR_IMAGES\n")
        + f"  readerlab study rehearse {name} --report rehearsal.html\n"
        f"  readerlab study serve {name}"
    )
    return done("new", path, steps, outline)


def import_images(
    folder: Place,
    source: Place,
    *,
    case: str | None = None,
    condition: str | None = None,
    view: str | None = None,
    factors: Names | None = None,
    map: Place | None = None,
    volume: int | None = None,
) -> Report:
    """Copy DICOM, NIfTI, PNG, TIFF, JPEG or .npy images into the study.

    Parameters
    ----------
    folder
        The study.
    source
        A folder of images, nested in any way, or one file.
    case
        A rule: text with DICOM keywords or {folder}, {folder1}, {name}, {name1} and so on in
        braces. Else {PatientID}.
    condition
        Likewise, such as "{KVP} kV". Else {SeriesDescription}.
    view
        Likewise, where a case has several images side by side. Else laterality and view position.
    factors
        Further columns for the analysis, such as "mAs={Exposure},kernel={ConvolutionKernel}".
    map
        Instead of rules, a table with the columns series (or path), case and condition.
    volume
        Which volume of 4D NIfTI files, from 1.
    """
    from readerlab.api.study_support import progress_bar
    from readerlab.conduct import summaries, versions
    from readerlab.conduct.folders import alone_in
    from readerlab.conduct.images import importing, library
    from readerlab.conduct.images.mapping import Rules
    from readerlab.conduct.loading import redraw_contact_sheet
    from readerlab.conduct.protocol.toml_file import parse, read_text, study_folder
    from readerlab.conduct.protocol.trial_study import TrialProtocol
    from readerlab.conduct.store.database import Store
    from readerlab.report.saving import Report

    path, rules = study_folder(folder), Rules.of(case, condition, view, split_names(factors))
    if isinstance(parse(read_text(path), []), TrialProtocol):
        raise StudyError(
            f"{folder} generates its images. For your own, see patches in its protocol."
        )
    if map and (case or condition or view or factors):
        raise OptionError("--map says everything itself, and takes no rules beside it.")
    with Store(path) as store:
        store.require_writable()
        if versions.has_begun(store) and not any(each.series for each in library.read_index(path)):
            raise StudyError(
                f"{folder} has readings of its phantom images. {versions.IF_A_TRY_OUT}"
            )
        with alone_in(path, "import", f"Another import into {folder} is running. Let it finish."):
            imported = importing.import_images(
                path,
                Path(source).expanduser(),
                Path(map).expanduser() if map else rules,
                volume=volume,
                is_frozen=lambda: versions.has_begun(store),
                progress=progress_bar,
            )
    return Report.of(summaries.of_import(path, imported, redraw_contact_sheet(path)))


def check(folder: Place, *, trail_hash: str | None = None) -> Report:
    """Name every problem in the protocol, lists, images, planned analysis and audit trail.

    Parameters
    ----------
    folder
        The study.
    trail_hash
        A hash from an earlier status, export or report, which the audit trail must still hold.
    """
    from readerlab.conduct import summaries, versions
    from readerlab.conduct.damage import damage
    from readerlab.conduct.loading import load, problems_text, redraw_contact_sheet
    from readerlab.conduct.plan import ImagePlan
    from readerlab.conduct.protocol.toml_file import study_folder
    from readerlab.conduct.store.database import Store
    from readerlab.planning.dry_run import try_analysis
    from readerlab.report.saving import Report
    from readerlab.result import Note

    draft = load(path := study_folder(folder))
    with Store(path) as store:
        problems = [*versions.problems(store, draft), *damage(store, trail_hash)]
    if not store.is_read_only:
        redraw_contact_sheet(path)
    doubts = []
    try:
        if isinstance(draft.plan, ImagePlan) and not draft.problems:
            try_analysis(path, draft.plan)
    except AnalysisError as error:  # real answers may not meet it
        doubts.append(
            Note("analysis", f"On simulated answers, the planned analysis stopped: {error}", True)
        )
    except ReaderlabError as error:
        problems.append(
            f"The planned analysis, under [analysis] in the protocol, cannot run: {error}"
        )
    if problems:
        raise StudyError(problems_text(problems))
    return Report.of(summaries.of_plan(path, draft.sound(), doubts))


def amend(folder: Place, *, reason: str) -> Report:
    """Record changes to the protocol, lists or images that were made after reading began.

    Parameters
    ----------
    folder
        The study.
    reason
        Why, for the audit trail.
    """
    from readerlab.api.study_support import done, opened
    from readerlab.conduct import versions

    with opened(folder) as store:
        changes = versions.amend(store, reason)
    return done("amend", store.folder, f"Recorded as an amendment: {listed(changes)}.")


def discard_answers(folder: Place, *, reason: str, count: int | None = None) -> Report:
    """Put aside all answers so far as a try-out, so that the study can change and start anew.

    Parameters
    ----------
    folder
        The study.
    reason
        Why, for the audit trail and the report.
    count
        How many answers there are, to confirm. Without it you are told whose they are, and
        nothing is discarded.
    """
    from readerlab.api.study_support import done, opened
    from readerlab.conduct import discarding
    from readerlab.result import Note

    with opened(folder) as store:
        kept, withdrawn = discarding.discard_answers(store, reason, count)
    notes = [Note("kept", f"The answers are kept in {kept}, which readerlab study restore takes.")]
    if withdrawn:
        message = (
            f"The withdrawal of {listed(withdrawn)} still holds. To have them read after all, use "
            "readerlab study add-reader with another name and --replaces."
        )
        notes.append(Note("withdrawn", message, caution=True))
    conclusion = (
        "The answers were discarded, and the study can be changed again until its next answer. "
        "Readers start from the beginning, with the links that they have."
    )
    return done("discard-answers", store.folder, conclusion, notes=notes, file=str(kept))


def preview(folder: Place, *, port: int = 0) -> None:
    """Read the study as its first reader would, saving nothing.

    Parameters
    ----------
    folder
        The study.
    port
        Else any that is free.
    """
    from readerlab.conduct.protocol.toml_file import study_folder
    from readerlab.conduct.scratch import scratch_copy
    from readerlab.server.hosting import stopped_by_signals
    from readerlab.server.sites import preview_site

    with stopped_by_signals(), scratch_copy(study_folder(folder)) as store:
        preview_site(store, port).run()


def rehearse(folder: Place, *, seed: int = 0, report: Place | None = None) -> Report:
    """Send simulated readers through the server, on a scratch copy, and analyse their answers.

    Parameters
    ----------
    folder
        The study.
    seed
        For the simulated answers.
    report
        Write the report to this .html or .docx file.
    """
    from readerlab.api.study_support import progress_bar
    from readerlab.conduct.protocol.toml_file import study_folder
    from readerlab.server.rehearsal import rehearsal

    if seed < 0:
        raise OptionError(f"--seed cannot be {seed}. Give a whole number from 0.")
    return reported(lambda: rehearsal(study_folder(folder), seed, progress_bar), report, None)


def demo(*, port: int = 0) -> None:
    """Read a small simulated study in your browser, and see its report. Nothing is kept.

    Parameters
    ----------
    port
        Else any that is free.
    """
    from tempfile import TemporaryDirectory

    from readerlab.api.study_support import opened
    from readerlab.server.demo import create_demo, demo_site
    from readerlab.server.hosting import stopped_by_signals
    from readerlab.server.sites import invite

    with stopped_by_signals(), TemporaryDirectory() as scratch:
        create_demo(folder := Path(scratch, "demo"))
        with opened(folder) as store:
            host, link = demo_site(store, port)
            invite(link)
            host.run()
