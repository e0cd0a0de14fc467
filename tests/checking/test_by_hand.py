"""The numbers that the catalogue gives, against arithmetic worked by hand."""

import pytest

import tdsim
from tdsim.checking.by_hand import wrong_numbers
from tdsim.runner import Runner


def wrong(simulation, *actions, which=0):
    before = simulation.capture()
    step = simulation.step(*actions)
    world, settings, update = simulation.world, simulation.settings, step.updates[which]
    numbers = wrong_numbers(world, settings, before, step, update)
    return update.new, {(each.name or each.label, round(each.value, 9)) for each in numbers}


def on_the_cliff(algo, **settings):
    simulation = Runner("cliff", algo=algo, gamma=0.5, **settings)
    simulation.set_value("r3c0", -2, "up")
    for action, value in {"up": -8, "right": -4, "down": -12, "left": -16}.items():
        simulation.set_value("r2c0", value, action)
    return simulation


def test_sarsa():
    right, numbers = wrong(on_the_cliff("sarsa"), "up", "down")
    assert right == -2 + 0.5 * (-1 + 0.5 * -12 + 2)
    assert numbers == {
        ("max-target", -2 + 0.5 * (-1 + 0.5 * -4 + 2)),
        ("no-discount", -2 + 0.5 * (-1 - 12 + 2)),
        ("left it unchanged", -2),
        ("gave the target", -7),
        ("gave only the change", -2.5),
        ("subtracted the change", 0.5),
        ("left the old value out of the error", -5.5),
        ("lost the sign", 4.5),
    }


def test_q_learning_may_be_mistaken_with_any_next_action():
    _, numbers = wrong(on_the_cliff("q-learning"), "up")
    assert {value for name, value in numbers if name == "sampled-target"} == {-3.5, -4.5, -5.5}


def test_two_steps():
    simulation = on_the_cliff("sarsa", n=2)
    simulation.set_value("r2c1", -20)
    simulation.step("up", "right")
    right, numbers = wrong(simulation, "right", "up")
    assert right == -2 + 0.5 * (-1 - 0.5 + 0.25 * -20 + 2)
    assert ("window-length", -2 + 0.5 * (-1 + 0.5 * -4 + 2)) in numbers
    assert ("no-discount", -2 + 0.5 * (-1 - 0.5 + 0.5 * -20 + 2)) in numbers


def test_the_end_of_an_episode():
    simulation = Runner("random-walk", algo="td", alpha=0.5)
    simulation.step("right"), simulation.step("right")
    right, numbers = wrong(simulation, "right")
    assert right == 0.75
    assert ("terminal-bootstrap", 0.5 + 0.5 * (1 + 0.5 - 0.5)) in numbers


@pytest.mark.parametrize("algo", tdsim.METHODS)
def test_every_method_has_wrong_numbers_and_none_is_right(algo):
    simulation = Runner("grid", size=2, algo=algo, gamma=0.9, init=0.5)
    names, from_a_real_step = set(), False
    for _ in range(12):
        before, step = simulation.capture(), simulation.step()
        for update in step.updates[:2]:
            from_a_real_step |= bool(step.action) and not update.planned
            for each in wrong_numbers(simulation.world, simulation.settings, before, step, update):
                assert each.value != pytest.approx(update.new)
                names.add(each.name)
    assert ("no-discount" in names) == from_a_real_step
    assert "" in names
