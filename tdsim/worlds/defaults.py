"""The settings that a world brings with it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tdsim import parsing
from tdsim.errors import InputError, NoExactValuesError, quoted
from tdsim.model.world import World
from tdsim.runtime.settings import canonical_name, resolve
from tdsim.settings.common import MAX_STEPS
from tdsim.worlds import checks
from tdsim.worlds.grid_checks import RULE_KEYS


def plain_defaults(given: object) -> dict[str, Any]:
    """Settings under their Python names, with values that TOML and JSON can hold."""
    defaults: dict[str, Any] = {}
    for typed, value in checks.table("defaults", given).items():
        if (name := canonical_name(str(typed))) in defaults:
            raise InputError(f"{name} is given twice.")
        value = value.item() if isinstance(value, np.generic) else value
        if isinstance(value, list | tuple):
            value = tuple(checks.name(name, item) for item in value)
        elif isinstance(value, str):
            value = checks.text(name, value)
        elif not isinstance(value, int | float) or not abs(value) < 2**63:
            raise InputError(f"{name} must be text or a finite number, not {quoted(value)}.")
        defaults[name] = value
    return defaults


def read_defaults(keys: Mapping[str, Any]) -> dict[str, Any]:
    """A file's [defaults] together with its gamma, which may stand in either place."""
    with checks.at("[defaults]"):
        given = checks.table("defaults", keys.get("defaults", {}))
        if misplaced := [key for key in given if key in (*RULE_KEYS, "start", "states")]:
            raise InputError(f"{misplaced[0]} is not a setting. Move it above the first [table].")
        defaults = plain_defaults(given)
    places = [place["gamma"] for place in (keys, defaults) if "gamma" in place]
    gammas = {parsing.number("gamma", gamma, 0, 1) for gamma in places}
    if len(gammas) > 1:
        raise InputError("gamma has one value at the top and another in [defaults].")
    return defaults | {"gamma": gammas.pop()} if gammas else defaults


def check_defaults(world: World, *, all_used: bool = True) -> None:
    """Hold a world's defaults to the rules of the command line.

    Without `all_used`, they may include settings that the world's own method has no use for.
    """
    settings = dict(world.defaults)
    # A time limit belongs to the world, so it may stand beside a method that takes no steps.
    parsing.whole_number("max_steps", settings.pop("max_steps", 1), 1, MAX_STEPS)
    try:
        with checks.at("[defaults]"):
            resolve(world, settings if all_used else {})
    except NoExactValuesError as error:
        raise InputError(f"[defaults]: There is no optimal policy to follow. {error}") from None
