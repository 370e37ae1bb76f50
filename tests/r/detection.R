# R's answers for tests/detection. From the repository's root: Rscript tests/r/detection.R
suppressMessages(library(WGCNA))
out <- "tests/r/detection"
dir.create(out, showWarnings = FALSE)
save_table <- function(table, name) write.csv(table, gzfile(file.path(out, paste0(name, ".csv.gz"))))
read_example <- function(name) {
  path <- file.path("modpres_widgets/data/example", paste0(name, ".csv.gz"))
  x <- t(read.csv(path, row.names = 1, check.names = FALSE))
  x[, sort(colnames(x), method = "radix")]
}

# Nine modules on correlated factors, so that some merge; with background genes and gaps.
set.seed(1)
factors <- matrix(rnorm(30 * 9), 30) + matrix(rnorm(30 * 3), 30)[, rep(1:3, 3)] * rep(c(2.5, 1, 0.3), each = 30)
module <- sample(9, 500, replace = TRUE, prob = 9:1)
loading <- runif(500, 0, 2.5) * sample(c(1, -1, 0), 500, replace = TRUE, prob = c(6, 2, 2))
simulated <- round(scale(factors)[, module] * rep(loading, each = 30) + rnorm(30 * 500), 2)
simulated[sample(length(simulated), 150)] <- NA
dimnames(simulated) <- list(sprintf("s%02d", 1:30), sprintf("g%03d", 1:500))
save_table(simulated, "simulated")

b_cell <- read_example("b_cell")
t_cell <- read_example("t_cell")
every <- function(x, step) x[, seq(1, ncol(x), step)]
overlap <- function(a) 1 - TOMsimilarity(a, verbose = 0)
grow <- function(d) hclust(as.dist(d), "average")

# Every kind of cut on three trees. A column's name is cut_size_split_assign_height.
cuts <- function(x, d, name) {
  tree <- grow(d)
  table <- data.frame(order = tree$order, height = c(0, tree$height), row.names = colnames(x))
  for (height in list(NULL, round(median(tree$height), 4), 1)) for (size in c(7, 30)) {
    key <- function(...) paste(..., if (is.null(height)) "auto" else height, sep = "_")
    for (split in 0:4) for (assign in c("none", "nearest", "branch")) {
      table[[key("hybrid", size, split, assign)]] <- cutreeDynamic(
        tree, height, size, distM = d, deepSplit = split, pamStage = assign != "none",
        pamRespectsDendro = assign == "branch", verbose = 0)
    }
    for (split in 0:1) {
      table[[key("tree", size, split, "none")]] <- cutreeDynamic(tree, height, size, "tree", deepSplit = split == 1)
    }
    if (!is.null(height)) table[[key("height", size, 0, "none")]] <- cutreeStatic(tree, height, size)
  }
  table[["hybrid_7_True_nearest_auto"]] <- cutreeDynamic(
    tree, NULL, 7, distM = d, deepSplit = TRUE, pamRespectsDendro = FALSE, verbose = 0)
  save_table(table, paste0("cuts_", name))
}
cuts(simulated, overlap(adjacency(simulated, power = 6)), "simulated")
cuts(every(b_cell, 4), overlap(adjacency(every(b_cell, 4), power = 12, type = "signed")), "b_cell")
cuts(every(t_cell, 5), 1 - adjacency(every(t_cell, 5), power = 2), "t_cell")

# The whole procedure, before and after merging.
detect <- function(x, d, size = 30) {
  cut <- cutreeDynamic(grow(d), NULL, size, distM = d, deepSplit = 2, pamRespectsDendro = FALSE, verbose = 0)
  merged <- mergeCloseModules(x, cut, cutHeight = 0.25, verbose = 0)$colors
  data.frame(cut = labels2colors(cut), merged = merged, row.names = colnames(x))
}
save_table(detect(b_cell, overlap(adjacency(b_cell, power = 6))), "modules_b_cell")
few <- every(t_cell, 3)
save_table(cbind(
  signed = detect(few, overlap(adjacency(few, power = 12, type = "signed")), 15),
  hybrid = detect(few, overlap(adjacency(few, power = 5, type = "signed hybrid")), 15),
  bicor = detect(few, overlap(adjacency(few, power = 6, corFnc = "bicor")), 15),
  spearman = detect(few, overlap(abs(cor(few, method = "spearman"))^6), 15),
  adjacency = detect(few, 1 - adjacency(few, power = 3), 15)
), "modules_t_cell")
found <- detect(simulated, overlap(adjacency(simulated, power = 6)), 15)
save_table(found, "modules_simulated")
save_table(round(moduleEigengenes(simulated, found$cut)$eigengenes, 8), "eigengenes_simulated")

fits <- lapply(c("unsigned", "signed", "signed hybrid"), function(network) {
  capture.output(fit <- pickSoftThreshold(simulated, powerVector = c(1, 2, 3.5, 6, 12, 20), networkType = network))
  cbind(network = network, fit$fitIndices)
})
save_table(do.call(rbind, fits), "soft_threshold")
