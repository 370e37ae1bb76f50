# Makes the example in modpres_widgets/data/example from Bioconductor's ALL data package.
#
#   apt-get install r-bioc-all r-cran-wgcna
#   Rscript scripts/make_leukemia.R
#
# R's results in tests/r were computed on these files: make them again if the files change.

suppressMessages({
  library(ALL)
  library(WGCNA)
})
data(ALL)

folder <- "modpres_widgets/data/example"
probe_count <- 3000

is_b_cell <- startsWith(as.character(ALL$BT), "B")
values <- exprs(ALL)
values <- values[!startsWith(rownames(values), "AFFX"), ] # the array's control probes

# Variance among the reference patients only, so that the test set has no say in the choice.
variance <- apply(values[, is_b_cell], 1, var)
probes <- sort(names(sort(variance, decreasing = TRUE))[seq_len(probe_count)], method = "radix")
values <- round(values[probes, ], 3)

network <- blockwiseModules(
  t(values[, is_b_cell]),
  power = 6, networkType = "unsigned", TOMType = "unsigned",
  deepSplit = 3, minModuleSize = 30, mergeCutHeight = 0.15,
  reassignThreshold = 0, pamRespectsDendro = FALSE
)

patients <- pData(ALL)
traits <- data.frame(
  sample = colnames(values),
  lineage = ifelse(is_b_cell, "B", "T"),
  stage = as.integer(substring(patients$BT, 2)),
  sex = patients$sex,
  age = patients$age,
  subtype = patients$mol.biol,
  remission = patients$remission == "CR",
  relapse = patients$relapse,
  multidrug_resistance = patients$mdr == "POS",
  hyperdiploid = patients$kinet == "hyperd."
)

save_table <- function(table, name) {
  path <- file.path(folder, name)
  write.csv(table, if (endsWith(name, ".gz")) gzfile(path) else path,
    row.names = FALSE, quote = FALSE, na = ""
  )
}
with_probes <- function(values) data.frame(probe = probes, values, check.names = FALSE)

save_table(with_probes(values[, is_b_cell]), "b_cell.csv.gz")
save_table(with_probes(values[, !is_b_cell]), "t_cell.csv.gz")
save_table(data.frame(probe = probes, module = network$colors), "modules.csv")
save_table(traits, "traits.csv")
print(table(network$colors))
