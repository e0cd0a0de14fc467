"""Saving, loading and pickling."""

import copy
import pickle
from pathlib import Path

import pytest

import tdsim
from tdtui.simulator.session import Session
from tests.history.support import finish, state_bytes

FORMAT_1 = Path(__file__).parents[1] / "history" / "format-1"


def meddled():
    simulation = tdsim.Simulation("windy", algo="sarsa", n=2, compiled=False)
    simulation.set_value("r3c1", 5, "down")
    simulation.step("right", next_action="right")
    simulation.step(next_action="up")
    simulation.run(steps=60)
    simulation.change(algo="q-learning", alpha=0.25)
    simulation.step("left")
    simulation.change(slip=0.1)
    simulation.run(steps=30)
    simulation.set_value("r0c0", -3)
    return simulation


def assert_twins(first, second):
    for _ in range(2):
        assert (state_bytes(first), first.settings) == (state_bytes(second), second.settings)
        assert first.run(steps=50).length.tolist() == second.run(steps=50).length.tolist()


@pytest.mark.parametrize("algo", tdsim.METHODS)
def test_every_method_goes_on_after_pickling_and_after_loading(algo, tmp_path):
    simulation = tdsim.Simulation("four-by-three", algo=algo, compiled=False)
    simulation.run(steps=37)
    simulation.save(tmp_path / "a.tdrun")
    assert_twins(pickle.loads(pickle.dumps(simulation)), simulation.copy())
    assert_twins(tdsim.load(tmp_path / "a.tdrun"), simulation)


@pytest.mark.parametrize("through", [copy.copy, lambda each: pickle.loads(pickle.dumps(each))])
def test_what_a_program_did_is_saved_and_can_be_rewound(through, tmp_path):
    through(meddled()).save(tmp_path / "a.tdrun")
    assert_twins(tdsim.load(tmp_path / "a.tdrun"), meddled())
    session = Session.open(tmp_path / "a.tdrun")
    finish(session.go_to(step=2))
    # G = −1 − 1 + Q(r3c2, up)
    assert session.timelines[0].simulation.estimate("r3c0", "right") == -1
    finish(session.go_to(step=93))
    assert state_bytes(session.timelines[0].simulation) == state_bytes(meddled())


def test_a_loaded_run_can_go_on_and_be_saved_again(tmp_path):
    straight, path = meddled(), tmp_path / "a.tdrun"
    straight.save(path)
    loaded = tdsim.load(path)
    for each in (straight, loaded):
        each.change(epsilon=0.3)
        each.run(steps=40)
    loaded.save(path, overwrite=True)
    assert_twins(tdsim.load(path), straight)


def test_changes_that_were_rewound_past_do_not_come_back(tmp_path):
    session, path = Session.start(tdsim.load_world("windy"), {}), tmp_path / "a.tdrun"
    finish(session.step(20))
    session.change(0, {"alpha": 1})
    finish(session.step(-10))
    path.write_bytes(session.to_bytes())
    loaded, straight = tdsim.load(path), tdsim.Simulation("windy")
    loaded.run(steps=30)
    loaded.save(path, overwrite=True)
    straight.run(steps=40)
    assert state_bytes(tdsim.load(path)) == state_bytes(straight)


@pytest.mark.parametrize("path", sorted(FORMAT_1.glob("*.tdrun")), ids=lambda path: path.stem)
def test_a_run_from_the_first_release_is_loaded_and_saved_again(path, tmp_path):
    loaded, (opened,) = tdsim.load(path), Session.open(path).timelines[:1]
    assert state_bytes(loaded) == state_bytes(opened.simulation)
    loaded.run(steps=30)
    loaded.save(tmp_path / "a.tdrun")
    assert_twins(tdsim.load(tmp_path / "a.tdrun"), loaded)


@pytest.mark.parametrize("settings", [{}, {"batch": True}, {"init": {"A": 2, "B": 1}}])
def test_given_steps_and_tables_are_kept(settings, tmp_path):
    (tmp_path / "steps.txt").write_text("A, 0, B, 0\nB, 1\nB, 1")
    simulation = tdsim.Simulation(experience=tmp_path / "steps.txt", algo="td", **settings)
    (tmp_path / "steps.txt").unlink()
    simulation.run(steps=3)
    simulation.save(tmp_path / "a.tdrun")
    assert_twins(tdsim.load(tmp_path / "a.tdrun"), pickle.loads(pickle.dumps(simulation)))


def test_either_of_two_learners_is_loaded(tmp_path):
    session = Session.start(tdsim.load_world("cliff"), {"algo": "sarsa"}, "q-learning")
    (tmp_path / "a.tdrun").write_bytes(session.to_bytes())
    found = [tdsim.load(tmp_path / "a.tdrun", learner=i).settings.algo for i in (0, 1)]
    assert found == ["sarsa", "q-learning"]


def test_nothing_is_replaced_unasked_and_bad_files_are_named(tmp_path):
    path = tmp_path / "a.tdrun"
    path.write_text("notes")
    with pytest.raises(tdsim.InputError, match="overwrite=True"):
        tdsim.Simulation("windy").save(path)
    assert path.read_text() == "notes"
    with pytest.raises(tdsim.InputError, match="not a saved run"):
        tdsim.load(path)
    with pytest.raises(tdsim.InputError, match="Cannot read"):
        tdsim.load(tmp_path / "missing")


def test_results_pickle():
    simulation = tdsim.Simulation("cliff", alpha="1/n")
    step, episodes = simulation.step(), simulation.run(episodes=2)
    curves, solution = tdsim.experiment("chain", size=2, episodes=2), tdsim.solve("cliff")
    found = pickle.loads(pickle.dumps((step, episodes, curves, solution)))
    assert (found[0], found[1].length.tolist()) == (step, episodes.length.tolist())
    assert (found[2].length.tolist(), found[2].settings) == ([2, 2], curves.settings)
    assert found[3].policy["r3c0"] == ["up"]
