"""Every table of one grading analysis."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import starmap
from typing import Any

import pandas as pd

from readerlab.analysis.comparing.comparisons import versus
from readerlab.analysis.comparing.tables import records
from readerlab.analysis.vgr import (
    effects,
    likelihood_tests,
    overall,
    parameters,
    predictions,
    ratios,
)
from readerlab.analysis.vgr.binary import binary_tables
from readerlab.analysis.vgr.checks import checks
from readerlab.analysis.vgr.cross_validation import cross_validate
from readerlab.analysis.vgr.effects import Comparison, Modifiers
from readerlab.analysis.vgr.inputs import GradingStudy, has_two_scopes
from readerlab.analysis.vgr.models import FittedModel, MixedModel, ReaderCaseModel
from readerlab.analysis.vgr.permutation import permutation_tests
from readerlab.analysis.vgr.random_effects import random_effects_table
from readerlab.analysis.vgr.selection import Selection, select
from readerlab.analysis.vgr.variables import Variable
from readerlab.core.errors import OptionError
from readerlab.core.phrases import listed
from readerlab.core.result import Note

Families = list[list[Comparison]]
Nested = list[
    tuple[FittedModel, Families]
]  # comparisons within levels, by the model that gives them


@dataclass(frozen=True)
class Findings:
    model: FittedModel
    tables: dict[str, pd.DataFrame]
    notes: list[Note]  # those that arose in computing; the rest are read off the tables
    modifiers: Modifiers
    crossed: GradingStudy  # with every interaction that was tested

    @property
    def study(self) -> GradingStudy:
        return self.model.study

    def stated(self, variable: Variable) -> list[str]:
        """The values of `within` at which its effect is to be read; just '' if it has one."""
        return effects.setting_names(self.modifiers.get(variable, ()))

    def own(self, name: str) -> list[Any]:
        """A table's rows for these readers only, where that is a second scope."""
        return records(self.tables.get(own_name(name))) if has_two_scopes(self.study) else []

    def stated_dose_reductions(self, own: bool = False) -> list[Any]:
        """Against each factor's reference."""
        return [
            row
            for factor in self.study.factors
            for name in ["dose_reduction" + "_within" * (factor in self.modifiers)]
            for row in (self.own(name) if own else records(self.tables.get(name)))
            if (row.factor, row.reference) == (factor.column, factor.levels[factor.reference])
            and getattr(row, "within", "") in self.stated(factor)
        ]


def own_name(name: str) -> str:
    """Of the table that holds the same for these readers only."""
    return f"these_readers_{name}".replace("_comparisons", "")


def find(fitted: FittedModel) -> Findings:
    """A table that does not apply is left out; `comparisons` and `these_readers` never are."""
    selection = select(fitted)
    model, study = selection.model, selection.model.study
    if not (main := effects.main_families(study)) and study.options.margin:
        raise OptionError(
            "--margin compares levels, and the formula has no factor with one effect."
        )
    tables = dict(zip(("overall", own_name("overall")), selection.tests, strict=False))
    tables |= _model_tables(model, main)
    modifiers = overall.modifiers(study, term_p_values(tables))
    nested = _nested(selection, modifiers)
    results, notes = _results(model, main, nested, modifiers)
    own = model.for_these_readers()
    if has_two_scopes(study):
        own_nested = [(each.for_these_readers(), families) for each, families in nested]
        own_results, _ = _results(own, main, own_nested, modifiers)
        tables |= {own_name(name): table for name, table in own_results.items()}
    else:
        tables["these_readers"] = _these_readers(own, main, results["comparisons"])
    tables["separation"] = _stacked(
        effects.separation(each.paper, families) for each, families in [(model, main), *nested]
    )
    first = {"comparisons": results["comparisons"], "these_readers": tables["these_readers"]}
    filled = {name: table for name, table in (results | tables).items() if len(table)}
    notes += _averaging_notes(main)
    return Findings(model, first | filled, notes, modifiers, fitted.study)


def _nested(selection: Selection, modifiers: Modifiers) -> Nested:
    """Where nothing is averaged over, a comparison comes from the model with every interaction."""
    model, crossed = selection.model, selection.crossed
    families = list(effects.nested_families(model.study, modifiers))
    if crossed is model:
        return [(model, families)]
    finest = [family for family in effects.nested_families(crossed.study, {}) if family[0].at]
    places = {(family[0].factor, family[0].within) for family in finest}
    coarser = [family for family in families if (family[0].factor, family[0].within) not in places]
    return [(model, coarser), (crossed, finest)]


