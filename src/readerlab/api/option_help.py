"""Each option's help, written once for `help()` and `--help`."""

import inspect
import textwrap
from collections.abc import Callable
from typing import Any, TypeVar

from readerlab.api.planning_help import OWN_HELP, PLANNING_HELP
from readerlab.api.switches import with_switches

Command = TypeVar("Command", bound=Callable[..., Any])

HELP = {
    "Input": {
        "source": "Ratings as CSV, TSV, xlsx, xls or ods: a file, several files or a folder (in "
        "Python, several are a list, and may be DataFrames). Or a study's folder, or the simulated "
        "example:roc or example:grading.",
        "target": "The file to write: .csv for the tidy table, .imrmc for iMRMC, or .xlsx for "
        "JAFROC.",
    },
    "Analysis": {
        "formula": 'The conditions to study, as in "score ~ modality * recon + log(mAs)". Readers '
        "and cases are added for you. Without it, the columns that describe conditions are used, "
        "with their interactions.",
        "model": "mrmc holds for new readers and new cases. fixed is Smedby and Fredrikson's "
        "model, which holds for these readers and cases only. mixed has random effects.",
        "dose": "The column of doses (mAs, CTDIvol), to estimate the dose that each method saves.",
        "positive": "For image pairs: which image a higher score favours; else the right one.",
        "metric": "The figure of merit; else the one that the columns call for, usually auc.",
        "specificity": "For pauc, the range from this to 1, or one such as 0.8-0.95. For "
        "sensitivity and pcl, where they are read off.",
        "sensitivity": "Likewise, for pauc and specificity.",
        "threshold": "For sensitivity and specificity, the score from which a reading is positive.",
        "standardise": "Scale a partial AUC so that chance is 0.5 and perfect is 1.",
        "fit": "The kind of curve; cbm is the contaminated binormal model.",
        "bins": "Show what a coarser scale loses: a number of steps, or the scores at which they "
        "start.",
        "predictor": "Set only this reader, such as a model observer, against the others.",
        "margin": "Test non-inferiority and equivalence with this margin, such as 0.05.",
        "standalone": "The reader that is an algorithm, to compare with the others.",
        "subgroup": "Also analyse each value of this column.",
        "cluster": "The column whose cases are not independent; else patient or subject, if there "
        "is one. Name the case column for none.",
        "method": "The variance method. auto is one-shot where that suits and is positive, else "
        "Obuchowski-Rockette-Hillis (or). all adds every valid method side by side.",
        "covariance": "For --method or; else jackknife, or delong for an AUC over regions or "
        "clusters.",
        "fixed": "Let the result hold for these readers, or these cases, only.",
        "resamples": "The number of bootstrap samples.",
        "weights": "Readers weigh equally, by their cases as in iMRMC, or (for proportions) so "
        "that the variance is least.",
        "df_rule": "imrmc rounds the one-shot degrees of freedom as iMRMC does.",
        "symmetric": "Give limits of plus and minus t standard errors, as other programs do. "
        "Near 1 they miss the truth too often.",
        "reference": "The level that the others are compared with; else the first in sort order.",
        "direction": "Which scores mean disease (ROC: higher, unless you say) or better images "
        "(grading: unless you say, the conclusion speaks of higher and lower scores).",
        "level": "Confidence level; tests are at 1 minus this.",
        "seed": "Seed for any step that draws random numbers.",
    },
    "Marks": {
        "lesions": "For free-response marks, the file of each case's lesions.",
        "radius": "How near a lesion's centre a mark with x and y must lie.",
        "listed_reads": "Only readings that have a row were made; one with no marks has a blank "
        "score.",
    },
    "Grading model": {
        "link": "The link function. Only logit gives odds ratios.",
        "coding": "Coefficients against a reference level (treatment) or the mean of levels (sum).",
        "pair_model": "For image pairs: symmetric cut-points with or without a side bias, or the "
        "free cut-points, with reader and case terms, of Smedby and Fredrikson's paper.",
        "cutpoints": "Their form; else flexible for single images and symmetric for pairs.",
        "nominal": "Factors that get their own cut-points (partial proportional odds).",
        "scale_effects": "Factors that change the spread of the scores, with --model fixed.",
        "random": "With --model mixed, the random effects, as in case,reader,reader:modality.",
        "quadrature": "With a single random effect, the nodes for adaptive quadrature.",
        "raw_errors": "Put no floor under the standard errors where very few grades differ. "
        "Intervals can then be far too narrow.",
    },
    "Further grading tables": {
        "bias_reduced": "Add bias-reduced estimates of the fixed-effects model.",
        "binary": "Add ordinary, conditional and exact logistic regression at each cut-point.",
        "permutations": "Add a permutation test with at most this many permutations, such as 9999.",
        "cross_validate": "Add the fit on held-out cases, in this many folds.",
    },
    "Psychometric curve": {
        "sigmoid": "The curve's shape. A Weibull curve is always on the log axis.",
        "axis": "Fit the curve to the level or to its logarithm. With log, thresholds are "
        "compared as ratios. Else linear, but log for staircases of positive levels.",
        "alternatives": "The number of choices in a trial; guessing gets 1 of these right. Else "
        "the column alternatives, or 2.",
        "guess": "Where the task is no forced choice: the curve's floor, or fit to estimate it.",
        "lapse": "The share of errors at the easiest levels, from the usual 0 to 0.1, or fit to "
        "estimate it.",
        "at": "The proportions correct at which to give thresholds, such as 0.75,0.8; else "
        "halfway from guessing to 1.",
        "estimator": "How the curve is fitted.",
        "adaptive": "The levels came from a staircase, although the file does not show it.",
        "skip_reversals": "How many of a staircase's first reversals stay out of their mean.",
        "ideal": "The reader that is the ideal observer, to give the others' efficiency.",
        "observers": "Other readers that are model observers, and not to be averaged with humans.",
    },
    "Display": {
        "ambient": "Room light that the screen reflects, in cd/m², to add to every reading. "
        "Leave it at 0 if the readings include it.",
        "tolerance": "The largest deviation of the contrast to accept, in percent.",
        "bits": "The depth of the driving levels; 8 means that they run from 0 to 255.",
    },
    "Columns": {
        "level_column": "The column of stimulus levels, if it is not named level.",
        "reader": "The column of readers, if it is not found. For labels in names, give file, "
        "folder, sheet or heading; for a part of such a name, file1, file2 and so on.",
        "case": "The column of cases, likewise; or row, if the rows are in one order.",
        "modality": "The column of imaging conditions; or several, separated by commas.",
        "criterion_column": "The column that says which criterion or finding was scored.",
        "repeat_column": "The column that numbers repeated readings.",
        "right_answer": "For forced choices, the column that the reader's choice should equal.",
        "truth": "The column that says which cases are diseased.",
        "score": "The column of scores.",
        "diseased": "The truth value that means disease, if it is not 1, yes, abnormal or the "
        "like.",
        "scale": "The allowed scores: a range such as 1-5, or grades from lowest to highest, such "
        'as "poor,fair,good".',
        "missing": "Further codes that mean no score, such as 9, separated by commas.",
        "recode": 'Scores to read as others, such as "0=4A,6=missing" for BI-RADS.',
        "wide": "The sheet has one score column per reader, modality or criterion, or per both, "
        "as in R1_CT.",
        "wide_columns": "The columns of scores, separated by commas, or as a range such as R1..R9.",
        "sheet": "The sheet or sheets that hold the ratings.",
        "ignore": "Columns, sheets or files to leave out, separated by commas. With unmatched, "
        "also the readings that a truth or key has no row for.",
        "header": "The rows of the header, such as 3 or 3,4, or none.",
        "encoding": "The encoding of text files, such as cp1252, if letters come out wrong.",
        "mapping": "Read the files as this saved mapping says, and infer nothing.",
        "decimal": "The decimal mark, where a number such as 1,250 could be read two ways.",
    },
    "Output": {
        "report": "Write the report to this .html or .docx file.",
        "figures": "Save each figure in this folder as SVG, PDF and PNG.",
        "save_mapping": "Write how the files were read to this new .toml file, for --mapping.",
        "calibration": "Write the calibration table to this new .csv file.",
    },
}
_OWN_HELP = {
    "psychometric": {
        "source": "Trials or counts as CSV, TSV, xlsx, xls or ods (in Python, also a DataFrame), "
        "or the simulated example:staircase.",
        "level": "Confidence level; tests are at 1 minus this. It is not the stimulus level.",
        "score": "The column of right and wrong answers or, with a truth column, of ratings.",
        "truth": "For yes/no and rating trials, the column that says which held the signal.",
        "diseased": "The truth value that means signal, if it is not 1, yes, present or the like.",
        "direction": "Which ratings mean signal; else the higher ones.",
    },
    "display": {
        "source": "Photometer readings with the columns level and luminance, or the simulated "
        "example:display.",
    },
    "convert": {
        "source": "The ratings, as a file, several files or a folder. In the terminal, the file to "
        "write comes last: .csv for the tidy table, .imrmc for iMRMC, or .xlsx for JAFROC.",
    },
    "patterns": {"target": "The .html file to write."},
    "agreement": {
        "symmetric": "Give large-sample limits around each estimate, as other programs do. With "
        "few cases or patients they miss the truth too often.",
    },
    "vgr": {
        "fixed": "Let the result hold for these readers only.",
        "margin": "Test non-inferiority and equivalence. Give the lowest odds ratio that would be "
        "accepted, such as 0.5.",
    },
    "vgc": {
        "fit": "Take the area under the points' trapezoids, or under a fitted binormal curve.",
        "method": "Obuchowski-Rockette-Hillis pooling (or), or the bootstrap.",
        "fixed": "Let the result hold for these readers only.",
    },
}


