"""The exact figures, against every path written out."""

import numpy as np
import pytest
from pytest import approx

import tdsim
from tdsim.exact.moments import Situation, return_moments
from tdsim.figures import FIGURES


def test_the_error_stays_under_its_bound():
    for panel in FIGURES["error-reduction"].compute().panels:
        bound, error = panel.lines
        assert bound.y == approx(error.y[0] * 0.9 ** np.arange(31))
        assert (error.y[1:] < bound.y[1:]).all()


def test_the_error_against_the_transition_matrix():
    walk, teleport = FIGURES["error-reduction"].compute().panels
    moves = 0.9 * (np.eye(19, k=1) + np.eye(19, k=-1)) / 2
    truth = np.linalg.solve(np.eye(19) - moves, [-0.5, *[0] * 17, 0.5])
    # From V = 0, what is missing from the return is γⁿ Pⁿ v.
    missing = [abs(np.linalg.matrix_power(moves, n) @ truth).max() for n in range(31)]
    assert walk.lines[1].y == approx(missing)
    assert teleport.lines[1].at(0) == approx(8.8, abs=0.05)


TARGET = tdsim.solve("four-by-three", "optimal:0.4")
WORLD = TARGET.world


def targets(estimator, q, state, action, n):
    """Each path's probability under the random policy, its return, and its product of ratios."""
    for outcome in WORLD.outcomes(state, action):
        if outcome.terminated:
            yield outcome.probability, outcome.reward, 1.0
            continue
        row = WORLD.state_index(outcome.next_state)
        for column, following in enumerate(WORLD.actions(outcome.next_state)):
            pi, value, mean = TARGET.pi[row, column], q[row, column], TARGET.pi[row] @ q[row]
            rho, later = 4 * pi, [(1.0, value, 1.0)]
            if n > 1:
                later = targets(estimator, q, outcome.next_state, following, n - 1)
            for chance, rest, ratios in later:
                rest = {
                    "ordinary": rest,
                    "per-decision": rho * rest,
                    "control variate": rho * (rest - value) + mean,
                    "tree backup": pi * (rest - value) + mean,
                }[estimator]
                yield outcome.probability * chance / 4, outcome.reward + rest, rho * ratios


@pytest.mark.parametrize(("panel", "sign"), [(0, 1), (1, -1)])
def test_variances_against_every_path(panel, sign):
    q, start = sign * TARGET.q, WORLD.state_index("r2c0")
    old = q[start, WORLD.action_index("r2c0", "up")]
    for line in FIGURES["off-policy-variance"].compute().panels[panel].lines:
        for n in (1, 2, 4):
            chances, returns, ratios = np.array([*targets(line.label, q, "r2c0", "up", n)]).T
            if line.label == "ordinary":
                returns = old + ratios * (returns - old)
            assert line.at(n) == approx(chances @ (returns - chances @ returns) ** 2)


def test_a_control_variate_helps_or_hurts():
    good, poor = (
        {line.label: line.y for line in panel.lines}
        for panel in FIGURES["off-policy-variance"].compute().panels
    )
    assert (good["control variate"] < np.minimum(good["per-decision"], good["ordinary"])).all()
    worst = poor["control variate"] > np.maximum(poor["per-decision"], poor["ordinary"])
    assert worst.tolist() == [n >= 6 for n in range(1, 11)]
    for variances in (good, poor):
        assert min(variances, key=lambda name: variances[name][-1]) == "tree backup"


def test_tree_backup_keeps_more_of_the_error_in_a_poor_q():
    situation = Situation(WORLD, 1.0, np.nan_to_num(-TARGET.q), TARGET.pi, WORLD.available / 4)
    pair = WORLD.state_index("r2c0"), WORLD.action_index("r2c0", "up")
    tree, *others = (
        abs(return_moments(situation, name, 10)[0][pair] - TARGET.q[pair])
        for name in ("tree backup", "ordinary", "per-decision", "control variate")
    )
    assert tree > max(others)
