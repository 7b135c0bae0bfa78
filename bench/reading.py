"""Reading a million simulated rows, against data.table::fread and haven."""

import subprocess

import harness
from harness import ENDOFIT, report, time_command, time_r
from tem import FREAD, scenario_data

WRITE_STATA = "a <- commandArgs(TRUE); haven::write_dta(data.table::fread(a[1]), a[2])"


def main() -> None:
    harness.prepare()
    text = scenario_data(1_000_000)
    (peer,) = time_r(["data.table"], "", [FREAD], 5, text)
    ours = time_command([ENDOFIT, "describe", text], 5).seconds
    report("Describing a CSV file of a million rows", ours, peer, "fread")

    stata = text.with_suffix(".dta")
    if not harness.has_r("haven", "data.table"):
        return
    if not stata.exists():
        subprocess.run(["Rscript", "-e", WRITE_STATA, text, stata], check=True)
    (peer,) = time_r(["haven"], "", ["read_dta(path)"], 3, stata)
    ours = time_command([ENDOFIT, "describe", stata], 5).seconds
    report("Describing a Stata file of a million rows", ours, peer, "read_dta")


if __name__ == "__main__":
    main()
