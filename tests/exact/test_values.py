"""The exact solver, against published values and the reference."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import tdsim
from tdsim.exact import bellman, iteration
from tdsim.exact.evaluation import Values
from tests.engine.mdps import TANGLE, mdps
from tests.engine.reference import exact
from tests.engine.reference.policies import epsilon_greedy, probabilities

PROBLEMS = st.tuples(mdps(most_states=4), st.sampled_from([0.9, 0.0, 0.5, 0.999])) | st.tuples(
    mdps(most_states=4, leak=0.05), st.just(1.0)
)


@pytest.mark.parametrize(
    ("world", "target", "value", "digits"),
    [
        ("windy", None, -15, 9),
        ("windy", "eps:0.1", -17.0483, 4),
        ("windy", "random", -6146.307, 3),
        ("windy-king", None, -7, 9),
        ("windy-king-stay", None, -7, 9),
        ("windy-stochastic", None, -10.9646, 4),
        ("cliff", None, -13, 9),
        ("cliff", "eps:0.1", -20.7077, 4),
        ("cliff", "optimal:0.1", -50.8000, 4),
        ("maze", None, 0.95**13, 9),
        ("max-bias", None, 0, 9),
    ],
)
def test_start_values(world, target, value, digits):
    assert tdsim.solve(world, target).start_value == approx(value, abs=0.5 * 10**-digits)


@pytest.mark.parametrize("size", [2, 4, 60])
def test_the_grid_is_crossed_by_the_shortest_path(size):
    solution = tdsim.solve("grid", size=size)
    assert solution.start_value == approx(-2 * (size - 1))
    assert sorted(solution.policy["r0c0"]) == ["down", "right"]


@pytest.mark.parametrize(("target", "value"), [("random", 8.8), (None, 24.4)])
def test_teleport(target, value):
    assert tdsim.solve("teleport", target).values["r0c1"] == approx(value, abs=0.05)


@pytest.mark.parametrize(
    ("world", "values"),
    [
        ("random-walk", np.arange(1, 6) / 6),
        ("random-walk-19", np.arange(-9, 10) / 10),
        ("two-starts", [0.5] * 3),
        ("two-starts-fixed", [1] * 3),
    ],
)
def test_values_of_the_random_policy(world, values):
    solution = tdsim.solve(world, "random")
    assert solution.v[~solution.world.terminal] == approx(values)


def test_the_best_soft_route_on_the_cliff_is_the_middle_row():
    policy = tdsim.solve("cliff", "eps:0.1").policy
    assert policy["r3c0"] == policy["r2c0"] == ["up"]
    assert all(policy[f"r1c{column}"] == ["right"] for column in range(11))


@given(problem=PROBLEMS, odds=st.lists(st.integers(1, 9), min_size=3, max_size=3))
def test_values_of_a_fixed_policy(problem, odds):
    mdp, gamma = problem
    text = ",".join(f"{a}={w}" for a, w in zip(mdp.world.action_names, odds, strict=False))
    expected = exact.policy_values(mdp, exact.fixed_policy(mdp, text), gamma)
    solution = tdsim.solve(mdp.world, text, gamma=gamma)
    assert solution.values == approx(expected, abs=1e-8)
    assert solution.start_value == approx(sum(p * expected[s] for s, p in mdp.start.items()))
    for state in mdp.live_states:
        q = list(exact.lookahead(mdp, expected, gamma, state).values())
        assert solution.q[mdp.states.index(state), : len(q)] == approx(q, abs=1e-8)


@given(problem=PROBLEMS, epsilon=st.sampled_from([0.0, 0.1, 0.7, 1.0]))
def test_best_soft_values(problem, epsilon):
    mdp, gamma = problem
    solution = tdsim.solve(mdp.world, f"eps:{epsilon}", gamma=gamma)
    assert solution.values == approx(exact.best_values(mdp, gamma, epsilon), abs=1e-8)


@given(problem=PROBLEMS)
def test_optimal_actions_and_exploring_around_them(problem):
    mdp, gamma = problem
    v = exact.best_values(mdp, gamma)
    q = {state: exact.lookahead(mdp, v, gamma, state) for state in mdp.live_states}
    greedy = {state: epsilon_greedy(q[state], 0.0, tolerance=1e-9) for state in q}
    best = {state: [action for action, p in greedy[state].items() if p] for state in q}
    assert tdsim.solve(mdp.world, gamma=gamma).policy == best

    pi = {state: epsilon_greedy(q[state], 0.2, tolerance=1e-9) for state in q}
    solution = tdsim.solve(mdp.world, "optimal:0.2", gamma=gamma)
    assert solution.values == approx(exact.policy_values(mdp, pi, gamma), abs=1e-8)


@pytest.mark.parametrize("policy", ["softmax:0.1", "softmax:1", "softmax:50"])
def test_a_softmax_policy_is_the_softmax_of_its_own_values(policy):
    v = tdsim.solve(TANGLE.world, policy, gamma=0.9).values
    pi = {s: probabilities(policy, exact.lookahead(TANGLE, v, 0.9, s)) for s in TANGLE.live_states}
    assert v == approx(exact.policy_values(TANGLE, pi, 0.9))


def test_a_state_without_any_weighted_action_chooses_at_random():
    pi = exact.fixed_policy(TANGLE, "random") | {"y": {"a": 0, "b": 0, "c": 1}}
    assert tdsim.solve(TANGLE.world, "c=1").values == approx(exact.policy_values(TANGLE, pi, 1))


def test_a_long_walk_is_solved_accurately():
    solution = tdsim.solve("random-walk", "random", size=9999)
    assert solution.v[~solution.world.terminal] == approx(np.arange(1, 10_000) / 10_000, rel=1e-8)


def test_a_policy_that_never_ends_is_reported():
    solution = tdsim.solve("windy", "left=1")
    assert math.isnan(solution.start_value)
    assert "r3c0" in solution.never_ends
    assert tdsim.solve("windy", "left=1", gamma=0.9).start_value == approx(-10)
    assert tdsim.solve("windy").never_ends == ()


@pytest.mark.parametrize("gamma", [0.9, 0.95, 0.999])
def test_states_that_can_avoid_every_reward_are_worth_exactly_0(gamma):
    """Rounding errors there must not pass for improvements."""
    world = tdsim.world_from_map(".....\nH..SG\n.HHH.", slip=0.2, step_reward=0)
    values = tdsim.solve(world, gamma=gamma).values
    assert [values[f"r0c{column}"] for column in range(5)] == [0] * 5
    assert values["r1c3"] < 0


def test_rewards_that_cancel_leave_exactly_0():
    assert tdsim.solve("random-walk-19", "random").values["10"] == 0


@pytest.mark.parametrize("gamma", [0.9, 1])
def test_policy_iteration_ends_however_the_values_are_rounded(gamma, monkeypatch):
    evaluate, dice = iteration.evaluate, np.random.default_rng(0)

    def noisy(chain):
        v, gross = evaluate(chain)
        return Values(v * dice.normal(1, 1e-11, len(v)), gross)

    monkeypatch.setattr(iteration, "evaluate", noisy)
    start = bellman.best_soft(tdsim.load_world("grid", 12), gamma, 0.0).v[0]
    assert start == approx(-sum(gamma**k for k in range(22)))
