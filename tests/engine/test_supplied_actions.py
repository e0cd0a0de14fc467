"""Actions from a script, or given step by step."""

import pytest

import tdsim
from tests.engine.mdps import END, TANGLE, mdp_of
from tests.engine.reference import reference_for
from tests.engine.support import LEARNING_VARIANTS, busy_settings, snapshot, variant_id

FORK = mdp_of(("s", "a", "u"), ("s", "b", "u"), ("u", "c", END), ("u", "d", END))
every_learner = pytest.mark.parametrize("variant", LEARNING_VARIANTS, ids=variant_id)


@every_learner
def test_a_script_is_played_across_episodes_and_learned_from_as_usual(variant):
    script, settings = list("abbabaaabbbaabababba" * 2), busy_settings(variant) | {"max_steps": 3}
    settings.setdefault("behavior", "random")
    reference = reference_for(TANGLE, **settings)
    steps = list(tdsim.Simulation(TANGLE.world, actions=script, **settings).trace(steps=80))
    for step in steps:
        reference.replay(step)
    assert [step.action for step in steps[:40]] == script
    assert any(step.action == "c" for step in steps[40:])


@every_learner
def test_supplying_the_actions_that_would_be_drawn_changes_nothing(variant):
    free, led = (tdsim.Simulation(TANGLE.world, **busy_settings(variant)) for _ in range(2))
    for step in free.trace(steps=40):
        ahead = None if step.truncated else step.next_action
        assert led.step(step.action, ahead) == step
    assert led.step() == free.step()


def test_a_supplied_action_is_played_with_its_probability_under_the_behaviour():
    simulation = tdsim.Simulation("windy", algo="q-learning")
    steps = [simulation.step("left"), simulation.step("left")]
    assert [(step.action, step.b, step.explored) for step in steps] == [
        ("left", 0.25, False),
        ("left", 0.025, True),
    ]


def test_sarsa_must_take_the_action_that_it_learned_from():
    simulation = tdsim.Simulation("windy", algo="sarsa")
    assert simulation.step("right", "up").next_action == simulation.next_action == "up"
    with pytest.raises(tdsim.InputError, match="up"):
        simulation.step("down")
    assert simulation.step().action == "up"


@pytest.mark.parametrize(
    ("algo", "actions"),
    [("q-learning", ["c"]), ("q-learning", ["jump"]), ("q-learning", "ac"), ("sarsa", "ab")],
)
def test_a_refused_action_leaves_the_run_as_it_was(algo, actions):
    refused, untouched = (tdsim.Simulation(FORK.world, algo=algo) for _ in range(2))
    with pytest.raises(tdsim.InputError):
        refused.step(*actions)
    assert snapshot(refused) == snapshot(untouched)
    assert list(refused.trace(steps=20)) == list(untouched.trace(steps=20))


@pytest.mark.parametrize("algo", ["sarsa", "q-learning"])
@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("c", "Action 1 .* is c, but state s offers only a, b"),
        ("a,b", "Action 2 .* is b, but state u offers only c, d"),
        ("a,c,d", "Action 3 .* is d, but state s offers only a, b"),
    ],
)
def test_a_script_that_asks_for_an_unavailable_action_is_refused(algo, script, message):
    with pytest.raises(tdsim.InputError, match=message):
        tdsim.Simulation(FORK.world, algo=algo, actions=script).run(steps=5)


def test_an_action_that_neither_policy_takes_has_ratio_zero():
    simulation = tdsim.Simulation(FORK.world, algo="td", behavior="a=1", target="a=1,c=1")
    step = simulation.step("b")
    assert (step.b, step.rho, step.updates[0].rho) == (0, 0, 0)


def test_planning_takes_no_actions():
    with pytest.raises(tdsim.InputError, match="takes no actions"):
        tdsim.Simulation("grid", algo="value-iteration").step("up")
