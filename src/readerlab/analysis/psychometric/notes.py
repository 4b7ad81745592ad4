"""What was left out or assumed, and why a number is missing."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from readerlab.analysis.comparing.old_rows import NOT_EQUIVALENCE
from readerlab.analysis.psychometric.column_notes import column_notes
from readerlab.analysis.psychometric.forced_choice import LEAST_WEIBULL_SLOPE
from readerlab.analysis.psychometric.inputs import LEAST_CASES, Study
from readerlab.analysis.psychometric.options import PsychometricOptions
from readerlab.analysis.psychometric.performance import Performance
from readerlab.analysis.psychometric.plan import Plan
from readerlab.analysis.psychometric.rated import LEAST_TRIALS
from readerlab.core.mentions import mention
from readerlab.core.phrases import listed, when
from readerlab.core.result import Note, Tables
from readerlab.numerics.inference.intervals import holm
from readerlab.ratings.sheets.cells import distinct_texts

Found = Sequence[Performance]


def all_notes(study: Study, found: Found, tables: Tables, plan: Plan) -> Iterator[Note]:
    yield from column_notes(study)
    if study.has_one_level:
        yield Note(
            "one_level",
            "One level fixes no curve, so thresholds and all that follows from them are blank. "
            "To compare modalities by percent correct, run mrmc.",
        )
    else:
        yield from _thresholds(found, plan)
        yield from _comparisons(study, found, tables, plan)
    is_picked = plan.options.axis is None and plan.options.sigmoid != "weibull"
    if is_picked and any(series.is_adaptive for series in study.series):
        yield Note(
            "axis_picked",
            "As these are staircases of positive levels, the curves are on the log axis, and "
            "thresholds are compared as ratios. If the levels are logarithms already, such as dB, "
            "add --axis linear."
            if plan.is_log
            else "As a level is zero or negative, the curves are on the linear axis. If the levels "
            "are amplitudes, --axis log keeps the limits positive.",
        )
    yield from _detectability(found, plan)
    yield from (_rated if study.is_rated else _curves)(found, plan)
    yield from _staircases(study, found, tables)
    if study.ideal:
        yield from _efficiency(study, found, tables)


def _where(
    found: Found,
    applies: Callable[[Performance], object],
    code: str,
    message: str,
    caution: bool = False,
) -> Iterator[Note]:
    """One note that names every series to which it applies, in place of the message's {}."""
    if names := [each.series.name for each in found if applies(each)]:
        more = when(len(names) > 6, f"; and {len(names) - 6} more")
        yield Note(
            code, message.replace("{}", when(names[0], f" ({'; '.join(names[:6])}{more})")), caution
        )


def _misfits(found: Found, p: Sequence[float]) -> set[str]:
    return {
        each.series.name
        for each, value in zip(found, holm(np.array(p)), strict=True)
        if value < 0.05
    }


def _thresholds(found: Found, plan: Plan) -> Iterator[Note]:
    def is_outside(each: Performance) -> bool:
        levels = np.array([plan.to_level(own.estimate) for own in each.thresholds.values()])
        return bool(((levels < each.series.level.min()) | (levels > each.series.level.max())).any())

    def is_missing(each: Performance) -> bool:
        return bool(np.isnan(each.thresholds[plan.at[0]].estimate))

    yield from _where(
        found,
        is_missing,
        "no_threshold",
        "There is no threshold{}, as the trials do not show performance rising with the level. "
        "Test several levels, from near chance to nearly always right. If a higher level is "
        "harder, use its inverse.",
        True,
    )
    yield from _where(
        found,
        lambda each: (
            not is_missing(each) and not all(own.is_bounded for own in each.thresholds.values())
        ),
        "no_limit",
        "A threshold lacks a limit{}, as the trials do not rule out an almost level curve. Add "
        "trials at easy and at hard levels.",
        True,
    )
    yield from _where(
        found,
        is_outside,
        "extrapolated",
        "A threshold lies outside the levels that were tested{}, so it rests on the curve's shape.",
        True,
    )


def _detectability(found: Found, plan: Plan) -> Iterator[Note]:
    if plan.options.guess is not None:
        yield Note("no_d_a", "With --guess the task is no forced choice, so there is no d_A or d′.")
    else:
        yield from _where(
            found,
            lambda each: (
                each.levels[["d_a", "d_a_low", "d_a_high", "variance"]].isna().any(axis=None)
            ),
            "no_d_a",
            "At a level with no error, or no right answer, d_A is infinite and is left blank. "
            "One trial has no variance.",
        )


