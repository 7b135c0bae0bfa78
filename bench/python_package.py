"""A call from Python against the C fit. Run it with a Python that has the package installed."""

import statistics
import sys
import timeit
import warnings
from pathlib import Path
from typing import Any

import endofit
import harness
import pandas as pd
from harness import Options, report, time_fit
from tem import NHANES, SCENARIO, SCENARIO_TEM, scenario_data

ROUNDS = 3


def within_target(case: str, data: Path, options: Options, repeats: int) -> bool:
    frame = pd.read_csv(data)
    keywords: dict[str, Any] = dict(options)
    ours, theirs = [], []
    # In turns, so that a busy moment does not fall on one side alone.
    for _ in range(ROUNDS):
        seconds = timeit.repeat(lambda: endofit.fit(frame, **keywords), number=1, repeat=repeats)
        ours.append(statistics.median(seconds))
        theirs.append(time_fit(data, options, repeats))
    report(f"Python, {case}", min(ours), min(theirs), "endofit_fit")
    return min(ours) <= 1.3 * min(theirs) + 0.002


def main() -> None:
    harness.prepare()
    warnings.simplefilter("ignore", endofit.EndofitWarning)
    small, large = scenario_data(5000), scenario_data(1_000_000)
    cases = [
        ("CSEM, 5,000 rows", small, SCENARIO, 45),
        ("TEM, 5,000 rows", small, SCENARIO_TEM, 45),
        ("CSEM, a million rows", large, SCENARIO, 3),
    ]
    if nhanes := harness.real_data("nhanes_ldl.csv"):
        cases.append(("TEM, NHANES, with columns of strings", nhanes, NHANES, 15))
    missed = [case[0] for case in cases if not within_target(*case)]
    if missed:
        sys.exit(f"More than 1.3 times the C fit plus 2 ms: {'; '.join(missed)}")


if __name__ == "__main__":
    main()
