"""A grading scenario from the mixed model of a pilot."""

from dataclasses import replace
from itertools import product

import numpy as np

from readerlab.analysis.common.clusters import by_patient
from readerlab.analysis.comparing.comparisons import spoken
from readerlab.analysis.vgr import effects
from readerlab.analysis.vgr.models import MixedModel, ReaderCaseModel
from readerlab.analysis.vgr.options import GradingOptions
from readerlab.analysis.vgr.run import prepare
from readerlab.analysis.vgr.selection import select
from readerlab.analysis.vgr.variables import Variable
from readerlab.core.errors import AnalysisError, OptionError
from readerlab.core.phrases import counted, listed, quoted
from readerlab.core.result import Note
from readerlab.numerics.arrays import FloatArray
from readerlab.planning.models.grading import Spread
from readerlab.planning.models.grading_model import GradingModel
from readerlab.planning.options import SimulateOptions
from readerlab.planning.scenarios.assumptions import MAX_DOSES, dose_levels, refuse_given
from readerlab.planning.scenarios.pilot_levels import Luck, ReaderScatter, compared_level
from readerlab.planning.scenarios.scenario import TITLES, GradingScenario, Scenario
from readerlab.planning.scenarios.typical import TYPICAL
from readerlab.ratings.layouts.pairs import recognise_layout
from readerlab.ratings.sheets.cells import cell_text
from readerlab.ratings.table import Ratings

_LIMITS = {"lower": 0.1, "upper": 0.9}


def grading_scenario(ratings: Ratings, options: SimulateOptions) -> Scenario:
    names = ("formula", "dose", "positive", "reference", "direction")
    asked = GradingOptions(**{name: getattr(options, name) for name in names})
    study = prepare(recognise_layout(_one_criterion(ratings, options.criterion)), asked)
    outcome = "pairs" if study.is_pairs else "dose" if options.dose else "grading"
    if options.outcome not in {None, outcome} or (study.is_pairs and options.dose):
        raise OptionError(
            f"This pilot is one of --outcome {outcome}. A dose reduction is planned from single "
            "images, with --dose and the column of doses."
        )
    if outcome != "dose":
        refuse_given(options, ["doses"], "without --dose")
    n_readers, n_cases = (len(study.ratings.role(role).categories) for role in ("reader", "case"))
    if not study.factors or n_readers < 2:
        raise AnalysisError("A pilot needs two readers or more, and two conditions to compare.")
    factor = _named_factor(study.factors, options)
    level, notes = compared_level(factor.levels, factor.reference, options.compare)
    default = select(ReaderCaseModel(study)).model
    study = default.study
    contrast = next(each for each in effects.pairs(study, factor) if each.level == level).contrast
    # The default model holds large SDs back, which is right for a test and too hopeful for a plan.
    free = MixedModel(study)
    sds = dict(zip((t.name for t in free.terms), np.abs(free.mixed.loadings).tolist(), strict=True))
    reader, case = (study.ratings.roles[role] for role in ("reader", "case"))
    if contrast is None or default.is_unbounded(contrast) or f"{reader}:{factor.name}" not in sds:
        raise AnalysisError(
            f"{ratings.sheet.name} does not show how readers differ over {factor.name}: they need "
            "to have seen both conditions, with scores that overlap. State the assumptions instead."
        )
    model = _model(free, outcome, Spread(sds.get(reader, 0.0), sds.get(case, 0.0)), options)
    case_effect_sd = np.sqrt(2) * sds.get(f"{case}:{factor.name}", np.nan)
    if np.isnan(case_effect_sd):
        case_effect_sd = 0.0 if options.unpaired else TYPICAL["grading"]["case_effect_sd"]
        notes += [_NO_CASE_EFFECTS] * (not options.unpaired and options.case_effect_sd is None)
    if len(study.conditions.variables) > 1 + (outcome == "dose"):
        notes.append(_ONE_FACTOR)
    found = default.scatter(contrast)
    pooled = found.pooled

    scatter = ReaderScatter(
        n_readers * pooled.between_readers,
        n_readers * pooled.case_noise,
        pooled.reader_df,
        TYPICAL["grading"]["effect_sd"],
    )

    def spreads(luck: Luck | None = None) -> tuple[float, float]:
        noise = n_cases * pooled.case_noise  # of one case's mean over the readers
        times = luck.of_case_variance(found.case_df) if luck else 1.0
        of_case = max(times * (case_effect_sd**2 + noise) - noise, 0.0)
        own = np.sqrt([scatter.true_variance(luck), of_case])
        stated = options.effect_sd, options.case_effect_sd
        first, second = (float(a if b is None else b) for a, b in zip(own, stated, strict=True))
        return first, second

    effect_sd, case_sd = spreads()
    if options.effect_sd is None:
        notes += scatter.notes
    if by_patient(ratings, options)[1].cluster:
        notes.append(_INDEPENDENT_CASES)
    log_odds = float(contrast @ free.mixed.parameters) * options.sign
    levels = [spoken(factor.column, factor.levels[each]) for each in (factor.reference, level)]
    plain = GradingScenario(
        outcome=outcome,
        title=TITLES[outcome],
        assumed={
            "reader_sd": model.spread.reader,
            "effect_sd": effect_sd,
            "case_effect_sd": case_sd,
            "grades": model.n_grades,
            "reference": factor.levels[factor.reference],
            "compare": factor.levels[level],
        }
        | ({} if outcome == "pairs" else {"case_sd": model.spread.case})
        | ({"doses": model.doses, "dose_odds": 2**model.dose_slope} if model.doses else {}),
        observed=float(
            -np.expm1(-log_odds / model.dose_slope) if model.doses else np.exp(log_odds)
        ),
        origin=f"a pilot study of {levels[1]} against {levels[0]} with "
        f"{counted(n_readers, 'reader')} and {counted(n_cases, 'case')}",
        stated=frozenset(["case_effect_sd"] if _NO_CASE_EFFECTS in notes else []),
        notes=(*study.ratings.sheet.notes, *notes),
        latent=model,
    )

    def with_luck(luck: Luck) -> Scenario:
        return plain.responding(*spreads(luck))

    variants = {
        f"Readers' and cases' effects vary at the pilot's {name} 80% limits": with_luck(
            Luck(share, share)
        )
        for name, share in _LIMITS.items()
    }
    return replace(plain.responding(effect_sd, case_sd), variants=variants, with_luck=with_luck)


