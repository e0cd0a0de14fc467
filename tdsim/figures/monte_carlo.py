"""Figures about Monte Carlo methods, on blackjack."""

from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from tdsim.figures.figure import Figure, Found, Simulated, Stages, Sweep, seed_of_run
from tdsim.figures.lines import by_episode, squared_error
from tdsim.figures.result import Panel, Result, Scale
from tdsim.model.layouts import BlackjackLayout, Hand
from tdsim.model.world import World
from tdsim.pictures.value_table import ValueTable
from tdsim.runner import Runner
from tdsim.solving import solve
from tdsim.worlds.loading import load_world

GAMES = 5_000_000
HANDS, NATURALS = np.arange(200), np.arange(200, 210)  # states; the book's tables have the hands


def _starting_in(states: ArrayLike) -> World:
    world = load_world("blackjack")
    start = np.zeros(len(world.states))
    start[np.asarray(states)] = 1
    return replace(world, start=start / start.sum())


def _blackjack(outline: Result, compiled: bool | None) -> Stages:
    world, finished = _starting_in(HANDS), 0
    best, total = solve(world), np.zeros(world.action_ids.shape)

    def result() -> Result:
        """The mean of the finished runs or, until there is one, the first as it learns."""
        q = total / finished if finished else runner.q
        v = np.nan_to_num(np.fmax.reduce(q, axis=1))
        greedy = q == v[:, None]
        v[NATURALS] = np.nan  # no game starts with one
        table = ValueTable(world, "", "", v, greedy)
        wrong = [s for s in HANDS if (greedy[s] != best.best[s]).any()]
        note = "The policy is optimal in all 200 hands."
        if wrong:
            loss = np.ptp(best.q[wrong], axis=1).max()
            names = ", ".join(world.states[s] for s in wrong)
            where = names if len(wrong) <= 2 else f"{len(wrong)} of 200 hands"
            up_to = "up to " * (len(wrong) > 1)
            note = f"Not yet optimal in {where}, where a wrong choice costs {up_to}{loss:.2g}."
        return replace(outline, tables=[table], notes=(note,))

    while finished < outline.runs:
        seed = seed_of_run(outline.seed, finished)
        runner = Runner(
            world, behavior="random", target="greedy", correction="weighted", seed=seed,
            compiled=compiled is not False,
        )  # fmt: skip
        while runner.episodes < GAMES:
            yield (finished + runner.episodes / GAMES) / outline.runs, result
            runner.advance(episodes=GAMES - runner.episodes)
        total += runner.q
        finished += 1


blackjack = Figure(
    "blackjack",
    "Monte Carlo control learns blackjack",
    "Figure 5.2: the policy and the values that five million games teach.",
    "Figure 5.2, from 5 million games that start evenly in every hand. The book then plays "
    "greedily (Monte Carlo ES). We play at random, and keep a return if the later actions were "
    "greedy (section 5.7).",
    Simulated(_blackjack),
    runs=1,
    chapter=5,
    number="5.2",
)

HAND, STICKS_FROM, EPISODES = "soft13v2", 20, 10_000
# With all its reward at the end, a per-decision return is ρ G, and α = 1/n takes the mean of those.
CORRECTIONS = {"ordinary": "per-decision", "weighted": "weighted"}
TARGET = {
    BlackjackLayout.name(hand): "stick" if hand.total >= STICKS_FROM else "hit"
    for hand in BlackjackLayout().states
    if isinstance(hand, Hand)
}


@cache
def _one_hand() -> World:
    return _starting_in([load_world("blackjack").state_index(HAND)])


@cache
def _true_value() -> float:
    return solve(_one_hand(), TARGET).start_value


def _importance_sampling(found: Found) -> list[Panel]:
    truth = _true_value()
    lines = [
        squared_error(by_episode(name, curves, f"V({HAND})", colour=1 - at, tag=name), truth)
        for at, (name, curves) in enumerate(zip(CORRECTIONS, found["both"], strict=True))
    ]
    episodes = Scale("episodes", (1, EPISODES), logarithmic=True)
    return [Panel("", episodes, Scale("mean squared error", (0, 5)), lines)]


importance_sampling = Figure(
    "importance-sampling",
    "Ordinary and weighted importance sampling",
    "Figure 5.3: the weighted estimate is biased, but far nearer the truth at first.",
    "Figure 5.3: the value of a usable-ace 13 against a 2, for a player who sticks on 20 or 21, "
    "learned from random play. We measure from the exact value, -0.27720; the book's -0.27726 was "
    "sampled.",
    _importance_sampling,
    {
        "both": Sweep(
            _one_hand,
            {"correction": [*CORRECTIONS.values()]},
            EPISODES,
            {"algo": "mc", "alpha": "1/n", "target": TARGET, "behavior": "random"},
            watch=(HAND,),
        )
    },
    runs=100,
    chapter=5,
    number="5.3",
)
