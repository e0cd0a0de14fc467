"""Carries what has been learned over to another method, other settings or an edited world."""

import numpy as np

from tdsim.kernel.run import Run
from tdsim.methods.dynamic_programming import Sweeps
from tdsim.model.world import IntArray, World
from tdsim.runtime.state import ITERATION_FIELDS, SCORE_FIELDS, State, capture, restore


def hand_over(old: Run, old_world: World, new: Run, new_world: World) -> None:
    """Give `new`, a run at step 0, as much of `old` as makes sense for it.

    From V to Q every action starts at V(s); from Q to V a state starts at max Q. Updates that were
    still waiting are kept if the new return is long enough and the world is the same.
    """
    before, after = capture(old), capture(new)
    states = _same_states(old_world, new_world)
    entries = _same_entries(old, old_world, new, new_world, states)
    kept = entries >= 0

    values, counts = before["values"], before["counts"]
    if old.method.learns_q and not new.method.learns_q:
        values = np.where(old_world.available, values, -np.inf).max(axis=1)
        counts = counts.sum(axis=1)
    after["values"][kept] = values.ravel()[entries[kept]]
    after["counts"][kept] = counts.ravel()[entries[kept]]
    after["visits"][states >= 0] = before["visits"][states[states >= 0]]
    after["steps"], after["episodes"] = before["steps"], before["episodes"]

    _carry_method(before, after, entries, old.method.learns_q == new.method.learns_q)
    if "model_pairs" in before and "model_pairs" in after:
        _carry_model(before, after, entries, old_world, new_world)

    same_world = old_world is new_world
    if isinstance(old.method, Sweeps) or isinstance(new.method, Sweeps):
        if same_world and type(old.method) is type(new.method):
            names = ("t", "largest_change", "policy", *ITERATION_FIELDS)
            after.update({name: before[name] for name in names if name in before})
    elif (here := np.flatnonzero(states == before["states"][-1])).size:
        after.update({name: before[name] for name in ("t", *SCORE_FIELDS)}, states=here)
        if same_world:
            _carry_window(before, after, new)
    restore(new, after)


def _same_states(old: World, new: World) -> IntArray:
    """For each non-terminal state of the new world, its number in the old one, or -1."""
    if old is new:
        return np.where(new.terminal, -1, np.arange(len(new.states)))
    numbers = {old.states[state]: state for state in np.flatnonzero(~old.terminal).tolist()}
    return np.where(new.terminal, -1, [numbers.get(name, -1) for name in new.states])


def _same_entries(
    old: Run, old_world: World, new: Run, new_world: World, states: IntArray
) -> IntArray:
    """For each entry of the new table, the old entry (or old state) that it takes after, or -1."""
    if not new.method.learns_q:
        return states[:, None]
    known = new_world.available & (states >= 0)[:, None]
    if not old.method.learns_q:
        return np.where(known, states[:, None], -1)
    ids = {name: number for number, name in enumerate(old_world.action_names)}
    wanted = np.array([ids.get(name, -2) for name in new_world.action_names])[new_world.action_ids]
    entries = np.full(known.shape, -1)
    for action in range(old_world.width):
        match = known & (old_world.action_ids[states, action, None] == wanted)
        entries = np.where(match, states[:, None] * old_world.width + action, entries)
    return entries


def _inverse(entries: IntArray, size: int) -> IntArray:
    inverse, flat = np.full(size, -1), entries.ravel()
    inverse[flat[flat >= 0]] = np.flatnonzero(flat >= 0)
    return inverse


def _carry_method(before: State, after: State, entries: IntArray, same_kind: bool) -> None:
    if "traces" in before and "traces" in after and same_kind:
        moved = _inverse(entries, before["values"].size)[before["trace_entries"]]
        after["trace_entries"], after["traces"] = moved[moved >= 0], before["traces"][moved >= 0]
    if "double_values" in after:
        for name in ("values", "counts"):
            both = np.stack([after[name]] * 2)
            if f"double_{name}" in before:
                kept = entries >= 0
                both[:, kept] = before[f"double_{name}"].reshape(2, -1)[:, entries[kept]]
            after[f"double_{name}"] = both


def _carry_model(before: State, after: State, entries: IntArray, old: World, new: World) -> None:
    """Dyna-Q keeps believing in the old world, except in states that no longer exist."""
    pairs = _inverse(entries, before["values"].size)[before["model_pairs"]]
    next_states = _inverse(_same_states(old, new), len(old.states))[before["model_next"]]
    ends = before["model_ends"] != 0
    if old is new:
        next_states = before["model_next"]
    else:  # After an ending the next state is only a label.
        next_states[ends] = np.argmax(new.terminal)
    kept = (pairs >= 0) & (next_states >= 0)
    after.update(model_pairs=pairs[kept], model_next=next_states[kept])
    after.update({name: before[name][kept] for name in ("model_rewards", "model_ends")})


def _carry_window(before: State, after: State, new: Run) -> None:
    pending = len(before["rewards"])
    first = max(0, pending - (new.window.n - 1))
    last = None if new.method.draws_ahead else pending
    after.update(states=before["states"][first:], rewards=before["rewards"][first:])
    after.update({name: before[name][first:last] for name in ("actions", "b", "explored")})
