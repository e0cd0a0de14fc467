"""A policy that says what to do in each state."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tdsim.errors import InputError, quoted
from tdsim.model.world import FloatArray, IntArray, World
from tdsim.settings.data import Data
from tdsim.settings.tables import places, sources
from tdsim.settings.tables.arrows import read_arrows
from tdsim.settings.tables.stored import stored
from tdsim.settings.tables.wide import STATE_HEADINGS
from tdsim.sheets import cells
from tdsim.sheets.reading import Wanted
from tdsim.sheets.sheet import Sheet

ROUNDING = 0.011  # 0.33 three times is near enough to 1
ANY = ("", "*", "random")  # as an action: each is as likely as the others

_COLUMNS = {
    "state": STATE_HEADINGS,
    "action": ("a", "actions", "move"),
    "probability": ("p", "prob", "probabilities", "pi", "π", "π(a|s)", "chance", "weight"),
    "greedy": ("policy", "best", "best action", "best actions"),
    "value": (),
}
_KIND = sources.TableKind(Wanted(_COLUMNS, ("state",), others=True), "probability", ("policy",))


def read_policy_table(label: str, source: object, world: World) -> Data:
    with sources.named(source, label):
        form = sources.load(source, world, _KIND)
        if isinstance(form, sources.Lines):
            weights = read_arrows(form.lines, world)
        elif isinstance(form, Sheet):
            weights = _from_sheet(form, world)
        else:
            weights = _from_array(places.by_state(form, world), world)
        return policy_table(sources.name_of(source), world, weights)


def policy_table(name: str, world: World, weights: FloatArray) -> Data:
    """`weights[state, action]` is a probability, or 1 for each tied action, or NaN if absent."""
    choosing = world.action_counts > 1
    weights = np.where(choosing[:, None], weights, 1.0)
    missing = (np.isnan(weights) | ~world.available).all(axis=1) & choosing
    if missing.any():
        others = f" or {missing.sum() - 1:,} more" * bool(missing.sum() > 1)
        raise InputError(
            f"It has no action for {places.first_entry(missing, world)}{others}. The state * "
            "stands for all that are not listed, and the action * chooses at random."
        )
    weights = np.where(world.available & ~np.isnan(weights), weights, 0.0)
    if (wrong := (weights < 0) | (weights > 1 + ROUNDING)).any():
        raise InputError(
            f"The probability of {places.first_entry(wrong, world)} is {weights[wrong][0]:g}. "
            "If these are values, they belong in init."
        )
    totals, ties = weights.sum(axis=1), np.isin(weights, (0, 1)).all(axis=1)
    if (wrong := choosing & ((totals == 0) | ~(ties | (abs(totals - 1) < ROUNDING)))).any():
        raise InputError(
            f"The probabilities in {places.first_entry(wrong, world)} add up to "
            f"{totals[wrong][0]:g}, not 1."
        )
    return stored(name, world, weights / np.where(totals > 0, totals, 1)[:, None])


def _from_array(array: NDArray[Any], world: World) -> FloatArray:
    """A probability for each action, or each state's one action by name or by position."""
    if array.ndim == 2:
        if array.dtype == bool:  # the best actions, of which a trap has none
            array = array | ~array.any(axis=1, keepdims=True)
        return places.as_numbers(array)
    weights = np.zeros(world.action_ids.shape)
    choosing = np.flatnonzero(world.action_counts > 1)
    if array.dtype.kind in "UO":
        for state in choosing.tolist():
            weights[state, _listed(cells.text_of(array[state]), state, world)] = 1
        return weights
    positions = places.as_numbers(array)[choosing]
    right = (positions == positions.round()) & (positions >= 0)
    if not (right := right & (positions < world.action_counts[choosing])).all():
        state = choosing[right.argmin()]
        raise InputError(
            f"The action in {world.states[state]} is {positions[right.argmin()]:g}, but its "
            f"actions are numbered 0 to {world.action_counts[state] - 1}."
        )
    weights[choosing, positions.astype(int)] = 1
    return weights


def _listed(text: str, state: int, world: World) -> list[int]:
    """The actions in one cell: a name, several with spaces between, or arrows."""
    text, actions = cells.name(text), world.actions(world.states[state])
    if text in actions:
        return [actions.index(text)]
    if text.lower() in ANY:
        return list(range(len(actions)))
    among = [number for number, name in enumerate(actions) if f" {name} " in f" {text} "]
    if " ".join(actions[number] for number in among) == text:  # the names may have spaces
        return among
    words = list(text) if not any(map(str.isalnum, text.replace("v", ""))) else text.split()
    return [places.action_number(world, state, word) for word in words if word.strip()]


def _from_sheet(sheet: Sheet, world: World) -> FloatArray:
    sheet, states = places.rows_by_state(sheet, world)
    choosing = world.action_counts[states] > 1
    sheet, states = sheet.take(choosing), states[choosing]
    weights = np.full(world.action_ids.shape, np.nan)
    weights[states] = 0
    column, numbers = _column_and_numbers(sheet, states, world)
    numbered = ~np.isnan(numbers)
    actions = places.actions_of(sheet.take(numbered), states[numbered], world)
    places.refuse_repeats(sheet.take(numbered), states[numbered] * world.width + actions)
    weights[states[numbered], actions] = numbers[numbered]
    if "greedy" in sheet:  # a trap has no best action
        weights[(weights == 0).all(axis=1)] = 1

    mixed = ~numbered & np.isin(states, states[numbered])
    sheet.refuse(mixed, lambda _: "The probability is empty, though this state has others.")
    sheet, states = sheet.take(~numbered), states[~numbered]
    firsts, groups = places.alike(sheet, column, states, world)
    listed = np.zeros((len(firsts), world.width))
    for group in np.argsort(firsts).tolist():
        row = firsts[group]
        try:
            listed[group, _listed(sheet.text(column, row), states[row], world)] = 1
        except InputError as error:
            raise sheet.error(row, str(error)) from None
    weights[states] = 0
    np.maximum.at(weights, states, listed[groups])
    return weights


def _column_and_numbers(sheet: Sheet, states: IntArray, world: World) -> tuple[str, FloatArray]:
    """The column that names actions, and each row's weight: NaN where it has none."""
    nothing = np.full(len(sheet), np.nan)
    if sheet.blank("action").all() and "greedy" in sheet:
        return "greedy", nothing
    if "action" not in sheet:
        raise InputError("There is no column action. A policy needs state and action.")
    if "probability" in sheet:
        return "action", sheet.numbers("probability")
    if "greedy" in sheet:
        return "action", sheet.flags("greedy").astype(float)
    every_action = len(sheet) and (np.bincount(states)[states] == world.action_counts[states]).all()
    if every_action and (others := sorted(sheet.columns.keys() - {"state", "action"})):
        raise InputError(
            f"It lists every action, with {quoted(others[0])}. If that is the chance of each, "
            "head it probability. A table of values belongs in init."
        )
    return "action", nothing
