"""False positives and power of endofit scan on simulated cohorts, beside ordinary regression."""

import subprocess
from pathlib import Path

import numpy as np
from harness import ENDOFIT, SCRATCH, build
from scan import genotypes
from scan_data import COVARIATES, MODEL, Values, draw_variants, write_bed, write_phenotypes

MEDIAN, ONE_IN_20, ONE_IN_1000, GENOME_WIDE = 0.454936, 3.84146, 10.8276, 29.7168  # chi-square
ERRORS = {"normal": False, "skewed": True}
COMPARATORS = {"ignore": "ldl", "exclude": "excluded", "divide:0.7": "divided"}


def scan(table: Path, prefix: Path, *options: str) -> Values:
    """Each variant's chi-square for the untreated outcome."""
    out = SCRATCH / "scan-out.tsv"
    command = [str(word) for word in (ENDOFIT, "scan", table, "--bed", prefix, "--out", out)]
    subprocess.run([*command, *MODEL, *options], check=True, stderr=subprocess.DEVNULL)
    beta, error = np.loadtxt(out, skiprows=1, usecols=(4, 5), comments=None, unpack=True)
    squares: Values = (beta / error) ** 2
    return squares


def regress(table: Path, outcome: str, variants: Values) -> Values:
    """The same by least squares, one variant at a time."""
    with open(table) as file:
        names = next(file).split()[2:]
        data = dict(zip(names, np.loadtxt(file, usecols=range(2, 2 + len(names)), unpack=True)))
    used = ~np.isnan(data[outcome])
    covariates = np.column_stack([np.ones(len(used)), *(data[name] for name in COVARIATES)])
    basis = np.linalg.qr(covariates[used])[0]
    columns = np.column_stack([data[outcome], variants.T])[used]
    columns -= basis @ (basis.T @ columns)
    columns /= np.linalg.norm(columns, axis=0)
    shares = (columns[:, 0] @ columns[:, 1:]) ** 2
    squares: Values = shares / (1 - shares) * (used.sum() - basis.shape[1] - 1)
    return squares


def null_variants(n: int, count: int) -> None:
    print("| Errors | Inflation | p < 0.05 | p < 0.001 |\n|---|---|---|---|")
    prefix, table = genotypes("null", n, count), SCRATCH / "scan-calibration.tsv"
    for name, skewed in ERRORS.items():
        write_phenotypes(table, n, skewed=skewed)
        squares = scan(table, prefix)
        tails = f"{np.mean(squares > ONE_IN_20):.4f} | {np.mean(squares > ONE_IN_1000):.5f}"
        print(f"| {name} | {np.median(squares) / MEDIAN:.3f} | {tails} |", flush=True)


def causal_variants(n: int, count: int) -> None:
    """The first `count` variants raise untreated LDL, and as many more only change treatment."""
    calls = list(draw_variants(2, n, 2 * count, low=0.3))
    prefix, table = SCRATCH / "scan-causal", SCRATCH / "scan-calibration.tsv"
    write_bed(prefix, n, calls)
    variants = np.array(calls, dtype=float)
    variants -= variants.mean(axis=1, keepdims=True)
    print("\n| Errors | Method | Power | Mean chi-square, medication only | False positives |")
    print("|---|---|---|---|---|")
    for name, skewed in ERRORS.items():
        effects = 0.9 * variants[:count].sum(axis=0), 0.05 * variants[count:].sum(axis=0)
        write_phenotypes(table, n, *effects, skewed=skewed)
        found = {"scan": scan(table, prefix)}
        if skewed:
            found["scan --errors flexible"] = scan(table, prefix, "--errors=flexible")
        found |= {method: regress(table, y, variants) for method, y in COMPARATORS.items()}
        for method, squares in found.items():
            real, false = squares[:count], squares[count:]
            errors = f"{false.mean():.1f} | {np.mean(false > ONE_IN_20):.0%}"
            print(f"| {name} | `{method}` | {np.mean(real > GENOME_WIDE):.0%} | {errors} |")


if __name__ == "__main__":
    build()
    null_variants(20_000, 100_000)
    causal_variants(100_000, 100)
