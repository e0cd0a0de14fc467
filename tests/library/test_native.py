"""What a Python user expects of a library."""

import inspect
import json
import re
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from pytest import approx

import tdsim
from tdsim.keywords import Keywords
from tdsim.methods.catalogue import SETTINGS
from tdsim.worlds.options import WORLD_OPTIONS

ROOT = Path(__file__).parents[2]


def test_the_version_is_the_changelog_s_latest():
    assert tdsim.__version__ == re.findall("## (.*)", (ROOT / "CHANGELOG.md").read_text("utf-8"))[0]


def test_every_public_name_is_documented():
    pages = " ".join(page.read_text("utf-8") for page in (ROOT / "docs").glob("*.md"))
    code = set(re.findall(r"\w+", " ".join(re.findall(r"`[^`\n]+`|^>>> .*", pages, re.M))))
    names = {*dir(tdsim), *(name for name in dir(tdsim.Simulation("chain")) if name[0] != "_")}
    assert names - code == set()
    assert all(getattr(tdsim, name) for name in dir(tdsim))


@pytest.mark.parametrize(
    "function", [tdsim.Simulation, tdsim.Simulation.change, tdsim.experiment, tdsim.sweep]
)
def test_every_setting_is_a_keyword_that_can_be_completed(function):
    assert set(Keywords.__annotations__) == {*SETTINGS, *WORLD_OPTIONS}
    assert set(inspect.signature(function).parameters) > set(Keywords.__annotations__)


def test_a_misspelt_keyword_gets_a_suggestion():
    with pytest.raises(tdsim.InputError, match="Did you mean 'alpha'"):
        tdsim.Simulation("windy", lr=0.1)


@pytest.mark.parametrize("number", [int, np.int64])
def test_numbers_stand_for_states_and_actions(number):
    env = gymnasium.make("CliffWalking-v1")  # the start is 36; 0 is up and 1 is right
    simulation = tdsim.Simulation(env, algo="sarsa", alpha=0.5, gamma=1)
    simulation.set_value(number(24), -4, number(0))
    assert simulation.q[24].tolist() == [-4, 0, 0, 0]
    assert simulation.step(number(0), next_action=number(0)).updates[0].new == -2.5
    assert (simulation.estimate(number(36), number(0)), simulation.estimate(36)) == (-2.5, 0)
    assert simulation.action_values(number(36))["up"] == -2.5
    scripted = tdsim.Simulation(env, algo="sarsa", actions=np.array([0, 1, 2], dtype=number))
    assert [step.action for step in scripted.trace(steps=3)] == ["up", "right", "down"]
    curves = tdsim.experiment(
        env, algo="td", alpha=1, max_steps=1, episodes=1, actions=[0], watch=[number(36)]
    )
    assert [curve.tolist() for curve in curves.values.values()] == [[-1]]


def test_a_name_that_is_a_number_is_the_name():
    simulation = tdsim.Simulation("gambler", size=10, algo="sarsa")
    simulation.set_value(5, 0.5, 2)  # a capital of 5, and a stake of 2
    assert simulation.action_values("5")["2"] == simulation.estimate(5, 2) == 0.5


@pytest.mark.parametrize(
    "call", [lambda s: s.step(4), lambda s: s.estimate(99), lambda s: s.step(0, 7)]
)
def test_a_number_out_of_range_is_named(call):
    with pytest.raises(tdsim.InputError, match="numbers are 0 to"):
        call(tdsim.Simulation("windy"))


def test_episodes_are_sliced():
    last = tdsim.Simulation("chain", size=1, alpha=0.5).run(episodes=3)[-2:]
    assert [(episode.number, episode.rmse) for episode in last] == [(2, 0.25), (3, 0.125)]


def test_frames():
    simulation = tdsim.Simulation("cliff", algo="q-learning")
    simulation.step("right")
    frame = simulation.to_frame().set_index(["state", "action"])
    assert frame.loc["r3c0", "right"].tolist() == [-50, False, 1]
    frame = tdsim.solve("cliff").to_frame("q").set_index(["state", "action"])
    assert frame.loc["r3c0", "right"].tolist() == [-113, False]

    chain = tdsim.Simulation("chain", size=1, alpha=0.5)
    chain.episode()
    assert chain.run(episodes=2).to_frame().to_dict("list") == {
        "episode": [2, 3], "length": [1, 1], "return": [1, 1], "reward": [1, 1],
        "rmse": [0.25, 0.125], "truncated": [False, False],
    }  # fmt: skip
    swept = tdsim.sweep("chain", {"alpha": [0.5, 1]}, size=1, episodes=2)
    rows = [[0.5, 1, 0.5], [0.5, 2, 0.25], [1, 1, 0], [1, 2, 0]]
    assert swept.to_frame()[["alpha", "episode", "rmse"]].to_numpy().tolist() == rows
    assert swept[0].to_frame()["rmse"].tolist() == [0.5, 0.25]


@pytest.mark.parametrize(("package", "method"), [("pandas", "to_frame"), ("matplotlib", "plot")])
def test_without_an_optional_package_the_message_says_how_to_get_it(monkeypatch, package, method):
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(tdsim.InputError, match=f"install .*{package}"):
        getattr(tdsim.solve("chain"), method)()


def test_without_matplotlib_a_notebook_shows_text(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert tdsim.Simulation("chain")._repr_png_() is None


def test_another_process_goes_on_with_a_run_and_imports_nothing_optional(tmp_path):
    script = tmp_path / "pool.py"
    script.write_text(
        "import multiprocessing, sys, tdsim\n"
        "def go_on(sim): sim.run(episodes=2); return sim\n"
        "if __name__ == '__main__':\n"
        "    sim = tdsim.Simulation('chain', size=1, alpha=0.5); sim.episode()\n"
        "    with multiprocessing.get_context('spawn').Pool(1) as pool:\n"
        "        print(pool.apply(go_on, [sim]).values['1'])\n"
        "    print({'pandas', 'matplotlib'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert done.stdout == "0.875\nset()\n"


def test_the_example_notebook_runs_and_says_what_is_true(monkeypatch):
    from IPython.core.formatters import DisplayFormatter

    monkeypatch.setenv("MPLBACKEND", "agg")
    notebook = json.loads((ROOT / "examples" / "cliff.ipynb").read_text("utf-8"))
    names, shown = {}, []
    for cell in (cell for cell in notebook["cells"] if cell["cell_type"] == "code"):
        *lines, last = cell["source"]
        exec("".join(lines), names)
        shown.append(eval(last.rstrip(";"), names))
    picture, step = (DisplayFormatter().format(each)[0] for each in shown[:2])
    assert picture["image/png"].startswith(b"\x89PNG")
    assert step["text/plain"].endswith("= -50")
    assert shown[-3][0] == approx(-13) and -20 < shown[-3][1] <= -15
    assert shown[-1]["sarsa"] > shown[-1]["q-learning"]
