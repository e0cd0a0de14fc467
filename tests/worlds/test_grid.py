import subprocess
import sys

import pytest
from hypothesis import given, settings

import tdsim
from tdsim import InputError, world_from_map
from tdsim.worlds.grid import grid_world
from tests.worlds.support import grids, model_outcomes, outcomes


@settings(max_examples=150)
@given(grids())
def test_outcomes_are_those_of_the_cell_by_cell_model(grid):
    world = grid_world(grid, name="", title="")
    for state, (row, column) in zip(world.states, world.layout.cells.tolist(), strict=True):
        for action in world.actions(state):
            expected = dict(model_outcomes(grid, row, column, action))
            assert outcomes(world, state, action) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "rules", "action", "lands"),
    [
        ("G\n#\n.\nS", {"wind": [3]}, "left", {"r2c0"}),
        ("G\n#\nS", {"wind": [1]}, "up", {"r2c0"}),
        ("S\n.\n#\nG", {"wind": [-3]}, "up", {"r1c0"}),
        ("G\n#\n.\nS", {"wind": [1], "gusts": True}, "left", {"r3c0", "r2c0"}),
        (".G\n.#\n..\nS.", {"wind": [2, 0], "moves": "king"}, "up-right", {"r2c1"}),
        ("G.\n..\nS#", {"wind": [2, 0], "moves": "king"}, "down-right", {"r0c0"}),
    ],
)
def test_wind_stops_at_a_wall(text, rules, action, lands):
    world = world_from_map(text, **rules)
    start = world.states[world.start.argmax()]
    assert {outcome.next_state for outcome in world.outcomes(start, action)} == lands


def test_a_cliff_returns_to_every_start_evenly():
    assert outcomes(world_from_map("SCS.G"), "r0c0", "right") == {
        ("r0c0", -100, False): 0.5,
        ("r0c2", -100, False): 0.5,
    }


def test_the_largest_map_loads_and_a_larger_one_does_not():
    rows = ["S" + "." * 299, *["." * 300] * 298, "." * 299 + "G"]
    assert len(world_from_map(rows).table.pair) == 300 * 300 * 4
    with pytest.raises(InputError, match="301 rows; the limit is 300 by 300"):
        world_from_map([*rows, "." * 300])
    with pytest.raises(InputError, match="301 columns"):
        world_from_map("S" + "." * 300)


def test_many_cliffs_times_many_starts_are_refused():
    with pytest.raises(InputError, match="over 8,000,000 outcomes"):
        world_from_map(["SC" * 150] * 300)


@pytest.mark.parametrize(
    ("text", "rules", "warning"),
    [
        ("S.#G", {}, "No ending can be reached from the start"),
        ("S.#G", {"step_reward": 1}, "No ending can be reached from the start"),
        ("SXG", {"cells": {"X": {"closes_at": 9}}}, "After step 9: No ending can be reached"),
        ("S#SG", {}, "No ending can be reached from r0c0"),
        ("S.G", {"step_reward": 1}, "going round a cycle"),
        ("SaG", {"cells": {"a": {"reward": 1.5}}, "bump_reward": -1}, "going round a cycle"),
        ("SaG", {"cells": {"a": {"reward": 0.5}}, "bump_reward": -1}, None),  # a lap loses 0.5
        ("S.G", {"step_reward": 1, "gamma": 0.9}, None),
    ],
)
def test_endless_episodes_are_explained(text, rules, warning):
    warnings = world_from_map(text, **rules).notes[1:]
    assert [warning in note for note in warnings] == ([True] if warning else [])


def test_built_in_worlds_load_without_heavy_imports():
    program = (
        "import sys, tdsim\n"
        "assert 'tdsim.worlds.formats.document' not in sys.modules\n"
        "assert not any(tdsim.load_world(name).notes for name in tdsim.world_names())\n"
        "assert not {'scipy', 'gymnasium', 'llvmlite', 'tdsim.worlds.formats.files'}"
        " & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("windyy", {}, "Did you mean 'windy'"),
        ("absent.txt", {}, "absent.txt: There is no such file"),
        ("x" * 5000, {}, "Unknown world"),
        (".", {}, "not a file"),
        ("a\x1b[2J.txt", {}, r"control character '\\x1b'"),
        ("windy", {"size": 3}, "fixed size"),
        ("windy", {"dialect": "berkeley"}, "only to a map in a file"),
        ("windy", {"gym_args": {"is_slippery": True}}, "gym:ID"),
    ],
    ids=range(8),
)
def test_bad_names_and_options(name, options, message):
    with pytest.raises(InputError, match=message):
        tdsim.load_world(name, **options)
