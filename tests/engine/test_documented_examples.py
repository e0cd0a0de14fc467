"""The examples in docs/methods.md, which were worked by hand, are what the engine does."""

from pathlib import Path

import pytest
from pytest import approx

import tdsim
from tests.engine.mdps import END, mdp_of
from tests.engine.support import set_values

PAGE = (Path(__file__).parents[2] / "docs" / "methods.md").read_text(encoding="utf-8")
STEPS = ("A", "B", 1.0), ("B", "C", 2.0), ("C", END, 4.0)
WORLD = mdp_of(*((s, a, to, r) for s, to, r in STEPS for a in ("left", "right"))).world
V = {"A": 2, "B": 6, "C": 12}
Q = {("A", "left"): 2, ("B", "left"): 4, ("B", "right"): 8, ("C", "left"): 16, ("C", "right"): 4}
OTHER_POLICY = {"behavior": "random", "target": "eps:0.2", "n": 2}
LEFT = {"target": "left=1"}


def example(algo, **settings):
    usual = {"gamma": 0.5, "alpha": 0.1, "actions": "left,left,left"}
    simulation = tdsim.Simulation(WORLD, algo=algo, **usual | settings)
    set_values(simulation, Q if tdsim.METHODS[algo].task == "control" else V)
    return simulation


def on_page(number):
    return f"**{number:g}**".replace("-", "−") in PAGE


@pytest.mark.parametrize(
    ("algo", "settings", "steps", "value"),
    [
        ("td", {}, 1, 2.2),
        ("td", {"n": 2}, 2, 2.3),
        ("mc", {}, 3, 2.1),
        ("lambda-return", {"lam": 0.8}, 3, 2.152),
        ("td-lambda", {"lam": 0.8}, 2, 2.28),
        ("sarsa", {}, 1, 2.1),
        ("sarsa", {"n": 2}, 2, 2.4),
        ("q-learning", {}, 1, 2.3),
        ("expected-sarsa", {"epsilon": 0.2}, 1, 2.28),
        ("mc-control", {}, 3, 2.1),
        ("tree-backup", OTHER_POLICY, 2, 2.307),
        ("q-sigma", OTHER_POLICY, 2, 2.3205),
        ("sarsa-lambda", {"lam": 0.8}, 2, 2.34),
        ("q-lambda", {"lam": 0.8}, 2, 2.3),
        ("td", LEFT, 1, 2.4),
        ("td", LEFT | {"correction": "per-decision"}, 1, 2.6),
        ("td", LEFT | {"correction": "control-variate"}, 1, 2.4),
        ("mc", LEFT | {"correction": "weighted", "alpha": None}, 3, 3),
        ("sarsa", OTHER_POLICY, 2, 2.144),
        ("dyna-q", {"planning": 1}, 1, 2.57),
        ("prioritized-sweeping", {"planning": 1}, 1, 2.3),
    ],
)
def test_the_value_of_a(algo, settings, steps, value):
    simulation = example(algo, **settings)
    simulation.run(steps=steps)
    assert simulation.estimate("A") == approx(value)
    assert on_page(value)


def test_double_q():
    simulation = example("double-q")
    one = simulation.copy().step().updates[0].table - 1
    double = simulation._run.method.double
    double.set(double.entry((1 - one) * len(WORLD.states) + WORLD.state_index("B"), 1), 3.0)
    assert simulation.step().updates[0].new == approx(2.05)
    assert on_page(2.05)


@pytest.mark.parametrize(
    ("algo", "order", "sweeps", "cell", "value"),
    [
        ("policy-evaluation", "synchronous", 2, "r0c1", -1.75),
        ("policy-evaluation", "in-place", 1, "r0c2", -1.25),
        ("value-iteration", "synchronous", 2, "r0c1", -1),
        ("value-iteration", "synchronous", 2, "r0c2", -2),
    ],
)
def test_sweeps(algo, order, sweeps, cell, value):
    simulation = tdsim.Simulation("small-grid", algo=algo, order=order)
    simulation.run(sweeps)
    assert simulation.values[cell] == value
    assert on_page(value)
