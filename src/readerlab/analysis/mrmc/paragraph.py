"""The methods paragraph of an MRMC analysis."""

from readerlab.analysis.common.references import cite
from readerlab.analysis.comparing.old_scopes import THESE_READERS_METHOD
from readerlab.analysis.mrmc.conclusion import has_two_scopes, is_guarded
from readerlab.analysis.mrmc.methods import Method, ObuchowskiRockette
from readerlab.analysis.mrmc.selection import covariance_name
from readerlab.core.phrases import percent, when
from readerlab.core.result import Tables
from readerlab.numerics.inference.score_limits import ExactProportion

_WEIGHTS = {
    "equal": "equal weights",
    "cases": "weights proportional to their numbers of cases or case pairs",
    "optimal": "the weights of least estimated variance",
}
_COVARIANCES = {
    "jackknife": "jackknife",
    "delong": f"DeLong {cite('delong')}",
    "unbiased": "unbiased",
}


def paragraph(method: Method, tables: Tables) -> str:
    study, options, n_pairs = method.study, method.options, len(tables["comparisons"])
    definition = (
        "the binormal area under the ROC curve"
        if method.name == "ordinal"
        else study.metric.definition
    )
    sentences = [f"Performance was measured by {definition}."]
    if study.metric.name != "pc":
        sentences.append(
            f"{(options.direction or 'higher').capitalize()} scores meant more suspicion of "
            "disease."
        )
    if study.items.marks:
        sentences.append(study.items.marks.rule)
    if method.averages.n_readers.max() > 1 and study.metric.name != "pooled":
        sentences.append(f"The readers' figures were averaged with {_WEIGHTS[options.weights]}.")
    sentences.append(
        f"Variances were estimated by {_method_in_words(method)}, treating {_sampled(method)}."
    )
    if method.name == "one-shot" and "or" in {
        *tables["comparisons"]["method"],
        *tables["modalities"]["method"],
    }:
        sentences.append(
            "Where that variance was not positive, or was unsteady, "
            f"{_hillis('jackknife')} was used instead."
        )
    if is_guarded(method):
        sentences.append(
            "With fewer than four readers, the degrees of freedom were capped by readerlab's "
            "guarded formula, and an Obuchowski-Rockette variance was not allowed below that from "
            "cases alone."
        )
    if isinstance(method, ObuchowskiRockette) and method.is_guarded:
        sentences.append(
            "With so few readers or cases, the degrees of freedom were capped by readerlab's "
            "guarded formula."
        )
    if method.is_default:
        sentences += _limits_in_words(method)
    if has_two_scopes(method):
        sentences.append(THESE_READERS_METHOD)
    if n_pairs:
        sentences.append(f"Tests were two-sided at the {percent(1 - options.level)} level.")
    if options.margin:
        sentences.append(
            f"Non-inferiority and equivalence were tested with a margin of {options.margin:g}, "
            f"one-sided at the {percent((1 - options.level) / 2)} level."
        )
    if n_pairs > 1:
        sentences.append(
            f"The p-values of the {n_pairs} pairwise comparisons were adjusted by Holm's method "
            f"{cite('holm')}; confidence intervals were not adjusted."
        )
    if options.subgroup:
        sentences.append(
            f"Each subgroup by {options.subgroup} was also analysed alone, with Holm's adjustment "
            "over all of them."
        )
    return " ".join(sentences)


def _limits_in_words(method: Method) -> list[str]:
    is_exact = [
        isinstance(method.estimate({index: 1}), ExactProportion)
        for index in range(len(method.study.modalities))
    ]
    exact = f"One reader's proportion had exact limits {cite('clopper')}."
    score = (
        "Limits and p-values came from readerlab's score test, which allows for a figure varying "
        f"less near its bounds, after Wilson {cite('wilson')} and Zou and Donner {cite('zou')}."
    )
    return [exact] * any(is_exact) + [score] * bool(method.study.pairs or not all(is_exact))


def _sampled(method: Method) -> str:
    cases = "clusters" if method.options.cluster else "cases"
    if method.options.fixed == "cases":
        return f"readers as a random sample and {cases} as fixed"
    if method.options.fixed or method.averages.n_readers.max() == 1:
        return f"{cases} as a random sample and readers as fixed"
    return f"both readers and {cases} as random samples" + when(
        method.options.standalone, " and the algorithm as fixed"
    )


def _hillis(covariance: str) -> str:
    return (
        f"the Obuchowski-Rockette method {cite('obuchowski')} with {covariance} covariances and "
        f"Hillis's degrees of freedom {cite('hillis')}"
    )


def _method_in_words(method: Method) -> str:
    options = method.options
    if method.name == "one-shot":
        df = (
            ""
            if options.fixed
            else " with Satterthwaite degrees of freedom"
            + when(options.df_rule == "imrmc", ", rounded as in iMRMC")
        )
        return f"the one-shot U-statistic method {cite('gallas2006', 'gallas2009')}{df}"
    if method.name == "dbm":
        return (
            f"the Dorfman-Berbaum-Metz analysis of jackknife pseudovalues {cite('dbm')} as "
            f"revised by Hillis {cite('hillis')}"
        )
    if method.name == "bootstrap":
        return (
            f"{options.resamples:,} bootstrap samples {cite('beiden')} (seed {options.seed}) with "
            "normal intervals"
        )
    if method.name == "ordinal":
        return (
            f"one ordinal probit regression of all readings {cite('toledano')}, pooled by "
            f"{_hillis('sandwich')}"
        )
    if method.study.metric.name == "pooled":
        return _hillis("first-order")
    return _hillis(_COVARIANCES[covariance_name(method.averages)])
