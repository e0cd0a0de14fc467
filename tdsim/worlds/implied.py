"""The process that given steps imply: each outcome is as likely as it was frequent."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PureWindowsPath
from typing import Any, NamedTuple

import numpy as np

from tdsim.errors import quoted
from tdsim.given import steps as form
from tdsim.given.naming import spelled_alike
from tdsim.given.settings import OBSERVED, as_steps
from tdsim.given.steps import Numbers, Steps
from tdsim.kernel.part import NONE
from tdsim.model.world import BoolArray, FloatArray, IntArray, OutcomeTable, World
from tdsim.runtime.settings import with_paths
from tdsim.worlds import checks
from tdsim.worlds.limits import MAX_ACTIONS, MAX_PAIRS, MAX_STATES
from tdsim.worlds.tabular import check_size

END, ONLY_ACTION = "end", "go"  # for steps that name none
FEW_REWARDS = 6  # of one transition; more are summed up by their mean and standard deviation
SHORTEST_LIMIT = 5  # steps; shorter episodes are often equally long by chance
DEFAULTS = {"algo": "td", "gamma": 1.0, "behavior": OBSERVED}
_STRAY_BRACKET = re.compile(r"[(\[][^)\]]*|[^(\[]*[)\]]")


class _Seen(NamedTuple):
    """The steps, with the states numbered as the world will number them."""

    names: tuple[str, ...]
    states: Numbers
    next_states: Numbers
    ends: BoolArray
    starts: BoolArray


def world_for_settings(settings: Mapping[str, Any]) -> tuple[World, dict[str, Any]]:
    """The world of the setting `experience`, and the settings with the steps read."""
    steps = as_steps(with_paths({"experience": settings["experience"]})["experience"])
    # A policy such as left=0.3,right=0.7 must keep its chances where only one action was seen.
    policies = (settings.get(name) for name in ("behavior", "behaviour", "target"))
    items = (item for each in policies if isinstance(each, str) for item in each.split(","))
    weighted = {item.rpartition("=")[0].strip().casefold() for item in items}
    everywhere = [name for name in spelled_alike(steps).action_names if name.casefold() in weighted]
    return implied_world(steps, everywhere), {**settings, "experience": steps}


def implied_world(steps: Steps, everywhere: Sequence[str] = ()) -> World:
    """A state offers the actions that were taken in it, and those in `everywhere`."""
    steps = spelled_alike(steps)
    with checks.at(steps):
        checks.names("states", steps.state_names, MAX_STATES)
        named = checks.names("actions", steps.action_names, MAX_ACTIONS)
        if len(steps.state_names) * len(named) > 10 * MAX_PAIRS:
            check_size(len(steps.state_names), len(named))
    _refuse_stray_brackets(steps)
    if named:
        steps.refuse(steps.column("action") == NONE, lambda _: "action is empty.")
    action_names = tuple(dict.fromkeys([*everywhere, *named])) if named else (ONLY_ACTION,)
    if all(map(str.isdecimal, action_names)):
        action_names = tuple(sorted(action_names, key=int))
    ids = np.array([*map(action_names.index, named), 0], np.int16)
    seen, actions = _seen(steps), ids[steps.column("action")]

    taken = np.zeros((len(seen.names), len(action_names)), bool)
    taken[seen.states, actions] = True
    offered, next_actions = taken.copy(), steps.column("next_action")
    drawn = ~seen.ends & (next_actions != NONE)
    offered[seen.next_states[drawn], ids[next_actions[drawn]]] = True
    entered = np.bincount(seen.next_states[~seen.ends], minlength=len(taken)) > 0
    offered[entered & ~offered.any(axis=1)] = True  # its episode stopped there
    wanted = np.isin(action_names, everywhere)
    # Not in a state with actions of quite another kind, such as a lone exit.
    related = wanted | offered[offered[:, wanted].any(axis=1)].any(axis=0)
    chooses = np.asarray(offered[:, related].any(axis=1))
    chooses[seen.states[steps.column("b") < 1]] = True
    offered[np.ix_(chooses, wanted)] = True

    counts = offered.sum(axis=1)
    with checks.at(steps):
        check_size(len(offered), counts.max())
    action_ids = np.argsort(~offered, axis=1, kind="stable")[:, : counts.max()]
    action_ids[np.arange(counts.max()) >= counts[:, None]] = NONE
    positions = np.cumsum(offered, axis=1, dtype=np.int16) - 1
    tried = _outcomes(seen, positions[seen.states, actions], steps.column("reward"), counts.max())
    state, action = np.nonzero(offered & ~taken)
    # An untried action must not beat a tried one, so it stays in place for the lowest reward.
    unseen = ~np.asarray(taken.any(axis=1))[state]
    reward = np.where(unseen, 0.0, min(0.0, steps.column("reward").min()))
    pair = state * counts.max() + positions[state, action]
    untried: tuple[Any, ...] = (pair, state, reward, 0.0, unseen, 1.0)
    table = OutcomeTable._make(
        np.concatenate([column, np.broadcast_to(more, state.shape)])
        for column, more in zip(tried, untried, strict=True)
    )
    start = np.bincount(seen.states[seen.starts], minlength=len(taken)) / seen.starts.sum()
    names = seen.names
    notes = (*_notes(steps, names, action_names, taken, offered), *_time_limit(steps, seen))
    del seen, actions, tried  # a world takes several times its own size to make
    name = checks.printable(PureWindowsPath(steps).name)[:80]
    return World(
        name, name, names, action_names, action_ids, start, table, DEFAULTS,
        description="The process that the given steps imply.",
        notes=notes,
    )  # fmt: skip


def _refuse_stray_brackets(steps: Steps) -> None:
    """In (A, right, 0, B), the states would be taken to be "(A" and "B)"."""
    names = steps.state_names
    stray = np.array([*(bool(_STRAY_BRACKET.fullmatch(name)) for name in names), False])
    here, there = steps.column("state"), steps.column("next_state")
    steps.refuse(
        stray[here] | stray[there],
        lambda step: (
            f"The state {quoted(names[here[step] if stray[here[step]] else there[step]])} has a "
            "stray bracket. Write the steps without brackets around them, and put a name that has "
            "commas in quotation marks."
        ),
    )


def _seen(steps: Steps) -> _Seen:
    names, states, there = steps.state_names, steps.column("state"), steps.column("next_state")
    said, truncated = steps.column("ending"), steps.column("truncated")
    left = np.bincount(states, minlength=len(names) + 1) > 0  # the last stands for NONE
    ends = (said == form.TERMINATED) | (said == form.DONE)
    ends |= (said == form.UNSAID) & (there == NONE)
    ends |= (said == form.UNSAID) & ~left[there] & ~truncated
    if (there == NONE).any():
        spare = next(name for k in range(MAX_STATES) if (name := END + "′" * k) not in names)
        plain = END in names and not left[names.index(END)]
        names = names if plain else (*names, spare)
        there = np.where(there == NONE, names.index(END if plain else spare), there)
    numbered = all(name.isdecimal() for name, is_left in zip(names, left, strict=False) if is_left)

    def rank(code: int) -> tuple[bool, int]:
        """By number where states have numbers. Otherwise as first seen, and terminal ones last."""
        if numbered and names[code].isdecimal():
            return False, int(names[code])
        return not left[code], code

    order = sorted(range(len(names)), key=rank)
    number = np.argsort(order).astype(np.int32)
    starts = np.append(True, (ends | truncated | steps.column("last"))[:-1])
    return _Seen(tuple(names[code] for code in order), number[states], number[there], ends, starts)


def _outcomes(seen: _Seen, actions: Numbers, rewards: FloatArray, width: int) -> OutcomeTable:
    size = len(seen.names)
    keys = ((seen.states.astype(np.int64) * width + actions) * size + seen.next_states) * 2
    keys += seen.ends
    order = np.lexsort((rewards, keys))
    keys, rewards = keys[order], rewards[order]
    del order
    new_key = np.append(True, keys[1:] != keys[:-1])
    new_reward = new_key | np.append(True, rewards[1:] != rewards[:-1])
    group = np.cumsum(new_key, dtype=np.int32) - 1
    few = np.bincount(group[new_reward]) <= FEW_REWARDS
    firsts = np.flatnonzero(new_key | new_reward & few[group])
    counts: IntArray = np.diff(firsts, append=len(keys))
    mean = np.where(few[group[firsts]], rewards[firsts], np.add.reduceat(rewards, firsts) / counts)
    spread = np.sqrt(np.add.reduceat((rewards - np.repeat(mean, counts)) ** 2, firsts) / counts)
    keys = keys[firsts]
    del rewards, firsts, group
    pairs, next_states = np.divmod(keys // 2, size)
    probability = counts / np.bincount(pairs, counts)[pairs]
    return OutcomeTable(pairs, next_states, mean, spread, keys % 2 == 1, probability)


def _notes(
    steps: Steps,
    states: Sequence[str],
    actions: Sequence[str],
    taken: BoolArray,
    offered: BoolArray,
) -> Iterator[str]:
    left = np.asarray(taken.any(axis=1))
    if (unseen := offered.any(axis=1) & ~left).any():
        yield f"No step leaves {states[int(unseen.argmax())]}, so in the model it is worth 0."
    if (untried := offered & ~taken & left[:, None]).any():
        state, action = np.argwhere(untried)[0]
        yield f"No step takes {actions[action]} in {states[state]}, so in the model it stays put."
    has_choice = offered.sum(axis=1).max() > 1 or (steps.column("b") < 1).any()
    if has_choice and (missing := ~offered & offered.any(axis=1, keepdims=True)).any():
        state, action = np.argwhere(missing)[0]
        yield (
            f"A state offers only the actions that the steps take in it, so {states[state]} has "
            f"no {actions[action]}. If it should have, name a world as well."
        )


def _time_limit(steps: Steps, seen: _Seen) -> Iterator[str]:
    """A program's `done` is often `terminated or truncated`, and only a world could tell."""
    firsts = np.flatnonzero(seen.starts)
    lengths = np.diff(firsts, append=steps.size)
    lasts = (firsts + lengths - 1)[lengths == lengths.max()]
    said_done = steps.column("ending")[lasts] == form.DONE
    doubtful = said_done & np.isin(seen.next_states[lasts], seen.states)
    if lengths.max() >= SHORTEST_LIMIT and doubtful.sum() > 1:
        yield (
            f"done is read as terminated, but {len(lasts):,} episodes stop after exactly "
            f"{lengths.max():,} steps. If that is a time limit, add a column truncated, or name "
            "the world."
        )
