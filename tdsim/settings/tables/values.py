"""Initial values for each state, or for each state and action."""

import numpy as np

from tdsim.errors import InputError
from tdsim.model.world import FloatArray, World
from tdsim.settings.data import Data
from tdsim.settings.tables import places, sources
from tdsim.settings.tables.stored import LARGEST_ENTRY, stored
from tdsim.settings.tables.wide import STATE_HEADINGS
from tdsim.sheets.reading import Wanted
from tdsim.sheets.sheet import Sheet

_COLUMNS = {
    "state": STATE_HEADINGS,
    "action": ("a",),
    "value": ("q", "v", "values", "q value", "q(s,a)", "v(s)", "estimate"),
}
_KIND = sources.TableKind(Wanted(_COLUMNS, ("state", "value")), "value", ("q", "values"))


def read_values(label: str, source: object, world: World) -> Data:
    with sources.named(source, label):
        form = sources.load(source, world, _KIND)
        if isinstance(form, sources.Lines):
            raise InputError(
                "This is not a table of values. Give the columns state,action,value, or a row of "
                "numbers for each state."
            )
        if isinstance(form, Sheet):
            values = _from_sheet(form, world)
        else:
            values = places.as_numbers(places.by_state(form, world))
        return stored(sources.name_of(source), world, _checked(values, world))


def _from_sheet(sheet: Sheet, world: World) -> FloatArray:
    """A row with no action is for the whole state. What has no row is 0."""
    sheet, states = places.rows_by_state(sheet, world)
    numbers, whole = sheet.numbers("value"), sheet.blank("action")
    actions = np.full(len(states), -1)
    actions[~whole] = places.actions_of(sheet.take(~whole), states[~whole], world)
    places.refuse_repeats(sheet, states * (world.width + 1) + actions)
    values = np.zeros(len(world.states))
    values[states[whole]] = numbers[whole]
    if whole.all():
        return values
    q = np.repeat(values[:, None], world.width, axis=1)
    q[states[~whole], actions[~whole]] = numbers[~whole]
    return q


def _checked(values: FloatArray, world: World) -> FloatArray:
    """The exact values are NaN in a trap, so that is no fault. At the start it must be one."""
    used = world.available if values.ndim == 2 else ~world.terminal
    if (huge := used & (abs(values) > LARGEST_ENTRY)).any():
        raise InputError(
            f"The value of {places.first_entry(huge, world)} is {values[huge][0]:g}, and the "
            f"limit is ±{LARGEST_ENTRY:g}."
        )
    has_value = (used & ~np.isnan(values)).reshape(len(values), -1).any(axis=1)
    if (lacking := (world.start > 0) & ~world.terminal & ~has_value).any():
        raise InputError(f"The value of the start, {places.first_entry(lacking, world)}, is NaN.")
    return np.where(np.isnan(values), 0.0, values)
