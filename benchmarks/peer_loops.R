# Seconds per study of a loop over a peer: Rscript peer_loops.R JOB FILE, with a column `study`.
# Simulating the data, loading the package and the first call are not counted.
# Prints the seconds, then the last study's estimate.
arguments <- commandArgs(trailingOnly = TRUE)
everything <- read.csv(arguments[2])
for (name in c("reader", "case", "modality")) everything[[name]] <- factor(everything[[name]])
as_imrmc <- function(study) {
  truth <- unique(study[c("case", "truth")])
  frame <- rbind(
    data.frame(readerID = "truth", caseID = truth$case, modalityID = "truth", score = truth$truth),
    data.frame(readerID = study$reader, caseID = study$case, modalityID = study$modality, score = study$score))
  frame[1:3] <- lapply(frame[1:3], factor)
  frame
}
effect_of <- function(formula) coef(summary(clmm(formula, data = study)))["modalityB", 1]
jobs <- list(
  MRMCaov = function() {
    fit <- mrmc(empirical_auc(truth, score), modality, reader, case, data = study, cov = DeLong)
    -summary(fit)$test_diffs$Estimate
  },
  iMRMC = function() -doIMRMC(as_imrmc(study))$Ustat$AUCAminusAUCB[3],
  clmm_intercepts = function() effect_of(ordered(score) ~ modality + (1 | reader) + (1 | case)),
  clmm_same_model = function() effect_of(
    ordered(score) ~ modality + (1 | reader) + (1 | case) + (1 | reader:modality) + (1 | case:modality)))
job <- jobs[[arguments[1]]]
suppressMessages(library(if (startsWith(arguments[1], "clmm")) "ordinal" else arguments[1], character.only = TRUE))
studies <- split(everything, everything$study)
study <- studies[[1]]
invisible(job())
seconds <- system.time(for (study in studies) answer <- job())[["elapsed"]]
cat(format(c(seconds / length(studies), answer), digits = 15), "\n")
