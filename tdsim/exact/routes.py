"""Where a policy's arrows lead, taking each action to its likeliest outcome."""

from collections import deque
from enum import StrEnum
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from tdsim.model.world import BoolArray, IntArray, World


class RouteEnd(StrEnum):
    ENDS = "ends"
    LOOPS = "loops"
    UNEXPLORED = "unexplored"
    UNDECIDED = "undecided"  # at a tie between actions that do not fare alike


class Route(NamedTuple):
    moves: tuple[tuple[int, int], ...]  # (state, action), from the likeliest start
    end: RouteEnd
    last_state: int  # where it ends, where the loop closes, or where it cannot go on

    @property
    def loop(self) -> tuple[int, ...]:
        states = [state for state, _ in self.moves]
        return tuple(states[states.index(self.last_state) :]) if self.end is RouteEnd.LOOPS else ()


_known: WeakKeyDictionary[World, tuple[IntArray, BoolArray]] = WeakKeyDictionary()


def _likeliest(world: World) -> tuple[IntArray, BoolArray]:
    """By state and action, the next state and whether the episode ends. A tie takes its middle."""
    if world in _known:
        return _known[world]
    table, firsts, shape = world.table, world.first_outcome, world.action_ids.shape
    most = np.maximum.reduceat(table.probability, firsts[:-1]) - 1e-9
    tied = np.flatnonzero(table.probability > most[table.pair])
    bounds = np.searchsorted(tied, firsts)
    rows = tied[(bounds[:-1] + bounds[1:]) // 2].reshape(shape)
    return _known.setdefault(world, (table.next_state[rows], table.ends[rows]))


def _choices(world: World, allowed: BoolArray, state: int) -> dict[int, tuple[int, bool]]:
    after, ends = _likeliest(world)
    actions = enumerate(allowed[state].tolist())
    return {a: (after.item(state, a), ends.item(state, a)) for a, wanted in actions if wanted}


def _all_take_as_long(world: World, allowed: BoolArray, start: int) -> bool:
    """Whether every way of choosing among the allowed actions ends after as many steps."""
    after, ends = _likeliest(world)
    seen, states = np.zeros(len(allowed), dtype=bool), np.array([start])
    while not seen[states].any() and (pairs := allowed[states]).any(axis=1).all():
        seen[states] = True
        if (ending := ends[states][pairs]).any():
            return bool(ending.all())
        states = np.unique(after[states][pairs])
    return False


def greedy_route(world: World, greedy: BoolArray, explored: BoolArray | None = None) -> Route:
    """Follow the greedy actions. A tie is passed only if the choice makes no difference."""
    allowed = greedy if explored is None else greedy & explored[:, None]
    state = int(np.argmax(world.start))
    ties_are_harmless = False
    taken: dict[int, int] = {}
    while state not in taken:
        choices = _choices(world, allowed, state)
        if not choices:
            return Route(tuple(taken.items()), RouteEnd.UNEXPLORED, state)
        if len(set(choices.values())) > 1:
            ties_are_harmless = ties_are_harmless or _all_take_as_long(world, allowed, state)
            if not ties_are_harmless:
                return Route(tuple(taken.items()), RouteEnd.UNDECIDED, state)
        taken[state] = min(choices)
        state, ends = choices[taken[state]]
        if ends:
            return Route(tuple(taken.items()), RouteEnd.ENDS, state)
    return Route(tuple(taken.items()), RouteEnd.LOOPS, state)


def shortest_route(world: World, best: BoolArray) -> Route:
    """The shortest way to an end by these actions, for where any of them is known to be right.

    If there is none, it follows the first action of each state.
    """
    start = int(np.argmax(world.start))
    came_from: dict[int, tuple[int, int] | None] = {start: None}
    frontier = deque([start])
    while frontier:
        state = frontier.popleft()
        for action, (next_state, ends) in _choices(world, best, state).items():
            if ends:
                moves = [(state, action)]
                while earlier := came_from[moves[-1][0]]:
                    moves.append(earlier)
                return Route(tuple(reversed(moves)), RouteEnd.ENDS, next_state)
            if next_state not in came_from:
                came_from[next_state] = state, action
                frontier.append(next_state)
    return greedy_route(world, best & (best.cumsum(axis=1) == 1))
