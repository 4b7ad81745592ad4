"""An agreement result's conclusion and methods paragraph."""

from collections.abc import Iterator, Sequence
from math import isnan

import numpy as np

from readerlab.analysis.agreement.coefficients import Coefficient, Measure
from readerlab.analysis.agreement.findings import AgreementFindings
from readerlab.analysis.agreement.limits import WITHIN
from readerlab.analysis.common.references import cite
from readerlab.analysis.comparing.levels import spoken
from readerlab.core.phrases import counted, decimal, percent, significant, when

KAPPAS = {Measure.QUADRATIC_KAPPA: "quadratic-weighted kappa", Measure.KAPPA: "unweighted kappa"}


def _range(coefficients: Sequence[Coefficient]) -> str:
    """Empty if none could be estimated."""
    if not (known := [each.estimate for each in coefficients if not isnan(each.estimate)]):
        return ""
    mean, least, most = (decimal(float(of(known)), 2) for of in (np.mean, np.min, np.max))
    return mean + when(len(known) > 1, f" on average (range {least} to {most})")


def conclusion(found: AgreementFindings) -> str:
    if said := " ".join(_sentences(found)):
        return said
    if not found.between:
        return "Agreement could not be estimated, as no two readers scored the same two cases."
    return "Agreement could not be estimated, as no reader's scores vary over the cases they share."


def _sentences(found: AgreementFindings) -> Iterator[str]:
    predictor, kappa_name = found.options.predictor, KAPPAS[found.kappa]
    if prediction := _range(found.between_by(Measure.PREDICTION)):
        yield (
            f"{predictor or 'One reader'} ranked two cases as another reader did with a "
            f"probability of {prediction}; 0.5 is chance."
        )
    is_kappa_wanted = found.study.has_one_scale and not (predictor and prediction)
    if is_kappa_wanted and (kappa := _range(found.between_by(found.kappa))):
        yield f"{kappa_name.capitalize()} between readers was {kappa}."
    if same := found.same_scores:
        n, own = sum(each.n for each in same), _range(found.own_kappas)
        share = sum(each.estimate * each.n for each in same) / n
        yield (
            f"Of {counted(n, 'repeated reading')}, {share:.0%} got the same score again"
            + when(own, f"; a reader's own {kappa_name} was {own}")
            + "."
        )
    within = [each for each in found.limits if each.kind == WITHIN]
    if len(within) > 1:
        yield f"Limits of agreement are given for {len(within)} pairs of modalities."
    elif within:
        (limits,) = within
        yield (
            f"A reader's score with {spoken('modality', limits.level)} minus that with "
            f"{spoken('modality', limits.reference)} was {significant(limits.mean)} on average "
            f"({percent(found.options.level)} limits of agreement {significant(limits.low)} to "
            f"{significant(limits.high)})."
        )


def methods(found: AgreementFindings) -> str:
    options = found.options
    lead = f"{found.design.description} Agreement between each two readers was measured, on the "
    lead += "cases that both read, by"
    errors = f"{cite('cohen')}, with large-sample standard errors"
    errors += when(options.cluster, " summed over clusters")
    if options.symmetric:
        errors += when(options.cluster, ", and t intervals") + "."
    else:
        errors += (
            ". Intervals were t intervals on Fisher's z scale, widened where few cases leave cells "
            "empty or disagreements unseen, and Wilson's for the share of same scores."
        )
    if not found.study.is_ordered:
        return f"{lead} unweighted kappa {errors}"
    over = "readers and cases" if found.design.n_readers > 1 else "cases, for the one reader only"
    return (
        f"{lead} the prediction probability {cite('smith')}, Kendall's tau-b and weighted kappa "
        f"{errors} Limits of agreement were the mean difference plus and minus a normal multiple "
        f"of the standard deviation of one difference, estimated without bias over {over}."
    )
