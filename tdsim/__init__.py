"""Tabular temporal-difference learning, with every term of every update on show.

>>> import tdsim
>>> simulation = tdsim.Simulation("windy", algo="sarsa", seed=7)
>>> simulation.step().updates[0].new
-0.5
>>> tdsim.solve("windy").start_value
-15.0
"""

import importlib
from typing import TYPE_CHECKING

from tdsim.catalogue import METHODS
from tdsim.curves import Curves
from tdsim.errors import DivergedError, InputError, NoExactValuesError, TdsimError
from tdsim.exact.solution import Solution, solve
from tdsim.experiments import experiment, sweep
from tdsim.records import Episode, Episodes, Step, Term, Update
from tdsim.simulation import Simulation
from tdsim.world import World
from tdsim.worlds import load_world, to_gymnasium, world_names

if TYPE_CHECKING:
    from tdsim.worlds.arrays import world_from_arrays
    from tdsim.worlds.files import world_from_map
else:
    _READERS = {"world_from_arrays": "tdsim.worlds.arrays", "world_from_map": "tdsim.worlds.files"}

    def __getattr__(name):
        """Most programs need no reader, so each is imported on first use."""
        if name not in _READERS:
            raise AttributeError(f"module 'tdsim' has no attribute {name!r}")
        return getattr(importlib.import_module(_READERS[name]), name)


__all__ = [
    "METHODS",
    "Curves",
    "DivergedError",
    "Episode",
    "Episodes",
    "InputError",
    "NoExactValuesError",
    "Simulation",
    "Solution",
    "Step",
    "TdsimError",
    "Term",
    "Update",
    "World",
    "experiment",
    "load_world",
    "solve",
    "sweep",
    "to_gymnasium",
    "world_from_arrays",
    "world_from_map",
    "world_names",
]
