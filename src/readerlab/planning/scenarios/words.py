"""A study's size, design and assumptions in words, for `power` and `simulate` alike."""

from readerlab.core.phrases import counted, listed, when
from readerlab.planning.models.sampling_plan import SamplingPlan
from readerlab.planning.scenarios.luck import SD_RAISED, TAKEN_AS_ALIKE
from readerlab.planning.scenarios.scenario import GradingScenario, Scenario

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
_OF_NOTES = {
    TAKEN_AS_ALIKE: "A few readers can seem that alike by chance, and the power is then too high.",
    SD_RAISED: "The SD of the readers' effects was raised to one that so few could have missed.",
}


def size(scenario: Scenario, plan: SamplingPlan) -> str:
    diseased = when(scenario.outcome.has_truth, f" ({plan.n_present * plan.n_sets:,} diseased)")
    return f"{counted(plan.readers, 'reader')} and {counted(plan.cases, 'case')}{diseased}"


def design_name(plan: SamplingPlan) -> str:
    return f"{when(not plan.same_cases, 'unpaired ')}{plan.design} design"


def assumptions(scenario: Scenario) -> str:
    estimated, assumed = list[str](), list[str]()
    for name, text in _ASSUMED.items():
        value = scenario.assumed.get(name)
        if value is not None and not (name == "sd_ratio" and value in (1, "1")):
            among = estimated if scenario.origin and name not in scenario.stated else assumed
            among.append(text.format(_value(value), title=scenario.outcome.title))
    sentences = [
        when(
            estimated,
            f"Variances were estimated from {scenario.origin}, with {listed(estimated, most=12)}.",
        ),
        *(sentence for note, sentence in _OF_NOTES.items() if note in scenario.notes),
        when(assumed, f"We assumed {listed(assumed, most=12)}."),
        when(isinstance(scenario, GradingScenario), "SDs are in log odds."),
    ]
    return " ".join(filter(None, sentences))


def _value(value: object) -> str:
    if isinstance(value, str):
        return listed(value.split(","), most=12)
    if isinstance(value, list | tuple):
        return listed((f"{float(each):g}" for each in value), most=12)
    return f"{value:.3g}"
