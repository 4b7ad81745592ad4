"""Visual grading regression from ratings to result."""

from readerlab.analysis.common.assemble import assemble
from readerlab.analysis.common.clusters import by_patient, cluster_column, shared_patient
from readerlab.analysis.comparing.old_criteria import Analysed, by_criterion, of_comparisons
from readerlab.analysis.vgr import sections as presentation
from readerlab.analysis.vgr.conclusion import conclusion, other_findings, scope
from readerlab.analysis.vgr.findings import find
from readerlab.analysis.vgr.formula import parse_formula
from readerlab.analysis.vgr.inputs import GradingStudy, arrange, has_two_scopes
from readerlab.analysis.vgr.methods import methods
from readerlab.analysis.vgr.models import fit_model
from readerlab.analysis.vgr.notes import notes
from readerlab.analysis.vgr.options import GradingOptions
from readerlab.analysis.vgr.sentences import measure_name, voice
from readerlab.analysis.vgr.specification import choose_terms, specify
from readerlab.core.errors import OptionError
from readerlab.core.options import split_names
from readerlab.core.result import Result
from readerlab.ratings.cautions import noting_unused_columns
from readerlab.ratings.layouts.pairs import Layout, recognise_layout
from readerlab.ratings.sheets.roles import matching
from readerlab.ratings.table import Ratings


def run(ratings: Ratings, options: GradingOptions) -> Result:
    named = parse_formula(options.formula).columns if options.formula else []
    if options.model == "mrmc":
        ratings, options = by_patient(ratings, options, named)
    elif patient := shared_patient(ratings, [*named, *split_names(options.random)]):
        message = (
            f"Several cases share a {patient}, and --model {options.model} takes them as "
            "independent. The default model allows for that."
        )
        ratings = ratings.noting("shared_patient", message, caution=True)
    # A formula that has the criterion as a factor asks for one model of them all.
    if "criterion" in ratings.roles and matching(ratings.roles["criterion"], named):
        return _analyse(ratings, options).result
    return by_criterion(ratings, lambda part: _analyse(part, options), of_comparisons)


def _analyse(ratings: Ratings, options: GradingOptions) -> Analysed:
    findings = find(fit_model(prepare(recognise_layout(ratings), options)))
    study = findings.study
    design = study.describe()
    result = assemble(
        "vgr",
        "Visual grading regression",
        _noting_unused(study),
        options,
        conclusion=conclusion(findings),
        tables=findings.tables,
        sections=[design.section(), *presentation.sections(findings)],
        methods=f"{design.description} {methods(findings)}",
        notes=notes(findings),
        inferred={
            "formula": study.specification.formula,
            "cutpoints": study.cut_form,
            "positive": (options.positive or "right") if study.is_pairs else None,
            "pair_model": options.pair_model if study.is_pairs else None,
            "design": design.settings(),
        },
    )
    return Analysed(
        result,
        voice=voice(study),
        measure=f"{measure_name(options).capitalize()}s: the level named first against the second",
        fields=presentation.effect_fields(options),
        other_findings=other_findings(findings),
        scope=lambda said: scope(study, said),
        has_two_scopes=has_two_scopes(study) and not study.variables_of("reader"),
        told_apart=frozenset(variable.column for variable in findings.modifiers),
    )


def prepare(layout: Layout, options: GradingOptions) -> GradingStudy:
    if layout.sides and options.direction:
        raise OptionError(
            "For image pairs, say which way the scores run with --positive, not --direction."
        )
    if not layout.sides and (options.positive or options.pair_model != "symmetric"):
        raise OptionError(
            "--positive and --pair-model are for image pairs, and no columns such as recon_left "
            "and recon_right were found."
        )
    layout, terms = choose_terms(layout, options)
    return arrange(layout, specify(layout, terms, options), options)


def _noting_unused(study: GradingStudy) -> Ratings:
    ratings, specification = study.ratings, study.specification
    variables = [*specification.variables, *specification.nominal, *specification.scale]
    used = [column for v in variables for column in study.layout.sides.get(v.column, [v.column])]
    used += [name for role, name in ratings.roles.items() if role not in {"truth", "modality"}]
    used += [name for name in ratings.other_columns if name in str(study.options.random or "")]
    used += filter(None, [cluster_column(ratings, study.options.cluster)])
    return noting_unused_columns(ratings, used)
