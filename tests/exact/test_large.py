"""Large worlds, and the bound on the error."""

import random
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from pytest import approx

import tdsim
from benchmarks.worlds import random_process
from tdsim.exact import iteration
from tdsim.exact.bound import error_bound
from tests.exact import rational


def value_iteration(world, gamma, epsilon=0.0):
    table, v = world.table, np.zeros(len(world.states))
    while True:
        terms = table.probability * (table.reward + gamma * v[table.next_state] * ~table.ends)
        q = np.bincount(table.pair, terms).reshape(len(v), -1)
        before, v = v, (1 - epsilon) * q.max(axis=1) + epsilon * q.mean(axis=1)
        if abs(v - before).max() < 1e-12:
            return v


@pytest.mark.parametrize(("gamma", "ending"), [(0.9, 0), (0.95, 0.01), (1, 0.2)])
def test_a_random_process(gamma, ending):
    world = random_process(1500, ending)
    solution = tdsim.solve(world, gamma=gamma)
    assert solution.v == approx(value_iteration(world, gamma), abs=1e-9)
    assert solution.error_bound < 1e-10
    random_policy = tdsim.solve(world, "random", gamma=gamma)
    assert random_policy.v == approx(value_iteration(world, gamma, 1), abs=1e-9)


@pytest.mark.parametrize(("gamma", "epsilon"), [(0.99, 0), (1, 0), (0.99, 0.1)])
def test_a_slippery_grid(gamma, epsilon):
    solution = tdsim.solve("grid", f"eps:{epsilon}", size=60, slip=0.2, gamma=gamma)
    assert solution.v == approx(value_iteration(solution.world, gamma, epsilon), abs=1e-9)
    assert solution.error_bound < 1e-7


@pytest.mark.parametrize("gamma", [1, 0.9999, 0.5])
@pytest.mark.parametrize("name", ["random-walk", "random-walk-19"])
def test_a_long_walk_takes_few_evaluations(name, gamma, monkeypatch):
    calls, evaluate = [], iteration.evaluate
    monkeypatch.setattr(iteration, "evaluate", lambda chain: calls.append(1) or evaluate(chain))
    solution = tdsim.solve(name, size=9998, gamma=gamma)
    assert solution.v[1:-1] == approx(float(gamma) ** np.arange(9997, -1, -1), rel=1e-9, abs=1e-300)
    assert solution.best[1:-1].tolist() == [[False, True]] * 9998
    assert len(calls) < 15


@pytest.mark.usefixtures("either_size")
def test_the_bound_holds():
    for dice in map(random.Random, range(40)):
        model = rational.random_model(dice, [-1, 0, 1, "3/10", 1000])
        gamma, epsilon = (
            Fraction(dice.choice([0.5, 0.9, 0.9999])),
            Fraction(dice.choice([0, 0.25, 1])),
        )
        target = "random" if epsilon == 1 else f"eps:{float(epsilon)}"
        solution = tdsim.solve(rational.world_of(model), target, gamma=float(gamma))
        v, _ = rational.best_soft(model, gamma, epsilon)
        error = max(abs(Fraction(solution.values[state]) - v[state]) for state in v)
        assert error <= solution.error_bound <= 1e-10 * (1 + abs(solution.v).max())


@pytest.mark.parametrize("gamma", [0.9, 1])
def test_the_bound_covers_wrong_values(gamma):
    right = tdsim.solve("windy-stochastic", gamma=gamma)
    wrong = right.v - 0.01 * ~right.world.terminal
    assert error_bound(right.world, gamma, wrong, right.pi, 0.0) >= 0.01


def test_small_worlds_are_solved_without_scipy():
    code = (
        "import sys, tdsim\n"
        "for name in tdsim.world_names():\n"
        "    for target in (None, 'random'):\n"
        "        s = tdsim.solve(name, target)\n"
        "        s.policy, s.mean_length, s.error_bound, s.start_value_within(100)\n"
        "        assert 'scipy' not in sys.modules, name"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(("size", "gamma", "temperature"), [(150, 1, 0.5), (25, 0.9, 2)])
def test_a_large_softmax_policy_is_the_softmax_of_its_own_values(size, gamma, temperature):
    solution = tdsim.solve("grid", size=size, target=f"softmax:{temperature}", gamma=gamma)
    v = solution.v.reshape(size, size)
    around = np.pad(v, 1, mode="edge")  # a move into the wall stays put
    q = gamma * np.stack([around[:-2, 1:-1], around[2:, 1:-1], around[1:-1, :-2], around[1:-1, 2:]])
    weights = np.exp((q - q.max(axis=0)) / temperature)
    backed_up = -1 + (weights * q).sum(axis=0) / weights.sum(axis=0)
    assert abs(backed_up - v).ravel()[:-1].max() < 1e-9
    assert v[-1, -1] == 0
