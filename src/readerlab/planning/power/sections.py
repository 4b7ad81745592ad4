"""The tables, the figure and the sections of a plan's report."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from readerlab.core.charts import Curve, PowerChart
from readerlab.core.phrases import percent, when
from readerlab.core.result import Field, Section, TableView
from readerlab.planning.models.plan import Plan
from readerlab.planning.power import wording
from readerlab.planning.power.calculators import BySimulation, Point
from readerlab.planning.power.formula import Expected
from readerlab.planning.power.sizing import LEAST_SOUGHT, Row, Sizing, n_readings, needed_classes
from readerlab.planning.power.uncertainty import Uncertainty
from readerlab.planning.scenarios.scenario import DetectionScenario

_MOST_LISTED = 20
_MOST_CURVES = 7
_CURVE_POINTS = 24
_VARIES_WITH = {"N": "non-diseased case", "D": "diseased case", "C": "case", "R": "reader"}
_FIELDS = (
    Field("design", "Design", "text"),
    Field("pairing", "Cases are", "text"),
    Field("readers", "Readers", "count"),
    Field("cases", "Cases", "count"),
    Field("diseased", "Diseased", "count"),
    Field("readings", "Readings", "count"),
    Field("cost", "Cost", "count"),
    Field("effect", "Effect", "significant"),
    Field("power", "Power", "percent"),
    Field("mc_se", "MC error", "percent"),
    Field("failed", "Failed", "count"),
    Field("plug_in_readers", "Plug-in readers", "count"),
    Field("plug_in_cases", "Plug-in cases", "count"),
    Field("plug_in_effect", "Plug-in effect", "significant"),
    Field("plug_in_power", "Plug-in power", "percent"),
    Field("ceiling", "Ceiling", "percent"),
)


def _record(sizing: Sizing, plan: Plan, point: Point | None) -> dict[str, Any]:
    record: dict[str, Any] = {
        "readers": plan.readers,
        "cases": plan.cases,
        "power": point.power if point else np.nan,
        "effect": point.effect if point else np.nan,
        "design": plan.design,
        "same_cases": plan.same_cases,
        "readings": n_readings(sizing.scenario, plan),
    }
    if point and isinstance(sizing.scenario, DetectionScenario):
        expected = Expected.of(sizing.scenario.components(point.effect), plan)
        record["se"] = np.sqrt(sizing.calculator.formula.variance(expected.pooled))
    if wording.has_truth(sizing.scenario):
        record["diseased"] = plan.n_present * plan.n_sets
    if sizing.options.has_costs:
        record["cost"] = sizing.cost(plan)
    if sizing.is_simulated:
        tally = point.tally if point else None
        found = (tally.se, tally.n, tally.n_failed) if tally else (np.nan, 0, 0)
        record |= zip(("mc_se", "simulations", "failed"), found, strict=True)
    if point is None and sizing.sought != "effect":
        unknown = {sizing.sought, "readings", "cost", when(sizing.sought == "cases", "diseased")}
        record |= dict.fromkeys(unknown & record.keys(), np.nan) | {"effect": sizing.effect}
    return record


def _points_table(sizing: Sizing, points: list[Point]) -> pd.DataFrame:
    return pd.DataFrame([_record(sizing, point.plan, point) for point in points])


def _rows_table(sizing: Sizing, rows: list[Row]) -> pd.DataFrame:
    table = pd.DataFrame([_record(sizing, row.plan, row.point) for row in rows])
    if sizing.calculator.is_averaged:
        table[f"plug_in_{sizing.sought}"] = [row.plug_in for row in rows]
    has_ceiling = sizing.sought in {"cases", "power"}
    return table.assign(ceiling=[row.ceiling for row in rows]) if has_ceiling else table


def plan_tables(sizing: Sizing, doubt: Uncertainty | None) -> dict[str, pd.DataFrame]:
    tables, chosen = {"power": _rows_table(sizing, sizing.rows)}, sizing.chosen
    if chosen and sizing.options.design == "all":
        designs = dict.fromkeys(row.plan.design for row in sizing.rows)
        best = [sizing.cheapest([r for r in sizing.rows if r.plan.design == d]) for d in designs]
        tables["cheapest"] = _points_table(sizing, [point for point in best if point])
    if chosen and (sizing.options.design == "all" or not sizing.is_simulated):
        tables["designs"] = _points_table(sizing, sizing.at_equal_effort(chosen))
    if doubt:
        tables["uncertainty"] = doubt.table
    if chosen:
        tables["curves"] = _curves(sizing, chosen)
    if isinstance(sizing.scenario, DetectionScenario):
        tables["components"] = _components(sizing)
    if isinstance(sizing.calculator, BySimulation):
        points = list(sizing.calculator.points.values())
        tables["simulations"] = _points_table(sizing, points)
        tables["failures"] = pd.DataFrame(
            {"readers": p.plan.readers, "cases": p.plan.cases, "design": p.plan.design}
            | {"reason": reason, "failed": n}
            for p in [*points, *(doubt.points if doubt else [])]
            for reason, n in (p.tally.failures.items() if p.tally else ())
        )
    return {name: table for name, table in tables.items() if len(table)}


def _components(sizing: Sizing) -> pd.DataFrame:
    effect = sizing.chosen.effect if sizing.chosen else sizing.effect
    components = sizing.scenario.components(effect)
    return pd.DataFrame(
        {
            "component": name,
            "varies_with": " × ".join(_VARIES_WITH[kind] for kind in name),
            "paired": components.paired[name],
            "unpaired": size,
        }
        for name, size in components.sizes(same_cases=False).items()
    )


def _like_chosen(sizing: Sizing, chosen: Point) -> list[Point]:
    """The points that belong on the chosen plan's figure."""
    calculator = sizing.calculator
    known = calculator.points.values() if isinstance(calculator, BySimulation) else []
    return [
        point
        for point in known
        if point.effect == chosen.effect
        and replace(point.plan, readers=0, cases=0) == replace(chosen.plan, readers=0, cases=0)
    ]


