library(testthat)
library(endofit)

test_check("endofit")
