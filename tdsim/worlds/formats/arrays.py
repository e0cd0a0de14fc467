"""Worlds from the transition and reward arrays of a textbook or another library."""

import numbers
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tdsim import parsing
from tdsim.errors import InputError, quoted, unknown
from tdsim.model.world import BoolArray, FloatArray, World
from tdsim.worlds import checks
from tdsim.worlds.diagnosis import diagnosed
from tdsim.worlds.limits import MAX_ACTIONS, MAX_STATES
from tdsim.worlds.tabular import Outcomes, check_size, tabular_world

AXES = ("state", "action", "next")
_ACTION_FIRST = ("action", "state", "next")

State = int | str


def world_from_arrays(
    transitions: ArrayLike,
    rewards: ArrayLike,
    *,
    axes: str | None = None,
    reward_axes: str | None = None,
    start: State | Mapping[Any, float] | ArrayLike = 0,
    terminal: Iterable[State] = (),
    gamma: float = 1.0,
    states: Sequence[str] | None = None,
    actions: Sequence[str] | None = None,
    name: str = "arrays",
) -> World:
    """A process from p(next | state, action) and its rewards.

    `axes` is the order of the axes of `transitions`, such as "state,action,next" or
    "action,state,next". It can be left out where the shape fits only one of these two.
    `rewards` has the same axes, or is [state, action]; `reward_axes` names any others, such as
    "next" for a reward on entering a state. A shape that could mean two things is refused.

    `start` is a state, a mapping from states to probabilities, or one probability for each state.
    A row of zeros is an action that its state does not offer. A state is terminal if it is listed
    in `terminal`, offers no action, or only ever returns to itself with no reward.
    """
    given = _numbers("transitions", transitions)
    order = _transition_axes(given.shape, axes)
    p = given.transpose([order.index(axis) for axis in AXES])
    if p.shape[0] != p.shape[2] or not p.size:
        raise InputError(
            f"transitions has the shape {given.shape}, which does not fit {','.join(order)}: "
            "state and next must be equally long, and no axis empty."
        )
    check_size(p.shape[0], p.shape[1], int(np.count_nonzero(p)))
    r = _rewards(_numbers("rewards", rewards), reward_axes, order, p.shape)
    state_names = _names("states", states, p.shape[0], MAX_STATES)
    action_names = _names("actions", actions, p.shape[1], MAX_ACTIONS)

    offered = np.asarray((p != 0).any(axis=2))
    listed = (
        terminal if isinstance(terminal, Iterable) and not isinstance(terminal, str) else [terminal]
    )
    offered[[_index(state, state_names) for state in listed]] = False
    chances = _start(start, state_names)
    absorbing = _absorbing(p, r, offered) & (chances == 0)
    offered[absorbing] = False

    position = np.cumsum(offered, axis=1) - 1
    action_ids = np.full((len(offered), max(1, offered.sum(axis=1).max())), -1)
    owner, action = np.nonzero(offered)
    action_ids[owner, position[owner, action]] = action
    cells = np.nonzero((p != 0) & offered[:, :, None])
    state, action, to = cells
    never = np.zeros(len(state), dtype=bool)
    outcomes = Outcomes(state, position[state, action], to, p[cells], r[cells], never * 0.0, never)
    world = tabular_world(
        state_names,
        action_names,
        action_ids,
        chances,
        outcomes,
        name=checks.prose("name", name),
        title=checks.prose("name", name),
        defaults={"gamma": parsing.number("gamma", gamma, 0, 1)},
    )
    if absorbing.any():
        shown = ", ".join(state_names[index] for index in np.flatnonzero(absorbing)[:10])
        world = world.with_notes(
            f"States that only return to themselves with no reward were made terminal: {shown}"
            f"{'…' if absorbing.sum() > 10 else '.'}"
        )
    return diagnosed(world)


def _numbers(what: str, values: object) -> FloatArray:
    try:
        return np.asarray(values, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{what} must be a dense, rectangular array of numbers.") from None


def _axes(what: str, text: str, count: int) -> tuple[str, ...]:
    words = str(text).replace(",", " ").split()
    order = tuple(parsing.choice(f"axis in {what}:", word, AXES) for word in words)
    if len(order) != count or len(set(order)) != count:
        raise InputError(f"{what} must name {count} different axes, not {quoted(text)}.")
    return order


def _transition_axes(shape: tuple[int, ...], axes: str | None) -> tuple[str, ...]:
    if len(shape) != 3:
        raise InputError(f"transitions must have 3 axes, but its shape is {shape}.")
    if axes is not None:
        return _axes("axes", axes, 3)
    if (shape[0] == shape[2]) == (shape[1] == shape[2]):
        raise InputError(
            f"The shape of transitions, {shape}, does not tell which axis is which. Pass "
            'axes="state,action,next", axes="action,state,next" or another order of these.'
        )
    return AXES if shape[0] == shape[2] else _ACTION_FIRST


def _rewards(
    given: FloatArray, axes: str | None, order: tuple[str, ...], shape: tuple[int, ...]
) -> FloatArray:
    """As [state, action, next]."""
    if axes is not None:
        order = _axes("reward_axes", axes, given.ndim)
    elif given.ndim == 1:
        raise InputError(
            'Is that a reward for leaving each state, or for entering it? Pass reward_axes="state" '
            'or reward_axes="next".'
        )
    elif given.ndim == 2 and shape[0] == shape[1] and order != AXES:
        raise InputError(
            "There are as many actions as states, so the shape of rewards does not tell which axis "
            'is which. Pass reward_axes="state,action" or reward_axes="action,state".'
        )
    elif given.ndim != 3:
        order = AXES[: given.ndim]
    wanted = tuple(shape[AXES.index(axis)] for axis in order)
    if given.shape != wanted:
        raise InputError(
            f"rewards has the shape {given.shape}, but {','.join(order)} needs {wanted}. "
            "reward_axes can name other axes."
        )
    arranged = given.transpose([order.index(axis) for axis in AXES if axis in order])
    absent = tuple(index for index, axis in enumerate(AXES) if axis not in order)
    return np.broadcast_to(np.expand_dims(arranged, absent), shape)


def _names(what: str, given: Sequence[str] | None, count: int, most: int) -> tuple[str, ...]:
    names = checks.names(what, range(count) if given is None else given, most)
    if len(names) != count:
        raise InputError(f"{what} has {len(names)} names, but the arrays have {count} {what}.")
    return names


def _index(state: object, names: tuple[str, ...]) -> int:
    if isinstance(state, str):
        if state not in names:
            raise unknown("state", state, names[:1000])
        return names.index(state)
    return parsing.whole_number("The number of a state", state, 0, len(names) - 1)


def _start(start: object, names: tuple[str, ...]) -> FloatArray:
    if isinstance(start, str | numbers.Integral):
        start = {start: 1.0}
    if isinstance(start, Mapping):
        chances = np.zeros(len(names))
        for state, chance in start.items():
            chances[_index(state, names)] += checks.probability("A chance in start", chance)
        return chances
    if (chances := _numbers("start", start)).shape != (len(names),):
        raise InputError(f"start must be a state, or {len(names)} probabilities, one for each.")
    return chances


def _absorbing(p: FloatArray, r: FloatArray, offered: BoolArray) -> BoolArray:
    """States that only return to themselves with no reward: how arrays usually mark an ending."""
    own = np.arange(len(p))
    idle = (p[own, :, own] == 1) & (np.count_nonzero(p, axis=2) == 1) & (r[own, :, own] == 0)
    return np.asarray((idle | ~offered).all(axis=1) & offered.any(axis=1))
