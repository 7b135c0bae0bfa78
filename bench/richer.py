"""What the richer models, a sensitivity curve and the bootstrap cost, beside one plain fit."""

from pathlib import Path

import harness
from harness import Options, report, show_time, time_fit, time_r
from tem import NHANES, NHANES_PEER, READ_CSV, SCENARIO_TEM, scenario_data

VARIANTS = {
    "proportional": {"proportional": "true"},
    "flexible": {"errors": "flexible"},
    "by-arm": {"errors": "by-arm"},
    "41-point sensitivity curve": {"over": "rho"},
}


def compare(name: str, data: Path, options: Options, repeats: int) -> None:
    plain = time_fit(data, options, repeats)
    for variant, more in VARIANTS.items():
        seconds = time_fit(data, options | more, repeats)
        times = f"{show_time(seconds)} | our TEM {show_time(plain)}"
        print(f"| {variant}, {name} | {times} | costs {seconds / plain:.1f}x |", flush=True)


def main() -> None:
    harness.prepare()
    compare("5,000 rows", scenario_data(5000), SCENARIO_TEM, 101)
    compare("a million rows", scenario_data(1_000_000), SCENARIO_TEM, 5)
    if nhanes := harness.real_data("nhanes_ldl.csv"):
        compare("NHANES", nhanes, NHANES, 21)
        (peer,) = time_r(["sampleSelection"], READ_CSV, [NHANES_PEER], 3, nhanes)
        ours = time_fit(nhanes, NHANES | {"vcov": "bootstrap"}, 1)
        report("1,000 bootstrap replicates, NHANES", ours, peer and 10 * peer, "10 treatReg fits")


if __name__ == "__main__":
    main()
