"""What holds for every method on every built-in world."""

import json
from functools import cache

import numpy as np
import pytest

import tdsim
from tdsim.settings.schedules import read_schedule

load_world = cache(tdsim.load_world)


@pytest.mark.parametrize("algo", tdsim.METHODS)
@pytest.mark.parametrize("name", tdsim.world_names())
def test_every_method_runs_on_every_world_with_its_defaults(name, algo):
    simulation = tdsim.Simulation(load_world(name), algo=algo, compiled=False)
    simulation.run(steps=150)
    for step in simulation.trace(steps=3):
        assert step.state in str(step)
        assert json.loads(json.dumps(step.as_dict(), allow_nan=False))["state"] == step.state
    assert simulation.steps == 153
    assert np.isfinite(simulation.v).all()
    assert not simulation.v[simulation.world.terminal].any()


@pytest.mark.parametrize("algo", tdsim.METHODS)
def test_the_reported_settings_give_the_same_settings_back(algo):
    settings = tdsim.Simulation("windy", algo=algo).settings
    reported = json.loads(json.dumps(settings.as_dict()))
    reported.pop("epsilon", None)  # it is part of the behaviour too
    assert tdsim.Simulation("windy", **reported).settings == settings


@pytest.mark.parametrize(
    ("alpha", "sum_is_infinite", "squares_are_finite"),
    [
        ("0.1", True, False),
        ("1/n", True, True),
        ("1/n^0.7", True, True),
        ("1/n^0.5", True, False),
        ("1/n^2", False, True),
        ("exp(-n)", False, True),
        ("1/log(n)", True, False),
    ],
)
def test_robbins_monro_conditions(alpha, sum_is_infinite, squares_are_finite):
    conditions = read_schedule("alpha", alpha).robbins_monro
    assert conditions == (sum_is_infinite, squares_are_finite)
