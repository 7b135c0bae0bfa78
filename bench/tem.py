"""The treatment effects model against sampleSelection::treatReg."""

import subprocess
from pathlib import Path

import harness
from harness import ENDOFIT, Options, flags, report, time_command, time_fit, time_r

SCENARIO = {"outcome": "y ~ x1 + x2", "treatment": "z ~ x3", "effect": "~ x1 + x2 + x3 + d"}
SCENARIO_PEER = "treatReg(z ~ x1 + x2 + x3, y ~ x1 + x2 + z + z:x1 + z:x2 + z:x3 + z:d, data = d)"
SCENARIO_TEM = {"outcome": "y ~ x1 + x2", "treatment": "z ~ x3"}
SCENARIO_TEM_PEER = "treatReg(z ~ x1 + x2 + x3, y ~ x1 + x2 + z, data = d)"
COVARIATES = "age + sex + race + bmi + diabetes + smoking"
INSTRUMENTS = "insured + usual_care + cvd + education"
NHANES = {"outcome": f"ldl ~ {COVARIATES}", "treatment": f"statin ~ {INSTRUMENTS}"}
NHANES_PEER = (
    f"treatReg(statin ~ {COVARIATES} + {INSTRUMENTS}, ldl ~ {COVARIATES} + statin, data = d)"
)
READ_CSV = "d <- read.csv(path, na.strings = '')"
FREAD = "d <- data.table::fread(path, nThread = parallel::detectCores())"


def scenario_data(n: int, scenario: str = "modified-by-all") -> Path:
    """Simulated data; by default from scenario 1 of the covariate-specific paper."""
    path = harness.SCRATCH / f"{scenario}-{n}.csv"
    if not path.exists():
        subprocess.run([ENDOFIT, "simulate", scenario, f"--n={n}", f"--data={path}"], check=True)
    return path


def compare(case: str, data: Path, options: Options, read: str, peer: str, repeats: int) -> None:
    packages = ["sampleSelection", *(["data.table"] if read == FREAD else [])]
    reading, fitting = time_r(packages, read, [read, peer], repeats, data)
    report(f"{case}, fit call", time_fit(data, options, 5 * repeats), fitting, "treatReg")
    usage = time_command([ENDOFIT, "fit", data, *flags(options)], 5 * repeats)
    both = None if reading is None or fitting is None else reading + fitting
    reader = "fread" if read == FREAD else "read.csv"
    case = f"{case}, whole command ({usage.megabytes:.0f} MB)"
    report(case, usage.seconds, both, f"{reader} + treatReg")


def main() -> None:
    harness.prepare()
    small, large = scenario_data(5000), scenario_data(1_000_000)
    compare("CSEM, 5,000 rows", small, SCENARIO, READ_CSV, SCENARIO_PEER, 9)
    compare("TEM, 5,000 rows", small, SCENARIO_TEM, READ_CSV, SCENARIO_TEM_PEER, 9)
    if nhanes := harness.real_data("nhanes_ldl.csv"):
        compare("TEM, NHANES", nhanes, NHANES, READ_CSV, NHANES_PEER, 5)
    compare("CSEM, a million rows", large, SCENARIO, FREAD, SCENARIO_PEER, 1)
    usage = time_command([ENDOFIT, "fit", scenario_data(10_000_000), *flags(SCENARIO)], 3)
    harness.report_alone("CSEM, ten million rows, whole command", usage)


if __name__ == "__main__":
    main()
