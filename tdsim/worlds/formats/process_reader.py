"""From the states and transitions listed in a file to a world."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from tdsim import parsing
from tdsim.errors import InputError, quoted, unknown
from tdsim.model.layouts import LineLayout
from tdsim.model.world import World
from tdsim.worlds import checks
from tdsim.worlds.defaults import check_defaults, read_defaults
from tdsim.worlds.limits import MAX_ACTIONS, MAX_REWARD, MAX_STATES
from tdsim.worlds.process import Transition, process_world
from tdsim.worlds.tabular import check_size

PROCESS_KEYS = (
    *("name", "description", "states", "start", "transitions"),
    *("terminal", "layout", "gamma", "defaults"),
)
_OTHER_WORDS = {"from": "state", "next": "to", "next_state": "to", "p": "probability"}
_TRANSITION_KEYS = (*Transition._fields, *_OTHER_WORDS)


def read_process(keys: Mapping[str, Any], name: str, title: str) -> World:
    """`keys` are from PROCESS_KEYS. `title` is for a file that gives none."""
    for required in ("states", "start", "transitions"):
        if required not in keys:
            raise InputError(
                f"{required} is missing. A world needs a map, or else states, start and "
                "transitions, above any [table]."
            )
    states = dict.fromkeys(checks.names("states", keys["states"], MAX_STATES))
    transitions = []
    for number, entry in enumerate(checks.sequence("transitions", keys["transitions"]), 1):
        with checks.at(f"transition {number}"):
            transitions.append(_transition(entry, states))
    transitions = _normalised(transitions)
    _check_size(states, transitions)

    live = {transition.state for transition in transitions}
    if "terminal" in keys:
        with checks.at("terminal"):
            _check_terminal(keys["terminal"], states, live)
    with checks.at("start"):
        start = _start(keys["start"], states, live)
    layout = parsing.choice("layout", keys.get("layout", "graph"), ("graph", "line"))
    world = process_world(
        tuple(states),
        start,
        transitions,
        name=name,
        title=checks.prose("name", keys.get("name", "")) or title,
        description=checks.prose("description", keys.get("description", "")),
        defaults={"gamma": 1.0, **read_defaults(keys)},
        layout=LineLayout() if layout == "line" else None,
    )
    check_defaults(world)
    return world


def _state(value: object, states: Mapping[str, None]) -> str:
    if (name := checks.name("A state", value)) not in states:
        raise unknown("state", name, list(states)[:1000])
    return name


def _transition(entry: object, states: Mapping[str, None]) -> Transition:
    typed = checks.entries("A transition", entry, _TRANSITION_KEYS)
    given = {_OTHER_WORDS.get(key, key): value for key, value in typed.items()}
    if len(given) < len(typed):
        raise InputError("Two of its keys mean the same.")
    for required in ("state", "action", "to"):
        if required not in given:
            raise InputError(f"{required} is missing. A transition needs state, action and to.")
    return Transition(
        state=_state(given["state"], states),
        action=checks.name("action", given["action"]),
        to=_state(given["to"], states),
        reward=checks.reward("reward", given.get("reward", 0)),
        probability=checks.probability("probability", given.get("probability", 1)),
        reward_sd=parsing.number("reward_sd", given.get("reward_sd", 0), 0, MAX_REWARD),
        ends=checks.flag("ends", given.get("ends", False)),
    )


def _normalised(transitions: Sequence[Transition]) -> list[Transition]:
    """Each action's probabilities must add up to 1. What rounding left over is shared out."""
    rows = defaultdict(list)
    for row, transition in enumerate(transitions):
        rows[transition.state, transition.action].append(row)
    totals = {}
    for (state, action), own in rows.items():
        with checks.at(f"transition {own[0] + 1}"):
            totals[state, action] = checks.total_of_one(
                f"The probabilities of action {quoted(action)} in state {quoted(state)}",
                (transitions[row].probability for row in own),
            )
    return [t._replace(probability=t.probability / totals[t.state, t.action]) for t in transitions]


def _check_size(states: Mapping[str, None], transitions: Sequence[Transition]) -> None:
    if not transitions:
        raise InputError("transitions is empty.")
    offered = defaultdict(set)
    for transition in transitions:
        offered[transition.state].add(transition.action)
    if (actions := len(set().union(*offered.values()))) > MAX_ACTIONS:
        raise InputError(f"There are {actions:,} actions; the limit is {MAX_ACTIONS:,}.")
    check_size(len(states), max(map(len, offered.values())))


def _check_terminal(value: object, states: Mapping[str, None], live: set[str]) -> None:
    """The list is optional. It catches a state whose transitions were forgotten."""
    listed = {_state(name, states) for name in checks.sequence("It", value)}
    for state in states:
        if state in listed and state in live:
            raise InputError(f"{quoted(state)} is listed, but a transition leaves it.")
        if state not in listed and state not in live:
            raise InputError(f"{quoted(state)} is not listed, but no transition leaves it.")


def _start(value: object, states: Mapping[str, None], live: set[str]) -> dict[str, float]:
    """One state, a list to choose from evenly, or a table of probabilities."""
    if isinstance(value, Mapping):
        chances = [checks.probability(f"The chance of {quoted(k)}", p) for k, p in value.items()]
        total, listed = checks.total_of_one("The probabilities", chances), list(value)
    else:
        listed = value if isinstance(value, list) else [value]
        chances, total = [1.0] * len(listed), len(listed)
    if not listed:
        raise InputError("It names no state.")
    names = [_state(name, states) for name in checks.names("start", listed, MAX_STATES)]
    for name, chance in zip(names, chances, strict=True):
        if chance and name not in live:
            raise InputError(f"{quoted(name)} is terminal: no transition leaves it.")
    return {name: chance / total for name, chance in zip(names, chances, strict=True)}
