"""A whole simulation study against the same one in R."""

import harness
from harness import ENDOFIT, report, time_command, time_r

REPLICATES = 2000
PEER_REPLICATES = 100

# Scenario modified-by-all with its seven methods. treatReg gives only model-based errors.
PEER = """
set.seed(1)
robust <- function(fit) cbind(coef(fit), sqrt(diag(vcovHC(fit, type = "HC0"))))
joint <- function(fit) cbind(coef(fit), sqrt(diag(vcov(fit))))
one <- function(n = 5000) {
  d <- data.frame(x1 = rnorm(n), x2 = rnorm(n), x3 = rnorm(n), class = rbinom(n, 1, 0.5))
  epsilon <- rnorm(n, sd = sqrt(50))
  gamma <- 0.5 * epsilon + sqrt(0.75) * rnorm(n, sd = sqrt(50))
  untreated <- 50 + d$x1 + d$x2 + epsilon
  d$z <- as.numeric(-5 + d$x1 + d$x3 + 0.1 * untreated + gamma > 0)
  d$y <- untreated - d$z * (2.5 + 0.5 * (d$x1 + d$x2 + d$x3) + 2.5 * d$class)
  modified <- y ~ x1 + x2 + z + z:x1 + z:x2 + z:x3 + z:class
  list(
    joint(treatReg(z ~ x1 + x2 + x3, modified, data = d)),
    joint(treatReg(z ~ x1 + x2 + x3, y ~ x1 + x2 + z, data = d)),
    robust(lm(y ~ x1 + x2, d)),
    robust(lm(y ~ x1 + x2, d, subset = z == 0)),
    robust(lm(y ~ x1 + x2 + z, d)),
    robust(lm(modified, d)),
    robust(ivreg(y ~ x1 + x2 + z | x1 + x2 + x3, data = d))
  )
}
"""


def main() -> None:
    harness.prepare()
    call = f"replicate({PEER_REPLICATES}, one())"
    (seconds,) = time_r(["sampleSelection", "AER", "sandwich"], PEER, [call], 1)
    peer = None if seconds is None else seconds * REPLICATES / PEER_REPLICATES
    name = f"treatReg, lm and ivreg, scaled from {PEER_REPLICATES} replicates"
    study = ["simulate", "modified-by-all", f"--replicates={REPLICATES}"]
    settings: dict[str, list[str]] = {"all cores": [], "one thread": ["--threads=1"]}
    for label, threads in settings.items():
        usage = time_command([ENDOFIT, *study, *threads])
        case = f"modified-by-all, {REPLICATES:,} replicates, {label} ({usage.megabytes:.0f} MB)"
        report(case, usage.seconds, peer, name)


if __name__ == "__main__":
    main()
