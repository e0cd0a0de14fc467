"""The exact moments of each estimator, against enumeration and against sampling."""

import numpy as np
import pytest

import tdsim
from tdsim.experiments.estimators import Stretch, compare_returns
from tdsim.records import Moment
from tdsim.worlds.process import Transition, process_world

GAMMA = 0.9
B, PI = {"a": 0.4, "b": 0.6}, {"a": 0.8, "b": 0.2}
Q = {("x", "a"): 1.0, ("x", "b"): -2.0, ("y", "a"): 0.5, ("y", "b"): 3.0}
V = {"x": 1.5, "y": -1.0}
ROWS = [
    Transition("x", "a", "y", 1.0, 0.7),
    Transition("x", "a", "x", -1.0, 0.3),
    Transition("x", "b", "y", 2.0, 0.5),
    Transition("x", "b", "end", 0.0, 0.5),
    Transition("y", "a", "x", 0.5),
    Transition("y", "b", "end", 4.0, 0.2),
    Transition("y", "b", "y", -3.0, 0.8),
]


def learner(learns_q, rows=ROWS):
    world = process_world(["x", "y", "end"], {"x": 1}, rows, name="t", title="T")
    simulation = tdsim.Simulation(
        world,
        algo="sarsa" if learns_q else "td",
        gamma=GAMMA,
        behavior="a=0.4,b=0.6",
        target="a=0.8,b=0.2",
    )
    for (state, action), value in Q.items():
        simulation.set_value(state, value if learns_q else V[state], action if learns_q else None)
    return simulation._runner.tables


def paths(state, action, n):
    """Every (probability, [(s, a, r), …, (last s, last a, None)]) from a pair."""
    if n == 0 or state == "end":
        yield 1.0, [(state, action, None)]
        return
    for row in (row for row in ROWS if (row.state, row.action) == (state, action)):
        for following in B:
            for chance, rest in paths(row.to, following, n - 1):
                yield row.probability * B[following] * chance, [(state, action, row.reward), *rest]


def recursive_return(path, name, learns_q):
    """The book's recursions."""
    state, action, reward = path[0]
    if reward is None:
        return 0.0 if state == "end" else Q[state, action] if learns_q else V[state]
    later = recursive_return(path[1:], name, learns_q)
    if name in ("uncorrected", "ordinary"):
        return reward + GAMMA * later
    if not learns_q:
        rho = PI[action] / B[action]
        return rho * (reward + GAMMA * later) + (1 - rho) * V[state] * (name == "control variate")
    s, a, _ = path[1]
    if s == "end":
        return reward
    c = PI[a] if name == "tree backup" else PI[a] / B[a]
    if name == "per-decision":
        return reward + GAMMA * c * later
    return reward + GAMMA * (c * (later - Q[s, a]) + sum(PI[each] * Q[s, each] for each in PI))


def target(path, name, learns_q):
    value = recursive_return(path, name, learns_q)
    if name != "ordinary":
        return value
    acted = path[1:] if learns_q else path[:-1]
    old = Q[path[0][:2]] if learns_q else V[path[0][0]]
    return old + np.prod([PI[a] / B[a] for s, a, _ in acted if s != "end"]) * (value - old)


def stretch_of(path):
    moments = [Moment(t, s, a, r, B[a], False) for t, (s, a, r) in enumerate(path[:-1])]
    state, action, _ = path[-1]
    return Stretch(moments, state, None if state == "end" else (action, B[action]), state == "end")


@pytest.mark.parametrize("n", [1, 2, 3])
@pytest.mark.parametrize("learns_q", [False, True])
def test_means_variances_and_window_targets_match_enumeration(learns_q, n):
    tables, firsts = learner(learns_q), {"a": 1.0} if learns_q else B
    every = [(share * p, path) for a, share in firsts.items() for p, path in paths("x", a, n)]
    chances = np.array([p for p, _ in every])
    found = compare_returns(tables, n, "x", "a" if learns_q else None)
    assert len(found.estimates) == 5 + learns_q
    for estimate in found.estimates[1:]:
        values = np.array([target(path, estimate.name, learns_q) for _, path in every])
        assert estimate.mean == pytest.approx(chances @ values)
        assert estimate.variance == pytest.approx(chances @ (values - chances @ values) ** 2)
    for _, path in every[::7]:
        shown = compare_returns(tables, n, "x", "a" if learns_q else None, stretch_of(path))
        for estimate in shown.estimates[1:]:
            assert estimate.target == pytest.approx(target(path, estimate.name, learns_q))


def test_moments_match_sampling_when_rewards_are_noisy():
    rows = [row._replace(reward_sd=1.5) for row in ROWS]
    random, samples = np.random.default_rng(1), []
    every = list(paths("x", "a", 3))
    for index in random.choice(len(every), 20_000, p=[p for p, _ in every]):
        samples.append(
            [(s, a, None if r is None else random.normal(r, 1.5)) for s, a, r in every[index][1]]
        )
    for estimate in compare_returns(learner(True, rows), 3, "x", "a").estimates[1:]:
        values = np.array([target(path, estimate.name, True) for path in samples])
        assert abs(values.mean() - estimate.mean) < 4 * values.std() / len(values) ** 0.5
        squares = (values - values.mean()) ** 2
        assert abs(squares.mean() - estimate.variance) < 4 * squares.std() / len(values) ** 0.5


def test_bias_and_error_reduction_on_a_chain():
    """Three states, +1 at the end, γ = ½ and V = 0: the values are ¼, ½ and 1."""
    tables = tdsim.Simulation("chain", size=3, gamma=0.5)._runner.tables
    found = compare_returns(tables, 2, "1", None)
    assert (found.truth, found.estimates[1].bias, found.estimates[1].variance) == (0.25, -0.25, 0)
    assert (found.worst_error_now, found.worst_error_after, found.bound) == (1, 0.25, 0.25)


def test_a_policy_that_never_ends_has_means_but_no_bias():
    found = compare_returns(
        tdsim.Simulation("windy", algo="td", behavior="up=1")._runner.tables, 2, "r3c0", None
    )
    assert found.estimates[1].mean == -2
    assert np.isnan(found.estimates[1].bias)
