"""Data that leave little or nothing to estimate, through every method."""

import json
import subprocess

import numpy as np
import pytest
from genetics import write_table
from running import COHORT, ENDOFIT, MODEL, run, run_json

N = 60
BINARY = ["biprobit", "probit", "unadjusted"]
CONTINUOUS = (
    "tem csem proportional flexible by-arm ignore exclude adjust adjust-interact add:3 divide:0.8 "
    "iptw censored iv two-step"
).split()

X, W, ERROR, OTHER = np.random.default_rng(1).normal(size=(4, N))
Z = 1 * (X / 2 + W + ERROR / 2 + OTHER > 0)
Y = 10 + X + 2 * ERROR - 3 * Z
ROW = np.arange(N)
SOUND = {"y": Y, "case": 1 * (Y > 9), "z": Z, "x": X, "w": W, "c": ROW % 6}


def fit_each(folder, changes, *words, rows=N, terms="x"):
    """The finished process of each method."""
    columns = {name: np.broadcast_to(cells, N)[:rows] for name, cells in (SOUND | changes).items()}
    path = write_table(folder / "data.tsv", columns)
    for method in CONTINUOUS + BINARY:
        outcome = f"{'case' if method in BINARY else 'y'} ~ {terms}"
        model = ["--outcome", outcome, "--treatment", "z ~ w", "--method", method, *words]
        if method in ("csem", "adjust-interact"):
            model += ["--effect", "~ x"]
        command = [ENDOFIT, "fit", path, *model, "--format", "json"]
        yield method, subprocess.run(command, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize(
    "changes, rows, message",
    [
        ({}, 0, "no rows"),
        ({}, 1, "needs both treated and untreated"),
        ({"z": ROW % 2, "y": 5, "case": 1}, 2, "is constant"),
        ({"y": 5, "case": 1}, N, "is constant"),
        ({"z": 0}, N, "nobody is treated"),
        ({"z": 1}, N, "everybody is treated"),
        ({"x": np.where(ROW == 3, np.inf, X)}, N, "line 5: x is infinite"),
        ({"x": np.nan}, N, "x is missing in 60"),
        ({"c": 1}, N, "only one cluster"),
    ],
)
def test_every_method_refuses(changes, rows, message, tmp_path):
    for method, done in fit_each(tmp_path, changes, "--cluster", "c", rows=rows):
        assert (done.returncode, done.stdout) == (1, "") and message in done.stderr, method


@pytest.mark.parametrize(
    "column, factor, message",
    [
        ("y", np.where(ROW == 3, 1e300, 1), "the outcome has values too large"),
        ("y", 1e-300, "the outcome has values too small"),
        ("x", np.where(ROW == 3, 1e300, 1), "x has values too large"),
        ("x", 1e-155, "x has values too small"),
    ],
)
def test_extreme_units_are_refused(column, factor, message, tmp_path):
    path = write_table(tmp_path / "data.tsv", SOUND | {column: SOUND[column] * factor})
    model = [path, "--outcome", "y ~ x", "--treatment", "z ~ w"]
    assert message in run("fit", *model, status=1).stderr


AWKWARD = {
    "2 rows": ({"z": ROW % 2, "case": ROW % 2}, {"rows": 2}),
    "3 rows": ({"z": ROW % 2, "case": ROW // 2}, {"rows": 3}),
    "more columns than rows": ({}, {"rows": 10, "terms": "(x + c + I(x^2) + I(c^2) + I(x^3))^2"}),
    "one treated": ({"z": 1 * (ROW == 3)}, {}),
    "outcome is treatment": ({"case": Z, "y": X + Z}, {}),
    "instrument is treatment": ({"w": Z}, {}),
    "constant covariate": ({"x": 1}, {}),
    "huge": ({"x": X * 1e300}, {}),
    "tiny": ({"x": X * 1e-155}, {}),
    "far apart": ({"x": X * 1e-70, "y": Y * 1e70}, {}),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_what_is_missing_from_a_result_is_explained(name, tmp_path):
    changes, settings = AWKWARD[name]
    for method, done in fit_each(tmp_path, changes, **settings):
        if done.returncode == 1:
            assert done.stdout == "" and done.stderr.startswith("endofit: "), method
            continue
        result = json.loads(done.stdout)
        codes = {warning["code"] for warning in result["warnings"]}
        if result["status"] != "converged":
            assert done.returncode == 3 and result["status"] in codes, method
            continue
        assert done.returncode == 0, method
        for row in result["coefficients"] + result["effects"]:
            if row["estimate"] is None:
                assert codes & {"collinear", "separation"}, (method, row)
            else:
                assert row["std_error"] is not None, (method, row)


@pytest.mark.parametrize("cluster, warnings", [("statin", 2), ("race", 0)])
def test_an_arm_in_one_cluster_is_flagged(cluster, warnings):
    result = run_json("fit", COHORT, *MODEL, "--method", "adjust", "--cluster", cluster)
    assert sum("in one cluster" in warning["message"] for warning in result["warnings"]) == warnings
