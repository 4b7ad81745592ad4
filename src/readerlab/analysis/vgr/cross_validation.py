"""How well the conditions and readers predict the scores of cases that the fit has not seen."""

from dataclasses import replace

import numpy as np
import pandas as pd

from readerlab.analysis.vgr.fixed import FixedFit
from readerlab.analysis.vgr.predictions import paper_probabilities
from readerlab.core.errors import OptionError
from readerlab.numerics.ordinal.newton import maximise

_LEAST_PROBABILITY = 1e-6  # for a score that the other folds never had


def cross_validate(paper: FixedFit) -> pd.DataFrame:
    """A new case has no effect of its own to use, so the model here has none."""
    study, n_folds = paper.study, int(paper.study.options.cross_validate or 0)
    study.ratings.require("case", "--cross-validate holds out whole cases.")
    case, grade = study.units, study.grades.code
    if n_folds > len(case.categories):
        raise OptionError(
            f"--cross-validate cannot exceed the number of cases, {len(case.categories)}."
        )
    fold = (np.random.default_rng(study.options.seed).permutation(len(case.categories)) % n_folds)[
        case.codes
    ]
    whole = paper.refit(
        blocks=tuple(block for block in paper.structure.blocks if block.role != "case")
    )
    held_out, shares = np.zeros((2, len(grade), len(study.grades)))
    for index in range(n_folds):
        is_held = fold == index
        trained = maximise(replace(whole.fit.model, weight=1.0 * ~is_held), whole.fit.parameters)
        held_out[is_held] = paper_probabilities(replace(whole, fit=trained))[is_held]
        shares[is_held] = (
            np.bincount(grade[~is_held], minlength=len(study.grades)) / (~is_held).sum()
        )
    overall = np.tile(np.bincount(grade, minlength=len(study.grades)) / len(grade), (len(grade), 1))

    def log_loss(predicted: np.ndarray) -> float:
        return float(
            -np.log(np.maximum(predicted[np.arange(len(grade)), grade], _LEAST_PROBABILITY)).mean()
        )

    compared = {
        "fitted cases, with case effects": (paper_probabilities(paper), overall),
        "fitted cases, without case effects": (paper_probabilities(whole), overall),
        "held-out cases": (held_out, shares),
    }
    if len(whole.structure.blocks) == len(paper.structure.blocks):
        del compared["fitted cases, with case effects"]
    rows = [
        (
            name,
            log_loss(model),
            1 - log_loss(model) / log_loss(null),
            np.mean(model.argmax(axis=1) == grade),
        )
        for name, (model, null) in compared.items()
    ]
    return pd.DataFrame(rows, columns=["cases", "log_loss", "mcfadden", "agreement"])
