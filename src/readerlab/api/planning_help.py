"""The help of the options of `power` and `simulate`."""

PLANNING_HELP = {
    "Question": {
        "outcome": "What the study measures: auc unless you say, or what the pilot holds. pc is "
        "the proportion correct, grading is of single images, and dose is a dose reduction.",
        "effect": "The true effect: a difference such as 0.05, for grading and pairs an odds ratio "
        "such as 2, and for dose a share such as 0.3.",
        "n_readers": "The number of readers, or several such as 4,6,10.",
        "n_cases": "The number of different cases, diseased or not, or several.",
        "target": "The power that is wanted.",
        "margin": "Plan for non-inferiority: the largest loss that is accepted, such as 0.05. For "
        "grading and pairs, the lowest odds ratio that is, such as 0.5.",
        "method": "formula is for the default analysis, which is one-shot where that suits. or is "
        "Hillis, Obuchowski and Berbaum's formula. auto simulates only where there is no formula.",
        "symmetric": "Plan for mrmc --symmetric, which near 1 shows non-inferiority too easily.",
        "plug_in": "Take a pilot's variances as exact. The plan is then often too small.",
    },
    "Design": {
        "study": "Write the chosen design and the sample-size paragraph into this study's "
        "protocol.",
        "design": "Who reads which case. all compares the designs and takes the cheapest.",
        "groups": "In a split-plot design, the groups of readers that each have their own cases.",
        "readers_per_case": "In a hybrid design, the readers of each case.",
        "unpaired": "Each modality has its own half of the cases.",
        "cost_reader": "The cost of recruiting and training a reader, in any unit.",
        "cost_case": "The cost of collecting a case.",
        "cost_reading": "The cost of one reading.",
    },
    "Assumptions": {
        "baseline": "The reference's AUC, wAFROC area or proportion; else 0.8.",
        "prevalence": "The share of the study's cases that are diseased; else 0.5, or the pilot's.",
        "reader_sd": "The SD of the readers' true figures (0.05; for sensitivity and specificity "
        "0.08), or of their levels in log odds (0.7).",
        "effect_sd": "The SD of the readers' own true effects (0.03; for sensitivity and "
        "specificity 0.05; in log odds 0.4). It decides how many readers are needed.",
        "reader_correlation": "Between two readers' latent scores of a case; else 0.6.",
        "modality_correlation": "Between one reader's latent scores of a case under the two "
        "modalities; else 0.5.",
        "sd_ratio": "The SD of diseased cases' scores over that of the others, or one for each "
        "modality; else 1.",
        "grades": "The steps of the scale; else continuous for auc, and 5 for grading.",
        "lesions_per_case": "For froc, the mean number in a diseased case; else 1.5.",
        "false_marks": "For froc, the mean number in a case; else 1.",
        "case_sd": "For grading, the SD of the cases' levels in log odds; else 1.",
        "case_effect_sd": "For grading, the SD of the cases' own log odds ratios; else 1.",
        "side_bias": "For pairs, the preference for the right image in log odds; else 0.3.",
        "doses": "For dose, the doses at which each case is shown; else 50,100, or the pilot's.",
        "dose_odds": "For dose, the odds ratio of a better grade when the dose doubles; else 4.",
    },
    "Pilot": {
        "pilot": "Take the assumptions from these ratings, as power does.",
        "compare": "The pilot's level to set against the reference, if it has more than two.",
        "criterion": "The pilot's grading question to plan for, if it has several.",
    },
    "Computing": {
        "simulations": "The number of simulated studies for each plan.",
        "resamples": "How often the pilot's variances are redrawn, to show their uncertainty.",
        "jobs": "The number of processes; else one for each core.",
        "scheduler": "The address of a Dask scheduler to run on, such as tcp://head-node:8786.",
    },
}
OWN_HELP = {
    "power": {
        "source": "A pilot study's ratings, or the simulated example:roc or example:grading. "
        "Without one, the assumptions are yours or typical.",
    },
    "simulate": {
        "target": "The .csv file to write. For marks, NAME_lesions.csv is written beside it.",
        "effect": "The true effect of B against A: a difference, an odds ratio, or a share of the "
        "dose. Else none, or the pilot's.",
        "n_readers": "The number of readers; else 5.",
        "n_cases": "The number of different cases; else 100, or 30 for grading.",
        "design": "Who reads which case.",
    },
}
