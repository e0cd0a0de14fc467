"""Where the greedy arrows lead."""

from collections import deque
from typing import Literal, NamedTuple

import numpy as np

from tdsim.model.world import BoolArray, World


class Route(NamedTuple):
    moves: tuple[tuple[int, int], ...]  # (state, action), from the start
    end: Literal["ends", "loops", "unexplored"]
    last_state: int  # where it ends, where the loop closes, or the first unexplored state

    @property
    def loop(self) -> tuple[int, ...]:
        states = [state for state, _ in self.moves]
        return tuple(states[states.index(self.last_state) :]) if self.end == "loops" else ()


def _likeliest(world: World, state: int, action: int) -> tuple[int, bool]:
    pair, table = state * world.width + action, world.table
    first, stop = world.first_outcome.item(pair), world.first_outcome.item(pair + 1)
    chances = table.probability[first:stop].tolist()
    tied = [first + index for index, chance in enumerate(chances) if chance > max(chances) - 1e-9]
    row = tied[len(tied) // 2]
    return table.next_state.item(row), table.ends.item(row)


def greedy_route(world: World, greedy: BoolArray, explored: BoolArray | None = None) -> Route:
    """Follow greedy actions and their likeliest outcomes from the likeliest start.

    Among tied actions it finds the shortest way to an end. Failing that, it follows the first.
    """
    start = int(np.argmax(world.start))
    came_from: dict[int, tuple[int, int] | None] = {start: None}
    frontier = deque([start])
    while frontier:
        state = frontier.popleft()
        if explored is not None and not explored[state]:
            continue
        for action in np.flatnonzero(greedy[state]).tolist():
            next_state, ends = _likeliest(world, state, action)
            if ends:
                moves = [(state, action)]
                while earlier := came_from[moves[-1][0]]:
                    moves.append(earlier)
                return Route(tuple(reversed(moves)), "ends", next_state)
            if next_state not in came_from:
                came_from[next_state] = state, action
                frontier.append(next_state)

    taken: dict[int, int] = {}
    state = start
    while state not in taken:
        if (explored is not None and not explored[state]) or not greedy[state].any():
            return Route(tuple(taken.items()), "unexplored", state)
        taken[state] = int(np.argmax(greedy[state]))
        state, _ = _likeliest(world, state, taken[state])
    return Route(tuple(taken.items()), "loops", state)