def _stacked(tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    filled = [table for table in tables if len(table)]
    return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame()


def term_p_values(tables: dict[str, pd.DataFrame]) -> dict[str, float]:
    """Of the chosen model; the smaller of two scopes."""
    names = ("overall", own_name("overall")) if "overall" in tables else ("tests",)
    return overall.least_p_values(map(tables.get, names))


def _results(
    model: FittedModel, main: Families, nested: Nested, modifiers: Modifiers
) -> tuple[dict[str, pd.DataFrame], list[Note]]:
    """The tables that depend on whether readers are fixed."""
    tables = {
        "comparisons": effects.compare(model, main),
        "comparisons_within": _stacked(starmap(effects.compare, nested)),
        "slopes": effects.slopes(model, modifiers),
    }
    tables["optimum"], notes = ratios.optima(model)
    if model.study.specification.dose:
        tables["dose_reduction"], of_all = ratios.dose_reductions(model, main)
        stated = [
            family
            for family in effects.nested_families(model.study, modifiers)
            if (others := modifiers.get(family[0].factor)) and list(family[0].at) == list(others)
        ]
        tables["dose_reduction_within"], of_each = ratios.dose_reductions(model, stated)
        notes += of_each if stated else []
        notes += [] if main and all(family[0].factor in modifiers for family in main) else of_all
    return tables, notes


def _these_readers(own: FittedModel, main: Families, comparisons: pd.DataFrame) -> pd.DataFrame:
    if own.study.options.model == "mrmc":
        return comparisons.copy()
    if len(own.study.units.categories) > 1:
        return effects.compare(own, main)
    untested = [[Comparison(c.factor, c.level, c.reference, None) for c in each] for each in main]
    return effects.compare(own, untested)


def _model_tables(model: FittedModel, main: Families) -> dict[str, pd.DataFrame]:
    study, paper, options = model.study, model.paper, model.study.options
    tables = {}
    if isinstance(model, ReaderCaseModel):
        tables["readers"] = effects.reader_effects(model, main)
    if isinstance(model, MixedModel):
        tables["random_effects"] = random_effects_table(model.terms, model.mixed.loadings)
    if isinstance(model, MixedModel) and options.model == "mixed":
        tables |= parameters.mixed_parameters(model)
        tables["fit"] = likelihood_tests.mixed_fit(model)
        tables["tests"] = likelihood_tests.mixed_tests(model)
    else:
        tables["cutpoints"] = parameters.paper_cutpoints(paper)
        tables["coefficients"] = parameters.paper_coefficients(paper)
        tables["fit"] = likelihood_tests.paper_fit(paper)
        tables["tests"] = likelihood_tests.paper_tests(paper)
    if options.bias_reduced:
        tables["bias_reduced"] = parameters.paper_coefficients(paper.bias_reduced, profile=False)
        tables["bias_reduced_cutpoints"] = parameters.paper_cutpoints(paper.bias_reduced)
    predicted = predictions.paper_probabilities(paper)
    tables |= {
        "checks": checks(paper),
        "frequencies": predictions.frequencies(study, predicted),
        "classification": predictions.classification(study, predicted),
        "probabilities": predictions.probabilities(model, predicted),
        "mean_scores": predictions.mean_scores(study),
    }
    if options.binary:
        tables |= binary_tables(study)
    if options.permutations:
        tables["permutation"] = permutation_tests(study)
    if options.cross_validate:
        tables["cross_validation"] = cross_validate(paper)
    return tables


def _averaging_notes(main: Families) -> Iterator[Note]:
    def names(basis: str) -> str:
        every = (each for family in main for each in family if each.contrast is not None)
        return listed(versus(**each.labels()) for each in every if each.basis == basis)

    if some := names("some"):
        yield Note(
            "partial_average",
            f"For {some}, the overall figure leaves out the settings of the other conditions at "
            "which one of the two was not shown, or both always got the same extreme score.",
        )
    if additive := names("additive"):
        yield Note(
            "additive_comparison",
            f"The design does not compare {additive} with all else equal, so the overall figure "
            "takes each effect to be the same at every level of the other conditions.",
        )