def _curves(sizing: Sizing, chosen: Point) -> pd.DataFrame:
    """By formula; if simulated, scaled to the points with the nearest number of readers."""
    own, simulated = chosen.plan.readers, _like_chosen(sizing, chosen)
    counts = {row.plan.readers for row in sizing.rows if row.point or sizing.sought != "readers"}
    if not 3 <= len(counts) <= 12:
        counts = {round(own * times) for times in (0.6, 0.8, 1.25, 1.6, 2.5)}
    counts |= {point.plan.readers for point in simulated}
    usable = [n for n in counts | {own} if n >= max(chosen.plan.fewest_readers, min(own, 3))]
    shown = sorted(sorted(usable, key=lambda n: abs(np.log(n / own)))[:_MOST_CURVES])
    given = [
        row.plan.cases for row in sizing.rows if row.point and row.plan.design == chosen.plan.design
    ]
    most = min(max(2 * chosen.plan.cases, 1.1 * max(given)), 3 * chosen.plan.cases)
    rows = []
    for readers in shown:
        plan = replace(chosen.plan, readers=readers)
        gap = min((abs(point.plan.readers - readers) for point in simulated), default=0)
        near = [point for point in simulated if abs(point.plan.readers - readers) == gap]
        stretch = float(np.median([sizing.calculator.stretch(point) for point in near] or [1]))
        fewest = min(plan.fewest_cases(needed_classes(sizing.scenario), LEAST_SOUGHT), most)
        fewest = max(fewest, plan.fewest_cases(needed_classes(sizing.scenario), 2))
        steps = np.geomspace(fewest, max(most, fewest), _CURVE_POINTS) / plan.n_sets
        for cases in np.unique(np.ceil(steps).astype(int) * plan.n_sets).tolist():
            power = sizing.calculator.predicted(replace(plan, cases=cases), chosen.effect, stretch)
            rows.append((readers, cases, power))
    return pd.DataFrame(rows, columns=["readers", "cases", "power"])


def _chart(sizing: Sizing, chosen: Point, curves: pd.DataFrame) -> PowerChart:
    counts = curves["readers"].unique().tolist()
    lines = [
        Curve(
            f"{n} readers", *curves.loc[curves["readers"] == n, ["cases", "power"]].to_numpy().T, i
        )  # type: ignore[call-arg]
        for i, n in enumerate(counts)
    ]
    simulated = [
        (counts.index(point.plan.readers), point.plan.cases, point.power, point.tally.se)
        for point in _like_chosen(sizing, chosen)
        if point.tally and point.plan.readers in counts
    ]
    caption = (
        f"Power {wording.aim(sizing, chosen.effect)}, in the {wording.design_name(chosen.plan)}. "
        "The ring marks the chosen plan, and the dotted line the target."
    ) + when(
        sizing.is_simulated,
        " Points are simulated, with bars of two Monte Carlo standard errors. The curves are an "
        "approximate formula, scaled to the points.",
    )
    return PowerChart(
        name="power",
        caption=caption,
        curves=tuple(lines),
        simulated=tuple(simulated),
        chosen=(chosen.plan.cases, chosen.power),
        target=sizing.options.target,
    )


