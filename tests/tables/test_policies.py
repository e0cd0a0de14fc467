"""A policy for each state. On the 3 by 3 grid, this one takes 4, 3, 2; 5, 2, 1; 6, 1 steps."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tdsim
from tdsim.runner import Runner
from tdsim.settings.tables.arrows import write_arrows
from tdtui.cli import run_command
from tdtui.lessons.reader import read_lesson

GRID = tdsim.load_world("grid", 3)
VALUES = [-4, -3, -2, -5, -2, -1, -6, -1, 0]
NAMES = ["right", "right", "down", "up", "right", "down", "up", "right"]
NUMBERS = [1, 1, 2, 0, 1, 2, 0, 1, 0]
BY_STATE = dict(zip(GRID.states, NAMES, strict=False))
ROWS = "".join(f"{state},{action}\n" for state, action in BY_STATE.items())

TEXTS = [
    "> > v\n^ > v\n^ > G",
    "→→↓\n↑→↓\n↑→G\n",
    "\ufeffMy policy, week 3\r\n\r\nR R D\r\nU R D\r\nu r *\r\n",
    "+---+---+---+\n| > | > | V |\n| ^ | > | v |\n| ^ | > |   |\n+---+---+---+\n",
    "[['R' 'R' 'D']\n ['U' 'R' 'D']\n ['U' 'R' 'T']]\n",
    "right,right,down\nup,right,down\nup,right,\n",
    "1 1 2\n0 1 2\n0 1 0\n",
    "".join(f"{number}\n" for number in NUMBERS),
    "state,action\n" + ROWS,
    ROWS,
    "Policy;\nState;Action\n" + ROWS.replace(",", ";").upper(),
    "state,action,probability\n" + ROWS.replace("\n", ",1.0\n") + "r0c0,left,0\n",
    "s,a\n" + "".join(f"{state},{action}\n" for state, action in enumerate(NUMBERS)),
    "state,action\n*,>\nr0c2,v\nr1c2,↓\nr1c0,U\nr2c0,up\n",
    "state,up,right,down\n*,,1,\nr0c2,,,1\nr1c2,0,0,1\nr1c0,1,,\nr2c0,1,,\n",
]
OBJECTS = [
    BY_STATE,
    {state: [action] for state, action in BY_STATE.items()},
    {state: {action: 1.0} for state, action in BY_STATE.items()},
    dict(enumerate(NUMBERS)),
    {divmod(state, 3): action for state, action in enumerate(NAMES)},
    dict(enumerate(np.eye(4)[NUMBERS])),
    NUMBERS,
    [*NAMES, None],
    np.reshape(NUMBERS, (3, 3)),
    np.eye(4)[NUMBERS],
    np.eye(4, dtype=bool)[NUMBERS].reshape(3, 3, 4),
    ["RRD", "URD", "URG"],
    TEXTS[0],
]


@pytest.mark.parametrize("text", TEXTS)
def test_each_kind_of_file_gives_the_same_policy(text, saved):
    assert_allclose(tdsim.solve(GRID, saved(text, "policy.txt")).v, VALUES)


@pytest.mark.parametrize("policy", OBJECTS, ids=range(len(OBJECTS)))
def test_each_kind_of_object_gives_the_same_policy(policy):
    assert_allclose(tdsim.solve(GRID, policy).v, VALUES)


def test_ties_and_probabilities():
    """With half a chance of bumping the wall, the first step takes two tries."""
    for first in ("↑→", ["up", "right"], {"up": 0.5, "right": 0.5}, [1, 1, 0, 0]):
        assert tdsim.solve(GRID, BY_STATE | {"r0c0": first}).start_value == pytest.approx(-5)
    assert tdsim.solve(GRID, "^> > v\n^ > v\n^ > G").start_value == pytest.approx(-5)
    assert tdsim.solve(GRID, "* > v\n^ > v\n^ > G").pi[0].tolist() == [0.25] * 4


@pytest.mark.parametrize("algo", ["td", "mc", "td-lambda", "policy-evaluation"])
def test_prediction_learns_the_values_along_its_way(algo):
    settings = {"target": BY_STATE} if algo == "policy-evaluation" else {"behavior": BY_STATE}
    sim = tdsim.Simulation(GRID, algo=algo, **settings)
    sim.run(300)
    assert_allclose(sim.v[[0, 1, 2, 5]], [-4, -3, -2, -1], atol=1e-3)


def test_off_policy_the_ratio_uses_each_states_own_chance():
    sim = tdsim.Simulation(GRID, algo="td", target=BY_STATE, behavior="random")
    assert [sim.step(a).updates[0].rho for a in ("right", "down", "right")] == [4, 0, 4]
    with pytest.raises(tdsim.InputError, match="may never take up in r0c0"):
        tdsim.Simulation(GRID, algo="td", target="random", behavior=BY_STATE)


def test_one_policy_in_two_forms_is_on_policy():
    assert tdsim.Simulation(GRID, algo="td", target=NUMBERS, behavior=BY_STATE).settings.on_policy


def test_in_an_edited_world_states_keep_their_actions_and_new_ones_choose_at_random():
    sim = tdsim.Simulation(GRID, algo="td", behavior=BY_STATE)
    sim.change(tdsim.load_world("grid", 4))
    pi, world = sim.truth().pi, sim.world
    assert pi[world.state_index("r1c0")].tolist() == [1, 0, 0, 0]
    assert pi[world.state_index("r0c3")].tolist() == [0.25] * 4


def printed(capsys, *words):
    assert run_command([*map(str, words)]) in (0, None)
    return capsys.readouterr().out


@pytest.mark.parametrize("world", ["cliff", "four-by-three", "windy-king-stay", "gambler"])
def test_what_solve_prints_can_be_read_back(world, saved, capsys):
    best = tdsim.solve(world)
    for form in ["csv", "json"] + ["table"] * (world != "gambler"):
        name = saved(printed(capsys, "solve", world, "--format", form), f"best.{form}")
        assert_array_equal(tdsim.solve(world, name).pi > 0, best.best)
        if form != "table":
            assert_array_equal(tdsim.Simulation(world, algo="td", init=name).v, best.v)
    if world != "gambler":
        assert_array_equal(
            tdsim.solve(world, write_arrows(best.best, best.world)).pi > 0, best.best
        )


@pytest.mark.parametrize("form", ["csv", "json"])
@pytest.mark.parametrize("algo", ["td", "sarsa", "double-q"])
def test_what_learn_prints_can_be_read_back(algo, form, saved, capsys):
    sim = tdsim.Simulation("four-by-three", algo=algo)
    sim.run(30)
    words = "learn", "four-by-three", "--algo", algo, "--episodes", 30, "--format", form
    name = saved(printed(capsys, *words), f"learned.{form}")
    for table in (name, sim.to_frame()):
        assert_array_equal(tdsim.Simulation(sim.world, algo=algo, init=table).q, sim.q)
        assert_array_equal(tdsim.solve(sim.world, table).pi, tdsim.solve(sim.world, sim.policy).pi)


def test_the_map_that_learn_prints_is_a_map_of_arrows(saved, capsys):
    text = printed(capsys, "learn", "grid", "--size", 3, "--algo", "value-iteration")
    assert tdsim.solve(GRID, saved(text)).start_value == pytest.approx(-4)


def test_a_lesson_finds_a_file_beside_it(saved, tmp_path, monkeypatch):
    saved(TEXTS[0], "way.txt")
    scene = 'title = "a"\ntext = "b"\nworld = "grid"\nsize = 3\nsettings = {behavior = "way.txt"}'
    path = tmp_path / saved(f'title = "t"\n[[scenes]]\n{scene}', "lesson.toml")
    monkeypatch.chdir(tmp_path.parent)
    simulation = read_lesson(path, "mine").scenes[0].start().timelines[0].simulation
    assert_allclose(simulation.truth().v, VALUES)


def test_every_command_takes_a_file(saved, capsys):
    name, world = saved(TEXTS[0], "my arrows.txt"), ("grid", "--size", 3)
    solved = json.loads(printed(capsys, "solve", *world, "--target", name, "--format", "json"))
    assert solved["start_value"] == pytest.approx(-4)
    trace = printed(capsys, "trace", *world, "--behavior", name, "--steps", 4, "--format", "csv")
    assert all(f"{state},{BY_STATE[state]}" in trace for state in ("r0c0", "r0c2", "r1c2"))
    for setting in (("--behavior", name), ("--sweep", f"behavior={name}")):
        curves = printed(capsys, "run", *world, *setting, "--episodes", 1, "--format", "csv")
        assert ",4.0," in curves


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        ("> > v\n^ > v\n", "It has 2 rows of arrows, and this world needs 3"),
        ("> > v\n^ > v >\n^ > G", "line 2: It has 4 cells, and this world has 3 columns"),
        ("S > v\n^ > v\n^ > G", r"line 1: r0c0 needs an arrow, or \* to choose at random, not 'S'"),
        ("↘ > v\n^ > v\n^ > G", "r0c0 has no action down-right"),
        ({"r0c0": "up"}, "It has no action for r0c1 or 6 more"),
        ({"*": "north"}, "Unknown action in state r0c0: 'north'"),
        ({"*": {"up": 0.5, "down": 0.3}}, "The probabilities in r0c0 add up to 0.8, not 1"),
        (-np.ones((9, 4)), "If these are values, they belong in init"),
        ([4] * 9, "The action in r0c0 is 4, but its actions are numbered 0 to 3"),
        ("state,action,q\n" + "".join(f"*,{a},2\n" for a in "urdl"), "It lists every action"),
        ("state,action,p\n*,up,1\n*,down,\n", "line 3: The probability is empty"),
    ],
)
def test_a_bad_policy_is_refused_with_the_cause(policy, message):
    with pytest.raises(tdsim.InputError, match=message):
        tdsim.solve(GRID, policy)


@pytest.mark.parametrize("setting", ["init", "target", "behavior"])
def test_text_alone_never_opens_a_file(setting, saved):
    with pytest.raises(tdsim.InputError, match="cannot be read from a file here"):
        Runner(GRID, algo="td", **{setting: saved("1 1 2\n0 1 2\n0 1 0\n")})
