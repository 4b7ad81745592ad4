"""Look at the files, and propose how to read them."""

from dataclasses import dataclass, replace

import numpy as np

from readerlab.doubts import Choice, Doubt, ignoring
from readerlab.errors import RatingsError
from readerlab.options import ReadOptions, split_names
from readerlab.phrases import listed, quoted
from readerlab.ratings import vocabulary
from readerlab.ratings.evidence import Column
from readerlab.ratings.inference import answers, purpose
from readerlab.ratings.inference.design import Design, find_reader_and_case, named_roles
from readerlab.ratings.inference.factors import place_factors
from readerlab.ratings.inquiry import Inquiry, Request
from readerlab.ratings.layouts import grades, image_names, keys, times, truth_rows, wide
from readerlab.ratings.layouts.pairs import pair_columns
from readerlab.ratings.inference.score_columns import find_score_columns
from readerlab.ratings.layouts.stacks import Stack, with_row_numbers
from readerlab.ratings.layouts.tables import find_tables, short_name
from readerlab.ratings.mapping import ROW, Mapping, Roles
from readerlab.ratings.roles import is_patient, matching, name_key, role_of
from readerlab.ratings.sheet import Sheet
from readerlab.ratings.sources.grids import Grids
from readerlab.ratings.words import NO, YES

# Columns that the analyses know by name.
_OF_REGIONS = {"region", "roi", "lesion", "lesionid", "segment", "localized", "localised"}
_OF_MARKS = {"x", "y", "z", "slice", "view"}
_OF_TRIALS = {"ntrials", "staircase", "order", "trial", "trialnumber", "alternatives"}


@dataclass(frozen=True)
class Proposal:
    mapping: Mapping  # a draft, while there are doubts
    doubts: tuple[Doubt, ...]


def propose(source: Grids, options: ReadOptions, request: Request) -> Proposal:
    inquiry = Inquiry(options, request)
    tables = find_tables(source, inquiry)
    work = _Work(source, tables.ratings, inquiry)
    try:
        work.gather_scores()
        apart = [stack for stack in tables.others if not work.join(stack)]
        work.cast()
        work.ask_about_tables(apart)
    except RatingsError:
        if not inquiry.doubts:  # what follows from a wrong choice is no fault of the files
            raise
    return Proposal(work.mapping(), tuple(inquiry.doubts))


