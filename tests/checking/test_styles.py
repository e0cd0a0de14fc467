"""Right programs with habits of their own, and wrong ones that the catalogue does not have."""

from collections import defaultdict

import numpy as np
import pytest

import tdsim
from tdsim.checking.check import check_log
from tests.checking import programs as p

SETTINGS = {"algo": "q-learning", "alpha": 0.5, "gamma": 0.9}


def q_learning(env, Q, alpha=lambda k: 0.5, best=max, keep=float, last_reward=None):
    dice, rows = np.random.default_rng(0), []
    for k in range(25):
        (s, _), over = env.reset(seed=k), False
        while not over:
            s2, r, ended, cut, _ = env.step(a := int(dice.integers(3)))
            used = last_reward if ended and last_reward else r
            target = used + 0.9 * best([Q[s2][b] for b in range(3)]) * (not ended)
            Q[s][a] = keep(Q[s][a] + alpha(k) * (target - Q[s][a]))
            step = {"state": s, "action": a, "reward": r, "next_state": s2}
            rows.append(step | {"terminated": ended, "truncated": cut, "new": Q[s][a]})
            s, over = s2, ended or cut
    env.close()
    return rows


def watched(Q, settings=SETTINGS, **style):
    env = tdsim.monitor(p.maze(9), Q, **settings)
    return env, q_learning(env, Q, **style)


def test_alpha_may_fall_with_each_episode():
    settings = SETTINGS | {"alpha": "decay:0.5:0.1:0.9"}
    env, rows = watched(np.zeros((6, 3)), settings, alpha=lambda k: max(0.1, 0.5 * 0.9**k))
    verdict = check_log(rows, None, settings)
    assert verdict.finding is None
    assert "changes with each episode" in env.report() and "each episode" in verdict.remarks[0]
    for spec, alpha in ((settings["alpha"], lambda k: 0.5), ("1/n", lambda k: 1 / (k + 1))):
        with pytest.raises(tdsim.WrongUpdate):
            watched(np.zeros((6, 3)), SETTINGS | {"alpha": spec}, alpha=alpha)


@pytest.mark.parametrize("nested", [False, True])
def test_a_dict_may_draw_its_initial_values(nested):
    random = np.random.default_rng(0).random
    env, rows = watched(defaultdict(lambda: defaultdict(random) if nested else random(3)))
    assert f"The updates of {len(rows)} steps are right." in env.report()


@pytest.mark.parametrize(
    ("style", "hint"),
    [
        ({"best": np.argmax}, "used argmax"),
        ({"keep": lambda value: round(value, 3)}, "rounded it to 3 decimals"),
        ({"last_reward": -77}, "used a reward of -77"),
    ],
)
def test_slips_are_pointed_out(style, hint):
    with pytest.raises(tdsim.WrongUpdate, match=hint):
        watched(np.zeros((6, 3)), **style)


@pytest.mark.parametrize(
    ("table", "message"),
    [([[0.0] * 3] * 6, "rows are all one list"), ({"0": [0, 0, 0]}, "entry '0' cannot be read")],
)
def test_a_table_that_cannot_work(table, message):
    with pytest.raises(tdsim.InputError, match=message):
        tdsim.monitor(p.maze(), table, **SETTINGS)


def log(*rows):
    names = "state", "reward", "next_state", "terminated", "new"
    return [dict(zip(names, row, strict=True)) for row in rows]


def test_one_decimal_can_hide_a_mistake():
    settings = {"alpha": 0.5, "gamma": 0.9, "init": 1}
    verdict = check_log(log(("A", 0, "B", 0, 1.0), ("B", 0, "T", 1, 0.5)), None, settings)
    assert "Line 1 is right only if it is rounded: it has 1 for 0.95." in verdict.remarks[0]
    assert not check_log(log(("B", 0, "T", 1, 0.5)), None, settings).remarks


def test_whole_returns_are_not_blamed_on_the_table():
    rows = log(("A", 0, "B", 0, -1.0), ("B", -1, "T", 1, -1.0))
    verdict = check_log(rows, None, {"algo": "mc", "alpha": "1/n", "gamma": 0.9})
    assert verdict.finding.mistake == "no-discount"
    rows = log(("B", 1, "T", 1, 0))
    assert check_log(rows, None, {"alpha": 0.5}).finding.mistake == "integer-table"
