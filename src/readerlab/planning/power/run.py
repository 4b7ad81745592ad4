"""The `power` command from options to result."""

from functools import cache
from typing import Any

from readerlab.analysis.common.references import number_citations
from readerlab.core.result import Result, cautions_first
from readerlab.core.version import __version__
from readerlab.numerics.workers import Progress
from readerlab.planning.analysed.pilots import open_scenario
from readerlab.planning.methods import METHODS
from readerlab.planning.options import PowerOptions
from readerlab.planning.power import notes, sections, tables, words
from readerlab.planning.power.findings import find
from readerlab.ratings.options import ReadOptions
from readerlab.ratings.sources import Source


def run_power(
    source: Source | None, reading: ReadOptions, options: PowerOptions, progress: Progress | None
) -> Result:
    scenario, ratings = open_scenario(source, options, reading, METHODS[options.method])
    found = find(scenario, options, progress)
    own_tables = cache(lambda: tables.tables(found))
    cited = cache(lambda: number_citations(words.methods(found)))
    pilot: dict[str, Any] = {"source": "Stated assumptions"}
    if ratings is not None:
        lesions = ratings.sheet.lesions
        pilot = {**vars(ratings.options), **ratings.roles, "source": ratings.source_name}
        pilot |= {"sha256": ratings.checksum, "lesions": lesions.name if lesions else None}
    return Result(
        analysis="power",
        title="Sample size and power",
        conclusion=lambda: words.conclusion(found),
        tables=own_tables,
        notes=lambda: cautions_first(notes.notes(found)),
        settings={
            **vars(found.options),
            **pilot,
            **scenario.assumed,
            "outcome": scenario.outcome.name,
            "prevalence": scenario.prevalence if scenario.outcome.has_truth else None,
            "sought": found.sought.value,
            "chosen": found.chosen.plan.for_protocol() if found.chosen else None,
            "version": __version__,
        },
        sections=lambda: tuple(sections.sections(found, own_tables())),
        methods=lambda: cited()[0],
        references=lambda: cited()[1],
    )
