"""Which effects vary between readers and cases, as a design for the mixed model."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from readerlab.analysis.vgr.design.formula import ColumnUse, parse_part
from readerlab.analysis.vgr.design.study import GradingStudy
from readerlab.analysis.vgr.design.terms import Term
from readerlab.analysis.vgr.design.variables import Variable, read_variable, resolve_column
from readerlab.analysis.vgr.paper.fit import check_size
from readerlab.core.errors import AnalysisError, OptionError
from readerlab.core.mentions import mention
from readerlab.core.options import split_names
from readerlab.core.phrases import quoted
from readerlab.numerics.arrays import FloatArray, IntArray
from readerlab.numerics.codes import combined_codes
from readerlab.numerics.ordinal.random_design import RandomDesign
from readerlab.numerics.ordinal.rows import Rows

MAX_PRODUCTS = 400_000_000
_MOST_CORRELATED = 6


@dataclass(frozen=True)
class RandomTerm:
    """Effects on `columns` that differ between the levels of `group`.

    They are independent with one standard deviation, unless `correlated` names each column.
    `spread` turns a standardised covariate's slope back into its own units.
    """

    name: str
    group_name: str
    group: IntArray
    columns: Rows
    spread: float = 1.0
    correlated: tuple[str, ...] = ()

    @property
    def n_loadings(self) -> int:
        return len(self.correlated) * (len(self.correlated) + 1) // 2 or 1


def default_terms(study: GradingStudy) -> list[RandomTerm]:
    """Each reader and each case has its own level, and its own response to each term.

    Interactions that nobody asked for get no responses, which would make the fit many times slower.
    The default test needs none of them: they show in the readers' and the cases' scatter.
    """
    chosen = study.options.chooses_terms
    fixed_terms = [t for t in study.specification.terms if not (chosen and t.is_interaction)]
    fixed = [v.column for v in (*study.conditions.variables, *study.specification.nominal)]
    blocks = [study.ratings.roles.get(role) for role in ("reader", "case")]
    terms = []
    for role, name in zip(("reader", "case"), blocks, strict=True):
        group = study.ratings.role(role).codes.astype(np.intp)
        if name is None or group.max() == 0 or group.max() + 1 == len(group):
            continue
        # In a pair a level cancels; what remains is a side bias, which only readers have.
        has_level = not study.is_pairs or (
            role == "reader" and (study.has_side_bias or study.cut_form == "flexible")
        )
        if has_level and name not in fixed:
            terms.append(RandomTerm(name, name, group, Rows.indicator(0 * group, 1)))
        for term in fixed_terms:
            if term.variables[0].column not in blocks and _can_vary(study, term, group):
                terms.append(_slopes(study, name, group, term))
    return terms


def _can_vary(study: GradingStudy, term: Term, group: IntArray) -> bool:
    """The term must change within a group, and the group must hold some setting of it twice."""
    columns = study.conditions.columns(term, "every level")
    kind = np.unique(columns, axis=0, return_inverse=True)[1].ravel()[study.conditions.setting]
    n_cells = combined_codes([group, kind], len(group)).max() + 1
    changes = bool(columns.any()) if study.is_pairs else n_cells > group.max() + 1
    is_slope = not all(variable.levels for variable in term.variables)
    return changes and (n_cells < len(group) or (is_slope and len(group) > 3 * (group.max() + 1)))


def _slopes(study: GradingStudy, name: str, group: IntArray, term: Term) -> RandomTerm:
    columns = study.conditions.rows(study.conditions.columns(term, "every level"))
    spread = float(np.prod([variable.spread**power for variable, power in term.parts]))
    return RandomTerm(f"{name}:{term.name}", name, group, columns, spread)


def named_terms(study: GradingStudy) -> list[RandomTerm]:
    """'reader', 'reader:modality', 'case:condition', or correlated 'modality|reader'."""
    terms = []
    for item in dict.fromkeys(split_names(study.options.random)):
        slope, is_correlated, rest = item.rpartition("|")
        group_name, *crossed = (name.strip() for name in rest.split(":"))
        group_name = resolve_column(study.layout, group_name, "random")
        group = read_variable(study.layout, ColumnUse(group_name, "label")).values[0]
        if group_name in study.layout.sides or group_name in [v.column for v in study.factors]:
            raise OptionError(
                f"{mention('random')} {quoted(item)} must start with a group, as in "
                "reader:modality."
            )
        if is_correlated:
            terms.append(_correlated(study, group_name, group, slope.strip()))
        elif crossed == ["condition"] and "condition" not in study.ratings.sheet.cells:
            every = Term.of(*study.factors or study.conditions.variables)
            columns = study.conditions.columns(every, "every level")
            rows = study.conditions.rows(columns[:, columns.any(axis=0)])
            terms.append(RandomTerm(f"{group_name}:condition", group_name, group, rows))
        elif crossed:
            terms.append(_crossed(study, group_name, group, crossed))
        else:
            terms.append(RandomTerm(group_name, group_name, group, Rows.indicator(0 * group, 1)))
    return terms


def _variable(study: GradingStudy, name: str) -> Variable | None:
    column = parse_part(name).column if "(" in name else name
    column = resolve_column(study.layout, column, "random")
    return next((v for v in study.conditions.variables if v.column == column), None)


def _crossed(study: GradingStudy, group_name: str, group: IntArray, names: list[str]) -> RandomTerm:
    variables = [_variable(study, name) for name in names]
    if None not in variables:
        return _slopes(study, group_name, group, Term.of(*filter(None, variables)))
    columns = [resolve_column(study.layout, name, "random") for name in names]
    if set(columns) & study.layout.sides.keys():
        raise OptionError(
            f"{mention('random')} names {':'.join(names)}; add it to {mention('formula')} as well."
        )
    codes = [study.ratings.labels(column).codes for column in columns]
    cell = combined_codes(codes, len(group))
    name = ":".join([group_name, *columns])
    return RandomTerm(name, group_name, group, Rows.indicator(cell, int(cell.max()) + 1))


def _correlated(study: GradingStudy, group_name: str, group: IntArray, name: str) -> RandomTerm:
    variable = _variable(study, name.removeprefix("1").lstrip(" +"))
    if variable is None or len(variable.levels) > _MOST_CORRELATED:
        raise OptionError(
            f"{mention('random', f'{name}|{group_name}')} needs a term of the formula with at "
            f"most {_MOST_CORRELATED} levels. For more, use {group_name}:{name}."
        )
    term = Term.of(variable)
    columns = study.conditions.columns(term, "treatment")
    matrix = np.c_[np.ones(len(columns)), columns][study.conditions.setting]
    index = np.tile(np.arange(matrix.shape[1])[:, None], len(group))
    slopes = [
        f"{group_name}:{variable.name} {level}".rstrip() for level in term.levels("treatment")
    ]
    rows = Rows(index, matrix.T.copy(), matrix.shape[1])
    return RandomTerm(
        f"{variable.name}|{group_name}", group_name, group, rows, 1, (group_name, *slopes)
    )


def random_design(
    study: GradingStudy, terms: list[RandomTerm], local_name: str | None
) -> RandomDesign:
    """The terms of the group `local_name` are eliminated block by block."""
    none = Rows.empty(len(study.ratings))
    shared, local = [none], [none]
    shared_loading: list[int] = []
    local_loading: list[int] = []
    start: list[float] = []
    for term in terms:
        rows, loading = term.columns, [len(start)] * len(term.columns.index)
        if term.correlated:  # a slot for each entry of the Cholesky factor
            column, effect = np.tril_indices(len(term.correlated))
            rows = Rows(rows.index[effect], rows.value[column], rows.width)
            loading = [len(start) + entry for entry in range(len(column))]
            start += np.where(column == effect, 0.7, 0).tolist()
        else:
            start.append(0.8 if term.name == term.group_name else 0.45)
        if term.group_name == local_name:
            local.append(rows)
            local_loading += loading
        else:
            shared.append(rows.within(term.group, int(term.group.max()) + 1))
            shared_loading += loading
    block, all_shared = Rows.side_by_side(local), Rows.side_by_side(shared)
    group = next((term.group for term in terms if term.group_name == local_name), None)
    by_group = none if group is None else block.within(group, int(group.max()) + 1)
    check_size(all_shared.width + block.width, by_group.width, "The mixed model")
    loadings = np.array(shared_loading + local_loading, dtype=np.intp)
    if (n_products := len(study.ratings) * len(loadings) ** 2) > MAX_PRODUCTS:
        raise AnalysisError(
            f"The mixed model has {len(loadings):,} random effects in each reading. That number "
            f"squared, times the readings, is {n_products:,}, and the limit is {MAX_PRODUCTS:,}. "
            f"Use a simpler {mention('formula')}."
        )
    return RandomDesign(
        all_shared, by_group, max(block.width, 1), loadings, np.array(start) * study.link.unit
    )


def random_effects_table(terms: list[RandomTerm], loadings: FloatArray) -> pd.DataFrame:
    """`correlation` is with the group's own level, where the two were allowed to correlate."""
    rows: list[tuple[str, float, float]] = []
    for term in terms:
        own, loadings = np.split(loadings, [term.n_loadings])
        if not term.correlated:
            rows.append((term.name, abs(own[0]) / term.spread, np.nan))
            continue
        root = np.zeros((len(term.correlated),) * 2)
        root[np.tril_indices(len(root))] = own
        sd = np.linalg.norm(root, axis=1)
        correlation = np.divide(root @ root[0], sd * sd[0], out=sd * np.nan, where=sd * sd[0] > 0)
        rows += zip(term.correlated, sd, [np.nan, *correlation[1:]], strict=True)
    table = pd.DataFrame(rows, columns=["group", "sd", "correlation"])
    return table if any(term.correlated for term in terms) else table.drop(columns="correlation")
