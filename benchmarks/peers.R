# Times one peer on one file: Rscript peers.R JOB FILE. Prints seconds, then an answer to compare.
arguments <- commandArgs(trailingOnly = TRUE)
data <- read.csv(arguments[2])
for (name in intersect(c("reader", "case", "modality"), names(data))) data[[name]] <- factor(data[[name]])
grading <- function(fitter, formula) {
  data$score <- ordered(data$score)
  function() coef(summary(fitter(formula, data = data)))["modalityB", 1:2]
}
job <- switch(arguments[1],
  clm = grading(ordinal::clm, score ~ modality + reader + case),
  clmm = grading(function(formula, data) do.call(ordinal::clmm, list(formula, data = data)),
                 score ~ modality + (1 | reader) + (1 | case)))
seconds <- system.time(answer <- job())[["elapsed"]]
cat(format(c(seconds, answer), digits = 15), "\n")
