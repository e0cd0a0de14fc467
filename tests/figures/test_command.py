"""`tdtui figure`: its formats and its errors."""

import csv
import json
import sys

import pytest
from click.testing import CliRunner
from matplotlib.figure import Figure
from pytest import approx

from tdsim.errors import InputError
from tdsim.figures import FIGURES
from tdtui.cli.figure import figure

ENDLESS = ("cliff", "--runs", "1e9")  # an error must come before the work


def run(*arguments):
    return CliRunner().invoke(figure, list(map(str, arguments)), catch_exceptions=False)


def test_json():
    data = json.loads(run("chain", "--format", "json").stdout)
    series = data["panels"][0]["series"][0]
    assert (data["name"], series["label"], series["se"]) == ("chain", "TD α = 0.1", None)
    assert series["y"][-3:] == approx([0.001, 0.028, 0.271])


def test_csv():
    text = run("walk-values", "--runs", 3, "--seed", 2, "--format", "csv").stdout
    rows = list(csv.DictReader(text.splitlines()))
    assert list(rows[0]) == ["panel", "series", "x", "y", "se", "runs"]
    assert len(rows) == 25
    assert (rows[0]["x"], float(rows[0]["y"]), rows[0]["se"]) == ("A", approx(1 / 6), "")
    assert (rows[-1]["series"], rows[-1]["runs"]) == ("after 100", "3")
    assert float(rows[-1]["se"]) > 0


def test_tables_as_data():
    table = json.loads(run("4.1", "--format", "json").stdout)["tables"][2]
    assert (table["title"], table["values"]["r0c1"]) == ("k = 2", -1.75)
    assert table["policy"]["r1c1"] == ["up", "left"]
    rows = run("4.1", "--format", "csv").stdout.splitlines()
    assert {"k = 2,value,r0c1,-1.75,,0", "k = 2,up,r1c1,0.5,,0"} <= set(rows)


def test_a_pipe_gets_the_chart_as_text():
    text = run("chain").stdout
    assert "A one-way chain" in text
    assert "┤" in text
    assert "\x1b" not in text
    assert run("chain", "--ascii").stdout.isascii()


def test_runs_are_pointless_for_an_exact_figure():
    result = run("error-reduction", "--runs", 5, "--format", "json")
    assert json.loads(result.stdout)["runs"] == 0
    assert "change nothing" in result.stderr


@pytest.mark.parametrize(
    ("kind", "start"), [("png", b"\x89PNG"), ("SVG", b"<?xml"), ("pdf", b"%PDF")]
)
def test_files(tmp_path, kind, start):
    path = tmp_path / f"figure.{kind}"
    assert run("off-policy-variance", "--out", path).stdout == ""
    assert path.read_bytes().startswith(start)


def test_each_panel_with_curves_of_its_own_has_a_legend():
    host = FIGURES["gambler"].compute().plot(Figure().add_subplot())
    legends = [[text.get_text() for text in a.get_legend().get_texts()] for a in host.child_axes]
    assert legends == [[f"sweep {k}" for k in (1, 2, 3, 32)], ["the smallest", "just as good"]]
    assert host.child_axes[1].lines[0].get_linestyle() == "None"


def test_tables_are_plotted_with_their_numbers():
    grids = FIGURES["small-grid"].compute().plot(Figure().add_subplot()).child_axes
    assert [axes.get_title() for axes in grids[-2:]] == ["k = 10", "converged"]
    assert "−1.75" in [text.get_text() for text in grids[2].texts]


def test_a_file_is_replaced_only_on_request(tmp_path):
    path = tmp_path / "mine.svg"
    path.write_text("mine")
    with pytest.raises(InputError, match="--force"):
        run(*ENDLESS, "--out", path)
    assert path.read_text() == "mine"
    run("chain", "--out", path, "--force")
    assert "<svg" in path.read_text()


def test_without_matplotlib_the_message_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(InputError, match=r"\[plot\].* install .*matplotlib"):
        run(*ENDLESS, "--out", tmp_path / "a.png")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "Name a figure: small-grid"),
        (("clif",), "Did you mean 'cliff'"),
        (("cliff", "--runs", "0"), "runs must be a whole number"),
        (("cliff", "--seed", "-1"), "seed must be a whole number"),
        (("cliff", "--jobs", "many"), "jobs must be a whole number"),
        ((*ENDLESS, "--force"), "only to --out"),
        ((*ENDLESS, "--out", "a.csv"), "ends in .png, .svg or .pdf"),
        ((*ENDLESS, "--out", "nowhere/a.png"), "no folder nowhere"),
        ((*ENDLESS, "--out", "folder.png", "--force"), "is a folder"),
    ],
)
def test_bad_input(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "folder.png").mkdir()
    with pytest.raises(InputError, match=message):
        run(*arguments)
