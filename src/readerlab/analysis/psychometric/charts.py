"""Figures of curves, staircases and detectability."""

from collections.abc import Iterator, Sequence

import numpy as np

from readerlab.analysis.comparing.comparisons import spoken
from readerlab.analysis.psychometric.inputs import Study
from readerlab.analysis.psychometric.performance import Performance
from readerlab.analysis.psychometric.plan import Plan
from readerlab.core.charts import PlotChart, Trace
from readerlab.core.phrases import percent, when
from readerlab.numerics.psychometric.curve import forced_choice_pc

MOST_PANELS = 12


def _of_first(n_panels: int) -> str:
    return when(n_panels > MOST_PANELS, f" The first {MOST_PANELS} of {n_panels} panels.")


def _by_reader(
    study: Study, traces: Sequence[tuple[Performance, list[Trace]]]
) -> dict[str, tuple[Trace, ...]]:
    return {
        when(len(study.readers) > 1, spoken("reader", reader)): tuple(
            trace for each, own in traces if each.series.reader == reader for trace in own
        )
        for reader in study.readers[:MOST_PANELS]
    }


def _style(study: Study, each: Performance) -> tuple[str, int]:
    label = when(len(study.modalities) > 1, spoken("modality", each.series.modality))
    return label, study.modalities.index(each.series.modality)


def _curve_traces(study: Study, each: Performance, plan: Plan, most: int) -> Iterator[Trace]:
    label, series = _style(study, each)
    table = each.levels[each.levels["level"] > 0] if plan.is_log else each.levels
    if table.empty:
        return
    level, pc = table["level"].to_numpy(), table["pc"].to_numpy()
    if each.is_yes_no:
        pc = forced_choice_pc(table["d_prime"].to_numpy(), 2)
    yield Trace(label, level, pc, series, "points", table["n_trials"].to_numpy() / most)
    smooth = (np.geomspace if plan.is_log else np.linspace)(level[0], level[-1], 200)
    if each.curve:
        yield Trace(label, smooth, each.curve.proportion(plan.to_axis(smooth)), series)
    elif study.is_rated:
        yield Trace(label, smooth, forced_choice_pc(each.line.slope * smooth, 2), series)
    threshold = each.thresholds[plan.at[0]]
    if threshold.is_bounded:
        ends = np.clip(
            [plan.to_level(threshold.low), plan.to_level(threshold.high)], level[0], level[-1]
        )
        yield Trace("", ends, np.full(2, plan.at[0]), series, "range")


def curves(study: Study, found: Sequence[Performance], plan: Plan) -> PlotChart:
    traces = [
        (each, list(_curve_traces(study, each, plan, each.levels["n_trials"].max())))
        for each in found
    ]
    yes_no = when(
        any(each.is_yes_no for each in found), " Yes/no answers are drawn at the AUC of their d′."
    )
    return PlotChart(
        name="psychometric_curves",
        caption="Fitted curves. A point's area shows its share of the trials, and a bar the "
        f"threshold's {percent(plan.options.level)} interval within the tested "
        f"levels.{yes_no}{_of_first(len(study.readers))}",
        panels=_by_reader(study, traces),
        x_label="Level",
        y_label="AUC" if study.is_rated else "Proportion correct",
        x_axis="log" if plan.is_log else "linear",
        guides=(plan.family.guess[0], plan.at[0], 1),
    )


def detectability(study: Study, found: Sequence[Performance]) -> PlotChart:
    traces = []
    for each in found:
        (label, series), level = _style(study, each), each.levels["level"].to_numpy()
        d, n = (
            each.levels[name].to_numpy()
            for name in ("d_prime" if each.is_yes_no else "d_a", "n_trials")
        )
        ends = np.array([0, level[np.isfinite(d)].max(initial=0)])
        points = Trace(label, level, d, series, "points", n / n.max())
        traces.append((each, [points, Trace(label, ends, each.line.slope * ends, series)]))
    return PlotChart(
        name="detectability",
        caption="d_A at each level where it is finite, and its line through the "
        f"origin.{_of_first(len(study.readers))}",
        panels=_by_reader(study, traces),
        x_label="Level",
        y_label="d_A",
        guides=(0,),
    )


def staircases(study: Study, plan: Plan) -> PlotChart:
    panels: dict[str, tuple[Trace, ...]] = {}
    names = list(dict.fromkeys(track.name for each in study.series for track in each.tracks))
    tracked = [each for each in study.series if each.tracks]
    for each in tracked[:MOST_PANELS]:
        traces = []
        for track in each.tracks:
            trial, series = np.arange(1, len(track.level) + 1, dtype=float), names.index(track.name)
            label, wrong = when(len(names) > 1, f"Staircase {track.name}"), track.right == 0
            traces.append(Trace(label, trial, track.level, series))
            traces.append(Trace("", trial[wrong], track.level[wrong], series, "open"))
        panels[each.name] = tuple(traces)
    return PlotChart(
        name="staircases",
        caption=f"The level at each trial. Rings mark wrong answers.{_of_first(len(tracked))}",
        panels=panels,
        x_label="Trial of the staircase",
        y_label="Level",
        y_axis="log" if plan.is_log and all(each.level.min() > 0 for each in tracked) else "linear",
    )
