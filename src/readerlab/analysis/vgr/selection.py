"""Which of the interactions that nobody asked for stay in the model that is reported.

One that does not matter only costs power, and lets a single combination with nothing but top scores
make every average over it infinite.
"""

from dataclasses import dataclass, replace

import pandas as pd

from readerlab.analysis.vgr import overall
from readerlab.analysis.vgr.inputs import GradingStudy, has_two_scopes
from readerlab.analysis.vgr.models import FittedModel, ReaderCaseModel
from readerlab.analysis.vgr.terms import Conditions, Term


@dataclass(frozen=True)
class Selection:
    model: FittedModel  # the one that is reported
    crossed: FittedModel  # with every interaction; the same object if none was dropped
    tests: list[pd.DataFrame]  # of the default model's terms, in each scope


def select(crossed: FittedModel) -> Selection:
    """An interaction stays if it, or one that contains it, is significant in either scope."""
    if not isinstance(crossed, ReaderCaseModel):
        return Selection(crossed, crossed, [])
    study, tests = crossed.study, _tests(crossed)
    clear = overall.significant_terms(study, overall.least_p_values(tests))
    terms = study.conditions.terms
    dropped = [t for t in terms if len(t.parts) > 1 and not any(c.contains(t) for c in clear)]
    if not (dropped and study.has_chosen_terms):
        return Selection(crossed, crossed, tests)
    model = ReaderCaseModel(_without(study, dropped))
    # A main effect is tested in the model that gives its comparisons, so that the two agree.
    crossing = [term.name for term in terms if len(term.parts) > 1]
    tests = [
        pd.concat(
            [own[~own["term"].isin(crossing)], full[full["term"].isin(crossing)]], ignore_index=True
        )
        for own, full in zip(_tests(model), tests, strict=True)
    ]
    return Selection(model, crossed, tests)


def _tests(model: ReaderCaseModel) -> list[pd.DataFrame]:
    scopes = [model, *[model.for_these_readers()] * has_two_scopes(model.study)]
    return [overall.overall_tests(each) for each in scopes]


def _without(study: GradingStudy, dropped: list[Term]) -> GradingStudy:
    conditions, specification = study.conditions, study.specification
    fitted, named = (
        [term for term in each.terms if term not in dropped] for each in (conditions, specification)
    )
    return replace(
        study,
        conditions=Conditions(conditions.variables, fitted, conditions.has_intercept),
        specification=replace(specification, terms=named),
    )
