"""Carries what has been learned over to another method, other settings or an edited world."""

import numpy as np

from tdsim.kernel.experience import Sweep
from tdsim.kernel.run import Run
from tdsim.methods.memory import Renumbering, State, saved_fields
from tdsim.model.world import IntArray, World
from tdsim.runtime.assembly import method_of
from tdsim.runtime.batch import saved_batch
from tdsim.runtime.state import SCORE_FIELDS, core_state, restore_core


def hand_over(old: Run, old_world: World, new: Run, new_world: World) -> None:
    """Give `new`, a run at step 0, as much of `old` as makes sense for it.

    From V to Q every action starts at V(s); from Q to V a state starts at max Q. Updates that were
    still waiting are kept if the new return is long enough and the world is the same.
    """
    before, after = core_state(old), core_state(new)
    states, same_world = _same_states(old_world, new_world), old_world is new_world
    entries = _same_entries(old, old_world, new, new_world, states)
    kept = entries >= 0

    values, counts = before["values"], before["counts"]
    if old.agent.learns_q and not new.agent.learns_q:
        values = np.where(old_world.available, values, -np.inf).max(axis=1)
        counts = counts.sum(axis=1)
    after["values"][kept] = values.ravel()[entries[kept]]
    after["counts"][kept] = counts.ravel()[entries[kept]]
    after["visits"][states >= 0] = before["visits"][states[states >= 0]]
    after["steps"], after["episodes"] = before["steps"], before["episodes"]
    after |= {name: before[name] for name in saved_fields(new.experience) if name in before}

    if isinstance(old.experience, Sweep) or isinstance(new.experience, Sweep):
        if same_world and type(old.method) is type(new.method):
            after.update(t=before["t"], states=before["states"])
    elif (here := np.flatnonzero(states == before["states"][-1])).size:
        after.update({name: before[name] for name in ("t", *SCORE_FIELDS)}, states=here)
        if same_world:
            _carry_window(before, after, new)
    restore_core(new, after | saved_batch(old))

    if old.agent.learns_q != new.agent.learns_q:
        entries = np.full_like(entries, -1)
    new_entries = _inverse(entries, before["values"].size)
    new_states = _inverse(states, len(old_world.states))
    change = Renumbering(new.agent, new_world, same_world, entries.ravel(), new_entries, new_states)
    method_of(new).carry(old.method, change)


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
    if not new.agent.learns_q:
        return states[:, None]
    known = new_world.available & (states >= 0)[:, None]
    if not old.agent.learns_q:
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


def _carry_window(before: State, after: State, new: Run) -> None:
    waiting = len(before["rewards"])
    first = max(0, waiting - (new.agent.window.n - 1))
    last = None if new.agent.draws_ahead else waiting
    after.update(states=before["states"][first:], rewards=before["rewards"][first:])
    after.update({name: before[name][first:last] for name in ("actions", "b", "explored")})
