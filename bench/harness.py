"""What the benchmarks share: finding programs and data, timing, and printing ratios."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
ENDOFIT = BUILD / "endofit"
SCRATCH = BUILD / "bench-data"
REAL_DATA = Path(os.environ.get("ENDOFIT_DATA", ROOT.parent / "shared" / "data"))

Options = dict[str, str]


@dataclass
class Usage:
    seconds: float
    megabytes: float


def build() -> None:
    SCRATCH.mkdir(parents=True, exist_ok=True)
    for step in (["-S", ROOT, "-B", BUILD], ["--build", BUILD, "-t", "endofit", "bench_timer"]):
        subprocess.run(["cmake", *map(str, step)], check=True, stdout=subprocess.DEVNULL)


def prepare() -> None:
    """Builds what the benchmarks run, and prints the head of their table."""
    build()
    print("| Case | endofit | Peer | Ratio |\n|---|---|---|---|")


def real_data(name: str) -> Path | None:
    path = REAL_DATA / name
    if not path.exists():
        print(f"skipped: {name} is not in {REAL_DATA} (set ENDOFIT_DATA)", file=sys.stderr)
        return None
    return path


def flags(options: Options) -> list[str]:
    return [
        f"--{name}" if value == "true" else f"--{name}={value}" for name, value in options.items()
    ]


def time_command(command: list[str | Path], repeats: int = 1) -> Usage:
    """The median wall time and the peak memory of a whole command."""
    seconds, megabytes = [], 0.0
    for _ in range(repeats):
        start = time.perf_counter()
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        seconds.append(time.perf_counter() - start)
        if status != 0:
            raise RuntimeError(f"failed: {command}")
        megabytes = max(megabytes, usage.ru_maxrss * 1024 / 1e6)
    return Usage(statistics.median(seconds), megabytes)


def time_fit(data: Path, options: Options, repeats: int) -> float:
    """The median time of endofit_fit on a table that is already in memory."""
    pairs = [word for pair in options.items() for word in pair]
    return float(subprocess.check_output([BUILD / "bench_timer", str(repeats), data, *pairs]))


def has_r(*packages: str) -> bool:
    code = "; ".join(f"library({package})" for package in packages)
    found = shutil.which("Rscript") is not None
    if found:
        run = subprocess.run(["Rscript", "-e", code], capture_output=True, check=False)
        found = run.returncode == 0
    if not found:
        print(f"no peer: R with {', '.join(packages)} is not installed", file=sys.stderr)
    return found


def time_r(
    packages: list[str], setup: str, calls: list[str], repeats: int, data: Path | None = None
) -> list[float | None]:
    """The median time of each call in one R process, in which `path` names the data."""
    if not has_r(*packages):
        return [None] * len(calls)
    lines = [f"suppressMessages(library({package}))" for package in packages]
    lines += ["path <- commandArgs(TRUE)[1]", setup]
    for call in calls:
        timed = f"{{start <- Sys.time(); {call}; as.numeric(Sys.time() - start, units = 'secs')}}"
        lines.append(f"cat(median(replicate({repeats}, {timed})), '')")
    script = SCRATCH / "peer.R"
    script.write_text("\n".join(lines) + "\n")
    output = subprocess.check_output(["Rscript", script, str(data)])
    return [float(word) for word in output.split()[-len(calls) :]]


def show_time(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 1 else f"{seconds:.3g} s"


def report(case: str, ours: float, peer: float | None, peer_name: str = "") -> None:
    theirs = "not installed" if peer is None else show_time(peer)
    ratio = "" if peer is None else f"{peer / ours:.{0 if peer > 10 * ours else 1}f}x"
    print(f"| {case} | {show_time(ours)} | {peer_name} {theirs} | {ratio} |", flush=True)


def report_alone(case: str, usage: Usage) -> None:
    print(f"| {case} ({usage.megabytes:.0f} MB) | {show_time(usage.seconds)} | | |", flush=True)
