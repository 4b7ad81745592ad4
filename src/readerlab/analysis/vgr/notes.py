"""What a reader of a grading result needs to know in order to read it rightly."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from readerlab.analysis.comparing.comparisons import spoken
from readerlab.analysis.comparing.old_rows import comparison_name
from readerlab.analysis.comparing.tables import records
from readerlab.analysis.vgr import checks
from readerlab.analysis.vgr.findings import Findings
from readerlab.analysis.vgr.inputs import GradingStudy
from readerlab.analysis.vgr.models import ReaderCaseModel
from readerlab.analysis.vgr.predictions import MOST_SETTINGS
from readerlab.core.phrases import counted, listed, when
from readerlab.core.result import Note
from readerlab.numerics.arrays import IntArray


def notes(findings: Findings) -> Iterator[Note]:
    yield from findings.study.notes
    yield from findings.notes
    yield from _reading_notes(findings.study)
    yield from _gap_notes(findings)
    yield from _separation_notes(findings)
    yield from _model_notes(findings)
    yield from _paper_notes(findings)
    yield from _check_notes(findings)


def _reading_notes(study: GradingStudy) -> Iterator[Note]:
    if study.is_pairs and study.options.positive is None:
        yield Note(
            "pair_sign",
            "A higher score was taken to mean that the right image is better. If it means the "
            "left one, add --positive left, which reverses every comparison; --positive right "
            "confirms it.",
            caution=True,
        )
    if study.options.margin and not (study.options.direction or study.is_pairs):
        yield Note(
            "margin_direction",
            "For the margin, a higher score was taken to mean a better image. If it means a worse "
            "one, add --direction lower; --direction higher confirms it.",
            caution=True,
        )
    for variable in study.conditions.variables:
        if not variable.levels and not variable.is_log:
            yield Note(
                "covariate",
                f"{variable.column} was treated as a number. If its values are labels, write "
                f"C({variable.column}) in --formula.",
            )
    if "reader" not in study.ratings.roles:
        yield Note(
            "no_reader_column",
            "There is no reader column, so all readings were taken as one reader's. If a column "
            "says otherwise, name it with --reader.",
            caution=study.options.random is None,
        )
    if "case" not in study.ratings.roles:
        yield Note(
            "no_case_column",
            "There is no case column, so the model has no case effects. "
            "If a column says which readings share a case, name it with --case.",
        )


def _pair_names(rows: list[Any]) -> str:
    return listed(map(comparison_name, rows))


def _gap_notes(findings: Findings) -> Iterator[Note]:
    tables, study = findings.tables, findings.study
    rows = [*records(tables["comparisons"]), *records(tables.get("comparisons_within"))]
    if unlinked := [row for row in rows if np.isnan(row.estimate) and not row.separated]:
        reason = (
            "no chain of pairs connects them"
            + when(
                study.conditions.has_intercept,
                ", or free cut-points take up a difference that always stood on one side",
            )
            if study.is_pairs
            else "a combination of conditions that it needs was never shown"
        )
        yield Note(
            "not_estimable", f"The design cannot compare {_pair_names(unlinked)}: {reason}.", True
        )
    if flat := [row for row in rows if np.isnan(row.low) and not np.isnan(row.estimate)]:
        reason = "the difference did not vary at all over readers and cases"
        if not findings.model.converged:
            reason = "the fit found no maximum"
        yield Note(
            "no_variance",
            f"There is no interval for comparing {_pair_names(flat)}: {reason}.",
            caution=True,
        )
    if unknown := [row for row in rows if row.low == -np.inf and row.high == np.inf]:
        yield Note(
            "undetermined",
            f"The scores set no limits to {_pair_names(unknown)}, as when nearly all are the top "
            "score. A p-value there is no sign that the two are alike.",
            caution=True,
        )
    if "exact" in tables and tables["exact"]["p"].isna().any():
        yield Note(
            "no_exact_test",
            "The conditional and exact analyses need cases with both levels and with scores on "
            "both sides of the cut-point; where there are none they are blank.",
        )
    if "permutation" in tables and tables["permutation"]["p"].isna().any():
        yield Note(
            "no_permutation_test",
            "A permutation test needs readers who graded both levels, at the same other "
            "conditions, on at least two cases; otherwise it is blank.",
        )
    if not study.conditions.kept.all():
        yield Note("aliased", "Coefficients that the design cannot tell from the others are blank.")
    if "probabilities" not in tables:
        yield Note(
            "no_probabilities",
            f"Predicted probabilities are not listed for more than "
            f"{MOST_SETTINGS} combinations of conditions.",
        )
    if study.options.link != "logit":
        yield Note("no_odds_ratios", f"The {study.options.link} link gives no odds ratios.")


def _always_extreme(study: GradingStudy, group: IntArray, names: list[str]) -> list[str]:
    return [
        f"{name} always got the score {study.grades.names[0 if end < 0 else -1]}"
        for name, end in zip(names, study.grades.extremes(group), strict=True)
        if end
    ]


def _separation_causes(study: GradingStudy) -> list[str]:
    """Whole levels if there are any, and else combinations of conditions."""
    if study.is_pairs:
        return []
    levels = [
        cause
        for factor in study.factors
        for cause in _always_extreme(
            study, factor.values[0], [spoken(factor.column, name) for name in factor.levels]
        )
    ]
    return levels or _always_extreme(study, study.conditions.setting, study.conditions.names())


def _separation_notes(findings: Findings) -> Iterator[Note]:
    study, tables = findings.study, findings.tables
    if rows := records(tables.get("separation")):
        cause = listed(_separation_causes(study)) or f"they do not overlap for {_pair_names(rows)}"
        yield Note(
            "separation",
            f"The scores are separated: {cause}. The maximum-likelihood estimate is then "
            "infinite, with no standard error. Such comparisons show an interval that is open at "
            "one end, a bias-reduced estimate if it lies within that, and a test that does not "
            "need the estimate.",
            caution=True,
        )
    if separated := [row.column for row in records(tables.get("slopes")) if row.separated]:
        yield Note(
            "separation",
            f"The scores are separated by {listed(dict.fromkeys(separated))}: the "
            "maximum-likelihood slope is infinite, so a bias-reduced one is shown, with an open "
            "interval.",
            caution=True,
        )


def _model_notes(findings: Findings) -> Iterator[Note]:
    model, options = findings.model, findings.study.options
    if not (model.converged and model.paper.fit.converged):
        yield Note(
            "not_converged",
            "A fit stopped short of its maximum, so its figures are rough. Try a simpler "
            "formula, or the logit link.",
            caution=True,
        )
    if options.model != "mrmc":
        risk = {
            "fixed": "When readers differ in what they prefer, this model often finds a "
            "difference that is not there.",
            "mixed": "With fewer than about ten readers, a mixed model's tests find too many "
            "differences.",
        }[options.model]
        yield Note("model_scope", f"{risk} The default, --model mrmc, keeps its error rate.")
    spreads = records(findings.tables.get("random_effects"))
    if zero := [row.group for row in spreads if row.sd == 0]:
        yield Note(
            "zero_variance",
            f"The standard deviation for {listed(zero)} is estimated as zero: no more variation "
            "was seen there than chance gives.",
        )
    if isinstance(model, ReaderCaseModel):
        yield from _sampling_notes(model)


def _sampling_notes(model: ReaderCaseModel) -> Iterator[Note]:
    readers_per_stratum = np.bincount(model.sampling.reader_stratum)
    if len(readers_per_stratum) > 1 and readers_per_stratum.min() == 1:
        yield Note(
            "one_reader",
            "A condition was graded by one reader alone, so its effect cannot be "
            "told from that reader's habits.",
            caution=True,
        )
    elif len(readers_per_stratum) > 1:
        yield Note(
            "different_readers",
            "Different readers graded the conditions. In a result for these readers only, a "
            "difference may be no more than their habits.",
            caution=model.fixes_readers,
        )
    if held := model.held_back:
        yield Note(
            "sd_limited",
            f"The standard deviation for {listed(held)} was held near its limit. The test still "
            "holds; the estimates are averaged over the rest of that variation, and so are nearer "
            "to no effect than those of --model mixed."
            + when(model.study.options.margin, " The margin is held against those averages."),
        )


def _paper_notes(findings: Findings) -> Iterator[Note]:
    paper, study = findings.model.paper, findings.study
    is_concluding = study.options.model == "fixed"
    for block in paper.left_out:
        yield Note(
            "block_left_out",
            f"The fixed-effects model has no term for {block.name} here, as a condition changes "
            f"only between {block.role}s and could not be told apart from them. It thus treats a "
            f"{block.role}'s readings as independent, and its p-values are too small.",
            caution=is_concluding,
        )
    for block in paper.structure.blocks:
        if extreme := [
            level for level, end in zip(block.levels, block.extreme, strict=True) if end
        ]:
            yield Note(
                "extreme_scores",
                f"{block.role.capitalize()}{when(len(extreme) > 1, 's')} {listed(extreme)} had "
                "only the top or only the bottom score. In the fixed-effects model that effect "
                "is infinite and left blank; the other estimates are unaffected.",
            )
    n = len(study.ratings)
    if paper.n_parameters > n / 10 and study.options.model != "mixed":
        yield Note(
            "many_parameters",
            f"The fixed-effects model has {counted(paper.n_parameters, 'parameter')} for {n:,} "
            "readings, more than the advised one in ten, so its estimates tend to be too large.",
            caution=is_concluding,
        )
    if findings.tables["fit"].isna().any(axis=None):
        yield Note(
            "no_fit_measure",
            "A measure of fit is blank: McKelvey and Zavoina's R² needs "
            "finite effects and one latent variance.",
        )
    coefficients = findings.tables.get("coefficients")
    if any(
        np.isnan(getattr(row, "profile_low", 0)) and row.se > 0 for row in records(coefficients)
    ):
        yield Note("no_profile", "In a study of this size, readers and cases get Wald limits only.")


def _check_notes(findings: Findings) -> Iterator[Note]:
    rows = records(findings.tables.get("checks"))
    conditions = [variable.name for variable in findings.study.conditions.variables]
    # These tests share the paper's model's readiness to reject, so only a clear result is raised.
    clear = [row for row in rows if row.p < 0.01]
    tested = [term.name for term in findings.crossed.conditions.terms]  # by a sounder test
    clear = [row for row in clear if row.check != checks.INTERACTION or row.term not in tested]
    dose = findings.study.specification.dose
    if dose and (
        with_dose := [
            row for row in clear if row.check == checks.INTERACTION and dose.name in row.term
        ]
    ):
        clear = [row for row in clear if row not in with_dose]
        yield Note(
            "dose_interaction",
            f"The scores do not rise with {dose.column} alike for all conditions, so no single "
            "dose reduction holds at every dose. Put "
            f"{with_dose[0].term.replace(':', ' * ')} in --formula for one from each dose.",
            caution=True,
        )
    if crossed := [
        row.term.split(":")
        for row in sorted(clear, key=lambda row: row.p)
        if row.check == checks.INTERACTION
    ]:
        yield Note(
            "interaction",
            "The fixed-effects model suggests that "
            f"{listed(f'the effect of {pair[0]} depends on {pair[-1]}' for pair in crossed)}. If "
            f"so, one figure for each misleads: put {' * '.join(crossed[0])} in --formula to "
            "compare within each level.",
            caution=True,
        )
    if bent := [row.term for row in clear if row.check == checks.STRAIGHT]:
        yield Note(
            "not_straight",
            f"The scores seem not to follow a straight line in {listed(bent)}, so one slope"
            f"{when(dose and dose.name in bent, ', and a dose reduction from it,')} is rough. To "
            f"compare the values studied, leave out {when(dose, '--dose and ')}--formula.",
            caution=True,
        )
    uneven = dict.fromkeys(
        row.term for row in clear if row.check in {checks.PROPORTIONAL_ODDS, checks.SCALE}
    )
    if of_conditions := [term for term in uneven if term in conditions]:
        yield Note(
            "proportional_odds",
            f"The effect of {listed(of_conditions)} seems not to be the same at every cut-point, "
            "so one figure summarises unequal effects. To see them, use --nominal, or --model "
            "fixed with --scale-effects.",
        )
    if len(uneven) > len(of_conditions):
        yield Note(
            "reader_cutpoints",
            "The readers seem to space the scores differently. The "
            "default test allows for that; --nominal reader also models it.",
        )
    if any(row.check == checks.SYMMETRY for row in clear):
        yield Note(
            "asymmetric_scores",
            "The scores seem not to be used symmetrically about no "
            "preference; --cutpoints flexible allows for that.",
        )
    if any(row.reason for row in rows):
        yield Note(
            "check_not_possible", "Some checks could not be made; the table of checks says why."
        )
