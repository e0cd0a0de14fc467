"""Gymnasium's convention: P[state][action] lists (probability, next state, reward, terminated).

Termination belongs to the transition, and a list may name one next state more than once.
"""

import math
from typing import Any, NamedTuple

import gymnasium
import numpy as np

from tdsim.errors import InputError
from tdsim.model.layouts import GridLayout, Layout
from tdsim.model.world import FloatArray, World
from tdsim.worlds.limits import MAX_ACTIONS, MAX_STATES
from tdsim.worlds.tabular import Outcomes, check_size, tabular_world

TRIAL_STEPS = 1000
TRIAL_RESETS = 200

Env = gymnasium.Env[Any, Any]


class Table(NamedTuple):
    outcomes: Outcomes
    start: FloatArray
    actions: int


def _count(space: object) -> int:
    return int(space.n) if isinstance(space, gymnasium.spaces.Discrete) and not space.start else 0


def require_table(env: Env) -> Any:
    lists = getattr(env.unwrapped, "P", None)
    if lists is None or not _count(env.observation_space) or not _count(env.action_space):
        is_blackjack = type(env.unwrapped).__name__ == "BlackjackEnv"
        raise InputError(
            "It has no transition table: that needs states and actions numbered from 0, and "
            "env.unwrapped.P. FrozenLake, CliffWalking and Taxi have one."
            + " The built-in world blackjack is the same game."
            * is_blackjack
        )
    return lists


def read_table(env: Env) -> Table:
    lists = require_table(env)
    states, actions = _count(env.observation_space), _count(env.action_space)
    if states > MAX_STATES or actions > MAX_ACTIONS:
        raise InputError(f"The limit is {MAX_STATES:,} states and {MAX_ACTIONS:,} actions.")
    check_size(states, actions)
    try:
        rows = np.array(
            [(s, a, *row) for s in range(states) for a in range(actions) for row in lists[s][a]],
            dtype=float,
        )
        state, action, probability, to, reward, ends = rows.T
    except (LookupError, TypeError, ValueError):
        raise InputError(
            "Its P[state][action] must list (probability, next state, reward, terminated) for "
            "every state and action."
        ) from None
    if not np.isin(to, np.arange(states)).all():
        raise InputError("Its table leads to a state that does not exist.")
    numbers = (column.astype(np.int64) for column in (state, action, to))
    outcomes = Outcomes._make((*numbers, probability, reward, np.zeros(len(rows)), ends != 0))
    return Table(outcomes, _start(env, states), actions)


def _start(env: Env, states: int) -> FloatArray:
    for attribute in ("initial_state_distrib", "isd"):
        if (stated := getattr(env.unwrapped, attribute, None)) is not None:
            if np.shape(stated) != (states,):
                raise InputError(f"Its {attribute} does not have one entry for each state.")
            return np.array(stated, dtype=float)
    seen = {int(env.reset(seed=seed)[0]) for seed in range(TRIAL_RESETS)}
    if len(seen) > 1:
        raise InputError(
            "It starts at random but has no initial_state_distrib, so exact values cannot be had."
        )
    return np.asarray(np.arange(states) == seen.pop(), dtype=float)


def table_world(
    table: Table, actions: tuple[str, ...] | None, layout: Layout, **about: Any
) -> World:
    """States and actions keep Gymnasium's numbers."""
    outcomes, number = table.outcomes, np.arange(len(table.start))
    if isinstance(layout, GridLayout):
        states, terminal = layout.state_names(), layout.without_actions
    else:
        states = tuple(map(str, number.tolist()))
        # A state is terminal if the episode is always over on arriving there.
        arrives = outcomes.probability > 0
        goes_on = arrives & ~outcomes.ends & (outcomes.next_state != outcomes.state)
        terminal = np.isin(number, outcomes.next_state[arrives & outcomes.ends])
        terminal &= ~np.isin(number, outcomes.next_state[goes_on]) & (table.start == 0)
    return tabular_world(
        states,
        actions or tuple(map(str, range(table.actions))),
        np.where(terminal[:, None], -1, np.arange(table.actions)),
        table.start,
        Outcomes._make(column[~terminal[outcomes.state]] for column in outcomes),
        layout=layout,
        **about,
    )


def check_against_steps(env: Env, table: Table) -> None:
    """Take some steps, since nothing obliges step() or a wrapper to follow the table."""
    lists, choices = getattr(env.unwrapped, "P", {}), np.random.default_rng(0)
    state, over = env.reset(seed=0)[0], False
    for action in choices.integers(table.actions, size=TRIAL_STEPS).tolist():
        if over:
            state = env.reset()[0]
            if not table.start[state] > 0:
                raise InputError(f"It started in {state}, which its start distribution rules out.")
        to, reward, ended, cut_off, _ = env.step(action)
        if not any(
            p > 0 and (s, bool(end)) == (to, ended) and math.isclose(r, reward, rel_tol=1e-6)
            for p, s, r, end in lists[state][action]
        ):
            raise InputError(
                f"Its step() departs from its table: action {action} in state {state} led to "
                f"{to} with reward {reward}, which the table rules out."
            )
        state, over = to, ended or cut_off
