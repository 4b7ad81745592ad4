"""Steps that make a study and try it out."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from readerlab.commands.declaring import ReportFile, step
from readerlab.commands.steps.options import Folder, Port, Reason
from readerlab.core.errors import AnalysisError, OptionError, ReaderlabError, StudyError
from readerlab.core.kinds import Template
from readerlab.core.options import About, Names, Place, split_names
from readerlab.core.phrases import listed, typed, when

if TYPE_CHECKING:
    from readerlab.core.result import Result


@step("study new")
def new(
    folder: Annotated[Place, About("A new folder.")],
    *,
    template: Annotated[Template, About("The kind of study.")] = "grading",
    seed: Annotated[
        int | None,
        About(
            "For the images and every random order; else a random one.",
            within=(0, 2**63 - 1),
            advice="Give a whole number from 0.",
        ),
    ] = None,
) -> "Result":
    """Make a study that runs as it is, on generated images."""
    from readerlab.commands.steps.support import done
    from readerlab.conduct.starters import create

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


@step("study import")
def import_images(
    folder: Folder,
    source: Annotated[Place, About("A folder of images, nested in any way, or one file.")],
    *,
    case: Annotated[
        str | None,
        About(
            "A rule: text with DICOM keywords or {folder}, {folder1}, {name}, {name1} and so "
            "on in braces. Else {PatientID}."
        ),
    ] = None,
    condition: Annotated[
        str | None, About('Likewise, such as "{KVP} kV". Else {SeriesDescription}.')
    ] = None,
    view: Annotated[
        str | None,
        About(
            "Likewise, where a case has several images side by side. Else laterality and view "
            "position."
        ),
    ] = None,
    factors: Annotated[
        Names | None,
        About(
            'Further columns for the analysis, such as "mAs={Exposure},kernel={ConvolutionKernel}".'
        ),
    ] = None,
    map: Annotated[
        Place | None,
        About("Instead of rules, a table with the columns series (or path), case and condition."),
    ] = None,
    volume: Annotated[int | None, About("Which volume of 4D NIfTI files, from 1.")] = None,
) -> "Result":
    """Copy DICOM, NIfTI, PNG, TIFF, JPEG or .npy images into the study."""
    from readerlab.commands.steps.support import progress_bar
    from readerlab.conduct import summaries, versions
    from readerlab.conduct.folders import alone_in
    from readerlab.conduct.images import importing, library
    from readerlab.conduct.images.mapping import Rules
    from readerlab.conduct.loading import redraw_contact_sheet
    from readerlab.conduct.protocol.toml_file import parse, read_text, study_folder
    from readerlab.conduct.protocol.trial_study import TrialProtocol
    from readerlab.conduct.store.database import Store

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
    return summaries.of_import(path, imported, redraw_contact_sheet(path))


@step("study check")
def check(
    folder: Folder,
    *,
    trail_hash: Annotated[
        str | None,
        About(
            "A hash from an earlier status, export or report, which the audit trail must "
            "still hold."
        ),
    ] = None,
) -> "Result":
    """Name every problem in the protocol, lists, images, planned analysis and audit trail."""
    from readerlab.conduct import summaries, versions
    from readerlab.conduct.damage import damage
    from readerlab.conduct.loading import load, problems_text, redraw_contact_sheet
    from readerlab.conduct.plan import ImagePlan
    from readerlab.conduct.protocol.toml_file import study_folder
    from readerlab.conduct.store.database import Store
    from readerlab.core.result import Note
    from readerlab.workflows.dry_run import try_analysis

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
    return summaries.of_plan(path, draft.sound(), doubts)


@step("study amend")
def amend(folder: Folder, *, reason: Reason) -> "Result":
    """Record changes to the protocol, lists or images that were made after reading began."""
    from readerlab.commands.steps.support import done, opened
    from readerlab.conduct import versions

    with opened(folder) as store:
        changes = versions.amend(store, reason)
    return done("amend", store.folder, f"Recorded as an amendment: {listed(changes)}.")


@step("study discard-answers")
def discard_answers(
    folder: Folder,
    *,
    reason: Annotated[str, About("Why, for the audit trail and the report.")],
    count: Annotated[
        int | None,
        About(
            "How many answers there are, to confirm. Without it you are told whose they are, "
            "and nothing is discarded."
        ),
    ] = None,
) -> "Result":
    """Put aside all answers so far as a try-out, so that the study can change and start anew."""
    from readerlab.commands.steps.support import done, opened
    from readerlab.conduct import discarding
    from readerlab.core.result import Note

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


@step("study preview")
def preview(folder: Folder, *, port: Port = 0) -> None:
    """Read the study as its first reader would, saving nothing."""
    from readerlab.conduct.protocol.toml_file import study_folder
    from readerlab.conduct.scratch import scratch_copy
    from readerlab.server.hosting import stopped_by_signals
    from readerlab.server.sites import preview_site

    with stopped_by_signals(), scratch_copy(study_folder(folder)) as store:
        preview_site(store, port).run()


@step("study rehearse")
def rehearse(
    folder: Folder,
    *,
    seed: Annotated[
        int,
        About(
            "For the simulated answers.",
            within=(0, 2**63 - 1),
            advice="Give a whole number from 0.",
        ),
    ] = 0,
    report: ReportFile = None,
) -> "Result":
    """Send simulated readers through the server, on a scratch copy, and analyse their answers."""
    from readerlab.commands.steps.support import progress_bar
    from readerlab.conduct.protocol.toml_file import study_folder
    from readerlab.workflows.rehearsal import rehearsal

    return rehearsal(study_folder(folder), seed, progress_bar)


@step("demo")
def demo(*, port: Port = 0) -> None:
    """Read a small simulated study in your browser, and see its report. Nothing is kept."""
    from tempfile import TemporaryDirectory

    from readerlab.commands.steps.support import opened
    from readerlab.server.hosting import stopped_by_signals
    from readerlab.server.sites import invite
    from readerlab.workflows.demo import create_demo, demo_site

    with stopped_by_signals(), TemporaryDirectory() as scratch:
        create_demo(folder := Path(scratch, "demo"))
        with opened(folder) as store:
            host, link = demo_site(store, port)
            invite(link)
            host.run()
