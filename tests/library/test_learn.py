"""`tdtui learn`, `policy` and `evaluate`, against arithmetic done by hand."""

import csv
import json
import math
from pathlib import Path

import pytest
from pytest import approx

import tdsim


@pytest.fixture
def learn(tdtui):
    return lambda words: json.loads(tdtui(f"learn {words} --format json").out)


def test_prediction_has_values_and_no_q(learn):
    found = learn("chain --size 3 --episodes 3")  # α = 0.1, and only the last step pays 1
    assert found["values"] == approx({"1": 0.001, "2": 0.028, "3": 0.271, "end": 0})
    assert found["policy"] == {"1": ["right"], "2": ["right"], "3": ["right"]}
    assert (found["greedy_value"], found["steps"], "q" in found) == (1, 9, False)


def test_control_has_q_and_keeps_ties(learn):
    found = learn("cliff --algo q-learning --actions right --steps 1")
    assert found["q"]["r3c0"] == {"up": 0, "right": -50, "down": 0, "left": 0}
    assert found["policy"]["r3c0"] == ["up", "down", "left"]
    assert "r3c11" not in found["q"] | found["policy"]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        # All four moves tie, and one of them ends the episode.
        ("--max-steps 1", -1),
        ("--max-steps 3", -(1 + 3 / 4 + 9 / 16)),
        ("--max-steps 3 --gamma 0.5", -(1 + 3 / 8 + 9 / 64)),
        ("", -4),
        ("--step-reward -3", -12),
    ],
)
def test_greedy_value_shares_ties_within_the_step_limit(learn, words, expected):
    Path("two.txt").write_text("SG")
    assert learn(f"two.txt --algo sarsa --steps 0 {words}")["greedy_value"] == approx(expected)


def test_slip_changes_what_the_greedy_policy_is_worth(learn):
    Path("two.txt").write_text("SG")
    found = learn("two.txt --algo value-iteration --slip 0.2")
    assert found["greedy_value"] == approx(-1 / 0.8)
    assert found["values"]["r0c0"] == approx(-1 / 0.8, abs=1e-3)


def test_a_greedy_policy_that_loops_pays_until_the_limit():
    simulation = tdsim.Simulation("windy", max_steps=70)
    simulation.set_value("r3c0", 1, "left")
    assert (simulation.policy["r3c0"], simulation.evaluate()) == (["left"], approx(-70))


def test_the_greedy_policy_is_judged_where_the_walls_are_now():
    simulation = tdsim.Simulation("blocking-maze", max_steps=10**6, planning=0, alpha=0)
    before = simulation.evaluate()
    simulation.run(steps=1000)
    assert before == approx(tdsim.solve("blocking-maze", "random").start_value)
    assert simulation.evaluate() == approx(tdsim.solve(simulation.world_now, "random").start_value)
    assert simulation.evaluate() != approx(before)


@pytest.mark.parametrize(
    ("alpha", "rates"),
    [
        ("0", [0, 0, 0]),
        ("0.5^n", [0.5, 0.25, 0.125]),
        ("linear:0.5:0.1:2", [0.5, 0.3, 0.1, 0.1]),
        ("exp:0.5:0.1:1", [0.5, 0.1 + 0.4 / math.e, 0.1 + 0.4 / math.e**2]),
        ("decay:0.8:0.3:0.5", [0.8, 0.4, 0.3]),
    ],
)
def test_schedules_of_alpha(learn, alpha, rates):
    found = learn(f"chain --size 1 --alpha {alpha} --episodes {len(rates)}")
    assert found["values"]["1"] == approx(1 - math.prod(1 - rate for rate in rates))


def test_planning_stops_by_itself(learn, tdtui):
    found = learn("cliff --algo value-iteration")
    assert (found["values"]["r3c0"], found["greedy_value"]) == (-13, approx(-13))
    assert found["episodes"] < 20
    assert "converged" in tdtui("learn cliff --algo value-iteration").out


def test_csv_has_a_row_for_each_entry(tdtui):
    text = tdtui("learn cliff --algo q-learning --actions right --steps 1 --format csv").out
    rows = list(csv.reader(text.splitlines()))
    assert rows[0] == ["state", "action", "value", "greedy", "state_visits"]
    assert len(rows) == 1 + 37 * 4
    assert ["r3c0", "right", "-50.0", "false", "1"] in rows


def test_the_table_says_what_the_policy_is_worth(tdtui):
    assert "return is -13. The best possible is -13." in tdtui("learn cliff --algo q-learning").out
    assert "circles" in tdtui("learn windy --episodes 20").out


@pytest.mark.parametrize("algo", tdsim.METHODS)
def test_it_is_the_run_that_python_makes(learn, algo):
    simulation = tdsim.Simulation("four-by-three", algo=algo, seed=3 if algo == "td" else None)
    simulation.run(steps=40)
    found = learn(f"four-by-three --algo {algo} --steps 40" + " --seed 3" * (algo == "td"))
    assert (found["values"], found["policy"]) == (simulation.values, simulation.policy)


def test_a_planned_policy_is_judged_within_the_world_s_own_limit(learn):
    Path("two.toml").write_text('map = "SG"\nslip = 0.5\n[defaults]\nmax_steps = 2')
    assert learn("two.toml --algo value-iteration")["greedy_value"] == approx(-1.5)


def test_a_world_without_endings_is_not_said_to_go_in_circles(tdtui):
    assert "circles" not in tdtui("learn teleport --steps 10").out


def test_planning_needs_no_limit_in_python(monkeypatch):
    simulation = tdsim.Simulation("small-grid", algo="value-iteration")
    assert (len(simulation.run()), len(simulation.run()), simulation.converged) == (4, 0, True)
    monkeypatch.setattr("tdsim.simulation.MOST_SWEEPS", 3)
    with pytest.warns(match="still change after 3 sweeps"):
        tdsim.Simulation("cliff", algo="policy-evaluation").run()
