# Records other programs' answers on the bundled, simulated examples. Run from the project's root.
library(jsonlite); library(ordinal); library(iMRMC)
version <- function(name) as.character(packageVersion(name))

roc <- read.csv("src/readerlab/examples/simulated_roc.csv")
roc <- roc[seq_len(nrow(roc)) %% 11 != 0, ]  # every eleventh reading missing
truth <- unique(roc[c("case", "truth")])
frame <- data.frame(
  readerID = c(rep("truth", nrow(truth)), roc$reader), caseID = c(truth$case, roc$case),
  modalityID = c(rep("truth", nrow(truth)), roc$modality), score = c(truth$truth, roc$score),
  stringsAsFactors = TRUE)
ustat <- doIMRMC(frame)$Ustat

grading <- read.csv("src/readerlab/examples/simulated_grading.csv", stringsAsFactors = TRUE)
grading$score <- ordered(grading$score)
summarise <- function(fit) {
  table <- coef(summary(fit))
  rows <- lapply(rownames(table), function(name) list(estimate = table[name, 1], se = table[name, 2]))
  names(rows) <- rownames(table)
  list(logLik = fit$logLik, n_parameters = fit$edf, coefficients = rows, thresholds = setNames(list(), character()))
}
write_json(list(
  versions = list(iMRMC = version("iMRMC"), ordinal = version("ordinal")),
  imrmc = list(auc = ustat$AUCA[1:2], var = ustat$varAUCA[1:2], var_difference = ustat$varAUCAminusAUCB[3], p = ustat$pValueBDG[3]),
  clm = summarise(clm(score ~ recon + log(mAs) + case + reader, data = grading)),
  clmm = summarise(clmm(score ~ recon + log(mAs) + (1 | case) + (1 | reader) + (1 | case:recon), data = grading))
), "tests/recorded/answers.json", auto_unbox = TRUE, digits = NA, pretty = TRUE)
