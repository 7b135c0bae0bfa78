test_that("factors, logicals and text are named and ordered as lm has them", {
  data <- transform(
    cohort,
    race = factor(race, c("White", "unused", "Hispanic", "Black", "Chinese")),
    diabetes = diabetes == 1, statin = statin == 1, band = as.character(age %/% 20),
    late = ifelse(id > 2500, "a", "b")
  )
  data$age[1:5] <- data$diabetes[6:9] <- data$band[10] <- NA
  model <- ldl ~ age + race + diabetes + band + late + I(diabetes * age)
  fit <- endofit(model, treatment, data, method = "ignore")
  expect_equal(coef(fit, "outcome"), coef(lm(model, data)))
})

test_that("empty text is missing", {
  expected <- endofit(ldl ~ smoking, treatment, read.csv(cohort_file, na.strings = ""))
  expect_same_fit(endofit(ldl ~ smoking, treatment, cohort), expected)
  factors <- read.csv(cohort_file, stringsAsFactors = TRUE)
  expect_same_fit(endofit(ldl ~ smoking, treatment, factors), expected)
})

test_that("a stray word among numbers is an error, except in an identifier", {
  data <- transform(cohort, dose = replace(bmi, 7, "<15"), family = replace(id %/% 4, 1:3, "A"))
  expect_error(endofit(ldl ~ dose, treatment, data), "row 7, column 'dose': '<15'")
  expect_same_fit(endofit(outcome, treatment, data, cluster = family),
                  endofit(outcome, treatment, data, cluster = id %/% 4))
})

test_that("the same text in two encodings is one level", {
  data <- transform(cohort, sex = ifelse(sex == "male", "m\u00e4nnlich", "f"))
  data$sex[1:1500] <- iconv(data$sex[1:1500], "UTF-8", "latin1")
  fit <- endofit(outcome, treatment, data)
  expect_same_fit(fit)
  expect_identical(names(coef(fit))[3], "outcome:sexm\u00e4nnlich")
})

test_that("tibbles, labelled columns and 64-bit integers work", {
  for (package in c("bit64", "haven", "tibble")) skip_if_not_installed(package)
  data <- tibble::as_tibble(cohort)
  data$sex <- haven::labelled(1 + (data$sex == "male"), c(Male = 2, Female = 1))
  data$statin <- haven::labelled(data$statin, c(Placebo = 0, Active = 1))
  data$bmi <- haven::labelled_spss(replace(data$bmi, is.na(data$bmi), 99), c(Refused = 99), 99)
  data$age <- bit64::as.integer64(data$age)
  fit <- endofit(outcome, treatment, data)
  expect_same_fit(fit)
  expect_identical(names(coef(fit))[3], "outcome:sexMale")
  expect_same_fit(endofit(ldl ~ age + I(sex == 2) + bmi + diabetes, treatment, data))
  expect_equal(predict(fit), predict(plain))
})

test_that("a fit is safe from later changes to a data.table", {
  skip_if_not_installed("data.table")
  data <- data.table::as.data.table(cohort)
  fit <- endofit(outcome, treatment, data)
  data.table::setorderv(data, "age")
  expect_equal(residuals(fit), residuals(plain))
})