class _Work:
    """The ratings as one long table, as it takes shape."""

    score: Column

    def __init__(self, source: Grids, stack: Stack, inquiry: Inquiry) -> None:
        self.source, self.stack, self.inquiry = source, stack, inquiry
        self.sheet, self.columns = stack.sheet, list(stack.columns)
        self.found = Mapping(stack.tables, {})
        self.design = Design([], [])
        self.joins: list[tuple[Stack, keys.Join]] = []
        self.about = ""  # the words that head the scores
        self.is_marks = inquiry.options.lesions is not None or self.sheet.lesions is not None
        if inquiry.request.purpose in {"any", "table"} and self._are_trials():
            inquiry.request = replace(inquiry.request, purpose="trials")
        self.is_trials = inquiry.request.purpose == "trials"

    def _are_trials(self) -> bool:
        names = [column.name for column in self.columns]
        levels = [c for c in self.columns if c.name in matching(self.inquiry.request.level, names)]
        if any(name_key(name) == "ncorrect" for name in names):
            return True
        has_answers = "truth" in self.inquiry.given or any(
            role_of(name) == "truth"
            or vocabulary.is_correctness(name)
            or vocabulary.is_choice(name)
            for name in names
        )
        return has_answers and any(c.kind == "number" and len(c.texts) > 1 for c in levels)

    def _own_layout(self) -> list[str]:
        known = _OF_REGIONS | (_OF_MARKS if self.is_marks else set())
        known |= {*_OF_TRIALS, name_key(self.inquiry.request.level)} if self.is_trials else set()
        others = [c for c in self.columns if c.origin in {"column", "key"} and not role_of(c.name)]
        names = [
            c.name
            for c in others
            if not (vocabulary.names_a_reader(c.name) or vocabulary.is_answer(c.name))
        ]
        own = [c.name for c in others if name_key(c.name) in known]
        # Yes/no scores of a few readers may add up like dummies.
        has_score = "score" in self.inquiry.given or any(
            role_of(c.name) == "score" for c in self.columns
        )
        return [*own, *pair_columns(self.sheet, names, has_score and not self.found.scores)]

    def _become(self, sheet: Sheet, same_rows: bool = True, **new: Column) -> None:
        """Columns that are as they were keep what is known about them."""
        old = {column.name: column for column in self.columns}
        self.sheet, self.columns = sheet, []
        for name in sheet.cells.columns:
            column = new.get(name) or old.get(name) or Column(name, sheet.cells[name])
            if not same_rows:
                column = Column(name, sheet.cells[name], column.origin, column.context)
            self.columns.append(column)

    def gather_scores(self) -> None:
        inquiry, stack = self.inquiry, self.stack
        if len(stack.placed) > 1 or any(
            ROW in split_names(text) for text in inquiry.given.values()
        ):
            self._number_rows()
        scored = find_score_columns(stack.name, self.columns, self._own_layout(), inquiry)
        self.score, self.about = scored[0], scored[0].name
        if len(scored) > 1 or inquiry.options.wide:
            self._number_rows()
            names = [column.name for column in scored]
            spread = wide.find_spread(
                stack.name, names, self.sheet.cells.columns, inquiry.options.wide
            )
            name = wide.score_name(self.sheet, spread.labels)
            sheet = wide.lengthened(self.sheet, spread.labels)
            parts = {p: Column(p, sheet.cells[p], "heading", c) for p, c in spread.contexts.items()}
            self._become(sheet, False, **parts)
            self.found = replace(self.found, scores=spread.labels)
            self.score, self.about = self._column(name), wide.words_of(spread.labels)

    def _number_rows(self) -> None:
        if ROW not in self.sheet.cells:
            sheet = with_row_numbers(self.sheet, self.stack.placed)
            self._become(sheet, row=Column(ROW, sheet.cells[ROW], "row"))

    def _column(self, name: str) -> Column:
        return next(column for column in self.columns if column.name == name)

    def _labels(self) -> list[Column]:
        return [column for column in self.columns if column.name != self.score.name]

    def join(self, stack: Stack) -> bool:
        if self.is_marks or not (
            key := keys.find_key(stack, self._labels(), self.score, self.inquiry)
        ):
            return False
        if ROW in key.on and not self._are_cases_rows():
            return False
        table = with_row_numbers(stack.sheet, stack.placed) if ROW in key.on else stack.sheet
        found = keys.join(self.sheet, table, key)
        sheet = found.joined
        self._become(
            sheet, **{n: Column(n, sheet.cells[n], "key", stack.title) for n in key.take.values()}
        )
        self.joins.append((stack, found))
        for column in self.columns:  # what a truth is given for is a case, whatever its heading
            if list(key.on.values()) == [column.name] and column.n_levels > 7:
                column.suggests = column.suggests or "case"
        return True

    def _are_cases_rows(self) -> bool:
        aside = replace(self.inquiry, doubts=[])
        design = named_roles(
            self.sheet.name, self._labels(), self._own_layout(), aside, is_final=False
        )
        find_reader_and_case(design, aside, is_unique=True)
        row = self._column(ROW)  # a column that only counts the rows names no cases
        return any(np.array_equal(column.numbers, row.numbers) for column in design.of("case"))

    def cast(self) -> None:
        inquiry = self.inquiry
        self._find_labels()
        self._fold_truth_rows()
        self._pick_truths()
        if not self.is_marks:
            self.score = answers.find_right_answer(self.design, self.score, inquiry)
            answers.find_truth(self.design, self.score, self.about, inquiry)
        has_answers = bool(self.design.of("truth", "right_answer")) or self._is_correctness
        is_detection = self.is_marks or self.is_trials or inquiry.request.purpose == "detection"
        place_factors(
            self.design, self.score, inquiry, is_detection or (inquiry.seeks_truth and has_answers)
        )
        self._split_image_names()
        if inquiry.seeks_truth:
            answers.ask_about_calls(self.design, self.score, inquiry)
        if time := times.find_times(self.design.free):
            self.design.give("seconds", time)
        self._settle_words()
        self._settle_keys()
        if inquiry.doubts and not inquiry.has_asked("truth", "scores", "tables"):
            self._add_doubt_of_analysis()

    def _find_labels(self) -> None:
        self.design = named_roles(self.sheet.name, self._labels(), self._own_layout(), self.inquiry)
        if self.inquiry.request.is_own:
            self.design.fixed, self.design.free = (
                self.design.fixed + [c for c in self.design.free if role_of(c.name) != "truth"],
                [c for c in self.design.free if role_of(c.name) == "truth"],
            )
        find_reader_and_case(self.design, self.inquiry, not (self.is_marks or self.is_trials))

    def _fold_truth_rows(self) -> None:
        design = self.design
        has_truth = design.of("truth") or any(name_key(c.name) == "truth" for c in self.columns)
        if has_truth or len(reader := design.of("reader")) != 1 or not design.of("case"):
            return
        if labels := truth_rows.find_truth_rows(reader[0], "modality" in design.roles):
            item = [column.name for column in design.of("case", "criterion")]
            folded = truth_rows.with_truth_rows_folded(
                self.sheet, labels, reader[0].name, self.score.name, item
            )
            self._become(folded, same_rows=False)
            self.found, self.score = (
                replace(self.found, truth_rows=labels),
                self._column(self.score.name),
            )
            self._find_labels()

    def _pick_truths(self) -> None:
        design = self.design
        for column in (
            []
            if design.of("truth") or "truth" in self.sheet.cells
            else [*design.of("criterion"), *design.unplaced]
        ):
            if truths := truth_rows.find_truths(column, design.free):
                design.take(*map(self._column, truths.values()))
                self._become(truth_rows.with_truths_picked(self.sheet, column.name, truths))
                design.roles["criterion"] = []
                design.give("criterion", column)
                design.give("truth", self._column("truth"))
                self.found = replace(self.found, truths=truths)
                return

    def _split_image_names(self) -> None:
        design, request = self.design, self.inquiry.request
        is_wanted = request.purpose in {"any", "table", "grading"} and not (
            request.is_own or "case" in self.inquiry.given
        )
        if (
            not is_wanted
            or design.has_conditions
            or design.fixed
            or len(case := design.of("case")) != 1
            or design.of("modality")
        ):
            return
        if labels := image_names.find_split(case[0]):
            self._become(image_names.with_names_split(self.sheet, case[0].name, labels))
            self.found = replace(self.found, split={case[0].name: labels})
            own_case, modality = map(self._column, next(iter(labels.values())))
            design.roles |= {"case": [own_case], "modality": [modality]}

    @property
    def _is_correctness(self) -> bool:
        name = self.score.name
        is_of_trials = (
            self.is_trials
            and not self.design.of("truth", "right_answer")
            and name_key(name) != "ncorrect"
        )
        return vocabulary.is_correctness(name) or (
            is_of_trials and len(self.score.texts) <= 2 and self.score.scale == "none"
        )

    def _settle_words(self) -> None:
        options, score = self.inquiry.options, self.score
        has_words = options.scale is not None and any(
            word.casefold() in score.texts and not word.isdecimal()
            for word in split_names(options.scale)
        )
        if has_words or "right_answer" in self.design.roles:
            return
        is_of_trials = self.is_trials and "truth" not in self.design.roles
        found = grades.find_grades(score, self._is_correctness or is_of_trials)
        is_words = (
            score.kind == "text"
            and not (found or options.scale or options.recode)
            and grades.are_categories(score)
        )
        self.found = replace(self.found, grades=found, categories=is_words)

    def _needed(self) -> list[str]:
        design = self.design
        return [
            *(c.name for c in [*design.of(*design.roles), *design.conditions]),
            *self.found.truths.values(),
        ]

    def _settle_keys(self) -> None:
        """Keep those that are of use, and ask about the readings that they have no row for."""
        needed, kept = self._needed(), []
        for stack, join in reversed(self.joins):
            own = [name for name in join.key.take.values() if name in needed]
            fixed = [column.name for column in self.design.fixed]
            if not own and not any(
                n in fixed or self.inquiry.is_mentioned(n) or is_patient(n)
                for n in join.key.take.values()
            ):
                self._ask_if_ratings(stack)
                self.design.take(*(c for c in self.design.free if c.name in join.key.take.values()))
                continue
            needed += join.key.on.values()
            leaves_out = self.inquiry.is_ignored(keys.UNMATCHED)
            kept.append(
                replace(
                    join.key, unmatched="keep" if not own else "leave out" if leaves_out else "stop"
                )
            )
            rows = join.unmatched(own) & keys.is_scored(join.ratings, self.score.name)
            if own and rows.any() and not leaves_out:
                self.inquiry.doubts.append(join.doubt(rows, own))
        self.found = replace(self.found, keys=tuple(reversed(kept)))

    def _ask_if_ratings(self, stack: Stack) -> None:
        """One reader's file may have other headings than the rest."""
        if vocabulary.is_about_the_study(stack.title) or vocabulary.is_key_name(stack.title):
            return
        like = [
            c
            for c in stack.columns
            if not (c.is_part or c.suggests in {"case", "reader", "modality"} or vocabulary.is_descriptor(c.name) or vocabulary.is_clutter(c.name))
            if len(c.texts) > 1 and c.shares_scale_with(self.score) and not (c.n_levels > 11 and c.can_label)
        ]  # fmt: skip
        has_cases = any(
            c.texts & case.texts for c in stack.columns for case in self.design.of("case")
        )
        is_alike = 0.8 < _mean_length(stack) / _mean_length(self.stack) < 1.25
        is_larger = stack.sheet.cells.size > self.stack.sheet.cells.size and not self.design.of(
            "reader"
        )
        if ((like and (has_cases or is_alike)) or is_larger) and self.inquiry.options.sheet is None:
            self.inquiry.ask(
                "tables",
                f"Does {stack.name} hold ratings too? It has scores like the others, under other "
                "headings.",
                [stack, self.stack],
                [
                    Choice("If so, give it the same headings as the others", {}),
                    _leaving_out(stack, "No"),
                ],
            )

    def ask_about_tables(self, apart: list[Stack]) -> None:
        """Those that could not be joined."""
        for stack in apart:
            names = [column.name for column in stack.columns]
            has_truth = bool(self.design.of("truth", "right_answer")) or self._is_correctness
            is_key = vocabulary.is_key_name(stack.title) or any(
                map(vocabulary.is_truth_name, names)
            )
            is_key = is_key or any(role_of(name) == "truth" for name in names)
            is_key = is_key or (
                len(stack.sheet.cells) > 7
                and any(c.texts <= YES | NO and len(c.texts) == 2 for c in stack.columns)
                and not vocabulary.is_about_the_study(stack.title)
            )
            if self.is_marks or self.inquiry.has_asked("tables"):
                continue
            if is_key and (
                (self.inquiry.seeks_truth and not has_truth)
                or (not self.design.has_conditions and not has_truth)
            ):
                self.inquiry.ask(
                    "join",
                    f"{stack.name} seems to hold the truth or a key, but none of its columns "
                    "clearly has the same labels as a column of the ratings.",
                    [*stack.columns[:4], *(f"In the ratings, {c}" for c in self.design.of("case"))],
                    [
                        Choice(
                            "If it should, head the two columns alike, and spell the labels alike",
                            {},
                        ),
                        *[Choice("Its rows are in the order of the ratings", {"case": ROW})]
                        * (
                            len(stack.sheet.cells) * len(self.stack.placed)
                            == len(self.stack.sheet.cells)
                            and "case" not in self.inquiry.given
                        ),
                        _leaving_out(stack, "It is not needed"),
                    ],
                )
            else:
                self._ask_if_ratings(stack)

    def _add_doubt_of_analysis(self) -> None:
        """So that it does not come as a second refusal."""
        design, request = self.design, self.inquiry.request
        truth = next(iter(design.of("truth")), None)
        found: object = None
        if request.purpose == "any":
            is_marked = self._is_correctness or "right_answer" in design.roles
            has_conditions = design.has_conditions or bool(design.fixed)
            given = purpose.Answers(
                self.score,
                self.about,
                truth,
                is_marked,
                self.found.categories,
                has_conditions,
                self.source.lone_file,
            )
            found = purpose.called_for(given, request)
        elif request.purpose == "detection" and truth:
            found = purpose.doubt_of_classes(truth, request)
        if isinstance(found, Doubt):
            self.inquiry.doubts.append(found)

    def mapping(self) -> Mapping:
        design, options = self.design, self.inquiry.options
        roles: Roles = {
            role: tuple(c.name for c in own) for role, own in design.roles.items() if own
        }
        if hasattr(self, "score"):
            roles["correct" if self._is_correctness else "score"] = (self.score.name,)
        unused = [
            c.name for c in self.columns if self.inquiry.is_ignored(c.name) or c in design.spent
        ]
        unused += [column.name for column in design.free if self._is_idle(column)]
        self._check_ignored()
        return replace(
            self.found,
            roles=roles,
            conditions=tuple(column.name for column in design.conditions),
            unused=tuple(unused),
            doubts=tuple(doubt.question for doubt in self.inquiry.doubts),
        ).with_options(options)

    def _is_idle(self, column: Column) -> bool:
        """Where a formula or pairs say what is compared, the analysis looks for what they omit."""
        design, name = self.design, column.name
        if self.inquiry.is_mentioned(name) or is_patient(name) or self.inquiry.request.is_own:
            return False
        is_settled = (
            design.has_conditions and not design.fixed and not self.inquiry.request.has_formula
        )
        return (
            is_settled
            or column.origin != "column"
            or not column.can_label
            or vocabulary.is_clutter(name)
        )

    def _check_ignored(self) -> None:
        """A misspelt name would leave in what was to be left out."""
        for name in split_names(self.inquiry.options.ignore):
            headings = [
                n
                for grid in self.source.grids
                for sheet in filter(None, [grid.ready, *grid.cuts.values()])
                for n in sheet.cells.columns
            ]
            is_known = matching(
                name, [keys.UNMATCHED, *headings, *self.sheet.cells.columns]
            ) or self.source.has(name)
            if not is_known and not self.inquiry.doubts:
                raise RatingsError(
                    f"{self.source.name} has no column, sheet or file named {quoted(name)}, which "
                    f"--ignore asks for. Its columns are {listed(map(quoted, dict.fromkeys(headings)), most=30)}."
                )


def _mean_length(stack: Stack) -> float:
    return len(stack.sheet.cells) / len(stack.placed)


def _leaving_out(stack: Stack, meaning: str) -> Choice:
    return ignoring((short_name(grid) for grid, _ in stack.placed), meaning)
