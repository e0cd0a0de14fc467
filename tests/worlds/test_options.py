"""Options that change a world, numbers for names, and suggestions for names that are wrong."""

import json

import numpy as np
import pytest

import tdsim
from tdsim import InputError, load_world, solve
from tdsim.worlds.options import WORLD_OPTIONS, WorldOptions, option_words
from tdtui.cli import run_command
from tdtui.lessons import load_lesson
from tests.worlds.support import outcomes


def test_the_keywords_are_the_options():
    assert WorldOptions.__annotations__.keys() == WORLD_OPTIONS.keys()
    given = {"size": 3, "slip": 0, "symbols": {"W": "#", "o": "."}, "gym_args": {"a": 1, "b": 2}}
    assert (
        " ".join(option_words(given)) == "--size 3 --slip 0 --symbols W=#,o=. --gym a=1 --gym b=2"
    )


@pytest.mark.parametrize("kind", ["name", "world", "text", "toml"])
def test_slip_and_step_reward_replace_a_grids_own(save, kind):
    source = {
        "name": "grid",
        "world": load_world("grid", slip=0.9),
        "text": save("map.txt", "S.\n.G"),
        "toml": save("map.toml", 'map = ["S.", ".G"]\nSlip = 0.9\nstep_reward = 7'),
    }[kind]
    world = load_world(source, slip="1/5", step_reward=-2)
    assert outcomes(world, "r0c0", "right") == pytest.approx(
        {("r0c1", -2, False): 0.8, ("r0c0", -2, False): 0.1, ("r1c0", -2, False): 0.1}
    )
    assert world.title.partition(", ")[2] == "slip 0.2, step reward -2"
    assert not any("cycle" in note for note in world.notes)


def test_other_rules_keep_the_numbering_and_the_later_world():
    lake, cliff = (load_world(f"gym:{name}", slip=0) for name in ("FrozenLake", "CliffWalking"))
    assert outcomes(lake, 0, 1) == {("r1c0", 0, False): 1} and lake.defaults["max_steps"] == 100
    assert outcomes(cliff, 35, 2) == {("r3c11", -1, True): 1} and len(cliff.states) == 48
    later = load_world("blocking-maze", step_reward=-1).later.world
    assert outcomes(later, "r4c8", "up") == {("r4c8", -1, False): 1}


def test_a_step_reward_that_pays_for_ever_is_noted():
    assert "cycle" in load_world("grid", step_reward=1).notes[0]


def test_on_the_command_line_and_in_a_lesson(capsys, save):
    words = ["four-by-three", "--slip", "0", "--step-reward", "-0.1"]
    assert run_command(["solve", *words, "--format", "json"]) == 0
    assert json.loads(capsys.readouterr().out)["start_value"] == pytest.approx(1 - 4 * 0.1)
    scene = '[[scenes]]\ntitle = "t"\ntext = "t"\nworld = "four-by-three"\n'
    lesson = load_lesson(save("l.toml", scene + "slip = 0\nstep_reward = -0.1"))
    assert solve(lesson.scenes[0].world()).start_value == pytest.approx(1 - 4 * 0.1)
    assert list(lesson.scenes[0].world_words) == words[1:]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("chain", {"slip": 0.1}, "not a grid"),
        ("gym:Taxi", {"step_reward": 0}, "not a grid"),
        ("windy", {"slip": 2}, "slip must be a number from 0 to 1"),
        ("windy", {"step_reward": "nan"}, "step_reward must be a number"),
        ("windy", {"heads": 0.5}, "only to gambler"),
        ("gambler", {"heads": 40}, "from 0 to 1"),
        ("windy", {"symbols": "W=#"}, "only to a map in a file"),
        ("windy", {"noise": 0.2}, "Did you mean 'slip'"),
    ],
)
def test_an_option_that_does_not_fit(name, options, message):
    with pytest.raises(InputError, match=message):
        load_world(name, **options)


def test_numbers_stand_for_states_and_actions():
    world = load_world("windy")
    assert [world.state_index(state) for state in (30, "30", np.int64(30), "r3c0")] == [30] * 4
    assert world.action_index(30, np.int64(1)) == world.action_index("r3c0", "right") == 1
    assert load_world("random-walk-19").state_index(20) == 20  # right-end; 1 to 19 are names


def test_a_name_wins_over_a_number():
    assert load_world("chain").state_index(1) == 0
    assert load_world("gambler").action_index(50, 1) == 0


@pytest.mark.parametrize(
    ("name", "state", "action", "message"),
    [
        ("windy", 70, 0, "numbers are 0 to 69"),
        ("windy", -1, 0, "numbers are 0 to 69"),
        ("windy", 0, 4, "in state r0c0: 4. The numbers are 0 to 3"),
        ("windy", True, 0, "Unknown state 'True'"),
        ("chain", 0, 0, "names are 1, 2, …, end"),
        ("gambler", 50, 0, "names are 1, 2, …, 50"),
    ],
)
def test_a_number_that_stands_for_nothing(name, state, action, message):
    with pytest.raises(InputError, match=message):
        load_world(name).action_index(state, action)


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("taxi", "Did you mean 'gym:Taxi'?"),
        ("solve Taxi-v3", "Did you mean 'gym:Taxi'?"),
        ("solve frozenlake", "Did you mean 'frozen-lake' or 'gym:FrozenLake-v1'?"),
        ("solve CliffWalking", "Did you mean 'gym:CliffWalking-v1'?"),
        ("solve Blackjack-v1", "Did you mean 'blackjack'?"),
        ("solve MyMaze-v0", "Did you mean 'gym:MyMaze-v0'?"),
        ("solve WindyGridworld", "Did you mean 'windy'?"),
        ("solve pong", "Unknown world 'pong'. Choose from: blackjack,"),
        ("qlearning", "tdtui windy --algo q-learning"),
        ("run windy --algo qlearning", "Did you mean 'q-learning'?"),
        ("run windy --algo MonteCarlo", "Did you mean 'mc'?"),
        ("run windy --algo td0", "Did you mean 'td'?"),
        ("run windy --algo dqn", "Unknown method 'dqn'. Choose from:"),
        ("windy --lr 0.1", "Did you mean '--alpha'?"),
        ("run windy --eps=0.1", "Did you mean '--epsilon'?"),
        ("solve windy --discount 0.9", "Did you mean '--gamma'?"),
        ("run windy --max_steps 9", "Did you mean '--max-steps'?"),
        ("solve windy --living-reward 0", "Did you mean '--step-reward'?"),
        ("solve windy --zebra", "No such option '--zebra'. --help lists them."),
    ],
)
def test_suggestions_on_the_command_line(capsys, command, advice):
    assert run_command(command.split()) == 2
    assert advice in capsys.readouterr().err


@pytest.mark.parametrize(
    ("keyword", "meant"), [("lr", "alpha"), ("eps", "epsilon"), ("discount_factor", "gamma")]
)
def test_suggestions_in_python(keyword, meant):
    with pytest.raises(InputError, match=f"Did you mean '{meant}'"):
        tdsim.Simulation("windy", algo="sarsa-lambda", **{keyword: 0.5})


@pytest.mark.parametrize("command", ["--help", "list"])
def test_gymnasium_is_mentioned(capsys, command):
    assert run_command([command]) == 0
    assert "Gymnasium" in capsys.readouterr().out
