"""`--out`, and the simulator's pictures."""

import csv
import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from pytest import approx

import tdsim
from tdsim.pictures import drawing
from tdtui.export import results
from tdtui.export.latex import escaped
from tests.history.support import finish, start, state_bytes

FALL = "learn cliff --algo q-learning --actions right --steps 1"
CHAINS = "run chain --size 1 --episodes 2 --sweep alpha=0.5,1"


@pytest.mark.parametrize("command", [FALL, "solve cliff", "solve cliff --show q", CHAINS])
def test_a_csv_file_is_what_would_be_printed(tdtui, command):
    assert tdtui(f"{command} --out a.CSV") == ("", "Wrote a.CSV\n")
    assert Path("a.CSV").read_text() == tdtui(f"{command} --format csv").out


def test_arrays(tdtui):
    def array(command):
        tdtui(f"{command} --out a.npy --force")
        return np.load("a.npy")

    assert array(FALL)[36].tolist() == [0, -50, 0, 0]
    assert array(f"{FALL} --show v").shape == (38,)
    assert array("solve cliff")[36] == -13
    assert array("solve cliff --show q")[36].tolist() == [-13, -113, -14, -14]
    assert array(CHAINS)["rmse"].tolist() == [[0.5, 0.25], [0, 0]]
    assert array("run chain --size 2 --episodes 3")["length"].tolist() == [2, 2, 2]


@pytest.mark.parametrize("suffix", ["csv", "npy"])
@pytest.mark.parametrize("source", ["learn cliff --episodes 5", "solve cliff --show q"])
def test_values_are_read_back(tdtui, source, suffix):
    tdtui(f"{source} --out a.{suffix}")
    again = json.loads(tdtui(f"learn cliff --init a.{suffix} --steps 0 --format json").out)
    for row in csv.DictReader(tdtui(f"{source} --format csv").out.splitlines()):
        assert again["q"][row["state"]][row["action"]] == float(row["value"])


def test_a_saved_run_goes_on(tdtui):
    tdtui(f"{FALL} --out a.tdrun")
    assert tdsim.load("a.tdrun").estimate("r3c0", "right") == -50


@pytest.mark.parametrize("command", ["learn chain", "solve four-by-three --show q", CHAINS])
def test_pictures_are_vectors(tdtui, command):
    for suffix in ("pdf", "svg", "png"):
        tdtui(f"{command} --out a.{suffix}")
    pdf, svg = Path("a.pdf").read_bytes(), Path("a.svg").read_text("utf-8")
    assert pdf.startswith(b"%PDF") and b"/Subtype /Image" not in pdf and b"/Type3" not in pdf
    assert "<path" in svg and "<image" not in svg
    assert Image.open("a.png").width > 1000


def test_a_film_has_a_frame_for_each_sweep(tdtui):
    tdtui("learn small-grid --algo value-iteration --out a.gif")
    with Image.open("a.gif") as film:
        assert film.n_frames == 1 + 4


def test_a_film_shows_the_run_as_it_was_and_leaves_it_where_it_is(monkeypatch):
    session, frames = start(tdsim.load_world("chain", 1), alpha=0.5), []
    monkeypatch.setattr(drawing, "film", lambda tables, _: frames.extend(tables))
    finish(session.step(2))
    session.change(0, {"alpha": 1})
    finish(session.step(1))
    (timeline,) = session.timelines
    before = state_bytes(timeline.simulation)
    results.film_file(timeline)
    assert [table.v[0] for table in frames] == [0, 0.5, 0.75, 1]
    assert state_bytes(timeline.simulation) == before


def test_the_simulator_s_curve():
    session = start(tdsim.load_world("chain", 1), alpha=0.5)
    finish(session.step(3))
    (line,) = results.timeline_chart(session.timelines).panels[0].lines
    assert (line.x.tolist(), line.y) == ([1, 2, 3], approx([0.5, 0.25, 0.125]))


def test_a_grid_in_latex(tdtui):
    Path("two.txt").write_text("S.G")
    tdtui("solve two.txt --out a.tex")
    assert "r0 & $-$2 & $-$1 & G \\\\\n & $\\rightarrow$ & $\\rightarrow$ &  \\\\" in (
        Path("a.tex").read_text("utf-8")
    )


def test_blackjack_in_latex_is_the_books_two_tables(tdtui):
    tdtui("solve blackjack --out a.tex")
    soft, hard = Path("a.tex").read_text("utf-8").split("hard & A & 2")
    # Figure 5.2: on 18, a usable ace hits against A, 9 and 10. A hard 12 sticks against 4 to 6.
    assert f" & hit{' & stick' * 7} & hit & hit " in soft.partition("\n18 & ")[2].split("\n")[1]
    assert f"{' & hit' * 3}{' & stick' * 3}{' & hit' * 4} " in hard.partition("\n12 & ")[2]
    assert "\n21 & 0.64 & " in hard


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_latex_compiles_whatever_the_names(tdtui):
    names = [r"\input{x}", "a_b&c%#^~$", "[1]*", "état 状 α"]
    with Path("steps.csv").open("w", encoding="utf-8", newline="") as file:
        rows = ([name, name, 1, "end", True] for name in names)
        csv.writer(file).writerows([["state", "action", "reward", "next_state", "done"], *rows])
    commands = ["learn --experience steps.csv --algo sarsa", "solve windy-king-stay", CHAINS]
    commands += ["solve blackjack --show q", "solve blackjack", "run cliff --runs 2"]
    for number, command in enumerate(commands):
        tdtui(f"{command} --out t{number}.tex")
    body = "\n\n".join(f"\\input{{t{number}}}" for number in range(len(commands)))
    every = escaped("".join(f"{chr(code)} " for code in range(33, 0x400)))
    Path("all.tex").write_text(
        f"\\documentclass{{article}}\\begin{{document}}{body}\n\n{every}\\end{{document}}", "utf-8"
    )
    command = ["pdflatex", "-no-shell-escape", "-interaction=nonstopmode", "all.tex"]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, [line for line in done.stdout.splitlines() if line[:1] == "!"]


ENDLESS = "--episodes 1e7"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (f"learn windy {ENDLESS} --out mine.csv", "Add --force"),
        (f"learn windy {ENDLESS} --out a.docx", ".gif or .tdrun"),
        (f"run windy {ENDLESS} --out no/a.png", "no folder"),
        (f"run windy {ENDLESS} --show rmse", "--out curve.png"),
        ("solve cliff --out a.gif", ".svg or .tex"),
        ("solve cliff --force", "only to --out"),
    ],
)
def test_a_bad_destination_is_refused_before_the_work(tdtui, command, message):
    Path("mine.csv").write_text("mine")
    assert message in tdtui(command, status=2).err
    assert [path.read_text() for path in Path().iterdir()] == ["mine"]
