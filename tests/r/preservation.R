# Writes tests/r/preservation/: WGCNA's answers on the example and on simulated data.
# Run from the project's root: Rscript tests/r/preservation.R   (a few minutes)
suppressMessages(library(WGCNA))
folder <- "tests/r/preservation"
save <- function(table, name) write.csv(table, file.path(folder, paste0(name, ".csv")))

# WGCNA 1.72 looks these up without having set them when it is given adjacency matrices.
weightsRef <- weightsTest <- NULL

# WGCNA collects garbage several times a permutation, which on small data is nearly all its time.
unlockBinding("gc", baseenv())
assign("gc", function(...) matrix(0, 2, 6), baseenv())

preservation <- function(name, reference, test, labels, permutations = 2, ...) {
  result <- modulePreservation(
    list(reference = list(data = reference), test = list(data = test)),
    list(reference = labels),
    nPermutations = permutations, quickCor = 0, maxModuleSize = ncol(reference),
    maxGoldModuleSize = 50, randomSeed = 1, savePermutedStatistics = FALSE, verbose = 0, ...
  )
  kinds <- if (permutations > 2) c("observed", "Z", "log.p", "log.pBonf") else "observed"
  table <- NULL
  for (part in c("preservation", "quality", "referenceSeparability", "testSeparability")) {
    for (kind in kinds) {
      found <- result[[part]][[kind]][[1]][[2]]
      table <- if (is.null(table)) found else cbind(table, found[setdiff(names(found), names(table))])
    }
  }
  save(signif(table[rownames(table) != "gold", colSums(!is.na(table)) > 0], 9), name)
}

set.seed(1)
labels <- rep(c("blue", "red", "tan", "pink", "grey"), c(70, 40, 25, 12, 93))
loadings <- runif(length(labels), 0.3, 1.5) * sample(c(1, 1, 1, -1), length(labels), TRUE)
cohort <- function(samples, strength) {
  factors <- sapply(strength, function(each) each * rnorm(samples))
  x <- t(t(factors[, labels]) * loadings) + rnorm(samples * length(labels))
  dimnames(x) <- list(paste0("s", seq_len(samples)), sprintf("g%03d", seq_along(labels)))
  round(x, 2)
}
reference <- cohort(30, c(blue = 1, red = 1, tan = 1, pink = 1, grey = 0))
test <- cohort(24, c(blue = 1, red = 0.6, tan = 0, pink = 1, grey = 0))
save(t(reference), "reference")
save(t(test), "test")
save(data.frame(module = labels, row.names = colnames(reference)), "labels")

preservation("simulated_unsigned", reference, test, labels, 200)
preservation("simulated_signed", reference, test, labels, 200, networkType = "signed")
preservation("simulated_signed_hybrid", reference, test, labels, networkType = "signed hybrid")
preservation("simulated_bicor", reference, test, labels, corFnc = "bicor")
preservation("simulated_spearman", reference, test, labels,
  corOptions = "use = 'p', method = 'spearman'"
)
with_gaps <- function(x) replace(x, (row(x) * 7 + col(x) * 3) %% 23 == 0 & col(x) %% 3 == 0, NA)
preservation("simulated_gaps", with_gaps(reference), with_gaps(test), labels)

adjacencies <- lapply(list(reference, test), function(x) abs(cor(x))^3)
preservation("simulated_adjacency", adjacencies[[1]], adjacencies[[2]], labels, 200,
  dataIsExpr = FALSE
)
within <- function(a) unsplit(lapply(split(seq_along(labels), labels), function(i) clusterCoef(a[i, i])), labels)
save(data.frame(reference = within(adjacencies[[1]]), test = within(adjacencies[[2]])), "cluster_coeff")

example <- function(file) read.csv(file.path("modpres_widgets/data/example", file), row.names = 1)
b_cell <- t(example("b_cell.csv.gz"))
t_cell <- t(example("t_cell.csv.gz"))
modules <- example("modules.csv")[colnames(b_cell), "module"]
preservation("leukemia_signed", b_cell, t_cell, modules, networkType = "signed")
preservation("leukemia_signed_hybrid", b_cell, t_cell, modules, networkType = "signed hybrid")
preservation("leukemia_unsigned", b_cell, t_cell, modules, 200)
