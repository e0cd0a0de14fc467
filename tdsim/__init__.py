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

from tdsim.errors import DivergedError, InputError, NoExactValuesError, TdsimError, WrongUpdate
from tdsim.exact.solution import Solution
from tdsim.kernel.part import PerEntry
from tdsim.methods.catalogue import METHODS
from tdsim.methods.explanation import Explanation
from tdsim.methods.method import Method
from tdsim.model.world import World
from tdsim.monitoring import monitor
from tdsim.records import Episode, Episodes, Step, Term, Update
from tdsim.settings.setting import Setting
from tdsim.simulation import Simulation, load
from tdsim.solving import solve
from tdsim.worlds.loading import load_world, to_gymnasium, world_names

__version__ = "0.2.0"

if TYPE_CHECKING:
    from tdsim.experiments.curves import Curves
    from tdsim.experiments.study import experiment, sweep
    from tdsim.worlds.formats.arrays import world_from_arrays
    from tdsim.worlds.formats.files import world_from_map
else:
    _LATER = {
        "Curves": "experiments.curves",
        "experiment": "experiments.study",
        "sweep": "experiments.study",
        "world_from_arrays": "worlds.formats.arrays",
        "world_from_map": "worlds.formats.files",
    }

    def __getattr__(name):
        """These are imported on first use, which keeps the simulator's start quick."""
        if name not in _LATER:
            raise AttributeError(f"module 'tdsim' has no attribute {name!r}")
        return getattr(importlib.import_module(f"tdsim.{_LATER[name]}"), name)

    def __dir__():
        return [*__all__, "__version__"]


__all__ = [
    "METHODS",
    "Curves",
    "DivergedError",
    "Episode",
    "Episodes",
    "Explanation",
    "InputError",
    "Method",
    "NoExactValuesError",
    "PerEntry",
    "Setting",
    "Simulation",
    "Solution",
    "Step",
    "TdsimError",
    "Term",
    "Update",
    "World",
    "WrongUpdate",
    "experiment",
    "load",
    "load_world",
    "monitor",
    "solve",
    "sweep",
    "to_gymnasium",
    "world_from_arrays",
    "world_from_map",
    "world_names",
]
