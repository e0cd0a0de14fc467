"""`tdsim.monitor`, around programs that were written without the engine."""

import ast
import pickle
from collections import defaultdict

import gymnasium
import numpy as np
import pytest

import tdsim
from tests.checking import programs as p
from tests.checking.cases import RIGHT, WRONG

USUAL = {"alpha": 0.5, "gamma": 0.9}


def watch(case):
    table = case.table()
    env = tdsim.monitor(p.maze(case.limit), table, **case.settings)
    case.program(env, table)
    env.close()
    return env, table


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_program_runs_as_it_would_unwatched(name):
    case = RIGHT[name]
    env, table = watch(case)
    case.program(p.maze(case.limit), unwatched := case.table())
    assert (table == unwatched).all()
    assert "steps are right." in env.report() and "test runs" not in env.report()


@pytest.mark.parametrize("name", WRONG)
def test_a_planted_mistake_is_named(name):
    case = WRONG[name]
    with pytest.raises(tdsim.WrongUpdate) as raised:
        watch(case)
    assert f"({case.mistake})" in str(raised.value)
    # One update cannot tell Q of a greedy A′ from max Q, so then both mistakes are named.
    assert raised.value.mistake == case.mistake or "You also get it" in str(raised.value)


def test_the_message_and_the_moment():
    Q = np.zeros((48, 4))
    env = tdsim.monitor(gymnasium.make("CliffWalking-v1"), Q, algo="sarsa", **USUAL)
    Q[24] = -8, -4, -12, -16
    env.reset()
    env.step(0)
    Q[36, 0] += 0.5 * (-1 + 0.9 * Q[24].max())
    with pytest.raises(tdsim.WrongUpdate) as raised:
        env.step(2)
    error = pickle.loads(pickle.dumps(raised.value))  # as it comes back from a process pool
    assert (error.mistake, error.step) == ("max-target", 1)
    assert (error.expected, error.got) == pytest.approx((-5.9, -2.3))
    assert "G = R₁ + 0.9 · Q(r2c0, down) = -1 + 0.9 · (-12) = -11.8" in str(error)
    assert "Q(r3c0, up) ← 0 + 0.5 · (-11.8 − 0) = -5.9" in str(error)
    assert "Your table has Q(r3c0, up) = -2.3." in str(error)
    env.step(2), env.close()  # it is said once


def test_a_number_that_no_mistake_gives_names_none():
    Q = np.zeros((6, 3))
    env = tdsim.monitor(p.maze(), Q, algo="q-learning", **USUAL)
    s, _ = env.reset(seed=0)
    Q[s, 0] = env.step(0)[1] * 0.1
    with pytest.raises(tdsim.WrongUpdate, match=r"used α = 0\.1") as raised:
        env.reset()
    assert raised.value.mistake is None


def test_updates_may_come_a_step_late():
    p.sarsa_a_step_late(tdsim.monitor(p.maze(9), Q := np.zeros((6, 3)), algo="sarsa", **USUAL), Q)
    env = tdsim.monitor(p.maze(9), Q := np.zeros((6, 3)), algo="sarsa", **USUAL)
    with pytest.raises(tdsim.WrongUpdate) as raised:
        p.sarsa_a_step_late(env, Q, bug="no-discount")
    assert raised.value.mistake == "no-discount"


@pytest.mark.parametrize(
    "table",
    [
        lambda: np.zeros((6, 3)),
        lambda: np.zeros((3, 6)).T,
        lambda: np.random.default_rng(0).random((7, 3)),
        lambda: [[0.0] * 3 for _ in range(6)],
        lambda: defaultdict(lambda: np.ones(3)),
    ],
)
def test_tables_as_programs_keep_them(table):
    env = tdsim.monitor(p.maze(9), Q := table(), algo="q-learning", **USUAL)
    p.q_learning_in_one_loop(env, Q)
    env.close()
    assert "The updates of 300 steps are right." in env.report()
    with pytest.raises(tdsim.WrongUpdate):
        env = tdsim.monitor(p.maze(9), Q := table(), algo="sarsa", **USUAL)
        p.q_learning_in_one_loop(env, Q)


def test_two_tables():
    tables = np.zeros((6, 3)), np.zeros((6, 3))
    p.double_q(tdsim.monitor(p.maze(9), tables, algo="double-q", **USUAL), *tables)
    env = tdsim.monitor(p.maze(9), both := np.zeros((2, 6, 3)), algo="double-q", **USUAL)
    with pytest.raises(tdsim.WrongUpdate, match="no-discount"):
        p.double_q(env, *both, bug="no-discount")


