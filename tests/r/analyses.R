# R's answers for the tests of overlap, membership, separability, traits and enrichment.
# Run from the repository's root:  Rscript tests/r/analyses.R
suppressMessages(library(WGCNA))
set.seed(11)
folder <- "tests/r/analyses"
save <- function(table, name) {
  table <- as.data.frame(table)
  table[] <- lapply(table, function(x) if (is.double(x)) signif(x, 9) else x)
  write.csv(table, file.path(folder, paste0(name, ".csv")), quote = FALSE)
}

# Four modules. Blue and brown share most of their signal; a third of yellow runs against the rest.
sizes <- c(blue = 30, brown = 22, green = 14, yellow = 24, grey = 30)
labels <- rep(names(sizes), sizes)
genes <- sprintf("g%03d", seq_along(labels))
loading <- runif(length(labels), 0.5, 0.95) * (labels != "grey")
loading[which(labels == "yellow")[1:8]] <- -loading[which(labels == "yellow")[1:8]]
simulate <- function(samples, prefix, strength) {
  signal <- matrix(rnorm(samples * 5), samples, dimnames = list(NULL, names(sizes)))
  signal[, "brown"] <- 0.92 * signal[, "blue"] + 0.39 * signal[, "brown"]
  weight <- loading * strength[labels]
  noise <- matrix(rnorm(samples * length(genes)), samples)
  values <- t(t(signal[, labels]) * weight + t(noise) * sqrt(1 - weight^2))
  dimnames(values) <- list(sprintf("%s%02d", prefix, 1:samples), genes)
  round(values, 2)
}
sets <- list(
  reference = simulate(28, "r", c(blue = 1, brown = 1, green = 1, yellow = 1, grey = 0)),
  test = simulate(24, "t", c(blue = 1, brown = 0.8, green = 0.3, yellow = 0.95, grey = 0))
)
test_labels <- c(blue = "red", brown = "red", green = "grey", yellow = "black", grey = "grey")[labels]
moved <- sample(length(genes), 35)
test_labels[moved] <- sample(c("red", "black", "pink", "grey"), 35, replace = TRUE)
test_labels <- unname(test_labels)
save(data.frame(reference = labels, test = test_labels, row.names = genes), "labels")

samples <- unlist(lapply(sets, rownames), use.names = FALSE)
traits <- data.frame(
  weight = round(c(sets$reference[, 1], sets$test[, 1]) * 3 + rnorm(length(samples), 30), 1),
  sex = sample(c("F", "M"), length(samples), replace = TRUE),
  row.names = samples
)
traits$weight[c(3, 9, 40)] <- NA
save(traits, "traits")

proper <- labels != "grey"
for (set in names(sets)) {
  values <- sets[[set]]
  save(values, set)
  found <- moduleEigengenes(values, labels, excludeGrey = TRUE)
  eigengenes <- setNames(found$eigengenes, sub("ME", "", names(found$eigengenes)))
  rownames(eigengenes) <- rownames(values)
  save(eigengenes, paste0(set, "_eigengenes"))
  save(setNames(signedKME(values, found$eigengenes), names(eigengenes)), paste0(set, "_kme"))

  connectivity <- list()
  for (type in c("unsigned", "signed", "signed hybrid")) {
    network <- adjacency(values, type = type, power = 5)
    connectivity[[paste("kim", type)]] <- intramodularConnectivity(network, labels)$kWithin
    connectivity[[paste("mar", type)]] <- unsplit(lapply(split(genes, labels), function(module) {
      block <- network[module, module]
      diag(block) <- 0
      unname(fundamentalNetworkConcepts(block)$MAR)
    }), labels)
  }
  save(data.frame(connectivity, row.names = genes, check.names = FALSE)[proper, ], paste0(set, "_genes"))

  hubs <- chooseTopHubInEachModule(values, labels, power = 5, type = "unsigned")
  save(data.frame(prop_var_explained = unlist(found$varExplained[1, ]), hub = hubs[names(eigengenes)],
                  row.names = names(eigengenes)), paste0(set, "_modules"))

  own <- traits[rownames(values), ]
  tested <- corAndPvalue(eigengenes, cbind(weight = own$weight, sex = own$sex == "M"))
  save(data.frame(module = rownames(tested$cor), trait = rep(colnames(tested$cor), each = 4),
                  correlation = c(tested$cor), n_samples = c(tested$nObs), p_value = c(tested$p),
                  fdr = p.adjust(c(tested$p), "BH")), paste0(set, "_traits"))
}

overlap <- overlapTable(labels, test_labels)
save(overlap$countTable, "overlap_counts")
save(overlap$pTable, "overlap_p")

preservation <- modulePreservation(
  lapply(sets, function(values) list(data = values)), list(reference = labels, test = test_labels),
  referenceNetworks = 1, nPermutations = 2, quickCor = 0, savePermutedStatistics = FALSE, verbose = 0
)
observed <- function(part, columns) preservation[[part]]$observed[[1]][[2]][names(sizes), columns]
save(cbind(observed("accuracy", c("accuracy", "minusLogFisherP", "coClustering")),
           separability.qual = observed("referenceSeparability", "separability.qual"),
           separability.pres = observed("testSeparability", "separability.pres")), "preservation")

gene_sets <- list(first = c(genes[5:40], "absent1", "absent2"), scattered = genes[seq(1, 120, 4)],
                  last = genes[70:100])
writeLines(paste(names(gene_sets), "simulated", sapply(gene_sets, paste, collapse = "\t"), sep = "\t"),
           file.path(folder, "gene_sets.gmt"))
enrichment <- expand.grid(module = names(sizes)[1:4], gene_set = names(gene_sets), stringsAsFactors = FALSE)
enrichment$p_value <- mapply(function(module, set) {
  fisher.test(labels == module, genes %in% gene_sets[[set]], alternative = "greater")$p.value
}, enrichment$module, enrichment$gene_set)
enrichment$fdr <- p.adjust(enrichment$p_value, "BH")
save(enrichment, "enrichment")