def _rounded_down(power: pd.Series) -> pd.Series:
    """As in the sentences."""
    return (1000 * power + 1e-9) // 1 / 1000


def _view(caption: str, table: pd.DataFrame, sizing: Sizing, in_summary: bool = False) -> TableView:
    """Without the columns that would say the same in every row."""
    rows = table.assign(
        pairing=table["same_cases"].map({True: "paired", False: "unpaired"}),
        **{
            name: _rounded_down(table[name])
            for name in ("power", "plug_in_power", "ceiling")
            if name in table
        },
    )
    hidden = {name for name in ("design", "pairing") if rows[name].nunique() == 1}
    hidden |= {when(sizing.sought != "effect", "effect")}
    fields = tuple(f for f in _FIELDS if f.column in rows and f.column not in hidden)
    legend = when("mc_se" in rows, " MC error is the Monte Carlo standard error.") + when(
        "ceiling" in rows, " The ceiling is the power with endless cases, by formula."
    )
    legend += when(
        f"plug_in_{sizing.sought}" in rows, " Plug-in takes the pilot's variances as exact."
    )
    return TableView(caption + legend, rows, fields, in_summary)


def sections(
    sizing: Sizing, tables: dict[str, pd.DataFrame], doubt: Uncertainty | None
) -> list[Section]:
    chosen, has_best = sizing.chosen, "cheapest" in tables
    listing = tables["power"]
    is_reached = chosen and chosen.power >= sizing.options.target
    if is_reached and len(listing) > _MOST_LISTED and sizing.options.has_costs:
        enough = listing[listing["power"] >= sizing.options.target]
        each = _MOST_LISTED // listing["design"].nunique()
        listing = enough.sort_values("cost").groupby("design").head(each).sort_index()
    caption = (
        "The cheapest plans that reach the target."
        if len(listing) < len(tables["power"])
        else "The plans."
    )
    found = [
        Section("Question", wording.question(sizing)),
        Section(
            "Power",
            charts=(_chart(sizing, chosen, tables["curves"]),) if chosen else (),
            views=(_view(caption, listing, sizing, not has_best),),
        ),
    ]
    captions = {
        "cheapest": "The best plan in each design.",
        "designs": "The designs at equal reading effort, with the chosen plan's readers.",
    }
    if views := [
        _view(text, tables[n], sizing, has_best) for n, text in captions.items() if n in tables
    ]:
        text = (
            "Spreading the same readings over more cases usually gains power, but each further "
            "case must be collected and verified."
        )
        found.append(Section("Designs", text, views=tuple(views)))
    if doubt:
        found.append(_doubt_section(sizing, doubt))
    return [*found, _basis_section(sizing, tables)]


def _doubt_section(sizing: Sizing, doubt: Uncertainty) -> Section:
    options, text = sizing.options, ""
    if not np.isnan(doubt.assurance):
        text = (
            f"{options.resamples:,} sets of variances that fit the pilot were drawn, and the "
            "chosen plan's power was found by formula for each. It reached "
            f"{percent(options.target)} in {100 * doubt.assurance:.0f}% of them."
        )
    fields = (
        Field("scenario", "Variances", "text"),
        *(f for f in _FIELDS if f.column in doubt.table),
    )
    rows = doubt.table.assign(power=_rounded_down(doubt.table["power"]))
    return Section(
        "How far the power could be off",
        text,
        views=(TableView("The chosen plan's power.", rows, fields),),
    )


def _basis_section(sizing: Sizing, tables: dict[str, pd.DataFrame]) -> Section:
    views = []
    if "components" in tables:
        fields = (
            Field("varies_with", "Varies with", "text"),
            Field("paired", "Paired cases", "significant"),
            Field("unpaired", "Unpaired cases", "significant"),
        )
        caption = (
            "Variance components of the difference, for one reader and one case of each class."
        )
        views.append(TableView(caption, tables["components"], fields))
    if "simulations" in tables:
        views.append(_view("Every plan that was simulated.", tables["simulations"], sizing))
    if "failures" in tables:
        reasons = (
            *(f for f in _FIELDS if f.column in tables["failures"]),
            Field("reason", "Reason", "text"),
        )
        views.append(
            TableView("Simulated studies that gave no result.", tables["failures"], reasons)
        )
    return Section("Assumptions", wording.assumptions(sizing.scenario), views=tuple(views))
