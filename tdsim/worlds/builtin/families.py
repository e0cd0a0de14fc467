"""The built-in worlds that come in any size, and so cannot be data files."""

import string
from itertools import pairwise

from tdsim.model.layouts import Grid, LineLayout
from tdsim.model.world import World
from tdsim.worlds.grid import grid_world
from tdsim.worlds.process import Transition, process_world


def open_grid(size: int, description: str) -> World:
    rows = [["."] * size for _ in range(size)]
    rows[0][0], rows[-1][-1] = "S", "G"
    return grid_world(
        Grid(tuple(map(tuple, rows))),
        name="grid",
        title=f"{size}×{size} gridworld",
        description=description,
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


def random_walk(size: int, description: str) -> World:
    return _walk(
        list(string.ascii_uppercase[:size]) if size <= 26 else _numbered(size),
        0.0,
        name="random-walk",
        title="Random walk",
        description=description,
        defaults={"algo": "td", "alpha": 0.1, "init": 0.5},
    )


def signed_random_walk(size: int, description: str) -> World:
    return _walk(
        _numbered(size),
        -1.0,
        name="random-walk-19",
        title=f"{size}-state random walk",
        description=description,
        defaults={"algo": "td", "alpha": 0.4},
    )


def chain(size: int, description: str) -> World:
    states = [*_numbered(size), "end"]
    return process_world(
        states,
        {"1": 1.0},
        (Transition(state, "right", to, float(to == "end")) for state, to in pairwise(states)),
        name="chain",
        title="One-way chain",
        description=description,
        defaults={"algo": "td", "alpha": 0.1},
        layout=LineLayout(),
    )
