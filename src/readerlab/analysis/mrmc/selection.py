"""Which variance methods suit a metric and a design, and which is the default."""

from collections.abc import Iterator
from typing import cast

import numpy as np

from readerlab.analysis.detection.averages import Averages
from readerlab.analysis.detection.metrics import FITTED
from readerlab.analysis.mrmc import methods
from readerlab.analysis.mrmc.limits import is_default
from readerlab.analysis.mrmc.safeguards import SafeguardedOneShot
from readerlab.core.errors import OptionError
from readerlab.core.phrases import listed, when
from readerlab.numerics.roc.figures_of_merit import Proportion, UStatistic

MAX_ORDINAL_SERIES = 200
NAMES = {
    "one-shot": "One-shot",
    "or": "Obuchowski-Rockette-Hillis",
    "dbm": "Dorfman-Berbaum-Metz",
    "bootstrap": "Bootstrap",
    "ordinal": "Ordinal regression",
}


def default_method(averages: Averages) -> str:
    options = averages.options
    is_plain = averages.study.metric.name in {"auc", "sensitivity", "specificity", "pc"}
    is_suited = is_plain and not (
        options.covariance or options.standalone or averages.study.readings.has_clusters
    )
    return "one-shot" if is_suited and not why_not("one-shot", averages) else "or"


def covariance_name(averages: Averages) -> str:
    study = averages.study
    is_clustered_auc = study.metric.name in {"auc", "roi"} and study.readings.has_clusters
    return averages.options.covariance or ("delong" if is_clustered_auc else "jackknife")


def why_not(method: str, averages: Averages) -> str | None:
    study, name = averages.study, averages.study.metric.name
    if method == "ordinal":
        return _why_not_ordinal(averages)
    if name == "pooled" and method != "or":
        return "the pooled AUC is not an average of the readers' own figures"
    if name in FITTED and (reason := _why_not_fitted(method, averages)):
        return reason
    if method == "one-shot":
        if averages.options.fixed == "cases":
            return "with fixed cases only the scatter of readers remains"
        return _why_not_unbiased(averages)
    if method == "dbm" and averages.options.standalone:
        return "it has no place for a fixed algorithm among random readers"
    if method == "dbm" and not study.is_fully_crossed:
        return "it needs every reader to have read every case under every modality"
    return None


def _why_not_ordinal(averages: Averages) -> str | None:
    readings = averages.study.readings
    n_scores = np.array([span.stop - span.start for span in readings.bin_spans])
    if averages.study.metric.name not in {"auc", "binormal"}:
        return "it estimates the binormal AUC"
    if readings.n_series > MAX_ORDINAL_SERIES:
        return f"it takes at most {MAX_ORDINAL_SERIES} combinations of reader and modality"
    if n_scores.min() < 2 or not (averages.member @ (n_scores > 2)).all():
        return (
            "a curve needs two different scores from every reader, and three from some reader "
            "in each modality"
        )
    return "it needs three sampled cases" if readings.n_cases < 3 else None


def _why_not_unbiased(averages: Averages) -> str | None:
    if not isinstance(averages.figure, UStatistic) or averages.study.metric.name == "pooled":
        return (
            f"the {averages.study.metric.title} is not a mean of successes over readers and cases"
        )
    if averages.figure.readings.has_clusters and not isinstance(averages.figure, Proportion):
        return "it needs one score per sampled case, and here some cases have several"
    return None


def _why_not_fitted(method: str, averages: Averages) -> str | None:
    from readerlab.numerics.roc.fit import MAX_REFITS, FittedArea

    study, figure = averages.study, cast(FittedArea, averages.figure)
    labels = study.series_labels().itertuples()
    degenerate = [
        f"reader {row.reader} under modality {row.modality}"
        for row, fit in zip(labels, figure.fits, strict=True)
        if fit.is_degenerate
    ]
    if degenerate and study.metric.name == "binormal":
        return (
            f"the scores of {listed(degenerate)} determine no binormal curve (--metric proper "
            "always has one)"
        )
    n_refits = figure.n_refits(averages.options.resamples if method == "bootstrap" else None)
    return (
        f"it would take {n_refits:,} refits, and the limit is {MAX_REFITS:,}"
        if n_refits > MAX_REFITS
        else None
    )


def chosen_method(averages: Averages) -> methods.Method:
    options = averages.options
    name = default_method(averages) if options.method in {"auto", "all"} else options.method
    if reason := why_not(name, averages):
        others = listed(
            (f"--method {other}" for other in NAMES if not why_not(other, averages)), "or"
        )
        raise OptionError(
            f"The {NAMES[name]} method cannot be used: {reason}." + when(others, f" Use {others}.")
        )
    if options.covariance and name != "or":
        raise OptionError("--covariance is for --method or.")
    if options.df_rule != "exact" and name != "one-shot":
        raise OptionError("--df-rule is for --method one-shot.")
    if options.fixed == "cases" and averages.n_readers.max() == 1:
        raise OptionError("--fixed cases leaves only readers to vary, and there is one reader.")
    if name == "one-shot" and options.method != name:
        return SafeguardedOneShot(averages, is_default(options))
    if name == "or":
        return obuchowski_rockette(averages, covariance_name(averages), is_default(options))
    return build(name, averages)


def build(name: str, averages: Averages, covariance: str = "jackknife") -> methods.Method:
    if name == "or":
        return obuchowski_rockette(averages, covariance)
    kinds = {
        "one-shot": methods.OneShot,
        "dbm": methods.DorfmanBerbaumMetz,
        "bootstrap": methods.Bootstrap,
        "ordinal": methods.OrdinalRegression,
    }
    return kinds[name](averages)


def obuchowski_rockette(
    averages: Averages, covariance: str, as_default: bool = False
) -> methods.ObuchowskiRockette:
    if reason := _why_not_covariance(covariance, averages):
        raise OptionError(f"--covariance {covariance} cannot be used: {reason}. Use jackknife.")
    if averages.study.metric.name == "pooled":
        return methods.ObuchowskiRockette(
            averages, *averages.pooled_scores(), is_default=as_default
        )
    figure = cast(UStatistic, averages.figure)
    if covariance == "jackknife":
        matrix = figure.jackknife_covariance
    else:
        matrix = (
            figure.delong_covariance
            if covariance == "delong"
            else figure.case_sums.unbiased_covariance
        )
    return methods.ObuchowskiRockette(averages, figure.estimate, matrix, is_default=as_default)


def _why_not_covariance(covariance: str, averages: Averages) -> str | None:
    is_mean = isinstance(averages.figure, UStatistic) and averages.study.metric.name != "pooled"
    return (
        None
        if covariance == "jackknife" or (covariance == "delong" and is_mean)
        else _why_not_unbiased(averages)
    )


def every_method(averages: Averages) -> Iterator[tuple[str, methods.Method | str]]:
    """Each method under its title, or the reason why it does not apply."""
    for name, title in NAMES.items():
        reason = why_not(name, averages)
        for covariance in ("jackknife", "delong", "unbiased") if name == "or" else ("",):
            reason = reason or (_why_not_covariance(covariance, averages) if covariance else None)
            label = f"{title}, {covariance.replace('delong', 'DeLong')}".rstrip(", ")
            yield label, reason or build(name, averages, covariance)
