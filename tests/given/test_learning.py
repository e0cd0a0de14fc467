"""Every method learns from given steps as it would have from a world."""

import io
import json
import pickle

import pandas as pd
import pytest

import tdsim
from tdsim import InputError, Simulation
from tdtui.cli import run_command
from tdtui.simulator.session import Session
from tests.given.support import PREDICTOR, ROOMS
from tests.history.support import LEARNING, finish, picture, state_bytes
from tests.history.test_saved import altered

HEAD = "state,action,reward,next_state"
VARIANTS = [
    "--algo td --n 3 --target left=0.3,right=0.7",
    "--algo td --n 2 --target left=0.3,right=0.7 --correction control-variate",
    "--algo mc --target right=1 --correction weighted",
    "--algo sarsa --n 4 --target greedy",
    "--algo sarsa-lambda --traces dutch",
    "--algo mc-control --gamma 0.3",
    "--algo td --batch --alpha 1",
]


@pytest.fixture
def tdtui(capsys):
    def run(*words):
        status = run_command([word for each in words for word in str(each).split()])
        out, error = capsys.readouterr()
        assert status == 0, error
        return out

    return run


@pytest.mark.parametrize("form", ["csv", "jsonl"])
@pytest.mark.parametrize("settings", [f"--algo {algo}" for algo in LEARNING] + VARIANTS)
def test_replaying_a_trace_reproduces_it(tdtui, file, settings, form):
    command = f"trace random-walk {settings} --seed 3 --format {form} --steps 61"
    original = tdtui(command, "--max-steps 9")
    assert tdtui(command, "--experience", file(original)) == original


def test_a_trace_replays_in_a_world_that_changes_and_in_a_noisy_one(tdtui, file):
    for world in ("blocking-maze --algo q-learning --steps 1500", "max-bias --steps 50"):
        original = tdtui("trace --format csv", world)
        assert tdtui("trace --format csv", world, "--experience", file(original)) == original


def test_the_exam_question(tdtui, file):
    def values(*words):
        return json.loads(tdtui(*words, "--format json --experience", file(ROOMS)))["values"]

    # hall: 0 → −0.5 → −0.5 + ½ (−1 + 4 + 0.5) = 1.25 → 1.25 + ½ (−1 + 0 − 1.25) = 0.125
    assert values("learn --alpha 0.5") == {"hall": 0.125, "lab": 6, "stairs": -2, "out": 0}
    assert values("learn --alpha 0.5 --episodes 2")["hall"] == 1.25
    model = pytest.approx({"hall": -1 + (8 + 8 - 4) / 3, "lab": 8, "stairs": -4, "out": 0})
    assert values("solve") == model
    assert values("learn --algo value-iteration") == model
    curves = json.loads(tdtui("run --format json --runs 2 --experience", file(ROOMS)))
    assert curves["return"] == [7, 7, -5]


def test_from_python(file):
    frame = pd.read_csv(io.StringIO(ROOMS))
    for source in (file(ROOMS), str(file(ROOMS)), frame, frame.to_dict("records"), ROOMS):
        simulation = Simulation(experience=source, algo="mc", alpha="1/n")
        assert len(simulation.run()) == 3 and simulation.finished
        assert simulation.values["hall"] == pytest.approx(3)
    assert not simulation.run(episodes=5) and not list(simulation.trace())
    for go_on in (simulation.step, simulation.episode):
        with pytest.raises(InputError, match="run out"):
            go_on()
    assert tdsim.solve(experience=frame).start_value == pytest.approx(3)
    assert tdsim.experiment(experience=frame, episodes=100).length.tolist() == [2, 2, 2]


def test_state_values_are_those_of_the_policy_that_the_steps_show():
    steps = "A, x, 0\nA, x, 0\nA, x, 0\nA, y, 8"
    assert Simulation(experience=steps).truth().values["A"] == pytest.approx(2)
    assert tdsim.solve(target="observed", experience=steps).values["A"] == pytest.approx(2)
    assert tdsim.solve(experience=steps).values["A"] == 8


def test_an_action_that_was_only_drawn_is_no_short_cut():
    steps = f"{HEAD},next_action,done\nA,x,-1,B,x,0\nB,x,-5,T,,1\nA,x,-1,B,y,0\n"
    assert tdsim.solve(experience=steps).values == {"A": -6, "B": -5, "T": 0}


def test_a_sweep_over_files_goes_as_far_as_the_shortest(tdtui, file):
    first, second = file("E, 1\n" * 3, "a.txt"), file("A, 0\n" * 30, "b.txt")
    files = f"{first},{second}"
    assert "1 run of 3 episodes" in tdtui("run random-walk --sweep", f"experience={files}")


def test_the_ratio_uses_the_given_b_even_where_one_action_was_never_seen():
    steps = f"{HEAD},b\nA,left,1,B,0.25\nB,right,1,T,0.8\n"
    simulation = Simulation(experience=steps, target="left=0.5,right=0.5", alpha=0.1)
    assert [step.updates[0].rho for step in simulation.trace()] == [0.5 / 0.25, 0.5 / 0.8]
    exits = f"{HEAD},b\nA,left,1,B,0.5\nB,exit,1,T,1\n"
    assert [s.rho for s in Simulation(experience=exits, target="left=1").trace()] == [2, 1]
    with pytest.raises(InputError, match="do not take all the target's actions in A"):
        Simulation(experience=steps).change(target="left=0.5,right=0.5")
    in_a_world = f"{HEAD},b\nC,left,0,B,0.25\n"
    assert Simulation("random-walk", experience=in_a_world, target="random").step().rho == 2


