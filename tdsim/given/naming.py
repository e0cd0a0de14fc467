"""Finds a world's states and actions from what a file calls them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np

from tdsim.errors import InputError
from tdsim.given.steps import Numbers, Steps, packed
from tdsim.kernel.part import NONE
from tdsim.model.layouts import GridLayout
from tdsim.model.world import World
from tdsim.sheets import cells

_CELL = re.compile(r"[(\[] *([0-9]+) *,? *([0-9]+) *[)\]]")
_DIRECTIONS = dict(zip("↑→↓←urdl", ("up", "right", "down", "left") * 2, strict=True))


def _plain(name: str) -> str:
    """What two spellings of one name have in common."""
    return unicodedata.normalize("NFKC", cells.name(name)).casefold().removesuffix(".")


def _in_any_case(names: Iterable[str]) -> dict[str, str]:
    return {_plain(name): name for name in names}


def spelled_alike(steps: Steps) -> Steps:
    """With the commoner of `Hall` and `hall` for both. Single letters keep their case."""
    arrays = dict(steps.arrays)
    for kind, names in (("state", steps.state_names), ("action", steps.action_names)):
        keys = [_plain(name) if len(name) > 1 else name for name in names]
        if len(numbers := {key: k for k, key in enumerate(dict.fromkeys(keys))}) == len(names):
            continue
        columns = [column for column in (kind, f"next_{kind}") if column in arrays]
        uses = sum(np.bincount(arrays[column] + 1, minlength=len(names) + 1) for column in columns)
        by_use = np.argsort(-np.asarray(uses)[1:], kind="stable")[::-1]
        spellings = {keys[code]: names[code] for code in by_use}
        arrays[f"{kind}_names"] = packed(map(spellings.__getitem__, numbers))
        codes = np.array([*map(numbers.__getitem__, keys), NONE], np.int32)
        arrays |= {column: codes[arrays[column]] for column in columns}
    unchanged = all(arrays[name] is array for name, array in steps.arrays.items())
    return steps if unchanged else Steps(steps[:], arrays)


def _spelled_as_in(world: World, names: Sequence[str]) -> list[str]:
    """A grid's cell may also be (3, 0), or row × columns + column, as Gymnasium counts."""
    spellings = _in_any_case(world.states) if set(names) - world.numbers.keys() else {}
    if isinstance(world.layout, GridLayout):
        rows, columns = world.layout.shape
        numbers = {name: int(name) for name in names if re.fullmatch("[0-9]{1,9}", name)}
        if len(world.states) <= max(numbers.values(), default=0) < rows * columns:
            spellings |= {name: f"r{k // columns}c{k % columns}" for name, k in numbers.items()}
        pairs = filter(None, map(_CELL.fullmatch, names))
        spellings |= {cell[0]: f"r{cell[1]}c{cell[2]}" for cell in pairs}
    return [n if n in world.numbers else spellings.get(_plain(n), n) for n in names]


def states_in(world: World, steps: Steps) -> tuple[Numbers, Numbers]:
    """Each step's state and next state. A terminal state with no name stays NONE."""
    numbers = np.full(len(steps.state_names) + 1, NONE, np.int32)
    problems: dict[int, str] = {}
    for code, name in enumerate(_spelled_as_in(world, steps.state_names)):
        numbers[code] = world.numbers.get(name, NONE)
        if numbers[code] == NONE and len(problems) < 20:  # each suggestion takes a moment
            try:
                numbers[code] = world.state_index(name)
            except InputError as error:
                problems[code] = str(error)
    here, there = steps.column("state"), steps.column("next_state")
    if problems:
        steps.refuse(
            np.isin(here, list(problems)) | np.isin(there, list(problems)),
            lambda step: problems.get(here[step]) or problems[there[step]],
        )
    return numbers[here], numbers[there]


def actions_in(world: World, steps: Steps, states: Numbers, codes: Numbers) -> Numbers:
    """Each action's position among those of its state. NONE stays NONE."""
    spellings = _DIRECTIONS | _in_any_case(world.action_names)
    ids = {name: number for number, name in enumerate(world.action_names)}
    names = [n if n in ids else spellings.get(_plain(n), n) for n in steps.action_names]
    wanted = np.array([*(ids.get(name, -2) for name in names), -2], np.int32)[codes]
    found = np.full(len(codes), NONE, np.int32)
    for action in range(world.width if names else 0):
        found[(world.action_ids[:, action].astype(np.int32)[states] == wanted)] = action
    # What is left is numbered, or else unknown. Each different pair is looked up once.
    left = np.flatnonzero((found == NONE) & (codes != NONE))
    pairs = states[left].astype(np.int64) * len(names) + codes[left]
    _, firsts, places = np.unique(pairs, return_index=True, return_inverse=True)
    numbers = np.zeros(len(firsts), np.int32)
    for index in np.argsort(firsts).tolist():
        step = left[firsts[index]]
        try:
            numbers[index] = world.action_index(world.states[states[step]], names[codes[step]])
        except InputError as error:
            raise steps.error(step, str(error)) from None
    found[left] = numbers[places]
    return found
