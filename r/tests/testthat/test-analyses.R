expect_plot <- function(...) {
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  grDevices::dev.control("enable")
  testthat::expect_silent(plot(...))
  testthat::expect_gt(length(grDevices::recordPlot()[[1]]), 5)
  testthat::expect_identical(graphics::par("mfrow"), c(1L, 1L))
}

test_that("a fit plots its coefficients, residuals and smooths", {
  expect_plot(plain, main = "LDL")
  expect_plot(plain, "residuals")
  expect_plot(endofit(ldl ~ s(age) + s(race, bs = "re"), treatment, cohort), "smooths")
  expect_error(plot(plain, "smooths"), class = "endofit_error")
})

test_that("a comparison holds each method's own fit", {
  comparison <- endofit_compare(outcome, treatment, cohort, methods = c("ignore", "add:45", "tem"))
  rows <- as.data.frame(comparison)
  expect_equal(rows$estimate[rows$method == "ignore"], unname(coef(lm(outcome, cohort))))
  expect_equal(comparison$fits$tem$coefficients, coef(plain))
  expect_output(print(comparison), "add:45")
  expect_plot(comparison)
})

test_that("a sensitivity curve passes through the fit with rho held", {
  curve <- endofit_sensitivity(outcome, treatment, cohort, from = 0, to = 0.5, points = 3)
  rows <- subset(as.data.frame(curve), term == "diabetes")
  held <- endofit(outcome, treatment, cohort, fix = c(rho = 0.25))
  expect_equal(rows$value, c(0, 0.25, 0.5))
  expect_equal(rows$estimate[2], coef(held)[["outcome:diabetes"]], tolerance = 1e-6)
  expect_output(print(curve), "rho")
  expect_plot(curve)
})

test_that("a study's only replicate is the data set that it gives", {
  study <- endofit_simulate("ideal", 800, 1, "ignore", set = c(lambda = 0.8), seed = 4)
  data <- endofit_simulate_data("ideal", 800, c(lambda = 0.8), 4)
  expect_equal(study$results$mean, unname(coef(lm(y ~ x1 + x2, data))))
  swept <- endofit_simulate("ideal", replicates = 4, sweep = list(n = c(500, 1000)))
  expect_setequal(as.data.frame(swept)$swept, c(500, 1000))
  expect_true("ideal" %in% endofit_scenarios()$name)
  expect_plot(study)
  expect_plot(swept)
})
