"""The methods paragraph of a grading analysis."""

from readerlab.analysis.common.references import cite
from readerlab.analysis.comparing.old_scopes import THESE_READERS_METHOD
from readerlab.analysis.grading.ranks import FALLBACK_METHOD
from readerlab.analysis.vgr.findings import Findings
from readerlab.analysis.vgr.inputs import GradingStudy, has_two_scopes
from readerlab.analysis.vgr.models import MixedModel, ReaderCaseModel
from readerlab.core.phrases import listed, percent, when


def methods(findings: Findings) -> str:
    study, tables = findings.study, findings.tables
    options, dose = study.options, study.specification.dose
    terms = listed((term.name for term in study.specification.terms), most=30)
    sentences = [
        f"The scores were analysed as ordinal data by visual grading regression {cite('smedby')}, "
        f"a cumulative-link model {cite('mccullagh')} with the {options.link} link and terms for "
        f"{terms}.",
        *_structure(study),
        _inference(findings),
        f"Tests were two-sided at the {percent(1 - options.level)} level.",
    ]
    if has_two_scopes(study):
        sentences.append(THESE_READERS_METHOD)
    if dropped := [
        t.name for t in findings.crossed.conditions.terms if t not in study.conditions.terms
    ]:
        sentences.append(
            f"A fuller model also had {listed(dropped, most=30)}. It gave the tests of "
            "interactions, and the comparisons within single combinations of conditions; "
            "interactions that were not significant in it were left out of the other results."
        )
    if any(map(study.conditions.partners, study.compared)):
        sentences.append(
            "Where an interaction was significant, effects are stated within the levels of the "
            "other conditions, each level by itself; otherwise they are averaged over them."
        )
    if options.margin:
        sentences.append(
            f"Non-inferiority and equivalence were tested against an odds ratio of "
            f"{options.margin:g} for a better grade and its inverse, one-sided at the "
            f"{percent((1 - options.level) / 2)} level. Each level was set against its factor's "
            f"reference, and those tests were adjusted by Holm's method {cite('holm')}."
        )
    if any(table["permuted"].any() for table in tables.values() if "permuted" in table):
        sentences.append(f"{FALLBACK_METHOD}, or from the model if that was larger.")
    if any(len(factor.levels) > 2 for factor in study.factors):
        sentences.append(
            "Within each factor, p-values of pairwise comparisons were adjusted by Tukey's method; "
            "confidence intervals were not adjusted."
        )
    optional = {
        "dose_reduction": "The dose reduction at equal image quality was estimated as 1 − "
        "exp(−b/a), where b is a condition's effect and a the slope on log dose"
        f"{when(dose and study.conditions.partners(dose), ', averaged over the two conditions')}"
        ", with a Fieller interval.",
        "dose_reduction_within": "A reduction from a stated dose used the effect at that dose and "
        "the condition's own slope.",
        "optimum": "The optimum was the turning point of a quadratic term, with a Fieller "
        "interval.",
        "separation": "Where the scores were separated, bias-reduced estimates "
        f"{cite('kosmidis')} and one-sided limits are given.",
        "binary": "The scores were also dichotomised at each cut-point and analysed by ordinary, "
        "conditional and exact logistic regression, with cases as strata.",
        "permutation": "A permutation test on within-reader ranks exchanged conditions case by "
        "case.",
        "cross_validation": f"Fit was assessed by {options.cross_validate}-fold cross-validation "
        "over cases.",
    }
    return " ".join([*sentences, *(text for name, text in optional.items() if name in tables)])


def _structure(study: GradingStudy) -> list[str]:
    specification, sentences = study.specification, []
    if study.is_pairs:
        bias = when(study.has_side_bias, " and a term for side bias")
        sentences.append(
            f"Each term entered as the difference between the two images, with {study.cut_form} "
            f"cut-points{bias}; a higher score favoured the {study.options.positive or 'right'} "
            "image."
        )
    elif study.cut_form != "flexible":
        sentences.append(f"The cut-points were {study.cut_form}.")
    if specification.nominal:
        sentences.append(
            f"Each level of {listed(v.column for v in specification.nominal)} had its own "
            "cut-points."
        )
    if specification.scale:
        sentences.append(
            f"The latent scale depended on {listed(v.column for v in specification.scale)}."
        )
    return sentences


def _inference(findings: Findings) -> str:
    model, options = findings.model, findings.study.options
    if not isinstance(model, MixedModel):
        blocks = listed(f"{block.role}s" for block in model.paper.structure.blocks)
        return (
            f"{blocks.capitalize() or 'The conditions'} were fixed effects, so the Wald intervals "
            "and likelihood-ratio tests hold for these readers and cases only."
        )
    fitted = (
        "the Laplace approximation"
        if options.quadrature == 1
        else f"{options.quadrature}-point adaptive quadrature"
    )
    random = (
        f"Random effects for {listed((term.name for term in model.terms), most=30)} were fitted "
        f"by {fitted}. "
    )
    if options.model == "mixed":
        return f"{random}Intervals are Wald intervals."
    if isinstance(model, ReaderCaseModel) and model.held_back:
        random += f"The standard deviation for {listed(model.held_back)} was held near its limit. "
    cases = "clusters of cases" if options.cluster else "cases"
    if options.fixed:
        return (
            f"{random * bool(model.terms)}Standard errors were not taken from the model but from "
            f"how the contributions to each estimate scatter over {cases}, and referred to a t "
            f"distribution. This treats {cases} as a random sample and readers as fixed."
        )
    sampled = f"readers and {cases} as random samples"
    if len(findings.study.ratings.role("reader").categories) == 1:
        sampled = f"{cases} as a random sample"
    return (
        f"{random * bool(model.terms)}Standard errors were not taken from the model but from the "
        "scatter of the readers' contributions to each estimate and their covariance over cases, "
        f"pooled after Obuchowski and Rockette {cite('obuchowski')} and Hillis {cite('hillis')} "
        "and referred to a t distribution with Satterthwaite degrees of freedom. This treats "
        f"{sampled}."
    )
