"""A study's size, design and assumptions in words, for `power` and `simulate` alike."""

from readerlab.analysis.comparing.levels import spoken
from readerlab.core.phrases import counted, listed, when
from readerlab.planning.models.sampling_plan import SamplingPlan
from readerlab.planning.scenarios.scenario import Scenario

_ASSUMED = {
    "baseline": "a reference {title} of {}",
    "reader_sd": "a standard deviation (SD) between readers of {}",
    "effect_sd": "an SD of {} in the readers' own effects",
    "case_sd": "an SD between cases of {}",
    "case_effect_sd": "an SD of {} in the cases' own effects",
    "reader_correlation": "a correlation of {} between two readers' latent scores",
    "modality_correlation": "a correlation of {} between one reader's latent scores under the two "
    "modalities",
    "sd_ratio": "a ratio of {} between the SDs of diseased and non-diseased cases",
    "grades": "a scale of {} grades",
    "lesions_per_case": "{} lesions per diseased case",
    "false_marks": "a mean number of false marks per case of {}",
    "side_bias": "a side bias of {}",
    "doses": "doses of {}",
    "dose_odds": "an odds ratio of {} for a doubled dose",
}
_TAKEN_AS_ALIKE = "A few readers can seem that alike by chance, and the power is then too high."
_SD_RAISED = "The SD of the readers' effects was raised to one that so few could have missed."


def size(scenario: Scenario, plan: SamplingPlan) -> str:
    diseased = when(scenario.outcome.has_truth, f" ({plan.n_present * plan.n_sets:,} diseased)")
    return f"{counted(plan.readers, 'reader')} and {counted(plan.cases, 'case')}{diseased}"


def design_name(plan: SamplingPlan) -> str:
    return f"{when(not plan.same_cases, 'unpaired ')}{plan.design} design"


def source(scenario: Scenario) -> str:
    if (origin := scenario.origin) is None:
        return "stated assumptions"
    compare, reference = (spoken(origin.column, n) for n in (origin.compare, origin.reference))
    sizes = f"{counted(origin.n_readers, 'reader')} and {counted(origin.n_cases, 'case')}"
    if origin.n_clusters:
        sizes += (
            f" in {origin.n_clusters:,} clusters by {origin.cluster}, whose size the plan keeps"
        )
    return f"a pilot study of {compare} against {reference} with {sizes}"


def assumptions(scenario: Scenario) -> str:
    origin, unit = scenario.origin, scenario.outcome.sd_unit
    estimated, assumed = list[str](), list[str]()
    for name, text in _ASSUMED.items():
        value = scenario.assumed.get(name)
        if value is not None and not (name == "sd_ratio" and value in (1, "1")):
            is_typical = origin and origin.lacks_case_effects and name == "case_effect_sd"
            among = assumed if not origin or is_typical or name in scenario.stated else estimated
            among.append(text.format(_value(value), title=scenario.outcome.title))
    if_alike = _TAKEN_AS_ALIKE if origin and origin.is_textbook else _SD_RAISED
    sentences = [
        when(
            estimated,
            f"Variances were estimated from {source(scenario)}, with {listed(estimated, most=12)}.",
        ),
        when(origin and origin.seems_alike, if_alike),
        when(assumed, f"We assumed {listed(assumed, most=12)}."),
        when(unit, f"SDs are in {unit}."),
    ]
    return " ".join(filter(None, sentences))


def _value(value: object) -> str:
    if isinstance(value, str):
        return listed(value.split(","), most=12)
    if isinstance(value, list | tuple):
        return listed((f"{float(each):g}" for each in value), most=12)
    return f"{value:.3g}"
