"""From a study's files to its plan, with every problem named at once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from readerlab.conduct.cautions import cautions
from readerlab.conduct.checks import MAX_READINGS, misfits
from readerlab.conduct.images import contact_sheet, library
from readerlab.conduct.plan import ImagePlan
from readerlab.conduct.protocol import toml_file
from readerlab.conduct.protocol.aid import AID, read_aid
from readerlab.conduct.protocol.cases import CASES, LESIONS, read_cases, read_lesions
from readerlab.conduct.protocol.image_study import ImageProtocol
from readerlab.conduct.protocol.rows import encoding_cautions
from readerlab.conduct.protocol.trial_study import TrialProtocol
from readerlab.conduct.trials.apparatus import Apparatus, checksums
from readerlab.conduct.trials.plan import TrialPlan
from readerlab.conduct.trials.schedule import n_trials
from readerlab.core.errors import OptionError, RatingsError, StudyError
from readerlab.core.options import ANALYSES, declared
from readerlab.core.phrases import counted, listed, when
from readerlab.core.result import Note

Plan = ImagePlan | TrialPlan
Content = TypeVar("Content")
PLAN_FILES = (toml_file.NAME, CASES, LESIONS, AID, library.INDEX)
_MOST_SHOWN = 60


@dataclass(frozen=True)
class Draft:
    """The files as they stand. A protocol or list that cannot be read leaves no plan."""

    text: str
    plan: Plan | None
    problems: list[str]

    def sound(self) -> Plan:
        if self.problems or self.plan is None:
            raise StudyError(problems_text(self.problems))
        return self.plan


def at_most(plan: Plan) -> str:
    """To stand before a number of readings to come, which a staircase may not need."""
    return when(plan.is_adaptive, "at most ")


def problems_text(problems: list[str]) -> str:
    lines = [f"{number}. {problem}" for number, problem in enumerate(problems[:_MOST_SHOWN], 1)]
    more = [f"The first {_MOST_SHOWN} are shown."] * (len(problems) > _MOST_SHOWN)
    return "\n".join([f"The study has {counted(len(problems), 'problem')}.", *lines, *more])


def load(folder: Path) -> Draft:
    text, problems = toml_file.read_text(folder), list[str]()
    protocol = toml_file.parse(text, problems)
    plan: Plan | None
    if isinstance(protocol, TrialProtocol):
        plan = _trial_plan(folder, protocol, problems)
    else:
        plan = _image_plan(folder, protocol, problems)
    if plan:
        problems += (f"{toml_file.NAME}, analysis: {each}" for each in _analysis_problems(plan))
    return Draft(text, plan, problems)


def _trial_plan(folder: Path, protocol: TrialProtocol, problems: list[str]) -> TrialPlan:
    plan = TrialPlan(protocol=protocol, files=checksums(folder, protocol, problems))
    if not problems:
        problems += Apparatus(folder, plan).problems()
        if len(protocol.readers) * n_trials(plan) > MAX_READINGS:
            problems.append(f"The study has more than the limit of {MAX_READINGS:,} trials.")
    return plan


def _image_plan(
    folder: Path, protocol: ImageProtocol | None, problems: list[str]
) -> ImagePlan | None:
    def read(name: str, reader: Callable[[Path, list[str]], Content]) -> Content | None:
        try:
            return reader(folder, problems) if (folder / name).exists() else None
        except RatingsError as error:
            problems.append(str(error))
            return None

    cases, lesions, aid = read(CASES, read_cases), read(LESIONS, read_lesions), read(AID, read_aid)
    if protocol is None or (cases is None and (folder / CASES).exists()):
        return None
    images = library.read_index(folder)
    plan = ImagePlan(
        protocol=protocol, cases=cases or {}, images=images, lesions=lesions or (), aid=aid or ()
    )
    problems += misfits(plan)
    if lost := [str(each) for each in plan.used_images if not library.is_present(folder, each)]:
        problems.append(f"The image file of {listed(lost, most=3)} is gone. Import it again.")
    return plan


def last_edits(folder: Path) -> list[int | None]:
    paths = [folder / name for name in PLAN_FILES]
    return [path.stat().st_mtime_ns if path.exists() else None for path in paths]


def cautions_on(folder: Path, plan: Plan) -> Iterator[Note]:
    if not isinstance(plan, ImagePlan):
        yield from Apparatus(folder, plan).notes()
        return
    for name in (CASES, LESIONS, AID):
        yield from encoding_cautions(folder / name)
    yield from cautions(plan)


def redraw_contact_sheet(folder: Path) -> Path:
    protocol = toml_file.parse(toml_file.read_text(folder), [])
    masks = protocol.masks if isinstance(protocol, ImageProtocol) else ()
    if images := library.read_index(folder):
        contact_sheet.write_contact_sheet(folder, images, masks)
    return folder / contact_sheet.NAME


def _analysis_problems(plan: Plan) -> Iterator[str]:
    kind, given = ANALYSES[plan.command], plan.protocol.analysis.options
    if unknown := sorted(set(given) - set(declared(kind)) - {"recode"}):
        yield f"{plan.command} has no option {listed(unknown, 'or')}."
    try:
        kind.of(given)
    except OptionError as error:
        yield error.message
    yield from plan.analysis_misfits()
