"""Slips that people make with world files: each gives what was meant, or says what is wrong."""

import pytest

import tdsim
from tdsim.errors import InputError
from tdsim.worlds.options import parse_gym_args


def load(folder, text, name="mine.toml"):
    (folder / name).write_text(text)
    return tdsim.load_world(folder / name)


@pytest.mark.parametrize("entry", "gG")
@pytest.mark.parametrize("row", ["S.G", "s.g"])
def test_an_entry_finds_its_cell_in_either_case(tmp_path, row, entry):
    world = load(tmp_path, f'map = "{row}"\n[cells]\n{entry} = {{ reward = 10 }}')
    assert tdsim.solve(world).start_value == pytest.approx(-1 + 10)


def test_a_small_letter_beside_capitals_is_a_cell_of_its_own(tmp_path):
    world = load(tmp_path, 'map = "SgG"\n[cells]\ng = { reward = -5 }')
    assert tdsim.solve(world).start_value == pytest.approx(-5 - 1)


def test_an_unused_entry_is_noted(tmp_path):
    assert "defines X" in load(tmp_path, 'map = "S.G"\n[cells]\nX = { reward = 1 }').notes[0]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.toml", 'map = "S.G"\n[cells]\nGoal = { reward = 10 }', "Name it by its symbol"),
        ("a.toml.txt", 'map = "S.G"', "ends in .toml"),
        ("a.tdrun", "PK", "tdtui open"),
    ],
)
def test_the_message_names_the_cause(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, text, name)


def test_an_object_is_not_taken_for_a_file_name():
    with pytest.raises(InputError, match="Gymnasium environment, not 'object'"):
        tdsim.Simulation(object())


def test_a_gymnasium_map_may_be_one_row():
    given = parse_gym_args(["desc=SFG", "is_slippery=false"])
    world = tdsim.load_world("gym:FrozenLake-v1", gym_args=given)
    assert tdsim.solve(world, gamma=0.5).start_value == 0.5
