"""What is drawn follows the probabilities that are reported. The seeds are fixed."""

from collections import Counter
from itertools import pairwise

import pytest
from scipy import stats

import tdsim
from tdsim.kernel.dice import splitmix64
from tests.engine.mdps import END, TANGLE, mdp_of
from tests.engine.reference.policies import probabilities
from tests.engine.support import set_values

UNLIKELY = 1e-4
Q = {"a": 1.0, "b": 0.0, "c": 1.0, "d": 0.5}
BANDIT = mdp_of(*(("s", action, END, reward) for action, reward in Q.items()))


def assert_follows(draws, chances: dict) -> None:
    counts, possible = Counter(draws), [key for key, p in chances.items() if p > 0]
    assert set(counts) == set(possible)
    if len(possible) > 1:
        expected = [chances[key] * counts.total() for key in possible]
        assert stats.chisquare([counts[key] for key in possible], expected).pvalue > UNLIKELY


@pytest.fixture(scope="module")
def walk() -> list[tdsim.Step]:
    return list(tdsim.Simulation(TANGLE.world, algo="td", rmse=False).trace(steps=12_000))


def test_the_generator_is_splitmix64():
    """Its published first outputs for the seed 1234567."""
    assert [splitmix64(1234567, index) % 2**64 for index in range(1, 6)] == [
        6457827717110365317,
        3203168211198807973,
        9817491932198370423,
        4593380528125082431,
        16408922859458223821,
    ]


@pytest.mark.parametrize("values", [Q, Q | {"d": 2.0}], ids=["tied", "one best"])
@pytest.mark.parametrize("behavior", ["random", "greedy", "eps:0.3", "softmax:0.5", "a=1,c=2,d=5"])
def test_actions_follow_the_behaviour(behavior, values):
    bandit = mdp_of(*(("s", action, END, reward) for action, reward in values.items()))
    simulation = tdsim.Simulation(bandit.world, behavior=behavior)
    set_values(simulation, {("s", action): value for action, value in values.items()})  # the truth
    steps, chances = list(simulation.trace(steps=3000)), probabilities(behavior, values)
    assert_follows((step.action for step in steps), chances)
    assert [step.b for step in steps] == pytest.approx([chances[step.action] for step in steps])


def test_the_optimal_behaviour_explores_around_the_best_actions():
    simulation = tdsim.Simulation(BANDIT.world, algo="td", behavior="optimal:0.2")
    actions = (step.action for step in simulation.trace(steps=3000))
    assert_follows(actions, {"a": 0.45, "b": 0.05, "c": 0.45, "d": 0.05})


def test_the_action_drawn_at_a_cut_off_follows_the_behaviour_and_is_not_replayed():
    mdp = mdp_of(("s", "a", "s"), ("s", "b", "s"))
    steps = list(tdsim.Simulation(mdp.world, behavior="a=1,b=3", max_steps=1).trace(steps=3000))
    pairs = ((one.next_action, two.action) for one, two in pairwise(steps))
    b = {"a": 0.25, "b": 0.75}
    assert_follows(pairs, {(x, y): b[x] * b[y] for x in b for y in b})


@pytest.mark.parametrize("pair", TANGLE.outcomes, ids=" ".join)
def test_outcomes_follow_the_table(walk, pair):
    outcomes = TANGLE.outcomes[pair]
    exact_reward = not outcomes[0].reward_sd
    draws = (
        (step.next_state, step.terminated, exact_reward and step.reward)
        for step in walk
        if (step.state, step.action) == pair
    )
    chances = {(o.to, TANGLE.ends(o), exact_reward and o.reward): o.probability for o in outcomes}
    assert_follows(draws, chances)


def test_starts_follow_their_probabilities(walk):
    assert_follows((step.state for step in walk if step.t == 0), TANGLE.start)


def test_noisy_rewards_are_normal(walk):
    rewards = [step.reward for step in walk if (step.state, step.action) == ("z", "a")]
    assert stats.kstest(rewards, stats.norm(1.0, 0.5).cdf).pvalue > UNLIKELY


def test_double_q_tosses_a_fair_coin_and_breaks_ties_evenly():
    mdp = mdp_of(*(("s", action, "s") for action in "abc"))
    steps = tdsim.Simulation(mdp.world, algo="double-q").trace(steps=3000)
    draws = ((step.action, step.updates[0].table, step.bootstrap.action) for step in steps)
    assert_follows(draws, {(a, n, b): 1 / 18 for a in "abc" for n in (1, 2) for b in "abc"})


def test_dyna_q_replays_a_random_state_and_then_a_random_action_of_it():
    mdp = mdp_of(*(("s", action, "u") for action in "abc"), ("u", "a", END))
    simulation = tdsim.Simulation(mdp.world, algo="dyna-q", planning=50, behavior="a=1,c=9")
    steps = list(simulation.trace(steps=200))[100:]
    planned = ((u.state, u.action) for step in steps for u in step.updates if u.planned)
    assert_follows(planned, {("s", "a"): 0.25, ("s", "c"): 0.25, ("u", "a"): 0.5})


def test_neighbouring_seeds_are_unrelated():
    first_actions = [tdsim.Simulation(BANDIT.world, seed=seed).step().action for seed in range(600)]
    pairs = zip(first_actions[::2], first_actions[1::2], strict=True)
    assert_follows(pairs, {(x, y): 1 / 16 for x in Q for y in Q})
