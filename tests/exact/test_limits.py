"""Exact returns within a step limit."""

import random
from fractions import Fraction

import numpy as np
import pytest
from click.testing import CliRunner
from pytest import approx

import tdsim
from tdsim.exact import horizon
from tdsim.exact.bellman import evenly
from tdsim.settings.policies import GREEDY
from tdtui.cli.solve import solve
from tdtui.simulator.truth import truth_of
from tests.engine.mdps import END, mdp_of
from tests.exact import rational


def by_induction(model, gamma, steps, combine):
    model = {
        state: {a: [(float(p), float(r), to) for p, r, to in each] for a, each in actions.items()}
        for state, actions in model.items()
    }
    v = {}
    for _ in range(steps):
        v = {s: combine(list(q.values())) for s, q in rational.lookahead(model, v, gamma).items()}
    return v[next(iter(model))]


@pytest.mark.usefixtures("either_size")
def test_random_processes():
    for dice in map(random.Random, range(60)):
        model = rational.random_model(dice, dice.choice([[-1], [0, 0, 1], [-1, 0, "1/7", -9]]))
        world, gamma = rational.world_of(model), dice.choice([1, 1, 0.999, 0.9, 0])
        steps = dice.choice([1, 2, 7, 60, 401])
        mean = by_induction(model, gamma, steps, lambda q: sum(q) / len(q))
        assert horizon.policy_return(world, evenly(world.available), gamma, steps) == approx(mean)
        best = by_induction(model, gamma, steps, max)
        assert horizon.best_within(world, gamma, steps).value == approx(best)
        try:
            solution = tdsim.solve(world, gamma=gamma)
        except tdsim.NoExactValuesError:
            continue
        assert solution.start_value_within(steps) == approx(best)


def test_the_frozen_lake_within_100_steps():
    world = tdsim.load_world("gym:FrozenLake-v1")
    assert truth_of(world, GREEDY, 1.0, 100).best_return == approx(0.744190, abs=5e-7)
    assert truth_of(world, GREEDY, 1.0, 10**9).best_return == approx(14 / 17)
    assert "0.7441903" in CliRunner().invoke(solve, ["gym:FrozenLake-v1"]).stderr
    assert not CliRunner().invoke(solve, ["teleport"]).stderr


@pytest.mark.parametrize("gamma", [1.0, 0.1])
def test_the_screen_has_the_shortest_way(gamma):
    truth = truth_of(tdsim.load_world("windy"), GREEDY, gamma, 100_000)
    assert (truth.best_length, truth.mean_length) == (15, approx(15))


def test_a_goal_beyond_the_limit_has_no_best_length():
    truth = truth_of(tdsim.load_world("windy"), GREEDY, 1.0, 10)
    assert (truth.best_return, truth.mean_length) == (-10, None)


@pytest.mark.usefixtures("either_size")
@pytest.mark.parametrize("gamma", [1, 1 - Fraction(1, 2**30)])
def test_a_policy_that_loops_for_ever(gamma):
    mdp = mdp_of(("a", "on", "b", 5.0), ("b", "on", "c", 1.0), ("c", "on", "b", -3.0))
    laps, g = 10**9 // 2 - 1, float(gamma)
    discounted = laps if gamma == 1 else np.expm1(2 * laps * np.log(g)) / float(gamma**2 - 1)
    expected = 5 + g * (1 - 3 * g) * discounted
    found = horizon.policy_return(mdp.world, evenly(mdp.world.available), g, 10**9 - 1)
    assert found == approx(expected, rel=1e-9)


@pytest.mark.parametrize(("steps", "value"), [(10**6, -10), (10**9, -100)])
def test_waiting_for_the_cut_off_pays_until_the_wait_is_too_long(steps, value):
    mdp = mdp_of(("s", "wait", "s", -1e-5), ("s", "go", END, -100.0))
    assert tdsim.solve(mdp.world).start_value_within(steps) == approx(value)


@pytest.mark.parametrize("steps", [100_000, 10**9])
@pytest.mark.parametrize(
    ("name", "options"),
    [("grid", {"size": 50}), ("grid", {"size": 50, "slip": 0.2}), ("random-walk", {"size": 9999})],
)
def test_a_limit_that_does_not_matter_takes_no_steps(name, options, steps, monkeypatch):
    monkeypatch.setattr(horizon, "WORK", 0)
    solution = tdsim.solve(name, **options)
    assert solution.start_value_within(steps) == solution.start_value
    found = horizon.policy_return(solution.world, solution.pi, 1.0, steps)
    assert found == approx(solution.start_value)


def test_a_limit_that_would_take_too_long_is_refused(monkeypatch):
    monkeypatch.setattr(horizon, "WORK", 1e6)
    with pytest.raises(tdsim.NoExactValuesError, match="lower step limit"):
        tdsim.solve("grid", "random", size=60).start_value_within(10_000)