def _curves(found: Found, plan: Plan) -> Iterator[Note]:
    misfits = _misfits(found, [each.fit["p"] for each in found])
    yield from _where(
        found,
        lambda each: each.series.name in misfits,
        "poor_fit",
        "The curve fits poorly{}, so its intervals may be too narrow. Check --alternatives, "
        "and try --lapse fit, --axis log or another --sigmoid. Learning and tiredness also do "
        "this.",
        True,
    )
    yield from _where(
        found,
        lambda each: each.is_step,
        "step",
        "The best curve is a step{}, so it has no slope and no test of fit. Go by the "
        "threshold's interval, and add trials near it.",
        True,
    )
    yield from _where(
        found,
        lambda each: each.curve and not each.is_step and np.isnan(each.fit["p"]),
        "no_fit_test",
        "There are too few levels to test the curve's fit{}.",
    )
    yield from _rate_at_limit(found, "guess", *plan.family.guess)
    yield from _rate_at_limit(found, "lapse", *plan.family.lapse)
    if plan.is_log:
        yield from _where(
            found,
            lambda each: (each.series.level == 0).any(),
            "level_zero",
            "Level 0 has no logarithm, so its trials are in the table of levels but not in the "
            "curve{}.",
        )
    if plan.options.choices > 2:
        yield Note(
            "d_a_is_d_prime",
            f"With {plan.options.choices} alternatives the proportion correct is no AUC. d_A "
            "is given as the d′ that yields it from independent normal responses.",
        )


def _rate_at_limit(found: Found, name: str, low: float, high: float) -> Iterator[Note]:
    yield from _where(
        found,
        lambda each: low < high <= each.fit[name] + 1e-9,
        f"{name}_at_limit",
        f"The {name} rate stopped at its limit of {high}{{}}. The trials may say little about it; "
        f"consider giving {mention(name)} a value.",
    )


def _rated(found: Found, plan: Plan) -> Iterator[Note]:
    yield Note(
        "proportional_d_a",
        "Here pc is the AUC. Thresholds assume that d_A is proportional to the level, which the "
        "p of the fit tests where there are two or more usable levels.",
    )
    names = ("sigmoid", "lapse", "estimator")
    if idle := [
        mention(name)
        for name in names
        if getattr(plan.options, name) != getattr(PsychometricOptions, name)
    ]:
        yield Note(
            "idle_options", f"No sigmoid is fitted to ratings, so {listed(idle)} had no effect."
        )
    misfits = _misfits(found, [each.line.p_fit for each in found])
    yield from _where(
        found,
        lambda each: each.series.name in misfits,
        "poor_fit",
        "d_A is not proportional to the level{}. Go by the table of levels, and not by the "
        "thresholds.",
        True,
    )
    yield from _where(
        found,
        lambda each: each.is_yes_no,
        "yes_no",
        "Yes/no answers give one operating point{}, whose empirical AUC and d_A understate "
        "detectability. Thresholds and efficiency use d′ from hits and false alarms, with a rate "
        "of 0 or 1 moved in by half a trial.",
    )
    yield from _where(
        found,
        lambda each: (each.levels[["n_present", "n_absent"]] < LEAST_TRIALS).any(axis=None),
        "few_trials",
        f"Levels with under {LEAST_TRIALS} trials with or without the signal do not count towards "
        "the threshold{}.",
        True,
    )
    yield from _where(
        found,
        lambda each: not np.isin(each.series.level, [0, *each.levels["level"]]).all(),
        "absent_only",
        "Left out: trials at a level at which the signal was never shown{}.",
    )


def _staircases(study: Study, found: Found, tables: Tables) -> Iterator[Note]:
    if any(series.is_adaptive for series in study.series):
        yield Note(
            "adaptive",
            "Staircases make a curve look steeper than it is, so do not rely on their slopes. "
            "Their thresholds' intervals are widened for this and, for positive levels, assume a "
            f"Weibull slope of at least {LEAST_WEIBULL_SLOPE} unless the fit is near that.",
        )
    yield from _where(
        found,
        lambda each: any(not track.name for track in each.series.tracks),
        "staircase_inferred",
        "The level fell after right answers and rose after wrong ones, so the trials were taken "
        "as a staircase{}.",
    )
    if "staircase" in study.columns and "n_trials" not in study.columns:
        codes, texts = distinct_texts(study.ratings.sheet.cells[study.columns["staircase"]])
        yield from _where(
            found,
            lambda each: (
                {texts[code] for code in set(codes[each.series.rows])}
                - {"", *(track.name for track in each.series.tracks)}
            ),
            "no_track",
            "A staircase's level does not follow its answers{}, so it has no reversals or "
            "figure. Number the trials in a column 'order', and leave the staircase column blank "
            "for constant stimuli.",
            True,
        )
    if "staircases" in tables and tables["staircases"]["geometric_mean"].isna().any():
        yield Note(
            "no_reversal_mean",
            "A staircase with under two reversals after the skipped ones has no mean, and levels "
            "of 0 or less have no geometric mean.",
        )


