"""A long trace is written by machine code, and must say what single steps say."""

import json

import pytest

import tdsim
from tdsim.runner import Runner
from tdsim.runtime import tape
from tests.engine.mdps import TANGLE
from tests.engine.support import VARIANTS, busy_settings, variant_id


def taped(runner, **limits):
    return [line for some in runner.trace_lines(**limits) for line in some]


def stepped(world, steps, **settings):
    return [step.as_dict() for step in tdsim.Simulation(world, **settings).trace(steps=steps)]


@pytest.mark.parametrize("variant", VARIANTS, ids=variant_id)
def test_the_tape_gives_the_same_text_as_stepping(variant, monkeypatch):
    monkeypatch.setattr(tape, "ROWS", 7)
    settings = busy_settings(variant)
    lines = taped(Runner(TANGLE.world, compiled=False, **settings), steps=80)
    assert json.dumps(lines) == json.dumps(stepped(TANGLE.world, 80, **settings))


@pytest.mark.parametrize("algo", ["sarsa", "double-q", "mc-control", "sarsa-lambda", "dyna-q"])
def test_the_compiled_tape_does_too(algo):
    settings = {"algo": algo, "max_steps": 40}
    lines = taped(Runner("cliff", compiled=True, **settings), steps=1500)
    assert json.dumps(lines) == json.dumps(stepped("cliff", 1500, **settings))


def test_it_stops_at_the_end_of_the_last_episode():
    lines = taped(Runner("random-walk", compiled=False), episodes=3)
    assert [line["episode"] for line in lines if line["terminated"]] == [1, 2, 3]
    assert lines[-1]["terminated"]


def test_the_steps_before_a_divergence_are_given():
    settings = {"algo": "td-lambda", "alpha": 1, "lam": 1, "init": 1, "size": 19}
    simulation, lines = tdsim.Simulation("random-walk", **settings), []
    with pytest.raises(tdsim.DivergedError):
        simulation.run(steps=10**6)
    with pytest.raises(tdsim.DivergedError):
        for some in Runner("random-walk", **settings).trace_lines():
            lines += some
    assert len(lines) == simulation.steps > 0
