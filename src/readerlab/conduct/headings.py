"""The columns of an image study's tables. The records write only these, in this order."""

from collections import Counter
from collections.abc import Sequence

from readerlab.conduct.plan import ImagePlan
from readerlab.conduct.protocol.questions import Question
from readerlab.ratings.sheets.roles import name_key

MARKS = ("reader", "case", "modality", "score", "lesion", "x", "y", "slice", "view")


def sides(plan: ImagePlan) -> tuple[str, ...]:
    """What ends the headings of each condition that is shown."""
    return ("_left", "_right") if plan.protocol.is_pair else ("",)


def beside_score(question: Question) -> str:
    return f"answer_{question.name}"


def of_ratings(plan: ImagePlan, suffixes: Sequence[str]) -> list[str]:
    """Under any analysis; a table has those that it needs."""
    protocol = plan.protocol
    return [
        *("reader", "case"),
        *(name + side for side in suffixes for name in ("modality", *plan.factors)),
        *(["region"] if protocol.regions else []),
        *("criterion", "truth", "score", *map(beside_score, protocol.questions), "localized"),
        *plan.case_columns,
        *("repeat", "order", "seconds"),
    ]


def of_lesions(plan: ImagePlan) -> list[str]:
    own = dict.fromkeys(name for lesion in plan.lesions for name in lesion.columns)
    return ["case", *plan.case_columns, "lesion", "weight", *own]


def clashes(plan: ImagePlan) -> list[str]:
    """The organiser's columns that would take another's place, or be taken for it."""
    theirs = [*plan.case_columns, *plan.factors]
    tables = [of_ratings(plan, sides(plan))]
    if plan.protocol.is_pair:  # its sided columns are read as one of the plain name
        tables.append(of_ratings(plan, ("",)))
    if plan.protocol.marks:
        tables += [[*MARKS, *theirs], of_lesions(plan)]
    counts = [Counter(map(name_key, table)) for table in tables]
    twice = {key for each in counts for key, count in each.items() if count > 1}
    return [name for name in dict.fromkeys(theirs) if name_key(name) in twice]
