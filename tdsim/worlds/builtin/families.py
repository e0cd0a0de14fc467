"""The built-in worlds that come in any size, and so cannot be data files."""

import string
from itertools import pairwise

from tdsim.model.layouts import LineLayout
from tdsim.model.world import World
from tdsim.worlds.grid import Grid, grid_world
from tdsim.worlds.process import Transition, process_world


def open_grid(size: int) -> World:
    rows = [["."] * size for _ in range(size)]
    rows[0][0], rows[-1][-1] = "S", "G"
    return grid_world(
        Grid(tuple(map(tuple, rows))),
        name="grid",
        title=f"{size}×{size} gridworld",
        description="An open square: from one corner to the other at −1 a step.",
        defaults={"algo": "sarsa", "alpha": 0.5},
    )


def _walk(names: list[str], left_reward: float, **about: object) -> World:
    states = ["left-end", *names, "right-end"]
    transitions = []
    for left, state, right in zip(states, states[1:], states[2:], strict=False):
        transitions.append(Transition(state, "left", left, left_reward if left == states[0] else 0))
        transitions.append(Transition(state, "right", right, 1 if right == states[-1] else 0))
    start = {names[(len(names) - 1) // 2]: 1.0}
    return process_world(states, start, transitions, layout=LineLayout(), **about)


def _numbered(size: int) -> list[str]:
    return [str(number) for number in range(1, size + 1)]


def random_walk(size: int) -> World:
    return _walk(
        list(string.ascii_uppercase[:size]) if size <= 26 else _numbered(size),
        0.0,
        name="random-walk",
        title="Random walk",
        description="Example 6.2: start in the middle; +1 for leaving on the right.",
        defaults={"algo": "td", "alpha": 0.1, "init": 0.5},
    )


def signed_random_walk(size: int) -> World:
    return _walk(
        _numbered(size),
        -1.0,
        name="random-walk-19",
        title=f"{size}-state random walk",
        description="Example 7.1: −1 for leaving on the left, +1 on the right.",
        defaults={"algo": "td", "alpha": 0.4},
    )


def chain(size: int) -> World:
    states = [*_numbered(size), "end"]
    return process_world(
        states,
        {"1": 1.0},
        (Transition(state, "right", to, float(to == "end")) for state, to in pairwise(states)),
        name="chain",
        title="One-way chain",
        description="+1 at the far end. TD(0) passes it back one state an episode.",
        defaults={"algo": "td", "alpha": 0.1},
        layout=LineLayout(),
    )
