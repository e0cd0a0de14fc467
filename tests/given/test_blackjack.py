"""A program on Gymnasium's Blackjack, held against the built-in world."""

import gymnasium
import numpy as np
import pandas as pd
import pytest

import tdsim
from tdsim.checking.check import check_log

SETTINGS = {"algo": "q-learning", "alpha": 0.5, "gamma": 0.9}


@pytest.fixture(scope="module")
def played():
    env, Q, rows = gymnasium.make("Blackjack-v1"), np.zeros((32, 11, 2, 2)), []
    dice = np.random.default_rng(0)
    for seed in range(400):
        (s, _), done = env.reset(seed=seed), False
        while not done:
            s2, r, done, _, _ = env.step(a := int(dice.integers(2)))
            Q[s][a] += 0.5 * (r + 0.9 * Q[s2].max() * (not done) - Q[s][a])
            rows.append((s, a, r, s2, done, Q[s][a]))
            s = s2
    return pd.DataFrame(rows, columns=["state", "action", "reward", "next_state", "done", "new"]), Q


def in_our_order(Q):
    return Q[12:22, 1:].transpose(2, 0, 1, 3).reshape(200, 2)


@pytest.mark.parametrize("left_out", [[], ["done"]])
def test_its_steps_give_its_table(played, left_out, tmp_path):
    log, Q = played
    log.drop(columns=left_out).to_csv(tmp_path / "log.csv")
    simulation = tdsim.Simulation("blackjack", experience=tmp_path / "log.csv", **SETTINGS)
    simulation.run()
    simulation.save(tmp_path / "run.tdrun")
    assert tdsim.load(tmp_path / "run.tdrun").q[:200] == pytest.approx(in_our_order(Q))


def test_its_log_is_checked_whole(played):
    verdict = check_log(played[0], tdsim.load_world("blackjack"), SETTINGS)
    assert (verdict.finding, verdict.checked) == (None, len(played[0]))


def test_its_arrays_are_tables_and_policies(played):
    Q = played[1]
    assert (tdsim.Simulation("blackjack", init=Q).q[:200] == in_our_order(Q)).all()
    hits = np.zeros((32, 11, 2), int)
    hits[:20] = 1  # the policy of Example 5.1; Example 5.4 gives this hand's value
    for policy in (hits, np.eye(2)[hits]):
        value = tdsim.solve("blackjack", policy).values["soft13v2"]
        assert value == pytest.approx(-0.27726, abs=1e-4)


def test_episodes_as_text():
    text = "(9, 10, 0), hit, 0, (19, 10, 0), stick, 1\n(19, 10, False), hit, -1"
    simulation = tdsim.Simulation("blackjack", experience=text)
    simulation.run()
    assert simulation.action_values("hard19v10") == {"stick": 1, "hit": -1}
