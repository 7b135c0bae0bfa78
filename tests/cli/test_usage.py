import os
import re
import subprocess

import pytest
from running import COHORT, ENDOFIT, MODEL, run

FIT = ["fit", COHORT, *MODEL]


@pytest.mark.parametrize(
    "words, message",
    [
        ([], "give a command"),
        (["fti"], "did you mean 'fit'"),
        (["--verison"], "did you mean '--version'"),
        (["cohort.csv"], "no command 'cohort.csv'; begin with one"),
        (["\x1b[2J"], "no command '?[2J'"),
        (["fit", *MODEL], "needs DATA"),
        (["fit", COHORT, *MODEL[:2]], "needs --treatment"),
        (["fit", COHORT, "--outcome", *MODEL[2:]], "--outcome needs a value"),
        (["fit", COHORT, "--outcome", "ldl", "~", "age"], "in quotes"),
        ([*FIT, "--efect=~ age"], "did you mean --effect?"),
        ([*FIT, "--fromat", "json"], "did you mean --format?"),
        ([*FIT, "--as_written"], "did you mean --as-written?"),
        ([*FIT, "--zzz"], "no option --zzz\n"),
        ([*FIT, "--level"], "--level needs a value"),
        ([*FIT, "--level", "high"], "needs a number"),
        ([*FIT, "--format", "xml"], "text|json"),
        ([*FIT, "--outcome", "ldl ~ age"], "--outcome is given twice"),
        ([*FIT, "--format", "json", "--format", "text"], "--format is given twice"),
        ([*FIT, "--effect", "~ age +"], "~ age +"),
    ],
)
def test_bad_usage_is_explained(words, message):
    done = run(*words, status=2)
    assert message in done.stderr
    assert done.stdout == ""


def test_version():
    assert re.fullmatch(r"endofit \d+\.\d+\.\d+\n", run("--version").stdout)


def commands():
    listing = run("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    return [line.split()[0] for line in listing.splitlines()]


def test_help_and_the_man_page_list_the_same_options():
    manual = (ENDOFIT.parent / "generated" / "endofit.1").read_text().replace("\\&", "")
    assert commands()[0] == "fit"
    for command in commands():
        text = run(command, "--help").stdout
        assert text == run("help", command).stdout
        assert max(map(len, text.splitlines())) <= 100
        options = re.findall(r"^  (--[a-z-]+)", text, re.MULTILINE)
        assert "--help" in options
        assert [name for name in options if name.replace("-", "\\-") not in manual] == []


@pytest.mark.parametrize("command", ["fit", "compare", "sensitivity"])
def test_the_examples_in_help_run(command, tmp_path):
    examples = run(command, "--help").stdout.split("Examples:\n")[1].split("Exit status")[0]
    (tmp_path / COHORT.name).symlink_to(COHORT)
    done = subprocess.run(
        ["bash", "-ec", examples],
        cwd=tmp_path,
        env=os.environ | {"PATH": f"{ENDOFIT.parent}:{os.environ['PATH']}"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert done.stdout.count("diabetes") >= examples.count(f"endofit {command}") >= 2


@pytest.mark.parametrize(
    "line, offered",
    [("fi", "fit"), ("fit --outc", "--outcome"), ("fit --format j", "json"), ("fit co", "")],
)
def test_completion(line, offered):
    script = 'source "$0"; COMP_WORDS=(endofit "$@"); COMP_CWORD=$#; _endofit; echo ${COMPREPLY[*]}'
    words = ["bash", "-c", script, ENDOFIT.parent / "generated" / "endofit", *line.split()]
    assert subprocess.check_output(words, text=True).strip() == offered
