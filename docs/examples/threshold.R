# A split conformal threshold in R:
#
#     certcp check docs/examples/threshold.R:threshold
#
# The guard keeps a product such as 10 * (1 - 0.7) from being rounded up past a whole number.

threshold <- function(scores, alpha) {
  k <- ceiling((length(scores) + 1) * (1 - alpha) - 1e-9)
  if (k > length(scores)) Inf else sort(scores)[k]
}
