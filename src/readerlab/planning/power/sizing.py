"""The question that `power` was asked: what is given, what is sought, and which plan is best."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Literal, get_args

import numpy as np

from readerlab.core.errors import OptionError
from readerlab.core.kinds import DesignKind
from readerlab.core.phrases import counted, when
from readerlab.planning.models.plan import Plan
from readerlab.planning.options import MAX_CASES, MAX_READERS, PowerOptions, SimulateOptions
from readerlab.planning.power.calculators import ByFormula, BySimulation, Path, Point, least
from readerlab.planning.scenarios.scenario import GradingScenario, Scenario

Sought = Literal["power", "cases", "readers", "effect"]

MAX_SIMULATED_READINGS = 50_000
MAX_SIMULATED_CELLS = 2_000_000  # readers x cases, for which effects are drawn in any design
LEAST_GIVEN, LEAST_SOUGHT = 2, 5  # cases of each class, for each reader
_READERS_BY_FORMULA = (3, 4, 5, 6, 8, 10, 12, 15, 20)
_READERS_BY_SIMULATION = (4, 6, 10)
_READERS_BY_COST = range(3, 41)
_ENDLESS = 10**9
_CLASS_NAMES = {"N": "non-diseased cases", "D": "diseased cases", "C": "cases"}


def plan_of(
    options: SimulateOptions, scenario: Scenario, design: DesignKind, readers: int, cases: int
) -> Plan:
    if options.unpaired and scenario.outcome == "pairs":
        raise OptionError("--unpaired cannot be used for pairs: both images are of one case.")
    groups, per_case = options.groups, options.readers_per_case
    return Plan(readers, cases, design, groups, per_case, not options.unpaired, scenario.prevalence)


def needed_classes(scenario: Scenario) -> str:
    classes = scenario.components(scenario.no_effect).classes
    has_both = scenario.outcome in {"auc", "froc", "other"} and 0 < scenario.prevalence < 1
    return "ND" if has_both else classes


def n_readings(scenario: Scenario, plan: Plan) -> int:
    return round(plan.loads().sum() * scenario.readings_per_case)


def why_impossible(scenario: Scenario, plan: Plan) -> str | None:
    if plan.readers < plan.fewest_readers:
        return f"A {plan.design} design of this kind needs at least {plan.fewest_readers} readers."
    if not plan.same_cases and plan.cases % 2:
        return "With --unpaired, --n-cases counts the cases of both modalities, and must be even."
    for kind in needed_classes(scenario):
        if plan.loads(kind).min() < LEAST_GIVEN:
            return (
                f"With {counted(plan.cases, 'case')} in a {plan.design} design, some of the "
                f"{plan.readers} readers would have fewer than two {_CLASS_NAMES[kind]}. Give "
                f"--n-cases {plan.fewest_cases(needed_classes(scenario), LEAST_GIVEN)} or more."
            )
    return None


@dataclass(frozen=True)
class Row:
    """One line of the answer. Without a point, `plan` is the largest that was in reach."""

    plan: Plan
    point: Point | None
    ceiling: float = np.nan  # the power with endless cases
    plug_in: float = np.nan  # what is sought, if a pilot's variances were exact


@dataclass
class Sizing:
    calculator: ByFormula

    @property
    def options(self) -> PowerOptions:
        return self.calculator.options

    @property
    def scenario(self) -> Scenario:
        return self.calculator.scenario

    @property
    def is_simulated(self) -> bool:
        return isinstance(self.calculator, BySimulation)

    @cached_property
    def sought(self) -> Sought:
        options = self.options
        if options.effect is None and options.margin is None:
            if options.reader_counts and options.case_counts:
                return "effect"
            raise OptionError(
                f"Give --effect, the {self.scenario.effect_name} that the study should detect; or "
                "both --n-readers and --n-cases, to find the smallest that it can."
            )
        return (
            "cases" if not options.case_counts else "power" if options.reader_counts else "readers"
        )

    @cached_property
    def effect(self) -> float:
        effect = self.scenario.no_effect if self.options.effect is None else self.options.effect
        distance = self.calculator.distance(effect)
        is_hopeless = distance <= 0 if self.options.margin else distance == 0
        if is_hopeless and self.sought in {"cases", "readers"}:
            raise OptionError(
                f"No study can show --effect {effect:g}, which is "
                f"{'not within the margin' if self.options.margin else 'no effect at all'}."
                + when(not self.options.margin, " To show that nothing is lost, give a --margin.")
            )
        return float(effect)

    @cached_property
    def rows(self) -> list[Row]:
        options = self.options
        designs = get_args(DesignKind) if options.design == "all" else (options.design,)
        plans = [
            plan_of(options, self.scenario, design, readers, cases)
            for design in designs
            for readers, cases in product(self._reader_counts(design), options.case_counts or [0])
        ]
        problems = [self.why_not(self._smallest(plan)) for plan in plans]
        # One of several designs, or of our own numbers of readers, may simply not exist.
        is_strict = len(designs) == 1 and (self.sought != "cases" or options.reader_counts)
        if all(problems) or (is_strict and any(problems)):
            raise OptionError(next(filter(None, problems)))
        return [
            self._row(plan) for plan, problem in zip(plans, problems, strict=True) if not problem
        ]

    def _reader_counts(self, design: DesignKind) -> list[int]:
        options = self.options
        if options.reader_counts or self.sought == "readers":
            return options.reader_counts or [0]
        if not options.has_costs:
            return list(_READERS_BY_SIMULATION if self.is_simulated else _READERS_BY_FORMULA)
        if not self.is_simulated:
            return list(_READERS_BY_COST)
        # Simulating every number of readers would take too long, so the formula picks one.
        rough = Sizing(
            ByFormula(self.scenario, self.calculator.formula, replace(options, design=design))
        )
        return [rough.chosen.plan.readers if rough.chosen else _READERS_BY_COST[-1]]

    def _smallest(self, plan: Plan) -> Plan:
        if self.sought == "readers":
            return replace(plan, readers=max(plan.fewest_readers, 3))
        if self.sought == "cases":
            return replace(
                plan, cases=plan.fewest_cases(needed_classes(self.scenario), LEAST_SOUGHT)
            )
        return plan

    def why_not(self, plan: Plan) -> str | None:
        is_large = (
            n_readings(self.scenario, plan) > MAX_SIMULATED_READINGS
            or plan.readers * plan.cases > MAX_SIMULATED_CELLS
        )
        if self.is_simulated and is_large:
            return (
                f"A study of {plan.readers} readers and {plan.cases:,} cases is too large to "
                f"simulate many times: the limits are {MAX_SIMULATED_READINGS:,} readings and "
                f"{MAX_SIMULATED_CELLS:,} readers × cases."
            )
        return why_impossible(self.scenario, plan)

    def _row(self, plan: Plan) -> Row:
        ceiling = self.ceiling(plan) if self.sought in {"cases", "power"} else np.nan
        if self.sought == "power":
            point = self.calculator.point(plan, self.effect)
            return Row(plan, point, ceiling, self._plug_in(point))
        path, low, high = self._search(plan)
        is_futile = self.is_simulated and ceiling < self.options.target
        found = None if is_futile else self.calculator.solve(path, low, high)
        return Row(
            found.plan if found else path(high)[0],
            found,
            ceiling,
            self._plug_in(found, path, low, high),
        )

    def _search(self, plan: Plan) -> tuple[Path, int, int]:
        """What is sought, as a path with its first and last number."""
        scenario = self.scenario
        if self.sought == "effect":
            size = 0.01 if scenario.is_ratio else 0.001 if self.is_simulated else 0.0001
            most = int((scenario.effect_range[1] - scenario.no_effect) / size)
            return lambda x: (plan, round(scenario.no_effect + x * size, 4)), 1, most
        name, step, limit = (
            ("cases", plan.n_sets, MAX_CASES)
            if self.sought == "cases"
            else ("readers", 1, MAX_READERS)
        )

        def path(x: int) -> tuple[Plan, float]:
            return replace(plan, **{name: x * step}), self.effect  # type: ignore[arg-type]

        low, high = getattr(self._smallest(plan), name) // step, limit // step
        too_large = least(lambda x: 0 if self.why_not(path(x)[0]) else -1, low, high)
        return path, low, (too_large or high + 1) - 1

    def _plug_in(
        self, point: Point | None, path: Path | None = None, low: int = 0, high: int = 0
    ) -> float:
        """What is sought, if the pilot's variances were exact. It is not simulated again: the
        formula is scaled to the simulated point."""
        calculator = self.calculator
        if not calculator.is_averaged:
            return np.nan
        exact = ByFormula(self.scenario, calculator.formula, replace(self.options, plug_in=True))
        stretch = calculator.stretch(point) if point else 1.0
        if path is None:
            return exact.predicted(point.plan, point.effect, stretch) if point else np.nan
        x = least(lambda x: exact.predicted(*path(x), stretch) - self.options.target, low, high)
        if x is None:
            return np.nan
        plan, effect = path(x)
        return effect if self.sought == "effect" else float(getattr(plan, self.sought))

    def ceiling(self, plan: Plan) -> float:
        """With endless cases, only the readers' own differences are left."""
        endless, scenario = replace(plan, cases=_ENDLESS), self.scenario
        power = self.calculator.predicted(endless, self.effect)
        if isinstance(scenario, GradingScenario) and scenario.outcome == "dose":
            # A reduction has limits only if the effect of the dose is itself significant.
            slope, formula = (
                scenario.latent.slope_as_difference,
                replace(self.calculator.formula, one_sided=False),
            )
            power *= formula.power(scenario.components(self.effect), endless, slope)
        return power

    def cost(self, plan: Plan) -> float:
        """Without prices, the number of readings."""
        options, readings = self.options, n_readings(self.scenario, plan)
        if not options.has_costs:
            return readings
        prices = options.cost_reader, options.cost_case, options.cost_reading
        return sum(
            (p or 0) * n for p, n in zip(prices, (plan.readers, plan.cases, readings), strict=True)
        )

    def cheapest(self, rows: list[Row]) -> Point | None:
        """Of those that reach the target; failing that, the most powerful."""
        points = [row.point for row in rows if row.point]
        if self.sought == "effect":
            return min(points, key=lambda p: (p.effect, self.cost(p.plan)), default=None)
        if enough := [point for point in points if point.power >= self.options.target]:
            return min(enough, key=lambda point: (self.cost(point.plan), -point.power))
        return max(points, key=lambda point: point.power, default=None)

    @cached_property
    def chosen(self) -> Point | None:
        return self.cheapest(self.rows)

    def at_equal_effort(self, chosen: Point) -> list[Point]:
        """Every design with the chosen plan's readers and, as nearly as can be, its readings."""
        scenario, points = self.scenario, []
        for same_cases, design in product((True, False), get_args(DesignKind)):
            plan = replace(chosen.plan, design=design, same_cases=same_cases)
            if plan.readers < plan.fewest_readers or not scenario.allows(same_cases):
                continue
            share = plan.allocation.span / plan.allocation.n_groups
            cases = round(chosen.plan.loads().sum() / (plan.readers * share)) * plan.n_sets
            is_chosen = plan == chosen.plan
            if not self.why_not(plan := plan if is_chosen else replace(plan, cases=cases)):
                points.append(self.calculator.point(plan, chosen.effect))
        return points
