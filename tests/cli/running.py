"""Runs the command under test: $ENDOFIT, or else build/endofit."""

import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ENDOFIT = Path(os.environ.get("ENDOFIT", ROOT / "build" / "endofit")).resolve()
COHORT = ROOT / "examples" / "cohort.csv"
MODEL = [
    "--outcome",
    "ldl ~ age + sex + race + bmi + diabetes + smoking",
    "--treatment",
    "statin ~ insured + risk_history + education",
]


def run(*words, status=0, **settings):
    """The finished process, which must have ended with `status`."""
    settings.setdefault("stdout", subprocess.PIPE)
    if "input" not in settings:
        settings["stdin"] = subprocess.DEVNULL
    done = subprocess.run(
        [ENDOFIT, *words], stderr=subprocess.PIPE, encoding="utf-8", timeout=120, **settings
    )
    assert done.returncode == status, done.stderr
    return done


def run_json(*words, **settings):
    return json.loads(run(*words, "--format", "json", **settings).stdout)


def coefficient(result, equation, term):
    (row,) = (r for r in result["coefficients"] if (r["equation"], r["term"]) == (equation, term))
    return row
