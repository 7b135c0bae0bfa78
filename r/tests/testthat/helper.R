cohort_file <- system.file("extdata", "cohort.csv", package = "endofit")
cohort <- read.csv(cohort_file)
outcome <- ldl ~ age + sex + bmi + diabetes
treatment <- statin ~ insured + risk_history
plain <- endofit(outcome, treatment, cohort)
used <- which(complete.cases(cohort[c(all.vars(outcome), all.vars(treatment))]))

expect_same_fit <- function(actual, expected = plain) {
  testthat::expect_true(all(is.finite(vcov(expected))))
  testthat::expect_equal(unname(coef(actual)), unname(coef(expected)), tolerance = 1e-7)
  testthat::expect_equal(unname(vcov(actual)), unname(vcov(expected)), tolerance = 1e-7)
}
