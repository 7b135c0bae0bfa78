import html
import re
import shlex
import shutil
import struct
from xml.etree import ElementTree

import pytest
from running import COHORT, MODEL, run


def words_of(path):
    return " ".join(text.strip() for text in ElementTree.parse(path).getroot().itertext())


@pytest.mark.parametrize(
    "command, parts",
    [
        ("fit", ["by method", "two-step", "Profile likelihood of rho", "Residuals by", "Overlap"]),
        ("compare", ["by method", "diabetes", "Effect of statin"]),
        ("sensitivity", ["Sensitivity to rho", "diabetes", "95% profile interval"]),
    ],
)
def test_each_command_draws_its_plots(command, parts, tmp_path):
    done = run(command, COHORT, *MODEL, "--plot", tmp_path / "plot.svg")
    assert done.stdout == run(command, COHORT, *MODEL).stdout
    words = words_of(tmp_path / "plot.svg")
    assert [part for part in parts if part not in words] == []
    assert "Not drawn" not in words


def test_plots_use_only_the_rows_of_the_fit(tmp_path):
    header, *rows = COHORT.read_text().splitlines()
    sex = header.split(",").index("sex")
    women = tmp_path / "women.csv"
    women.write_text("\n".join([header, *(r for r in rows if r.split(",")[sex] == "female")]))
    model = ["--outcome", "ldl ~ s(age) + diabetes", *MODEL[2:], "--plot"]
    run("fit", women, *model, tmp_path / "a.svg")
    run("fit", COHORT, *model, tmp_path / "b.svg", "--where", "sex == 'female'")
    assert "outcome: s(age)" in words_of(tmp_path / "a.svg")
    assert (tmp_path / "a.svg").read_text() == (tmp_path / "b.svg").read_text()


def test_the_ending_chooses_the_format(tmp_path):
    run("compare", COHORT, *MODEL, "--plot", tmp_path / "plot.PNG")
    png = (tmp_path / "plot.PNG").read_bytes()
    assert png.startswith(b"\x89PNG") and struct.unpack(">I", png[16:20]) == (1800,)
    run("compare", COHORT, *MODEL, "--plot", tmp_path / "plot.pdf")
    pdf = (tmp_path / "plot.pdf").read_bytes()
    assert pdf.startswith(b"%PDF") and pdf.rstrip().endswith(b"%%EOF")


def test_the_report_stands_alone_and_quotes_its_command(tmp_path):
    data = shutil.copy(COHORT, tmp_path / "it's $(a) <b>.csv")
    words = ["fit", str(data), *MODEL, "--direction", "raises", "--report", f"{tmp_path}/a.html"]
    run(*words)
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    command = re.search("<code>(.*)</code>", page, re.DOTALL)[1]
    assert shlex.split(html.unescape(command)) == ["endofit", *words]
    assert not re.search(r"<script|<b>|\b(src|href)=|url\(", page)
    for part in ("<table>", "<svg", 'class="warnings"', "We estimated", run("--version").stdout):
        assert part.strip() in page


@pytest.mark.parametrize(
    "option, name, status, message",
    [
        ("--plot", "plot.jpg", 2, ".svg, .png or .pdf"),
        ("--report", "report.txt", 2, ".html"),
        ("--plot", "absent/plot.svg", 1, "cannot write"),
    ],
)
def test_a_bad_output_is_refused_before_reading(option, name, status, message, tmp_path):
    done = run("fit", "absent.csv", *MODEL, option, tmp_path / name, status=status)
    assert message in done.stderr and "absent.csv" not in done.stderr


def test_an_output_never_replaces_an_input(tmp_path):
    data = shutil.copy(COHORT, tmp_path / "data.csv")
    (tmp_path / "link.svg").symlink_to(data)
    for option, path in (("--save", data), ("--plot", tmp_path / "link.svg")):
        assert "overwrite an input" in run("fit", data, *MODEL, option, path, status=2).stderr
    same = ["--save", f"{tmp_path}/a.svg", "--plot", f"{tmp_path}/./a.svg"]
    assert "both name" in run("fit", data, *MODEL, *same, status=2).stderr
    assert data.read_bytes() == COHORT.read_bytes()
