"""No step size is hidden: a default depends on nothing typed, and a comparison shares one."""

import pytest

import tdsim
from tdsim.runtime.comparison import differences
from tests.history.support import canvas_of, start


def alpha_of(simulation):
    return simulation.step().updates[0].alpha


@pytest.mark.parametrize("typed", [{}, {"lam": 0.9}, {"lam": 0.1}, {"traces": "replacing"}])
def test_typing_another_setting_does_not_move_alpha(typed):
    assert alpha_of(tdsim.Simulation("windy", algo="sarsa-lambda", **typed)) == 0.1
    changed = tdsim.Simulation("windy", algo="sarsa-lambda")
    changed.change(**typed)
    assert alpha_of(changed) == 0.1


@pytest.mark.parametrize("algo", tdsim.METHODS)
def test_typing_any_default_changes_nothing(algo):
    plain = tdsim.Simulation("windy", algo=algo).settings
    for name, text in plain.spelled_out().items():
        assert tdsim.Simulation("windy", **{"algo": algo, name: text}).settings == plain, name


def test_compared_learners_share_alpha():
    session = start("windy", "sarsa-lambda", algo="sarsa")
    assert [alpha_of(each.simulation) for each in session.timelines] == [0.1, 0.1]


def test_swept_methods_share_alpha():
    results = tdsim.sweep("windy", {"algo": ["sarsa", "sarsa-lambda"]}, episodes=1, max_steps=5)
    assert [each.settings.as_dict()["alpha"] for each in results] == [0.1, 0.1]


def test_a_step_size_that_differs_is_on_show():
    session = start("windy", "sarsa-lambda alpha=0.25", algo="sarsa", alpha=0.75)
    assert differences(*(each.simulation.settings for each in session.timelines)) == ["alpha"]
    text = canvas_of(session, (80, 24)).text
    assert "0.25" in text and "0.75" in text


def test_assigning_a_setting_is_refused_with_what_to_do():
    simulation = tdsim.Simulation("windy")
    with pytest.raises(AttributeError, match=r"change\(alpha="):
        simulation.alpha = 0.01
    assert alpha_of(simulation) == 0.5


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("linear:1:0.1", "three numbers"),
        ("linear:2:0.1:10", "START"),
        ("linear:1:0.1:0", "N in"),
        ("exp:1:0.1:-1", "RATE"),
        ("decay:1:0.1:1.5", "FACTOR"),
        ("1.5^n", "factor"),
    ],
)
def test_a_bad_schedule_names_its_cause(text, cause):
    with pytest.raises(tdsim.InputError, match=cause):
        tdsim.Simulation("windy", alpha=text)
