"""How well the conditions and readers predict the scores of cases that the fit has not seen."""

from dataclasses import replace

import numpy as np
import pandas as pd

from readerlab.analysis.vgr.paper.fit import FixedFit
from readerlab.analysis.vgr.paper.predictions import paper_probabilities
from readerlab.core.errors import OptionError
from readerlab.core.mentions import mention
from readerlab.numerics.arrays import FloatArray
from readerlab.numerics.ordinal.newton import maximise

_LEAST_PROBABILITY = 1e-6  # for a score that the other folds never had


def cross_validate(paper: FixedFit) -> pd.DataFrame:
    """A new case has no effect of its own to use, so the model here has none."""
    study, n_folds = paper.study, int(paper.study.options.cross_validate or 0)
    study.ratings.require("case", f"{mention('cross_validate')} holds out whole cases.")
    case, grade = study.units, study.grades.code
    n_cases, given = len(case.categories), np.eye(len(study.grades), dtype=bool)[grade]
    if n_folds > n_cases:
        raise OptionError(
            f"{mention('cross_validate')} cannot exceed the number of cases, {n_cases}."
        )
    fold = np.random.default_rng(study.options.seed).permutation(n_cases)[case.codes] % n_folds
    whole = paper.refit(blocks=tuple(b for b in paper.structure.blocks if b.role != "case"))
    held_out, shares = np.zeros((2, *given.shape))
    for index in range(n_folds):
        is_held = fold == index
        trained = maximise(replace(whole.fit.model, weight=1.0 * ~is_held), whole.fit.parameters)
        held_out[is_held] = paper_probabilities(replace(whole, fit=trained))[is_held]
        shares[is_held] = given[~is_held].mean(axis=0)
    overall = np.broadcast_to(given.mean(axis=0), given.shape)

    def log_loss(predicted: FloatArray) -> float:
        return float(-np.log(np.maximum(predicted[given], _LEAST_PROBABILITY)).mean())

    compared = {
        "fitted cases, with case effects": (paper_probabilities(paper), overall),
        "fitted cases, without case effects": (paper_probabilities(whole), overall),
        "held-out cases": (held_out, shares),
    }
    if len(whole.structure.blocks) == len(paper.structure.blocks):
        del compared["fitted cases, with case effects"]
    rows = []
    for name, (predicted, null) in compared.items():
        loss, agreement = log_loss(predicted), np.mean(predicted.argmax(axis=1) == grade)
        rows.append((name, loss, 1 - loss / log_loss(null), agreement))
    return pd.DataFrame(rows, columns=["cases", "log_loss", "mcfadden", "agreement"])
