"""The `power` command from options to result."""

from typing import Any

from readerlab.analysis.common.assemble import Writer
from readerlab.core.result import Result
from readerlab.numerics.workers import Progress
from readerlab.planning.analysed.pilots import open_scenario
from readerlab.planning.methods import METHODS
from readerlab.planning.options import PowerOptions
from readerlab.planning.power import notes, sections, tables, words
from readerlab.planning.power.findings import find
from readerlab.ratings.options import ReadOptions
from readerlab.ratings.sources import Source

_WRITER = Writer(
    tables.tables, words.conclusion, words.methods, lambda f, _: notes.notes(f), sections.sections
)


def run_power(
    source: Source | None, reading: ReadOptions, options: PowerOptions, progress: Progress | None
) -> Result:
    scenario, ratings = open_scenario(source, options, reading, METHODS[options.method])
    found = find(scenario, options, progress)
    pilot: dict[str, Any] = {"source": "Stated assumptions"}
    if ratings is not None:
        lesions = ratings.sheet.lesions
        pilot = {**vars(ratings.options), **ratings.roles, "source": ratings.source_name}
        pilot |= {"sha256": ratings.checksum, "lesions": lesions.name if lesions else None}
    settings = {
        **vars(found.options),
        **pilot,
        **scenario.assumed,
        "outcome": scenario.outcome.name,
        "prevalence": scenario.prevalence if scenario.outcome.has_truth else None,
        "sought": found.sought.value,
        "chosen": found.chosen.plan.for_protocol() if found.chosen else None,
    }
    return _WRITER.result("power", "Sample size and power", found, settings)
