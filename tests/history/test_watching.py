"""The history of an estimate, and a world whose walls move, through rewinding."""

import pytest

import tdsim
from tests.history.support import finish, start, state_bytes


def test_an_estimates_history_is_the_same_however_the_run_got_there():
    straight, values = tdsim.Simulation("random-walk"), [0.5]
    for _ in straight.trace(steps=1500):
        values.append(straight.values["C"])
    (timeline,) = start("random-walk").timelines
    finish(timeline.go_to(900))
    finish(timeline.watch([("C", None)]))
    for steps in (1500, 300):
        finish(timeline.go_to(steps))
        history = timeline.history()
        assert history.steps[[0, -1]].tolist() == [0, steps]
        assert history.values[:, 0].tolist() == [values[k] for k in history.steps]


@pytest.mark.parametrize("world", ["blocking-maze", "shortcut-maze"])
def test_rewinding_past_the_moment_when_walls_move(world):
    session, straight = start(world, algo="q-learning"), tdsim.Simulation(world, algo="q-learning")
    simulation = session.timelines[0].simulation
    moment = simulation.world.later.step
    finish(session.go_to(step=moment + 400))
    assert simulation.world_now is simulation.world.later.world
    finish(session.go_to(step=moment - 1))
    assert simulation.world_now is simulation.world
    finish(session.go_to(step=moment + 200))
    straight.run(steps=moment + 200)
    assert state_bytes(simulation) == state_bytes(straight)
