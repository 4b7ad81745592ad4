"""The sections of a psychometric report."""

from collections.abc import Sequence

from readerlab.analysis.comparing.tables import MODALITY, READER, interval_field, named, p_fields
from readerlab.analysis.psychometric import charts, wording
from readerlab.analysis.psychometric.inputs import Study
from readerlab.analysis.psychometric.performance import Performance
from readerlab.analysis.psychometric.plan import EFFICIENCY_PC, Plan
from readerlab.core.phrases import when
from readerlab.core.result import Field, Section, Tables, TableView

_LEVEL, _TRIALS = Field("level", "Level", "significant"), Field("n_trials", "Trials", "count")
_READERS, _FIT_P = Field("n_readers", "Readers", "count"), Field("p", "p of fit", "p")
_LEAST_SHOWN = 40  # trials at a level, for its efficiency to be worth a row


def sections(
    study: Study, found: Sequence[Performance], tables: Tables, plan: Plan
) -> list[Section]:
    labels = (MODALITY,) * (len(study.modalities) > 1) + (READER,) * (len(study.readers) > 1)
    parts = [
        Section("Design", wording.design(study, plan)),
        Section(
            "Thresholds",
            charts=(charts.curves(study, found, plan),),
            views=(*_thresholds(study, tables, plan, labels), _fits(study, tables, plan, labels)),
        ),
    ]
    if study.has_one_level:
        parts.pop()
    if study.ideal:
        views = _efficiency(study, tables, plan, labels)
        parts.append(
            Section("Efficiency", charts=(charts.detectability(study, found),), views=views)
        )
    if "staircases" in tables:
        views = (_staircases(tables, plan, labels),)
        parts.append(Section("Staircases", charts=(charts.staircases(study, plan),), views=views))
    figures = (charts.detectability(study, found),) if study.is_rated and not study.ideal else ()
    return [
        *parts,
        Section("Levels", charts=figures, views=(_levels(study, tables, plan, labels),)),
    ]


def _pc(study: Study) -> Field:
    return Field("pc", "AUC") if study.is_rated else Field("pc", "Correct", "percent")


def _thresholds(
    study: Study, tables: Tables, plan: Plan, labels: tuple[Field, ...]
) -> list[TableView]:
    level, pc = plan.options.level, _pc(study)
    numbers = (Field("estimate", "Threshold", "significant"), interval_field(level, "significant"))
    views = [
        TableView(
            "Thresholds, in the level's units.", tables["thresholds"], (*labels, pc, *numbers), True
        )
    ]
    if (tables["modalities"]["n_readers"] > 1).any():
        caption = f"The human readers' {when(plan.is_log, 'geometric ')}mean threshold."
        fields = (MODALITY,) * (MODALITY in labels) + (pc, _READERS, *numbers)
        views.append(TableView(caption, tables["modalities"], fields))
    if len(table := tables["comparisons"]):
        size = (
            Field("estimate", "Difference", "significant"),
            interval_field(level, "significant"),
        )
        if plan.is_log:
            size = (
                Field("ratio", "Ratio", "significant"),
                interval_field(level, "significant", "ratio_"),
            )
        fields = (Field("name", "Comparison", "text"), pc, _READERS, *size, *p_fields(table))
        views.append(
            TableView("Thresholds compared. A lower one is better.", named(table), fields, True)
        )
    return views


def _fits(study: Study, tables: Tables, plan: Plan, labels: tuple[Field, ...]) -> TableView:
    if study.is_rated:
        line = (
            Field("slope", "d_A per level", "significant"),
            interval_field(plan.options.level, "significant"),
        )
        return TableView(
            "Lines through the origin.", tables["fits"], (*labels, _TRIALS, *line, _FIT_P)
        )
    fields = (
        Field("location", "Location", "significant"),
        Field("slope", "Slope", "significant"),
        Field("guess", "Guess"),
        Field("lapse", "Lapse"),
        Field("deviance", "Deviance", "brief"),
        Field("df", "df", "count"),
    )
    caption = (
        f"The curves, on the {when(plan.is_log, 'natural logarithm of the ')}level. A small p "
        "means a poor fit."
    )
    return TableView(caption, tables["fits"], (*labels, _TRIALS, *fields, _FIT_P))


def _efficiency(
    study: Study, tables: Tables, plan: Plan, labels: tuple[Field, ...]
) -> tuple[TableView, ...]:
    level, table = plan.options.level, tables["efficiency"]
    numbers = (Field("estimate", "By d_A", "significant"), interval_field(level, "significant"))
    second = (
        Field("by_estimate", "By threshold", "significant"),
        interval_field(level, "significant", "by_"),
    )
    by_d_a, by_threshold = (
        table[table["formula"] == name].reset_index(drop=True) for name in ("d_a", "threshold")
    )
    caption = (
        f"Efficiency against {study.ideal}, by d_A and by the level for "
        f"{wording.aim(study, EFFICIENCY_PC)}."
    )
    views = (
        TableView(
            caption, by_d_a.join(by_threshold.add_prefix("by_")), (*labels, *numbers, *second), True
        ),
    )
    by_level = tables["efficiency_levels"].query(f"n_trials >= {_LEAST_SHOWN}")
    caption = f"Efficiency at each level with {_LEAST_SHOWN} or more trials."
    return views + (TableView(caption, by_level, (*labels, _LEVEL, _TRIALS, *numbers)),) * (
        len(by_level) > 0
    )


def _staircases(tables: Tables, plan: Plan, labels: tuple[Field, ...]) -> TableView:
    fields = (
        Field("staircase", "Staircase", "text"),
        _TRIALS,
        Field("n_reversals", "Reversals", "count"),
        Field("n_averaged", "Averaged", "count"),
        Field("mean", "Mean", "significant"),
        Field("geometric_mean", "Geometric mean", "significant"),
        Field("pc", "Correct", "percent"),
    )
    caption = (
        "The mean level of an even number of last reversals, after the first "
        f"{plan.options.skip_reversals}, and the share correct between them. It estimates the "
        "level for the staircase's own target."
    )
    return TableView(caption, tables["staircases"], (*labels, *fields))


def _levels(study: Study, tables: Tables, plan: Plan, labels: tuple[Field, ...]) -> TableView:
    table, level = tables["levels"], plan.options.level
    fields = (
        _pc(study),
        Field("variance", "Variance", "significant"),
        interval_field(level, _pc(study).style),
    )
    more = (Field("d_a", "d_A", "two"), interval_field(level, "two", "d_a_"))
    yes_no = (Field("d_prime", "d′", "two"),) * ("hits" in table)
    return TableView(
        "Performance at each level.",
        table,
        (*labels, _LEVEL, _TRIALS, *fields, *more, *yes_no),
        study.is_rated or study.has_one_level,
    )