@pytest.mark.parametrize("name", ["CliffWalking-v1", "FrozenLake-v1", "Blackjack-v1"])
def test_gymnasiums_own(name, tmp_path):
    def run(bug):
        env = gymnasium.make(name, max_episode_steps=30)
        Q = np.ones((32, 11, 2, 2) if name == "Blackjack-v1" else (env.observation_space.n, 4))
        env = tdsim.monitor(env, Q, algo="sarsa", **USUAL)
        p.one_step(env, Q, "sarsa", bug=bug)
        return env, Q

    env, Q = run(None)
    env.close()
    env.save(tmp_path / "right.tdrun")
    saved = tdsim.load(tmp_path / "right.tdrun")
    for state in np.flatnonzero(~saved.world.terminal):
        key = ast.literal_eval(saved.world.states[state]) if name == "Blackjack-v1" else state
        assert saved.q[state] == pytest.approx(Q[key])
    with pytest.raises(tdsim.WrongUpdate, match="no-discount") as raised:
        run("no-discount")
    raised.value.save(tmp_path / "wrong.tdrun")
    saved = tdsim.load(tmp_path / "wrong.tdrun")
    assert saved.steps == raised.value.step
    assert np.isclose(saved.q, raised.value.expected).any()


def test_test_runs_and_fresh_starts_are_not_wrong():
    env = tdsim.monitor(p.maze(9), Q := np.zeros((6, 3)), algo="q-learning", **USUAL)
    for _ in range(2):
        Q[:] = 0
        p.one_step(env, Q, "q-learning", episodes=5)
        for seed in range(8):
            p.play(env, np.random.default_rng(seed), seed)
        p.one_step(env, Q, "q-learning", episodes=5)
    assert "taken as test runs: 16" in " ".join(env.report().split())


def test_a_table_that_never_changes():
    env = tdsim.monitor(p.maze(9), np.zeros((6, 3)), algo="q-learning", **USUAL)
    with pytest.raises(tdsim.WrongUpdate, match="has never changed"):
        p.one_step(env, np.zeros((6, 3)), "q-learning")


def test_long_episodes_and_long_runs():
    env = gymnasium.make("CliffWalking-v1", max_episode_steps=300)
    env = tdsim.monitor(env, V := np.zeros(48), algo="mc", alpha=0.25, gamma=0.9)
    p.monte_carlo(env, V, episodes=2)
    env = tdsim.monitor(p.maze(9), Q := np.zeros((6, 3)), algo="sarsa", **USUAL)
    p.one_step(env, Q, "sarsa", episodes=250)
    with pytest.raises(tdsim.WrongUpdate, match="no-discount") as raised:
        p.one_step(env, Q, "sarsa", bug="no-discount")
    assert raised.value.step > 1500


def test_the_remark_on_ties():
    for first in (False, True):
        env = gymnasium.make("CliffWalking-v1", max_episode_steps=200)
        env = tdsim.monitor(env, Q := np.zeros((48, 4)), algo="sarsa", epsilon=0.3, **USUAL)
        p.one_step(env, Q, "sarsa", episodes=3, first=first)
        assert ("argmax" in env.report()) == first


@pytest.mark.parametrize(
    ("env", "table", "settings", "message"),
    [
        (p.maze(), np.zeros((6, 2)), {}, r"shape \(6, 2\), and this method needs .* \(6, 3\)"),
        (p.maze(), np.zeros((6, 3)), {"algo": "td"}, "name a control method"),
        (p.maze(), "Q", {}, "must be a NumPy array"),
        (p.maze(), np.zeros((6, 3)), {"algo": "double-q"}, "two tables"),
        (p.maze(), np.zeros((6, 3)), {"algo": "dyna-q"}, "no planning"),
        (p.maze(), np.zeros(6), {"algo": "value-iteration"}, "takes no steps"),
        (p.maze(), np.zeros((6, 3)), {"lr": 0.1}, "Did you mean 'alpha'"),
        (gymnasium.make("CartPole-v1"), np.zeros((6, 2)), {}, "needs discrete observations"),
        ("cliff", np.zeros((48, 4)), {}, "wraps one Gymnasium environment"),
    ],
)
def test_bad_input(env, table, settings, message):
    with pytest.raises(tdsim.InputError, match=message):
        tdsim.monitor(env, table, **settings)
