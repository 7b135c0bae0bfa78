"""The bivariate probit against gretl's biprobit and GJRM's gjrm."""

import shutil
import sys
from pathlib import Path

import harness
from harness import ENDOFIT, flags, report, time_command, time_fit, time_r
from tem import scenario_data

FLAGS = ["gender", "diabetes", "hypertension", "hyperlipidemia"]
MEASURES = ["bmi", "age", "income", "education"]
LINEAR = " + ".join([*MEASURES, *FLAGS, "factor(health)"])
SMOOTH = " + ".join([*(f"s({name})" for name in MEASURES), *FLAGS, "factor(health)"])
GRETL = f"""open "{{path}}" --quiet
discrete health region
list X = const {" ".join(MEASURES + FLAGS)} dummify(health)
list W = X dummify(region)
biprobit visitshosp private X private ; W
"""
GJRM = (
    f"gjrm(list(private ~ {SMOOTH} + factor(region), visits.hosp ~ private + {SMOOTH}), "
    "data = d, model = 'B', margins = c('probit', 'probit'))"
)
REGISTRY = {
    "outcome": "died ~ killip + s(ef) + s(age)",
    "treatment": "reperfused ~ access + s(age) + s(delay)",
    "as-written": "true",
}


def time_gretl(meps: Path) -> float | None:
    if not shutil.which("gretlcli"):
        print("no peer: gretl is not installed", file=sys.stderr)
        return None
    data, script = harness.SCRATCH / "meps.csv", harness.SCRATCH / "meps.inp"
    data.write_text(meps.read_text().replace("visits.hosp", "visitshosp", 1))
    script.write_text(GRETL.format(path=data))
    return time_command(["gretlcli", "--batch", script], 9).seconds


def main() -> None:
    harness.prepare()
    if meps := harness.real_data("meps.csv"):
        options = {"outcome": f"visits.hosp ~ {LINEAR}", "treatment": "private ~ factor(region)"}
        ours = time_command([ENDOFIT, "fit", meps, *flags(options)], 21).seconds
        report("MEPS, whole command", ours, time_gretl(meps), "gretl")
        options["outcome"] = f"visits.hosp ~ {SMOOTH}"
        (peer,) = time_r(["GJRM"], "d <- read.csv(path)", [GJRM], 1, meps)
        report("MEPS with 8 smooths, fit call", time_fit(meps, options, 9), peer, "gjrm")
    for n in (250_000, 1_000_000):
        usage = time_command([ENDOFIT, "fit", scenario_data(n, "registry"), *flags(REGISTRY)], 3)
        harness.report_alone(f"{n:,} rows with 4 smooths, whole command", usage)


if __name__ == "__main__":
    main()
