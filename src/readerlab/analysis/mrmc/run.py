"""The MRMC analysis from ratings to result."""

from readerlab.analysis.common.assemble import assemble
from readerlab.analysis.common.clusters import by_patient
from readerlab.analysis.comparing.old_criteria import Part, by_criterion
from readerlab.analysis.comparing.tables import MODALITY, interval_field
from readerlab.analysis.detection.averages import Averages
from readerlab.analysis.detection.inputs import open_study
from readerlab.analysis.mrmc.conclusion import conclusion
from readerlab.analysis.mrmc.notes import notes
from readerlab.analysis.mrmc.options import MrmcOptions
from readerlab.analysis.mrmc.paragraph import paragraph
from readerlab.analysis.mrmc.sections import sections
from readerlab.analysis.mrmc.selection import chosen_method, covariance_name
from readerlab.analysis.mrmc.tables import mrmc_tables
from readerlab.core.result import Field, Result, Tables, TableView
from readerlab.numerics.codes import combined_codes, is_constant_within
from readerlab.ratings.marks import READING
from readerlab.ratings.table import Ratings


def run(ratings: Ratings, options: MrmcOptions) -> Result:
    ratings, options = by_patient(ratings, options)
    if not _has_several_findings(ratings):
        return _analyse(ratings, options)
    return by_criterion(ratings, lambda part: Part(_analyse(part, options)), _of_findings)


def _has_several_findings(ratings: Ratings) -> bool:
    """A column of questions may also only say what was asked about each case."""
    if "criterion" not in ratings.roles or ratings.sheet.lesions:
        return False
    reading = combined_codes([ratings.role(role).codes for role in READING], len(ratings))
    return not is_constant_within(ratings.role("criterion").codes, reading)


def _of_findings(parts: dict[str, Part], tables: Tables) -> tuple[str, TableView]:
    said = " ".join(f"For {name} alone: {part.result.conclusion}" for name, part in parts.items())
    level = next(iter(parts.values())).result.settings["level"]
    fields = (
        Field("criterion", "Finding", "text"),
        MODALITY,
        Field("estimate", "Estimate"),
        interval_field(level),
    )
    return said, TableView(
        "Each finding, averaged over readers.", tables["modalities"], fields, True
    )


def _analyse(ratings: Ratings, options: MrmcOptions) -> Result:
    study = open_study(ratings, options)
    method = chosen_method(Averages(study))
    tables, arising = mrmc_tables(method)
    design = study.describe()
    return assemble(
        "mrmc",
        "Multi-reader, multi-case " + ("analysis" if study.metric.name == "pc" else "ROC analysis"),
        study.ratings,
        options,
        conclusion=conclusion(method, tables),
        tables=tables,
        sections=[design.section(), *sections(method, tables)],
        methods=f"{design.description} {paragraph(method, tables)}",
        notes=[*notes(method, tables), *arising],
        inferred={
            "metric": study.metric.name,
            "method": method.name,
            "covariance": covariance_name(method.averages) if method.name == "or" else None,
            "direction": options.direction or "higher",
            "design": design.settings(),
        },
    )
