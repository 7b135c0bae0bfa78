"""Simulated cohorts with genotypes, for the scan's benchmarks."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Calls = NDArray[np.uint8]
Values = NDArray[np.float64]

MISSING = 3
COVARIATES = ["age", "sex", "bmi", "smoker"] + [f"pc{i}" for i in range(1, 11)]
MODEL = [
    "--outcome=ldl ~ " + " + ".join(COVARIATES),
    "--treatment=statin ~ insured",
    "--id=IID",
]


def draw_calls(random: np.random.Generator, n: int, frequency: float) -> Calls:
    """Copies of an allele in Hardy-Weinberg equilibrium."""
    draws = random.integers(0, 1 << 16, n, dtype=np.uint16)
    one, two = (int((1 << 16) * share) for share in (1 - (1 - frequency) ** 2, frequency**2))
    calls: Calls = (draws < one).view(np.uint8) + (draws < two).view(np.uint8)
    return calls


def draw_variants(
    seed: int, n: int, count: int, low: float = 0.05, high: float = 0.5, missing: float = 0
) -> Iterator[Calls]:
    random = np.random.default_rng(seed)
    for frequency in random.uniform(low, high, count):
        calls = draw_calls(random, n, frequency)
        calls[random.integers(0, n, round(missing * n))] = MISSING
        yield calls


def write_bed(prefix: Path, n: int, variants: Iterable[Calls]) -> None:
    """`n` must be a multiple of 4. The .fam file comes last, and so marks a complete set."""
    codes = np.array([3, 2, 0, 1], np.uint8)
    with open(f"{prefix}.bed", "wb") as bed, open(f"{prefix}.bim", "w") as bim:
        bed.write(b"\x6c\x1b\x01")
        for number, calls in enumerate(variants, 1):
            fours = codes.take(calls).view("<u4")
            bed.write((fours | fours >> 6 | fours >> 12 | fours >> 18).astype(np.uint8).tobytes())
            bim.write(f"1\trs{number}\t0\t{100 * number}\tA\tG\n")
    Path(f"{prefix}.fam").write_text("".join(f"p{i}\tp{i}\t0\t0\t0\t-9\n" for i in range(n)))


def write_phenotypes(
    path: Path,
    n: int,
    on_outcome: Values | float = 0,
    on_treatment: Values | float = 0,
    skewed: bool = False,
) -> None:
    """Untreated LDL has an error with sd 30, correlated 0.6 with that of treatment, which about
    three in ten take and which lowers LDL by 45. Skewed errors have a skewness of 0.95."""
    random = np.random.default_rng(n + skewed)
    columns = {name: random.normal(size=n) for name in COVARIATES}
    columns["age"] = 57 + 8 * columns["age"]
    columns["bmi"] = 27 + 4 * columns["bmi"]
    for name, share in (("sex", 0.5), ("smoker", 0.2), ("insured", 0.5)):
        columns[name] = 1.0 * (random.random(n) < share)
    error = random.normal(size=n)
    choice = 0.6 * error + 0.8 * random.normal(size=n)
    if skewed:
        error = np.exp(0.3 * error)
        error = (error - error.mean()) / error.std()
    shift = 0.4 * (columns["age"] - 57) + 4 * columns["sex"] + 2 * columns["pc1"] + on_outcome
    # What raises the untreated value raises the chance of treatment as the error does.
    treated = -1.1 + 0.6 * shift / 30 + 0.8 * columns["insured"] + on_treatment + choice > 0
    ldl = 140 + shift + 30 * error - 45 * treated
    columns |= {
        "statin": 1.0 * treated,
        "ldl": ldl,
        "excluded": np.where(treated, np.nan, ldl),
        "divided": np.where(treated, ldl / 0.7, ldl),
    }
    with open(path, "w") as file:
        print("FID", "IID", *columns, sep="\t", file=file)
        pattern = "p%d\tp%d" + "\t%.6g" * len(columns)
        np.savetxt(file, np.column_stack([np.arange(n), np.arange(n), *columns.values()]), pattern)
