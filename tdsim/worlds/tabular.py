"""A world from numbered outcomes that cannot be trusted.

Compiled code indexes a world's tables without bounds checks, so every number is checked here.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdsim.errors import InputError, quoted
from tdsim.model.world import BoolArray, FloatArray, IntArray, OutcomeTable, World
from tdsim.worlds.checks import TOLERANCE
from tdsim.worlds.limits import MAX_OUTCOMES, MAX_PAIRS, MAX_REWARD


class Outcomes(NamedTuple):
    """One to a row. `action` is a position among its state's actions."""

    state: IntArray
    action: IntArray
    next_state: IntArray
    probability: FloatArray
    reward: FloatArray
    reward_sd: FloatArray
    ends: BoolArray


def check_size(states: int, width: int, outcomes: int = 0) -> None:
    if states * width > MAX_PAIRS:
        raise InputError(
            f"{states:,} states with up to {width:,} actions make {states * width:,} pairs; "
            f"the limit is {MAX_PAIRS:,}."
        )
    if outcomes > MAX_OUTCOMES:
        raise InputError(f"There are {outcomes:,} outcomes; the limit is {MAX_OUTCOMES:,}.")


def _outside(values: NDArray[Any], low: float, high: float) -> BoolArray:
    return ~((values >= low) & (values <= high))  # NaN is outside


def _check_actions(action_ids: IntArray, states: int, names: int) -> None:
    if action_ids.ndim != 2 or len(action_ids) != states or not action_ids.size:
        raise InputError("The table of actions must have one row for each state.")
    if _outside(action_ids, -1, names - 1).any():
        raise InputError("A state offers an action that has no name.")
    if ((action_ids[:, :-1] < 0) & (action_ids[:, 1:] >= 0)).any():
        raise InputError("A state's list of actions has a gap.")
    ordered = np.sort(action_ids, axis=1)
    if ((ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] >= 0)).any():
        raise InputError("A state offers the same action twice.")


def _check_start(start: FloatArray, states: Sequence[str], action_ids: IntArray) -> None:
    if start.shape != (len(states),) or _outside(start, 0, 1 + TOLERANCE).any():
        raise InputError(f"start must give each of the {len(states):,} states a probability.")
    if abs(start.sum() - 1) > TOLERANCE:
        raise InputError(f"The probabilities in start add up to {start.sum():.7g}, not 1.")
    if (stuck := (start > 0) & (action_ids[:, 0] < 0)).any():
        raise InputError(f"The start {quoted(states[int(stuck.argmax())])} is terminal.")


def _check_indices(outcomes: Outcomes, action_ids: IntArray) -> None:
    states, width = action_ids.shape
    if any(column.shape != (outcomes.state.size,) for column in outcomes):
        raise InputError("The columns of the outcomes must be lists of one length.")
    if (
        _outside(outcomes.state, 0, states - 1) | _outside(outcomes.next_state, 0, states - 1)
    ).any():
        raise InputError("An outcome names a state that does not exist.")
    if (
        _outside(outcomes.action, 0, width - 1).any()
        or (action_ids[outcomes.state, outcomes.action] < 0).any()
    ):
        raise InputError("An outcome belongs to an action that its state does not offer.")


def _exact(totals: NDArray[Any]) -> FloatArray:
    """What to divide by. Totals that are 1 but for rounding leave their terms bit for bit."""
    return np.where(abs(totals - 1) > 1e-9, totals, 1.0)


def tabular_world(
    states: tuple[str, ...],
    action_names: tuple[str, ...],
    action_ids: IntArray,
    start: FloatArray,
    outcomes: Outcomes,
    **about: Any,
) -> World:
    """The names are trusted, and the arrays' types. `about` is passed on to `World`."""
    check_size(len(states), action_ids.size // max(len(states), 1), outcomes.state.size)
    _check_actions(action_ids, len(states), len(action_names))
    _check_start(start, states, action_ids)
    _check_indices(outcomes, action_ids)

    def place(pair: int) -> str:
        state, action = states[pair // action_ids.shape[1]], action_names[action_ids.flat[pair]]
        return f"state {quoted(state)}, action {quoted(action)}"

    pair = outcomes.state * action_ids.shape[1] + outcomes.action
    for what, values, low, high in (
        ("probability", outcomes.probability, 0, 1 + TOLERANCE),
        ("reward", outcomes.reward, -MAX_REWARD, MAX_REWARD),
        ("reward_sd", outcomes.reward_sd, 0, MAX_REWARD),
    ):
        if (bad := _outside(values, low, high)).any():
            raise InputError(
                f"{place(pair.item(bad.argmax()))}: A {what} must be from {low:g} to {high:g}, "
                f"not {values[bad.argmax()]:g}."
            )
    totals = np.bincount(pair, outcomes.probability, action_ids.size)
    if (bad := (action_ids.ravel() >= 0) & (abs(totals - 1) > TOLERANCE)).any():
        first = int(bad.argmax())
        raise InputError(f"{place(first)}: The probabilities add up to {totals[first]:.7g}, not 1.")

    table = OutcomeTable(
        pair=pair,
        next_state=outcomes.next_state,
        reward=outcomes.reward,
        reward_sd=outcomes.reward_sd,
        ends=outcomes.ends,
        probability=outcomes.probability / _exact(totals)[pair],
    )
    return World(
        states=states,
        action_names=action_names,
        action_ids=action_ids,
        start=start / _exact(start.sum(keepdims=True)),
        table=table,
        **about,
    )
