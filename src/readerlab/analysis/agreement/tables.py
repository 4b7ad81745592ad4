"""The tables of an agreement result."""

import pandas as pd

from readerlab.analysis.agreement.coefficients import Coefficient, Measure
from readerlab.analysis.agreement.findings import AgreementFindings
from readerlab.analysis.agreement.limits import AgreementLimits
from readerlab.analysis.comparing.tables import table_of
from readerlab.core.result import Tables

WEIGHTS = {
    Measure.QUADRATIC_KAPPA: "quadratic",
    Measure.LINEAR_KAPPA: "linear",
    Measure.KAPPA: "none",
}


def tables(found: AgreementFindings) -> Tables:
    prediction, tau, kappa, repeats = (
        pd.DataFrame(rows, columns=Coefficient._fields)
        for rows in (
            found.between_by(Measure.PREDICTION),
            found.between_by(Measure.TAU),
            [each for each in found.between if each.measure in WEIGHTS],
            found.within,
        )
    )
    sides = {"reader": "predictor", "other": "reference"}
    kappa["measure"] = kappa["measure"].map(WEIGHTS)
    return {
        "prediction": prediction.drop(columns="measure").rename(columns=sides),
        "tau": tau.drop(columns="measure"),
        "kappa": kappa.rename(columns={"measure": "weights"}),
        "repeats": repeats.drop(columns="other").assign(measure=repeats["measure"].map(str)),
        "comparisons": table_of(found.comparisons),
        "limits": pd.DataFrame(found.limits, columns=AgreementLimits._fields),
    }
