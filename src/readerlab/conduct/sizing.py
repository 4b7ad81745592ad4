"""Write the design that a power calculation chose into a study's protocol."""

import re
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from typing import Any

import tomlkit

from readerlab.conduct import versions
from readerlab.conduct.protocol import toml_file
from readerlab.conduct.protocol.trial_study import TrialProtocol
from readerlab.conduct.store.database import Store
from readerlab.errors import StudyError
from readerlab.options import Place
from readerlab.phrases import counted, listed, when
from readerlab.result import Note, Result

_CITATION = re.compile(r" \[[\d, ]+\]")  # its numbers belong to another report


def require_open(study: Place) -> Path:
    folder = toml_file.study_folder(study)
    if isinstance(toml_file.parse(toml_file.read_text(folder), []), TrialProtocol):
        raise StudyError(f"{study} is a psychophysics study, which is sized by its trials.")
    with Store(folder) as store, store.transaction(writes=False) as db:
        if versions.is_frozen(db):
            raise StudyError(f"Reading has begun in {study}, so its design cannot change.")
    return folder


def adopt(folder: Path, sized: Result) -> Result:
    """Readers are added until there are enough; none is removed, as a name may be a person's."""
    if (chosen := sized.settings["chosen"]) is None:
        message = f"No plan was chosen, so the protocol of {folder} was left as it is."
        return replace(sized, notes=(Note("protocol", message, caution=True), *sized.notes))
    spare: list[str] = []

    def change(document: Any) -> None:
        names = [str(name) for name in document["readers"]]
        spare.extend(names[chosen["readers"] :])
        codes = (f"R{number}" for number in count(1) if f"R{number}" not in names)
        document["readers"].extend(islice(codes, max(chosen["readers"] - len(names), 0)))
        own = {"split-plot": ["groups"], "hybrid": ["readers_per_case"]}.get(chosen["design"], [])
        design = {name: chosen[name] for name in ("cases", "same_cases", *own)}
        document.setdefault("design", {}).update({"kind": chosen["design"], **design})
        document["sample_size"] = tomlkit.string(_CITATION.sub("", sized.methods), multiline=True)

    toml_file.edit(folder, change)
    message = (
        f"The protocol of {folder} now has a {chosen['design']} design for "
        f"{counted(chosen['readers'], 'reader')} and {counted(chosen['cases'], 'test case')}, and "
        "the sample-size "
        f"paragraph.{when(spare, f' It also lists {listed(spare)}, whom you may remove.')}"
    )
    return replace(sized, notes=(*sized.notes, Note("protocol", message)))