@pytest.mark.parametrize("n", [1, 3])
def test_sarsa_makes_no_update_that_needs_an_unseen_action(n):
    steps = f"episode,{HEAD}\n1,C,left,0,B\n1,B,right,0,C\n2,E,right,1,\n3,C,left,0,B\n"
    simulation = Simulation("random-walk", experience=steps, algo="sarsa", n=n)
    assert [len(step.updates) for step in simulation.trace()] == [n == 1, 0, 1, 0]


def test_monte_carlo_control_learns_from_a_long_cut_off_episode_with_no_next_action():
    steps = f"{HEAD},truncated\n" + "A,x,1,A,0\n" * 9 + "A,x,1,A,1\n"
    simulation = Simulation(experience=steps, algo="mc-control", gamma=0.1, alpha=1)
    simulation.run()
    assert simulation.estimate("A", "x") == pytest.approx(1.111111111)


@pytest.mark.parametrize(
    ("world", "steps", "settings", "message"),
    [
        ("random-walk", "C, 0, D, 0, E, 1", {"target": "right=1"}, "line 1: b is missing"),
        ("random-walk", "E, 1", {"target": "random", "behavior": "left=1"}, "never takes right"),
        ("random-walk", "C, 0, D, 0, E, 1", {"max_steps": 2}, "line 1: .*past max-steps"),
        ("random-walk", "E, 1", {"actions": "left"}, "their own actions"),
        ("random-walk", "E, 1", {"algo": "value-iteration"}, "does not use experience"),
        ("frozen-lake", "r3c2, 1", {}, "line 1: q-learning needs the action"),
        (None, f"{HEAD},next_action\nA,x,0,A,y\nA,x,0,T,", {"algo": "sarsa"}, "line 2: sarsa must"),
        (None, None, {}, "Name a world"),
        ("windy", None, {"target": "observed"}, "give experience"),
    ],
)
def test_what_does_not_go_together_is_refused(world, steps, settings, message):
    with pytest.raises(InputError, match=message):
        Simulation(world, experience=steps, **settings)


def test_an_episode_may_be_longer_than_the_worlds_own_limit():
    steps = "r0c0, up, 0, " * 150 + "r0c0, down, 0, r1c0, right, 0"
    simulation = Simulation("frozen-lake", experience=steps, algo="mc-control")
    assert simulation.episode().length == 152


def session_of(steps, versus=None, **settings):
    simulation = Simulation(experience=steps, **settings)
    return Session.start(simulation.world, simulation.settings.given, versus)


@pytest.mark.parametrize("settings", [{}, {"batch": True}, {"algo": "sarsa", "n": 2}])
def test_rewinding_saving_and_pickling_at_every_step(settings):
    steps = ROOMS + "4,hall,east,-1,lab,0\n"
    session, straight = (
        session_of(steps, "mc", **settings),
        Simulation(experience=steps, **settings),
    )
    states = [state_bytes(straight)]
    while not straight.finished:
        straight = pickle.loads(pickle.dumps(straight))
        straight.step()
        states.append(state_bytes(straight))
    finish(session.step(10**6))
    assert session.timelines[0].last.number == len(states) - 1
    for step in reversed(range(len(states))):
        finish(session.go_to(step=step))
        twin = Session.from_bytes(session.to_bytes(), "run")
        assert state_bytes(twin.timelines[0].simulation) == states[step]
    finish(session.go_to(episode=99))
    finish(twin.go_to(episode=99))
    assert picture(twin) == picture(session)


def test_a_change_goes_on_from_the_same_step_and_other_steps_start_again():
    session = session_of(PREDICTOR)
    finish(session.step(3))
    given = session.given_settings()[0]
    assert not session.change(0, given | {"algo": "q-learning", "alpha": 1})
    finish(session.step(99))
    assert (session.timelines[0].steps, session.timelines[0].simulation.values["B"]) == (9, 0)
    with pytest.raises(InputError, match="no actions to choose"):
        session.drive("go")
    with pytest.raises(InputError, match="None of the remaining steps changes A"):
        finish(session.until_change(0, "A"))
    assert session.change(0, {"algo": "td"})


@pytest.mark.parametrize(
    "name",
    ["data0.state", "data0.next_state", "data0.action"]
    + [f"learner0.point2.{name}" for name in ("position", "t", "kept_states", "kept_actions")]
    + [f"learner0.point2.kept_{name}" for name in ("next_states", "earlier", "latest")],
)
def test_a_saved_run_that_would_index_out_of_bounds_is_refused(name):
    session = session_of(ROOMS, batch=True)
    finish(session.step(7))
    with pytest.raises(InputError, match="damaged"):
        Session.from_bytes(altered(session, lambda _, arrays: arrays[name].fill(77)), "run")


def test_learn_says_when_updates_are_still_waiting(file, capsys):
    steps = file("state,reward,next_state\nA,1,B\nB,2,A\n")
    for algo, waits in (("mc", True), ("td", False)):
        run_command(["learn", "--experience", str(steps), "--algo", algo])
        assert ("middle of an episode" in capsys.readouterr().err) == waits


def test_solve_says_whose_arrows_it_draws(capsys):
    run_command(["solve", "grid", "--size", "3", "--target", "random"])
    assert "arrows are greedy" in capsys.readouterr().err


def test_a_look_ahead_in_pieces_is_the_whole_one(monkeypatch):
    monkeypatch.setattr("tdsim.runtime.tables.OUTCOMES_AT_A_TIME", 1)
    simulation = Simulation(experience=ROOMS, alpha=0.5)
    simulation.run()
    assert simulation.q[:3, 0] == pytest.approx([-1 + 2 / 3 * 6 + 1 / 3 * -2, 8, -4])
