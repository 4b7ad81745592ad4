"""Every table of one grading analysis."""

from dataclasses import dataclass

import pandas as pd

from readerlab.analysis.grading import effects, likelihood_tests, parameters, predictions, ratios
from readerlab.analysis.grading.binary import binary_tables
from readerlab.analysis.grading.checks import checks
from readerlab.analysis.grading.cross_validation import cross_validate
from readerlab.analysis.grading.models import FittedModel, MixedModel, ReaderCaseModel
from readerlab.analysis.grading.permutation import permutation_tests
from readerlab.analysis.grading.random_effects import random_effects_table
from readerlab.analysis.grading.study import GradingStudy
from readerlab.result import Note


@dataclass(frozen=True)
class Findings:
    model: FittedModel
    tables: dict[str, pd.DataFrame]
    notes: list[Note]  # those that arose in computing; the rest are read off the tables

    @property
    def study(self) -> GradingStudy:
        return self.model.study


def find(model: FittedModel) -> Findings:
    """A table that does not apply to the study is left out; `comparisons` is always there."""
    study, paper, options = model.study, model.paper, model.study.options
    main, nested = effects.main_families(study), list(effects.nested_families(study))
    tables = {"comparisons_within": effects.compare(model, nested), "slopes": effects.slopes(model)}
    tables["optimum"], notes = ratios.optima(model)
    if study.specification.dose:
        tables["dose_reduction"], dose_notes = ratios.dose_reductions(model, main)
        notes += dose_notes
    if isinstance(model, ReaderCaseModel):
        tables["overall"] = effects.overall_tests(model)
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
    tables["separation"] = effects.separation(paper, [*main, *nested])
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
    filled = {name: table for name, table in tables.items() if len(table)}
    return Findings(model, {"comparisons": effects.compare(model, main), **filled}, notes)
