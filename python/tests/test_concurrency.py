"""Threads, signals and forks."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import endofit
import pytest
from support import COHORT, MODEL

SETUP = f"""
import multiprocessing, os, signal, threading, endofit, pandas
data, model = pandas.read_csv({str(COHORT)!r}), {MODEL!r}
"""


def run_script(script):
    """In a process of its own, so that a hang fails one test."""
    command = [sys.executable, "-c", SETUP + script]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_threads_fit_at_once(cohort):
    def estimates(seed):
        return list(endofit.fit(cohort.sample(frac=0.8, random_state=seed), **MODEL).params)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(estimates, range(12))) == list(map(estimates, range(12)))


@pytest.mark.parametrize(
    "call",
    [
        "fit(pandas.concat([data] * 50), **model, vcov='bootstrap', replicates=50000)",
        "simulate('ideal', n=50000, replicates=100000)",
    ],
)
def test_another_thread_runs_during_a_call_and_can_interrupt_it(call):
    script = f"""
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    endofit.{call}
except KeyboardInterrupt:
    print(endofit.fit(data, **model).status)
"""
    assert run_script(script) == "converged"


def test_a_forked_child_can_use_threads():
    script = """
def resample(_):
    return endofit.fit(data, **model, vcov="bootstrap", replicates=4, threads=2)

before = resample(0)
with multiprocessing.get_context("fork").Pool(2) as pool:
    results = pool.map_async(resample, range(2)).get(30)
print([result.bse.equals(before.bse) for result in [*results, resample(0)]])
"""
    assert run_script(script) == "[True, True, True]"
