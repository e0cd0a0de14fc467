"""Tabular temporal-difference learning, with every term of every update on show.

>>> import tdsim
>>> simulation = tdsim.Simulation("windy", algo="sarsa", seed=7)
>>> simulation.step().updates[0].new
-0.5
>>> tdsim.solve("windy").start_value
-15.0
"""

from tdsim.catalogue import METHODS
from tdsim.curves import Curves
from tdsim.errors import DivergedError, InputError, NoExactValuesError, TdsimError
from tdsim.exact.solution import Solution, solve
from tdsim.experiments import experiment, sweep
from tdsim.records import Episode, Episodes, Step, Term, Update
from tdsim.simulation import Simulation
from tdsim.world import World
from tdsim.worlds import load_world, world_names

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
    "world_names",
]