_NO_CASE_EFFECTS = Note(
    "typical_values",
    "The pilot does not show how the effect varies between cases, so a typical --case-effect-sd "
    "was assumed.",
    caution=True,
)
_INDEPENDENT_CASES = Note(
    "planned_clusters",
    "The pilot's cases came in clusters, such as patients, but the plan is for one case from each. "
    "Several from one give less power.",
    caution=True,
)
_ONE_FACTOR = Note(
    "one_factor",
    "The plan is for a study of these two conditions alone. The pilot's other factors would add "
    "readings, and some power.",
)


def _named_factor(factors: list[Variable], options: SimulateOptions) -> Variable:
    """The one with the level in --compare or --reference; else the first."""
    named = [
        cell_text(each).casefold()
        for each in (options.compare, options.reference)
        if each is not None
    ]
    for name, factor in product(named, factors):
        spellings = [
            text for level in factor.levels for text in (level, f"{factor.column}={level}")
        ]
        if name in map(str.casefold, spellings):
            return factor
    return factors[0]


def _model(
    free: MixedModel, outcome: str, spread: Spread, options: SimulateOptions
) -> GradingModel:
    """The cut-points are measured from the pilot's average image, with higher as better."""
    study, sign = free.study, options.sign
    of_cuts, of_conditions = np.split(free.mixed.parameters, [study.n_cut_parameters])
    cuts: FloatArray = study.cuts.basis[0] @ of_cuts
    if outcome == "pairs":
        bias = -float(cuts.mean())
        return GradingModel(outcome, 0, spread, tuple((cuts + bias).tolist()), bias)
    cuts -= (study.conditions.fitted @ of_conditions)[study.conditions.setting].mean()
    model = GradingModel(outcome, 0, spread, tuple(np.sort(sign * cuts).tolist()))
    if (dose := study.specification.dose) is None:
        return model
    contrast = effects.slope_contrast(study, dose, {})
    slope = np.nan if contrast is None else sign * float(contrast @ free.mixed.parameters)
    if not slope > 0:
        raise AnalysisError(
            f"The pilot's images were not graded better with more {dose.column}, so no dose "
            "reduction can be planned from it. Check --direction."
        )
    doses = tuple(float(f"{each:.6g}") for each in np.exp(np.unique(dose.values)))
    if options.doses is None and len(doses) > MAX_DOSES:
        raise OptionError("The pilot has many different doses. Give the planned ones in --doses.")
    return replace(model, doses=dose_levels(options) if options.doses else doses, dose_slope=slope)


def _one_criterion(ratings: Ratings, wanted: str | None) -> Ratings:
    criterion = ratings.role("criterion")
    names = [str(name) for name in criterion.categories]
    if wanted is None and len(names) == 1:
        return ratings
    found = [i for i, name in enumerate(names) if name.casefold() == cell_text(wanted).casefold()]
    if "criterion" not in ratings.roles:
        raise OptionError(f"--criterion cannot be used: {ratings.sheet.name} has no such column.")
    if not found:
        raise OptionError(
            f"Name the question to plan for with --criterion: {listed(map(quoted, names), 'or')}."
        )
    return ratings.keeping(criterion.codes == found[0])
