\name{endofit_simulate}
\alias{endofit_simulate}
\alias{endofit_simulate_data}
\alias{endofit_scenarios}
\alias{as.data.frame.endofit_simulation}
\alias{plot.endofit_simulation}
\title{Run a Simulation Study}
\description{
Draws many data sets from a scenario, fits each with several methods, and sets the
estimates against the truth.
}
\usage{
endofit_simulate(scenario, n = NULL, replicates = NULL, methods = NULL,
                 set = NULL, sweep = NULL, seed = NULL, ...)
endofit_simulate_data(scenario, n = NULL, set = NULL, seed = NULL)
endofit_scenarios()

\method{as.data.frame}{endofit_simulation}(x, ..., what = c("estimates", "smooths", "tests"))
\method{plot}{endofit_simulation}(x, terms = NULL, ...)
}
\arguments{
\item{scenario}{The name of a built-in scenario, or the path of a scenario file.}
\item{n, replicates, methods}{People in each data set, the number of data sets and
  the estimators. The defaults are the scenario's.}
\item{set}{Settings to change, as in \code{c(lambda = 0.8)}.}
\item{sweep}{A setting and the values at which to repeat the study, as in
  \code{list(n = c(500, 1000))}.}
\item{seed}{The seed, 1 by default. \code{\link{set.seed}} has no effect.}
\item{\dots}{\code{level} or \code{threads}; for \code{plot}, graphical parameters.}
\item{x}{A study.}
\item{what}{The table to give.}
\item{terms}{The coefficients or average effects to plot.}
}
\value{
\code{endofit_simulate} gives a list of the data frames \code{results},
\code{effects}, \code{smooths} and \code{tests}, which hold bias, coverage and power.
\code{endofit_simulate_data} gives the first replicate as a data frame.
\code{endofit_scenarios} gives the built-in scenarios' \code{name}, \code{title} and
\code{text}, which is a start for a file of your own.
}
\examples{
endofit_scenarios()[c("name", "title")]
study <- endofit_simulate("ideal", n = 1000, replicates = 50)
study
plot(study, "x1")
head(endofit_simulate_data("ideal", n = 100))
}
