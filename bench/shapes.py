"""Whole commands on simulated data of awkward shapes. Arguments choose shapes by name."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import harness
from harness import ENDOFIT, show_time, time_command


@dataclass
class Shape:
    name: str
    n: int
    columns: int = 3
    levels: int = 0
    threshold: float = 0.0
    unused: int = 0


SHAPES = [
    Shape("200 rows", 200),
    Shape("2 million rows", 2_000_000),
    Shape("300 columns", 50_000, columns=300),
    Shape("300 levels", 200_000, levels=300),
    Shape("2% treated", 500_000, threshold=3.1),
    Shape("98% treated", 500_000, threshold=-3.1),
    Shape("2,000 unused columns", 10_000, unused=2000),
]
TASKS = {
    "ignore": ["fit", "--method=ignore"],
    "tem": ["fit"],
    "flexible": ["fit", "--errors=flexible"],
    "biprobit": ["fit"],
    "smooth": ["fit"],
    "cluster": ["fit", "--cluster=family"],
    "compare": ["compare"],
    "sensitivity": ["sensitivity"],
}


def make_data(shape: Shape) -> Path:
    path = harness.SCRATCH / f"shape-{shape.name.replace(' ', '-')}.csv"
    if path.exists():
        return path
    lines = ["format = 1", "[settings]", f"n = {shape.n}", "[variables]"]
    lines += [f"x{j} = round(rnorm(n), 3)" for j in range(shape.columns)]
    lines += [
        f"site = floor(runif(n) * {shape.levels})",
        f"family = floor(runif(n) * {shape.n // 3})",
        "w = round(rnorm(n), 3)",
        "error = rnorm(n)",
        f"z = x0 / 2 + w + error / 2 + 0.87 * rnorm(n) > {shape.threshold}",
        "y = round(10 + x0 + x1 / 2 - 2 * z + 2 * error, 3)",
        "event = y > 10",
        "[fit]",
        "outcome = y ~ x0",
        "treatment = z ~ w",
    ]
    scenario = path.with_suffix(".scenario")
    scenario.write_text("\n".join(lines) + "\n")
    subprocess.run([ENDOFIT, "simulate", scenario, f"--data={path}"], check=True)
    if shape.unused:
        head, *rows = path.read_text().splitlines()
        with open(path, "w") as file:
            print(head, *(f"u{j}" for j in range(shape.unused)), sep=",", file=file)
            file.writelines(row + f",{row.split(',')[0]}" * shape.unused + "\n" for row in rows)
    return path


def time_task(shape: Shape, data: Path, task: str) -> harness.Usage:
    terms = ["s(x0)" if task == "smooth" else "x0", *(f"x{j}" for j in range(1, shape.columns))]
    terms += ["factor(site)"] if shape.levels else []
    outcome = f"{'event' if task == 'biprobit' else 'y'} ~ {' + '.join(terms)}"
    words = [*TASKS[task], f"--outcome={outcome}", "--treatment=z ~ w"]
    return time_command([ENDOFIT, *words, data], 9 if shape.n < 1000 else 3)


def main() -> None:
    harness.build()
    print(f"| Data | {' | '.join(TASKS)} | Peak memory |\n|{'---|' * (len(TASKS) + 2)}")
    for shape in SHAPES:
        if shape.name in sys.argv[1:] or len(sys.argv) == 1:
            data = make_data(shape)
            usages = [time_task(shape, data, task) for task in TASKS]
            times = " | ".join(show_time(usage.seconds) for usage in usages)
            memory = max(usage.megabytes for usage in usages)
            print(f"| {shape.name} | {times} | {memory:.0f} MB |", flush=True)


if __name__ == "__main__":
    main()