def _planning_help(command: str) -> dict[str, dict[str, str]]:
    """Its own groups follow the input. An option in two groups keeps the last; `simulate` writes to
    its target, and `power` aims at it."""
    groups = {"Input": HELP["Input"], **PLANNING_HELP, **HELP}
    home = {name: title for title, group in (HELP | PLANNING_HELP).items() for name in group}
    home |= {"target": "Input"} if command == "simulate" else {}
    return {
        title: {n: OWN_HELP[command].get(n, text) for n, text in group.items() if home[n] == title}
        for title, group in groups.items()
    }


def help_for(command: str) -> dict[str, dict[str, str]]:
    if command in OWN_HELP:
        return _planning_help(command)
    own = _OWN_HELP.get(command, {})
    return {
        title: {name: own.get(name, text) for name, text in group.items()}
        for title, group in HELP.items()
    }


def documented(command: Command) -> Command:
    """Put the help of the command's options where its docstring says {parameters}.

    Its yes/no options are read by `with_switches`.
    """
    texts = {
        name: text for group in help_for(command.__name__).values() for name, text in group.items()
    }
    entries = [
        f"{name}\n{textwrap.fill(texts[name], 88, initial_indent='    ', subsequent_indent='    ')}"
        for name in inspect.signature(command).parameters
    ]
    section = "\n".join(["Parameters", "----------", *entries])
    command.__doc__ = (inspect.getdoc(command) or "").replace("{parameters}", section)
    return with_switches(command)
