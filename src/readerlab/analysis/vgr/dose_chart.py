"""The figure of image quality against dose, in which a dose reduction is a horizontal gap."""

from typing import Any

import numpy as np

from readerlab.analysis.comparing.comparisons import spoken
from readerlab.analysis.vgr.findings import Findings
from readerlab.core.charts import Chart, PlotChart, Trace
from readerlab.core.phrases import percent, when

_MOST_PANELS = 9
_REACH = 30.0  # times the highest dose, or that part of it: further out, the lines are specks


def dose_charts(findings: Findings) -> list[Chart]:
    """A panel for each level against its factor's reference."""
    study, dose = findings.study, findings.study.specification.dose
    wanted = _from_highest_dose(findings.stated_dose_reductions())
    drawn = [row for row in wanted if _is_in_reach(1 - row.estimate)][:_MOST_PANELS]
    if dose is None or not drawn:
        return []
    ends = np.exp([dose.values.min(), dose.values.max()])
    series: dict[str, int] = {}

    def line(name: str, slope: float, matching_dose: float) -> Trace:
        quality = study.options.sign * np.nan_to_num(slope) * np.log(ends / matching_dose)
        doses = np.full(2, matching_dose) if np.isnan(slope) else ends
        return Trace(name, doses, quality, series.setdefault(name, len(series)))

    def full_dose(row: Any) -> float:
        return float(ends[1] if np.isnan(row.from_dose) else row.from_dose)

    panels = {}
    for row in drawn:
        matching = full_dose(row) * (1 - np.array([row.estimate, row.high, row.low]))
        reference = line(spoken(row.factor, row.reference), row.reference_slope, full_dose(row))
        level = line(spoken(row.factor, row.level), row.slope, matching[0])
        marks = [Trace("", matching[:1], np.zeros(1), level.series, "points")]
        if _is_in_reach(1 - row.high) and _is_in_reach(1 - row.low):
            marks.append(Trace("", matching[1:], np.zeros(2), level.series, "range"))
        # Two factors may share their levels' names.
        title = f"{when(len(study.factors) > 1, f'{row.factor}: ')}{row.level} vs {row.reference}"
        within = getattr(row, "within", "")
        panels[title + when(within, f" ({within})")] = (reference, level, *marks)
    is_parallel = all(np.isnan(row.from_dose) for row in drawn)
    link = study.options.link
    is_beyond = any(not ends[0] <= full_dose(row) * (1 - row.estimate) <= ends[1] for row in drawn)
    return [
        PlotChart(
            name="dose",
            caption="Image quality over the doses studied. The lines are the model's, which takes "
            f"them to be straight{when(is_parallel, '; both are drawn with their mean slope')}. "
            "Zero is the reference at the highest dose. The "
            f"point is the dose that matches it, with its {percent(study.options.level)} "
            "confidence interval; a point without a bar has limits too wide to draw, or none."
            + when(is_beyond, " A point beyond the end of its line is an extrapolation.")
            + when(len(drawn) < len(wanted), " The table has comparisons that are not drawn."),
            panels=panels,
            x_label=dose.column,
            y_label=f"Quality ({'log odds' if link == 'logit' else f'{link} scale'})",
            x_axis="log",
            guides=(0.0,),
        )
    ]


def _from_highest_dose(rows: list[Any]) -> list[Any]:
    """Of those that start from a stated dose, only each pair's from the highest."""

    def is_below(row: Any, other: Any) -> bool:
        is_same = (row.factor, row.level) == (other.factor, other.level)
        return bool(is_same and row.from_dose < other.from_dose)

    return [row for row in rows if not any(is_below(row, other) for other in rows)]


def _is_in_reach(share_of_dose: float) -> bool:
    return bool(1 / _REACH < share_of_dose < _REACH)
