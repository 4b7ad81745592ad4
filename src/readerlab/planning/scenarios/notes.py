"""What a scenario takes for granted that the user did not ask for."""

from collections.abc import Iterator

from readerlab.analysis.common.clusters import few_cluster_notes
from readerlab.core.mentions import mention
from readerlab.core.phrases import listed
from readerlab.core.result import Note
from readerlab.planning.scenarios.scenario import Origin, Scenario


def scenario_notes(scenario: Scenario) -> Iterator[Note]:
    typical = {n: v for n, v in scenario.assumed.items() if n not in scenario.stated}
    if scenario.origin:
        yield from pilot_notes(scenario.origin)
    elif left := [mention(name, value) for name, value in typical.items() if value is not None]:
        yield Note(
            "typical_values",
            f"Typical values were assumed for {listed(left, most=12)}. Your readers and cases may "
            "differ: state your own, or give a pilot's ratings.",
            caution="effect_sd" in typical,
        )


def pilot_notes(origin: Origin) -> Iterator[Note]:
    yield from origin.notes
    if origin.has_other_levels:
        yield Note(
            "compared",
            f"The plan is for {origin.compare} against {origin.reference}. Choose others with "
            f"{mention('reference')} and {mention('compare')}.",
        )
    if origin.lacks_case_effects:
        yield Note(
            "typical_values",
            "The pilot does not show how the effect varies between cases, so a typical "
            f"{mention('case_effect_sd')} was assumed.",
            caution=True,
        )
    if origin.has_other_factors:
        yield Note(
            "one_factor",
            "The plan is for a study of these two conditions alone. The pilot's other factors "
            "would add readings, and some power.",
        )
    if origin.seems_alike and origin.is_textbook:
        yield Note(
            "readers_alike",
            "The pilot's readers differed in their effect by no more than chance, and this formula "
            "takes them to be alike. A few readers often seem so by luck, and the power is then "
            f"too high. Leave out {mention('method')}, or give an {mention('effect_sd')}.",
            caution=True,
        )
    elif origin.seems_alike:
        yield Note(
            "effect_sd_raised",
            "The pilot's readers differed in their effect by hardly more than chance, or less, but "
            "so few cannot show that all are alike. The plan allows for an SD that the pilot could "
            f"easily have missed. Give {mention('effect_sd')} for another.",
        )
    if origin.n_clusters:
        yield from few_cluster_notes(origin.n_clusters, not origin.is_textbook)
    elif origin.cluster:
        yield Note(
            "planned_clusters",
            "The pilot's cases came in clusters, such as patients, but the plan is for one case "
            "from each. Several from one give less power.",
            caution=True,
        )
