# Records what R makes of three small sets: cd tests/indices && Rscript record_r_values.R
library(cluster)
library(fpc)
set.seed(1)

blobs <- function(n, d, k) matrix(rnorm(n * d), n) + matrix(runif(k * d, -8, 8), k)[rep_len(1:k, n), ]
angle <- runif(40, 0, 2 * pi)
sets <- list(blobs = blobs(45, 2, 3), rings = c(1, 3) * cbind(cos(angle), sin(angle)), wide = blobs(30, 5, 4))
average <- function(x, k) list(cluster = cutree(hclust(dist(x), "average"), k))
listed <- function(x) paste0("[", paste(sprintf("%.12g", x), collapse = ", "), "]")

davies_bouldin <- function(x, labels) {
  parts <- split.data.frame(x, labels)
  scatter <- sapply(parts, function(p) sqrt(sum(scale(p, scale = FALSE)^2) / nrow(p)))
  ratios <- outer(scatter, scatter, "+") / as.matrix(dist(t(sapply(parts, colMeans))))
  diag(ratios) <- 0
  mean(apply(ratios, 1, max))
}

sink("r_values.toml")
cat("# Written by record_r_values.R with R", format(getRversion()), "cluster",
    format(packageVersion("cluster")), "and fpc", format(packageVersion("fpc")), "\n")
for (name in names(sets)) {
  x <- round(sets[[name]], 4)
  cuts <- lapply(2:8, function(k) average(x, k)$cluster)
  widths <- lapply(cuts, function(labels) summary(silhouette(labels, dist(x))))
  values <- list(
    points = t(x), columns = ncol(x), heights = hclust(dist(x), "average")$height,
    davies_bouldin = sapply(cuts, davies_bouldin, x = x),
    dunn = sapply(cuts, function(labels) cluster.stats(dist(x), labels)$dunn),
    silhouette = sapply(widths, function(w) mean(w$clus.avg.widths)),
    silhouette_of_points = sapply(widths, function(w) w$avg.width)
  )
  for (reference in c("box", "pca")) {
    space <- c(box = "original", pca = "scaledPCA")[[reference]]
    gap <- clusGap(x, average, 8, B = 2000, d.power = 2, spaceH0 = space, verbose = FALSE)$Tab
    values[paste0(reference, c("_gap", "_error", "_k"))] <-
      list(gap[, "gap"], gap[, "SE.sim"], maxSE(gap[, "gap"], gap[, "SE.sim"], "Tibs2001SEmax"))
  }
  cat("\n[", name, "]\n", paste0(names(values), " = ", sapply(values, listed), "\n"), sep = "")
}
sink()