def _comparisons(study: Study, found: Found, tables: Tables, plan: Plan) -> Iterator[Note]:
    table, humans = (
        tables["comparisons"],
        [each for each in found if each.series.reader not in study.models],
    )
    if len(humans) > 1:
        yield from _where(
            humans,
            lambda each: not all(each.thresholds[pc].is_bounded for pc in plan.at),
            "reader_left_out",
            "Thresholds without both limits are left out of means and comparisons{}, which can "
            "bias them.",
            True,
        )
        yield from _where(
            humans,
            lambda each: "case" in study.ratings.roles and not each.series.has_cases,
            "few_cases",
            f"Under {LEAST_CASES} cases are too few to allow for shared images{{}}, so means and "
            "comparisons take the trials as independent, and hold for these cases only.",
            True,
        )
    if study.models:
        yield Note("models_apart", f"Means and comparisons leave out {listed(study.models)}.")
    if table.empty:
        return
    if table["p"].isna().any():
        yield Note(
            "no_comparison",
            "A comparison is blank where a modality has no human's threshold, or where all "
            "readers differ by exactly the same amount.",
        )
    per_modality = tables["modalities"].set_index(["modality", "pc"])["n_readers"]
    pairs = table[table["p"].notna()]
    sizes = np.array(
        [
            [per_modality[name, pc] for name, pc in zip(pairs[side], pairs["pc"], strict=True)]
            for side in ("level", "reference")
        ]
    )
    if (sizes == 1).any():
        yield Note(
            "one_reader",
            "Where a modality has one reader, the comparison holds for that reader only.",
            True,
        )
    if (pairs["paired"].to_numpy() & (sizes > pairs["n_readers"].to_numpy())).any():
        yield Note(
            "paired_readers",
            "A comparison uses only the readers with a threshold under both modalities, so it "
            "need not equal the difference of the means.",
        )
    if (table["p_adjusted"] >= 1 - plan.options.level).any():
        yield Note("not_equivalence", NOT_EQUIVALENCE)


def _efficiency(study: Study, found: Found, tables: Tables) -> Iterator[Note]:
    yield Note(
        "efficiency",
        "Efficiency needs levels that are signal amplitudes. Its intervals treat the reader's "
        "and the ideal observer's trials as independent, which errs on the wide side if they saw "
        "the same images."
        + when(study.is_rated, " For ratings both formulas use the same line, so they agree."),
    )
    misfits = _misfits(found, [each.line.p_fit for each in found])
    yield from _where(
        found,
        lambda each: each.series.name in misfits and each.series.reader == study.ideal,
        "ideal_not_proportional",
        "The ideal observer's d_A is not proportional to the level{}, so the efficiencies are "
        "unsound. Check --ideal, --alternatives and clipping, and that the levels are amplitudes.",
        True,
    )
    yield from _where(
        found,
        lambda each: each.series.name in misfits and each.series.reader != study.ideal,
        "efficiency_varies",
        "Efficiency changes with the level{}, so the figure by d_A is an average over these "
        "trials. See the efficiency at each level.",
    )
    table = tables["efficiency"]
    table = table[table["formula"] == "d_a"] if study.has_one_level else table
    if table[["estimate", "low", "high"]].isna().any(axis=None):
        yield Note(
            "no_efficiency",
            "An efficiency or its limit is blank where the reader or the ideal observer never "
            "erred, may be at chance, or has no trials under that modality. Give the ideal "
            "observer levels at which it sometimes errs.",
            True,
        )
    if (tables["efficiency"]["low"] > 1).any():
        yield Note(
            "beats_ideal",
            f"A reader did clearly better than {study.ideal}, which therefore is not ideal here.",
            True,
        )
