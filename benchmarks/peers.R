# Times one peer on one file: Rscript peers.R JOB FILE.
# Prints seconds, then an estimate and its standard error to compare with ours.
arguments <- commandArgs(trailingOnly = TRUE)
data <- read.csv(arguments[2])
for (name in c("reader", "case", "modality")) data[[name]] <- factor(data[[name]])
first_effect <- function(fit) coef(summary(fit))["modalityB", 1:2]
jobs <- list(
  clm = function() first_effect(ordinal::clm(ordered(score) ~ modality + reader + case, data = data)),
  clmm = function() first_effect(ordinal::clmm(ordered(score) ~ modality + (1 | reader) + (1 | case), data = data)),
  MRMCaov = function() {
    fit <- summary(mrmc(empirical_auc(truth, score), modality, reader, case, data = data, cov = unbiased))
    c(-fit$test_diffs$Estimate, fit$test_diffs$StdErr)
  },
  RJafroc = function() {
    scores <- function(truth) with(droplevels(data[data$truth == truth, ]), tapply(score, list(modality, reader, case), c))
    found <- St(Df2RJafrocDataset(scores(0), scores(1)), FOM = "Wilcoxon", method = "OR", analysisOption = "RRRC")
    c(-found$RRRC$ciDiffTrt$Estimate, found$RRRC$ciDiffTrt$StdErr)
  },
  iMRMC = function() {
    truth <- unique(data[c("case", "truth")])
    frame <- rbind(
      data.frame(readerID = "truth", caseID = truth$case, modalityID = "truth", score = truth$truth),
      data.frame(readerID = data$reader, caseID = data$case, modalityID = data$modality, score = data$score))
    frame[1:3] <- lapply(frame[1:3], factor)
    found <- doIMRMC(frame)$Ustat
    c(-found$AUCAminusAUCB[3], sqrt(found$varAUCAminusAUCB[3]))
  })
suppressMessages(library(if (startsWith(arguments[1], "clm")) "ordinal" else arguments[1], character.only = TRUE))
seconds <- system.time(answer <- jobs[[arguments[1]]]())[["elapsed"]]
cat(format(c(seconds, answer), digits = 15), "\n")
