"""Processes with named states: from a list of transitions to outcome tables."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tdsim.model.world import OutcomeTable, World


class Transition(NamedTuple):
    state: str
    action: str
    to: str
    reward: float = 0.0
    probability: float = 1.0
    reward_sd: float = 0.0
    ends: bool = False


def process_world(
    states: Sequence[str],
    start: Mapping[str, float],
    transitions: Iterable[Transition],
    **about: Any,
) -> World:
    """States that no transition leaves are terminal. `about` is passed on to `World`."""
    transitions = list(transitions)
    number = {name: index for index, name in enumerate(states)}
    action_id: dict[str, int] = {}
    offered: list[dict[str, int]] = [{} for _ in states]
    for transition in transitions:
        action_id.setdefault(transition.action, len(action_id))
        actions = offered[number[transition.state]]
        actions.setdefault(transition.action, len(actions))

    width = max(map(len, offered))
    action_ids = np.full((len(states), width), -1)
    for state, actions in enumerate(offered):
        action_ids[state, : len(actions)] = [action_id[name] for name in actions]
    table = OutcomeTable(
        np.array(
            [number[t.state] * width + offered[number[t.state]][t.action] for t in transitions]
        ),
        np.array([number[t.to] for t in transitions]),
        np.array([t.reward for t in transitions], dtype=float),
        np.array([t.reward_sd for t in transitions], dtype=float),
        np.array([t.ends for t in transitions]),
        np.array([t.probability for t in transitions], dtype=float),
    )
    return World(
        states=tuple(states),
        action_names=tuple(action_id),
        action_ids=action_ids,
        start=np.array([start.get(name, 0.0) for name in states], dtype=float),
        table=table,
        **about,
    )
