import numpy as np
import pytest

import tdsim
from tests.history.support import finish, start, state_bytes


@pytest.mark.parametrize("algo", tdsim.METHODS)
def test_a_change_to_the_same_settings_changes_nothing(algo):
    extra = {"n": 3} if "n" in tdsim.METHODS[algo].settings else {}
    changed, plain = (
        tdsim.Simulation("four-by-three", algo=algo, compiled=False, **extra) for _ in range(2)
    )
    changed.run(steps=103)
    changed.change(gamma=1)
    changed.run(steps=100)
    plain.run(steps=203)
    assert state_bytes(changed) == state_bytes(plain)


def test_a_new_step_size_applies_from_the_next_update():
    simulation = tdsim.Simulation("windy", algo="q-learning")
    simulation.step("right")
    simulation.change(alpha=0.25)
    assert simulation.step("right").updates[0].new == -0.25
    assert simulation.action_values("r3c0")["right"] == -0.5


def test_a_shorter_return_keeps_the_latest_waiting_steps():
    simulation = tdsim.Simulation("chain", n=5, alpha=1, init=7)
    simulation.run(steps=4)
    simulation.change(n=2)
    (update,) = simulation.step().updates
    assert (update.state, update.time, update.horizon, update.target) == ("4", 3, 5, 7)


def test_values_carry_over_between_v_and_q():
    simulation = tdsim.Simulation("grid", algo="td")
    simulation.set_value("r0c1", -3)
    simulation.change(algo="double-q")
    assert simulation.action_values("r0c1") == dict.fromkeys(("up", "right", "down", "left"), -3)
    simulation.set_value("r0c1", 2, "down")
    simulation.change(algo="value-iteration")
    assert simulation.values["r0c1"] == 2


def test_an_edited_world_keeps_values_by_name_and_moves_a_walled_in_agent():
    simulation = tdsim.Simulation(tdsim.world_from_map("S..G\n...."), algo="dyna-q")
    simulation.step("right")
    simulation.set_value("r1c2", -4, "up")
    simulation.change(tdsim.world_from_map("S#.G\n...."))
    assert simulation.action_values("r1c2")["up"] == -4
    assert (simulation.state, simulation.steps) == ("r0c0", 1)
    simulation.run(episodes=60)
    assert simulation.values["r0c0"] == pytest.approx(-5, abs=0.01)


def test_the_seed_cannot_change_mid_run_but_a_session_starts_again():
    with pytest.raises(tdsim.InputError, match="seed cannot change"):
        tdsim.Simulation("windy").change(seed=3)
    session = start(versus="q-learning")
    finish(session.step(5))
    assert session.change(0, {"seed": 3})
    assert [(each.steps, each.settings.seed) for each in session.learners()] == [(0, 3), (0, 3)]


def test_two_learners_under_a_fixed_behaviour_see_one_trajectory():
    session = start("four-by-three", "double-q", algo="sarsa", n=3, behavior="random")
    finish(session.step(500))
    first, second = session.learners()
    assert [f.moment for f in first.recent] == [f.moment for f in second.recent]
    assert not np.array_equal(first.tables.entries, second.tables.entries)


def test_the_rival_inherits_what_it_uses_and_refuses_what_it_does_not():
    first, second = start(
        "cliff", "q-learning epsilon=0.2", algo="sarsa", n=4, alpha=0.3
    ).learners()
    assert (first.settings.n, second.settings.n, second.settings.alpha.limit) == (4, 1, 0.3)
    assert str(second.settings.behavior) == "eps:0.2"
    with pytest.raises(tdsim.InputError, match="q-learning does not use n"):
        start("cliff", "q-learning n=4")
