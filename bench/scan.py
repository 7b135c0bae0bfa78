"""endofit scan against plink2 --glm on simulated genotypes: whole commands, the same threads."""

import os
import shutil
import subprocess
from pathlib import Path

from harness import ENDOFIT, SCRATCH, prepare, report, report_alone, time_command
from scan_data import COVARIATES, MODEL, draw_variants, write_bed, write_phenotypes

THREADS = str(len(os.sched_getaffinity(0)))
PEOPLE, VARIANTS = 100_000, 10_000


def phenotypes(n: int) -> Path:
    path = SCRATCH / f"scan-{n}.tsv"
    if not path.exists():
        write_phenotypes(path, n)
    return path


def genotypes(name: str, n: int, count: int, **settings: float) -> Path:
    prefix = SCRATCH / f"scan-{name}"
    if not prefix.with_suffix(".fam").exists():
        write_bed(prefix, n, draw_variants(1, n, count, **settings))
    return prefix


def ours(n: int, *source: str | Path) -> list[str | Path]:
    out = SCRATCH / "scan-out.tsv"
    return [ENDOFIT, "scan", phenotypes(n), *MODEL, *source, "--threads", THREADS, "--out", out]


def plink(n: int, *source: str | Path) -> list[str | Path]:
    table = phenotypes(n)
    return [
        *("plink2", *source, "--pheno", table, "--pheno-name", "ldl", "--covar", table),
        *("--covar-name", *COVARIATES, "--glm", "hide-covar"),
        *("--threads", THREADS, "--out", SCRATCH / "scan-plink"),
    ]


def race(case: str, mine: list[str | Path], theirs: list[str | Path], repeats: int) -> None:
    seconds = time_command(ours(PEOPLE, *mine), 3).seconds
    peer = time_command(plink(PEOPLE, *theirs), repeats).seconds if shutil.which("plink2") else None
    report(f"scan, {PEOPLE:,} x {VARIANTS:,}, {case}", seconds, peer, "plink2 --glm")


def race_on_bgen(prefix: Path) -> None:
    bgen, sample = prefix.with_suffix(".bgen"), prefix.with_suffix(".sample")
    if not sample.exists():
        export = ["plink2", "--bfile", str(prefix), "--export", "bgen-1.2", "bits=8"]
        subprocess.run([*export, "--out", str(prefix)], check=True, stdout=subprocess.DEVNULL)
    race(
        "BGEN",
        ["--bgen", bgen, "--sample", sample],
        ["--bgen", bgen, "ref-last", "--sample", sample],
        1,
    )


def measure_scale() -> None:
    n, few, many = 500_000, 1_000, 9_000
    usages = [
        time_command(ours(n, "--bed", genotypes(f"wide-{count}", n, count)), 3)
        for count in (few, many)
    ]
    for count, usage in zip((few, many), usages):
        report_alone(f"scan, {n:,} x {count:,}", usage)
    hours = (usages[1].seconds - usages[0].seconds) / (many - few) * 10_000_000 / 3600
    print(f"\nProjection for {n:,} x 10,000,000 on {THREADS} threads: {hours:.1f} hours")


def main() -> None:
    prepare()
    complete = genotypes("complete", PEOPLE, VARIANTS)
    race("complete", ["--bed", complete], ["--bfile", complete], 3)
    rare = genotypes("rare", PEOPLE, VARIANTS, low=0.001, high=0.02)
    race("frequencies under 2%", ["--bed", rare], ["--bfile", rare], 3)
    missing = genotypes("missing", PEOPLE, VARIANTS, missing=0.01)
    race("1% missing", ["--bed", missing], ["--bfile", missing], 1)
    if shutil.which("plink2"):
        race_on_bgen(complete)
    measure_scale()


if __name__ == "__main__":
    main()
