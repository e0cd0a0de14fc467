"""The settings that a world brings with it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tdsim import parsing
from tdsim.errors import InputError, quoted
from tdsim.options import MAX_STEPS
from tdsim.settings import canonical_name, resolve
from tdsim.world import World
from tdsim.worlds import checks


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


def check_defaults(world: World) -> None:
    """Hold a world's defaults to the rules of the command line."""
    choices = dict(world.defaults)
    # A time limit belongs to the world, so it may stand beside a method that takes no steps.
    parsing.whole_number("max_steps", choices.pop("max_steps", 1), 1, MAX_STEPS)
    resolve(world, choices)


def check_default_values(world: World) -> None:
    """The weaker check for a world made in code, whose defaults may serve several methods."""
    resolve(world, {})
