"""Off-policy updates are right on average: every trajectory is played, and weighted by b."""

import pytest
from pytest import approx

import tdsim
from tdsim.worlds.process import Transition
from tests.engine.mdps import END, Mdp, mdp_of
from tests.engine.reference import exact
from tests.engine.support import CORRECTIONS, set_values, variant_id

GAMMA, BEHAVIOR = 0.9, "a=1,b=2"
MDP = mdp_of(
    ("x", "a", "y", 1.0, 0.6), ("x", "a", "x", -1.0, 0.4), ("x", "b", "y", 0.5),
    ("y", "a", "x", 2.0), ("y", "b", "y", -2.0, 0.7), ("y", "b", END, 3.0, 0.3),
)  # fmt: skip
WRONG_V = {"x": 1.5, "y": -0.5, END: 0.0}
WRONG_Q = {("x", "a"): 0.4, ("x", "b"): -1.0, ("y", "a"): 2.0, ("y", "b"): 0.9}
WITH_RATIOS = [{"algo": "sarsa", "correction": each} for each in CORRECTIONS] + [
    {"algo": "expected-sarsa"},
    {"algo": "q-sigma", "sigma": 1},
]
cases = pytest.mark.parametrize(
    ("n", "max_steps", "target"),
    [(1, 9, "a=3,b=1"), (2, 9, "a=3,b=1"), (3, 9, "a=3,b=1"), (3, 9, "b=1"), (5, 2, "a=3,b=1")],
)


def paths(state: str, length: int):
    """Every way to go on for so many steps, with its probability under the behaviour."""
    if length == 0 or state == END:
        yield [], 1.0
        return
    for action, b in exact.fixed_policy(MDP, BEHAVIOR)[state].items():
        for outcome in MDP.outcomes[state, action]:
            for rest, chance in paths(outcome.to, length - 1):
                yield [outcome, *rest], b * outcome.probability * chance


def first_update(path: list[Transition], table: dict, **settings) -> tdsim.Update:
    """The update for time 0, in a world whose states are the times of this path.

    No script covers the action drawn at a cut-off, so seeds are tried until it is the path's.
    """
    times = [*map(str, range(len(path))), END if path[-1].to == END else "beyond"]
    rows = [(times[t], a, times[t + 1], o.reward) for t, o in enumerate(path) for a in "ab"]
    rows += [("beyond", "a", END), ("beyond", "b", END)]
    values = {}
    for t, outcome in enumerate(path):
        if outcome.state in table:
            values[times[t]] = table[outcome.state]
        else:
            values |= {(times[t], action): table[outcome.state, action] for action in "ab"}
    for seed in range(50):
        simulation = tdsim.Simulation(
            mdp_of(*rows).world, gamma=GAMMA, alpha=1, behavior=BEHAVIOR, seed=seed, rmse=False,
            actions=[outcome.action for outcome in path], **settings,
        )  # fmt: skip
        set_values(simulation, values)
        step = next(step for step in simulation.trace(episodes=1) if step.updates)
        if step.next_action is None or step.next_action == path[step.t + 1].action:
            return step.updates[0]
    raise AssertionError("no seed followed the path")


def mean_new_value(table: dict, action: str | None, horizon: int, **settings) -> float:
    """Of V(x) or Q(x, action), after one update with α = 1."""
    chosen = [(path, p) for path, p in paths("x", horizon + 1) if action in (None, path[0].action)]
    total = sum(p * first_update(path, table, **settings).new for path, p in chosen)
    return total / sum(p for _, p in chosen)


def backed_up(mdp: Mdp, v: dict, pi: exact.Policy, times: int) -> dict:
    """The Bellman operator of π, applied so many times."""
    for _ in range(times):
        q = {state: exact.lookahead(mdp, v, GAMMA, state) for state in pi}
        v = v | {state: sum(pi[state][a] * q[state][a] for a in q[state]) for state in pi}
    return v


@cases
@pytest.mark.parametrize("correction", CORRECTIONS)
def test_state_values_move_to_the_n_step_backup_of_the_target(correction, n, max_steps, target):
    horizon = min(n, max_steps)
    settings = {"algo": "td", "correction": correction, "n": n, "max_steps": max_steps}
    expected = backed_up(MDP, WRONG_V, exact.fixed_policy(MDP, target), horizon)["x"]
    assert mean_new_value(WRONG_V, None, horizon, target=target, **settings) == approx(expected)


@cases
@pytest.mark.parametrize("variant", WITH_RATIOS, ids=variant_id)
def test_action_values_move_to_the_n_step_backup_of_the_target(variant, n, max_steps, target):
    horizon, pi = min(n, max_steps), exact.fixed_policy(MDP, target)
    v_bar = {state: sum(pi[state][a] * WRONG_Q[state, a] for a in "ab") for state in pi}
    expected = exact.lookahead(MDP, backed_up(MDP, v_bar, pi, horizon - 1), GAMMA, "x")["a"]
    settings = variant | {"n": n, "max_steps": max_steps, "target": target}
    assert mean_new_value(WRONG_Q, "a", horizon, **settings) == approx(expected)


@cases
@pytest.mark.parametrize(
    "variant", [{"algo": "tree-backup"}, {"algo": "q-sigma", "sigma": 0.4}], ids=variant_id
)
def test_trees_leave_the_true_values_where_they_are(variant, n, max_steps, target):
    """Away from q_π their expected return depends on b, so the fixed point is what to check."""
    v = exact.policy_values(MDP, exact.fixed_policy(MDP, target), GAMMA)
    q = {(s, a): exact.lookahead(MDP, v, GAMMA, s)[a] for s, a in MDP.outcomes}
    settings = variant | {"n": n, "max_steps": max_steps, "target": target}
    assert mean_new_value(q, "a", min(n, max_steps), **settings) == approx(q["x", "a"])


@pytest.mark.parametrize("algo", ["q-learning", "q-lambda", "dyna-q"])
def test_q_learning_moves_to_the_optimal_backup(algo):
    best = {state: max(WRONG_Q[state, a] for a in "ab") for state in "xy"}
    expected = exact.lookahead(MDP, best, GAMMA, "x")["a"]
    assert mean_new_value(WRONG_Q, "a", 1, algo=algo) == approx(expected)


def test_monte_carlo_moves_to_the_value_of_the_target():
    mdp = mdp_of(
        ("x", "a", "y", 1.0), ("x", "b", "y", -1.0), ("y", "a", END, 5.0), ("y", "b", END, 2.0)
    )
    b, mean = {"a": 1 / 3, "b": 2 / 3}, 0.0
    for first, second in ("aa", "ab", "ba", "bb"):
        simulation = tdsim.Simulation(
            mdp.world, algo="mc", alpha=1, init=7, gamma=GAMMA,
            behavior=BEHAVIOR, target="a=3,b=1", actions=[first, second],
        )  # fmt: skip
        simulation.episode()
        mean += b[first] * b[second] * simulation.values["x"]
    assert mean == approx(0.75 - 0.25 + GAMMA * (0.75 * 5 + 0.25 * 2))
