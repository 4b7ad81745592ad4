"""Permutation tests for small studies. They hold for these readers only."""

import numpy as np
import pandas as pd

from readerlab.analysis.comparing.levels import level_pairs
from readerlab.analysis.grading.ranks import Samples, permute, rank_summaries
from readerlab.analysis.vgr.design.study import GradingStudy
from readerlab.analysis.vgr.design.variables import Variable
from readerlab.analysis.vgr.estimates.contrasts import PlannedContrast, Setting
from readerlab.core.errors import OptionError
from readerlab.core.mentions import mention
from readerlab.numerics.arrays import BoolArray
from readerlab.numerics.codes import combined_codes
from readerlab.numerics.inference.intervals import holm


def permutation_tests(study: GradingStudy, n: int) -> pd.DataFrame:
    """Conditions are exchanged case by case, for all readers at once, as they agree on cases."""
    option, tables = mention("permutations"), []
    study.ratings.require("case", f"{option} exchanges conditions case by case.")
    if not study.factors:
        raise OptionError(f"{option} compares levels, and the formula has only covariates.")
    for factor in study.factors:
        table = pd.DataFrame(
            PlannedContrast(factor, *ends, None).labels()
            | permute(samples_of(study, factor, ends, {}), n, study.options.seed)
            for ends in level_pairs(len(factor.levels), factor.reference)
        )
        tables.append(table.assign(p_adjusted=holm(table["p"].to_numpy())))
    return pd.concat(tables, ignore_index=True)


def samples_of(
    study: GradingStudy, factor: Variable, ends: tuple[int, int], at: Setting
) -> Samples:
    """For a level and its reference, among the readings `at` these levels of other factors."""
    if study.is_pairs:
        return _pair_preferences(study, factor, ends, study.rows_at(at))
    values, reader = factor.values[0], study.ratings.role("reader").codes
    stratum = combined_codes([reader, *study.other_conditions(factor)], len(values))
    rows = np.isin(values, ends) & study.rows_at(at)
    return rank_summaries(
        study.units.codes[rows], stratum[rows], values[rows] == ends[0], study.grades.code[rows]
    )


def _pair_preferences(
    study: GradingStudy, factor: Variable, ends: tuple[int, int], rows: BoolArray
) -> Samples:
    """Per case, the mean signed rank of the preferences in pairs that differ in this alone."""
    (left, right), grades = factor.values, study.grades
    toward = 1 * ((right == ends[0]) & (left == ends[1])) - ((left == ends[0]) & (right == ends[1]))
    toward *= rows
    for other in study.conditions.variables:
        toward *= (other.values[0] == other.values[1]) | (other is factor)
    preference = pd.Series((grades.scores[grades.code] - grades.centre) * toward)[toward != 0]
    signed = np.sign(preference) * preference.abs().rank(pct=True)
    return [signed.groupby(study.units.codes[toward != 0]).mean().to_numpy()]
