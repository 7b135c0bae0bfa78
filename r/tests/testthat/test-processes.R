test_that("a forked child fits after its parent has used threads", {
  large <- endofit_simulate_data("ideal", n = 100000)
  fit <- function() coef(endofit(y ~ x1 + x2, z ~ x3, large, threads = 2))
  expected <- fit()
  job <- parallel::mcparallel(fit())
  answer <- parallel::mccollect(job, wait = FALSE, timeout = 60)
  if (is.null(answer)) tools::pskill(job$pid, tools::SIGKILL)
  expect_identical(answer[[1]], expected)
})

test_that("an interrupt reaches R's handlers, and the next call works", {
  system(paste("(sleep 0.3; kill -INT", Sys.getpid(), ")"), wait = FALSE)
  ending <- tryCatch(endofit_simulate("ideal", replicates = 1e6), interrupt = function(e) "stopped")
  expect_identical(ending, "stopped")
  expect_same_fit(endofit(outcome, treatment, cohort))
})

test_that("a time limit stops a bootstrap", {
  limited <- function() {
    setTimeLimit(elapsed = 0.2)
    on.exit(setTimeLimit())
    endofit(outcome, treatment, cohort, vcov = "bootstrap", replicates = 1e5)
  }
  expect_error(limited(), "time limit")
})
