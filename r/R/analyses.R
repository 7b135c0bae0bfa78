# Comparisons, sensitivity curves and simulations.

endofit_compare <- function(outcome, treatment, data = NULL, effect = NULL, methods = NULL,
                            as_written = FALSE, weights = NULL, cluster = NULL, strata = NULL,
                            subset = NULL, ..., imputation = NULL) {
  arguments <- list(
    outcome = outcome, treatment = treatment, effect = effect, methods = methods,
    as_written = as_written, ...
  )
  quoted <- substitute(list(
    weights = weights, cluster = cluster, strata = strata, subset = subset, imputation = imputation
  ))
  request <- new_request("compare", arguments, quoted, data, parent.frame(), match.call())
  answer <- call_library("compare", request)
  fits <- lapply(answer$value$fits, named_result)
  names(fits) <- vapply(fits, `[[`, "", "method")
  warnings <- stack_by(lapply(fits, warnings_of), "method", names(fits))
  warnings <- warnings[!duplicated(warnings$message), , drop = FALSE]
  warnings$message <- sprintf("%s: %s", warnings$method, warnings$message)
  raise_warnings(warnings, request$call)
  parts <- list(fits = fits, report = answer$report, call = request$call)
  structure(parts, class = "endofit_comparison")
}

warnings_of <- function(fit) {
  if (is.null(fit[["error"]])) fit$warnings else data.frame(code = "failed", message = fit$error)
}

endofit_sensitivity <- function(outcome, treatment, data = NULL, effect = NULL, over = NULL,
                                as_written = FALSE, weights = NULL, cluster = NULL, strata = NULL,
                                subset = NULL, ...) {
  arguments <- list(
    outcome = outcome, treatment = treatment, effect = effect, over = over,
    as_written = as_written, ...
  )
  quoted <- substitute(list(weights = weights, cluster = cluster, strata = strata, subset = subset))
  request <- new_request("sensitivity", arguments, quoted, data, parent.frame(), match.call())
  answer <- call_library("sensitivity", request)
  curve <- answer$value
  curve$fit <- named_result(curve$fit)
  raise_warnings(curve$fit$warnings, request$call)
  structure(c(curve, report = answer$report, call = request$call), class = "endofit_sensitivity")
}

call_simulation <- function(task, scenario, arguments, call) {
  options <- as_options(arguments, option_kinds(arguments, "simulate"))
  scenario <- path.expand(option_text(scenario, "scenario", "text"))
  call_library(task, list(options = options, n_rows = 0), scenario, call)
}

endofit_simulate <- function(scenario, n = NULL, replicates = NULL, methods = NULL, set = NULL,
                             sweep = NULL, seed = NULL, ...) {
  arguments <- list(
    n = n, replicates = replicates, methods = methods, set = set, sweep = sweep, seed = seed, ...
  )
  answer <- call_simulation("simulate", scenario, arguments, sys.call())
  structure(c(answer$value, report = answer$report), class = "endofit_simulation")
}

endofit_simulate_data <- function(scenario, n = NULL, set = NULL, seed = NULL) {
  call_simulation("draw", scenario, list(n = n, set = set, seed = seed), sys.call())$value
}

endofit_scenarios <- function() {
  .Call(c_scenarios)
}

# Binds data frames, any of which may be NULL, after a column that tells them apart.
stack_by <- function(tables, name, values) {
  labels <- stats::setNames(data.frame(rep(values, vapply(tables, NROW, 0))), name)
  rows <- do.call(rbind, unname(tables))
  if (is.null(rows)) labels else cbind(labels, rows)
}

# Coefficients, and average effects as the equation "average".
estimate_rows <- function(coefficients, effects) {
  if (is.null(effects)) {
    return(coefficients)
  }
  averages <- data.frame(
    equation = "average", term = effects$name, effects[c("estimate", "std_error")],
    statistic = NA_real_, p_value = NA_real_, effects[c("conf_low", "conf_high")]
  )
  rbind(coefficients, averages)
}

as.data.frame.endofit_comparison <- function(x, ...) {
  tables <- lapply(x$fits, function(fit) estimate_rows(fit$estimates, fit$effects))
  rows <- stack_by(tables, "method", names(x$fits))
  rows$status <- unname(vapply(x$fits, `[[`, "", "status")[rows$method])
  rows
}

as.data.frame.endofit_sensitivity <- function(x, ...) {
  points <- x$points
  tables <- Map(estimate_rows, points$coefficients, points$effects)
  rows <- stack_by(tables, "value", seq_along(tables))
  rows[c("status", "loglik", "value")] <- points[rows$value, c("status", "loglik", "value")]
  rows
}

as.data.frame.endofit_simulation <- function(x, ...,
                                             what = c("estimates", "smooths", "tests")) {
  what <- match.arg(what)
  rows <- if (what == "estimates") rbind(x$results, x$effects) else x[[what]]
  if (is.null(rows)) data.frame() else rows
}
