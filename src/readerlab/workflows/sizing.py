"""Write the design that a power calculation chose into a study's protocol."""

import re
from collections.abc import Mapping
from itertools import count, islice
from pathlib import Path
from typing import Any

import tomlkit

from readerlab.analysis.detection.metrics import METRICS
from readerlab.analysis.options import AnalysisOptions
from readerlab.conduct.plans import toml_file, versions
from readerlab.conduct.plans.loading import problems_text
from readerlab.conduct.plans.plan import StudyPlan
from readerlab.conduct.store.database import Store
from readerlab.conduct.store.folders import study_folder
from readerlab.core.errors import StudyError
from readerlab.core.mentions import in_terminal, worded
from readerlab.core.options import Place
from readerlab.core.phrases import counted, listed, when
from readerlab.core.result import Note, Result
from readerlab.planning.methods import METHODS
from readerlab.planning.options import DESIGNS
from readerlab.planning.outcomes import AUC, OUTCOMES

_CITATION = re.compile(r" \[[\d, ]+\]")  # its numbers belong to another report
_AT_A_POINT = {name for name, metric in METRICS.items() if metric.is_a_point}
_OF_DESIGNS = [design.setting for design in DESIGNS.values() if design.setting]


def _plan(folder: Path) -> StudyPlan:
    if (plan := toml_file.parse(toml_file.read_text(folder), problems := list[str]())) is None:
        raise StudyError(problems_text(problems))
    if plan.generates_images:
        raise StudyError(f"{folder} is a psychophysics study, which is sized by its trials.")
    return plan


def require_open(study: Place) -> Path:
    folder = study_folder(study)
    _plan(folder)
    with Store(folder) as store:
        store.require_writable()
        with store.transaction(writes=False) as db:
            if versions.is_frozen(db):
                refusal = f"Reading has begun in {study}, so its design cannot change."
                raise StudyError(f"{refusal} {versions.if_a_try_out(db)}".strip())
    return folder


def _analysis(folder: Path, settings: Mapping[str, Any]) -> dict[str, Any]:
    """The options of the analysis that the power was found for; None where the default is it."""
    plan, outcome = _plan(folder), settings["outcome"]
    if refusal := plan.why_not_sized(folder, outcome, settings["chosen"]["same_cases"]):
        raise StudyError(refusal)
    analysis = {"level": None if settings["level"] == AnalysisOptions.level else settings["level"]}
    if not plan.has_truth:
        analysis["fixed"] = "readers" if settings["fixed"] == "readers" else None
        is_vgc = plan.command == "vgc"  # which has no odds ratio to hold a margin to
        command = {"command": "vgr"} if settings["margin"] and is_vgc else {}
        return analysis | command | {"margin": settings["margin"]}
    analysis |= {"cluster": settings["cluster"]} if settings["cluster"] else {}
    metric = settings["metric"] or (outcome != AUC.name and OUTCOMES[outcome].metric)
    own = {"metric": metric or None}
    own |= {name: settings[name] for name in ("threshold", "sensitivity", "specificity")}
    analysis["symmetric"] = settings.get("symmetric")
    sized_by = METHODS[settings["method"]]
    method = sized_by.rule.name if sized_by.rule and sized_by.is_textbook else None
    analysis |= {"margin": settings["margin"], "fixed": settings["fixed"], "method": method}
    # The metric that was planned for replaces another, but an AUC may stand in for any area.
    earlier = plan.protocol.analysis.options.get("metric")
    is_other = own["metric"] != earlier and bool(own["metric"] or earlier in _AT_A_POINT)
    return analysis | {name: value for name, value in own.items() if value or is_other}


def adopt(folder: Path, sized: Result) -> Result:
    """Readers are added until there are enough; none is removed, as a name may be a person's."""
    if (chosen := sized.settings["chosen"]) is None:
        message = f"No plan was chosen, so the protocol of {folder} was left as it is."
        return sized.changed(notes=(Note("protocol", message, caution=True), *sized.notes))
    analysis, spare = _analysis(folder, sized.settings), list[str]()

    def change(document: Any) -> None:
        names = [str(name) for name in document["readers"]]
        spare.extend(names[chosen["readers"] :])
        codes = (f"R{number}" for number in count(1) if f"R{number}" not in names)
        document["readers"].extend(islice(codes, max(chosen["readers"] - len(names), 0)))
        design = {name: chosen[name] for name in ("cases", "same_cases", *_OF_DESIGNS)}
        design = {name: value for name, value in design.items() if value is not None}
        for section, stale in (("design", _OF_DESIGNS), ("analysis", analysis)):
            for name in stale:
                document.setdefault(section, {}).pop(name, None)
        document["analysis"].update({name: value for name, value in analysis.items() if value})
        document["design"].update({"kind": chosen["design"], **design})
        paragraph = _CITATION.sub("", worded(sized.methods, in_terminal))
        document["sample_size"] = tomlkit.string(paragraph, multiline=True)

    toml_file.edit(folder, change)
    message = (
        f"The protocol of {folder} now has a {chosen['design']} design for "
        f"{counted(chosen['readers'], 'reader')} and {counted(chosen['cases'], 'test case')}, and "
        "the sample-size "
        f"paragraph.{when(spare, f' It also lists {listed(spare)}, whom you may remove.')}"
    )
    return sized.changed(notes=(*sized.notes, Note("protocol", message)))
