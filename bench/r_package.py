"""A call from R against the C fit, and against treatReg and GJRM in the same R process.

Run it where R finds the package, for instance with R_LIBS set.
"""

import sys
from pathlib import Path

import harness
import numpy as np
import pandas as pd
from binary import GJRM, SMOOTH
from harness import Options, report, time_fit, time_r
from tem import NHANES, NHANES_PEER, SCENARIO, SCENARIO_PEER, SCENARIO_TEM, scenario_data

ROUNDS = 3
READ = "d <- data.table::fread(path, data.table = FALSE, na.strings = ''); options(warn = -1)"
UNUSED = "; d[paste0('unused', 1:2000)] <- list(d$x1)"


def call(options: Options) -> str:
    return f"endofit({', '.join(f'{name} = {text}' for name, text in options.items())}, data = d)"


def within_target(case: str, data: Path, options: Options, repeats: int, setup: str = "") -> bool:
    ours, theirs = [], []
    # In turns, so that a busy moment does not fall on one side alone.
    for _ in range(ROUNDS):
        (seconds,) = time_r(["endofit", "data.table"], READ + setup, [call(options)], repeats, data)
        ours.append(seconds or sys.exit(1))
        theirs.append(time_fit(data, options, repeats))
    report(f"R, {case}", min(ours), min(theirs), "endofit_fit")
    return min(ours) <= 1.3 * min(theirs) + 0.002


def compare(case: str, data: Path, options: Options, package: str, peer: str, repeats: int) -> None:
    # The first call loads code, which a single timing would not hide.
    setup = f"{READ}; invisible({call(options)})"
    packages = ["endofit", "data.table", package]
    ours, theirs = time_r(packages, setup, [call(options), peer], repeats, data)
    if ours:
        report(f"In one R process, {case}", ours, theirs, peer.split("(")[0])


def wide_data(n_columns: int, n_levels: int) -> Path:
    """The simulated scenario, with columns of noise and a column of groups."""
    path = harness.SCRATCH / f"wide-{n_columns}-{n_levels}.csv"
    frame, random = pd.read_csv(scenario_data(20_000)), np.random.default_rng(1)
    noise = pd.DataFrame(random.normal(size=(len(frame), n_columns))).add_prefix("v").round(3)
    frame["site"] = [f"site{code}" for code in random.integers(n_levels, size=len(frame))]
    frame.join(noise).to_csv(path, index=False)
    return path


def overheads() -> None:
    small, wide = scenario_data(5000), wide_data(300, 300)
    columns = " + ".join(f"v{index}" for index in range(300))
    cases = [
        ("CSEM, 200 rows", scenario_data(200), SCENARIO, 45, ""),
        ("CSEM, 5,000 rows", small, SCENARIO, 45, ""),
        ("TEM, 5,000 rows", small, SCENARIO_TEM, 45, ""),
        ("TEM, 5,000 rows, 2,000 unused columns", small, SCENARIO_TEM, 45, UNUSED),
        ("CSEM, a million rows", scenario_data(1_000_000), SCENARIO, 3, ""),
        ("CSEM, 2 million rows", scenario_data(2_000_000), SCENARIO, 3, ""),
        ("TEM, 300 columns", wide, SCENARIO_TEM | {"outcome": f"y ~ x1 + x2 + {columns}"}, 1, ""),
        ("TEM, 300 levels", wide, SCENARIO_TEM | {"outcome": "y ~ x1 + x2 + site"}, 1, ""),
    ]
    if nhanes := harness.real_data("nhanes_ldl.csv"):
        cases.append(("TEM, NHANES, with columns of text", nhanes, NHANES, 15, ""))
    missed = [case[0] for case in cases if not within_target(*case)]
    if missed:
        sys.exit(f"More than 1.3 times the C fit plus 2 ms: {'; '.join(missed)}")


def peers() -> None:
    compare("CSEM, 5,000 rows", scenario_data(5000), SCENARIO, "sampleSelection", SCENARIO_PEER, 15)
    if nhanes := harness.real_data("nhanes_ldl.csv"):
        compare("TEM, NHANES", nhanes, NHANES, "sampleSelection", NHANES_PEER, 7)
    if meps := harness.real_data("meps.csv"):
        options = {"outcome": f"visits.hosp ~ {SMOOTH}", "treatment": "private ~ factor(region)"}
        compare("MEPS with 8 smooths", meps, options, "GJRM", GJRM, 1)


def main() -> None:
    harness.prepare()
    peers()
    overheads()


if __name__ == "__main__":
    main()
