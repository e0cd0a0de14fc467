"""Painting, resizing and undoing, and the policy that results."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tdsim import load_world, world_from_map
from tdsim.errors import InputError
from tdsim.worlds.description import describe
from tdsim.worlds.formats.document import read_document
from tdsim.worlds.formats.writer import to_toml
from tdtui.editor import changes as editing
from tdtui.editor.changes import Brush, Draft, cells_between, paint, resize, set_reward, set_wind
from tdtui.editor.picture import BRUSHES
from tdtui.editor.solver import find_optimum


def grid(text, **rules):
    return describe(world_from_map(text, **rules))


def drawn(described) -> str:
    return "/".join("".join(row) for row in described.grid.rows)


def start_value(described) -> float:
    return find_optimum(described).solution.start_value


def test_a_wall_lengthens_the_way():
    described = paint(grid("S.G\n..."), [(0, 1)], Brush("wall"))
    assert (drawn(described), start_value(described)) == ("S#G/...", -4)


def test_the_start_moves_unless_another_is_wanted():
    assert drawn(paint(grid("S..G"), [(0, 1), (0, 2)], BRUSHES["s"])) == "..SG"
    assert start_value(paint(grid("S..G"), [(0, 2)], BRUSHES["a"])) == (-3 - 1) / 2


def test_a_dialect_keeps_its_symbols_and_rewards():
    lake = paint(grid("SHF\nFFG"), [(0, 1)], Brush("free"))
    lake = resize(paint(lake, [(1, 0)], Brush("hole")), 2, 4)
    assert drawn(lake) == "SFFF/HFGF"
    assert lake.grid.kinds["H"].reward in (None, 0)


def test_a_redefined_symbol_is_not_mistaken_for_its_brush():
    described = grid("SC.G", cells={"C": {"reward": -5, "terminal": False}})
    painted = paint(described, [(0, 2)], Brush("cliff")).grid
    assert painted.rows[0][1] == "C" and painted.kinds[painted.rows[0][2]].goto == "S"


def test_a_reward_keeps_the_cell_s_role_and_touches_no_other():
    only_goal = set_reward(grid("S.G"), (0, 2), 10)
    assert (drawn(only_goal), start_value(only_goal)) == ("S.G", -1 + 10)
    one_of_two = set_reward(grid("GS.G"), (0, 3), 10)
    assert (drawn(one_of_two), start_value(one_of_two)) == ("GS.R", -1 + 10)
    assert start_value(set_reward(grid("S _ 10", slip=0), (0, 2), 20)) == pytest.approx(0.81 * 20)
    with pytest.raises(InputError, match="never entered"):
        set_reward(grid("S#G"), (0, 1), 1)


def test_a_jump_still_arrives_after_its_destination_is_given_a_reward():
    teleport = describe(load_world("teleport"))
    assert not find_optimum(set_reward(teleport, (4, 1), 3)).problem
    assert drawn(paint(teleport, [(0, 1)], Brush("free"))).startswith("...B.")


def test_resizing_keeps_the_wind_in_step():
    windy = set_wind(grid("S.G"), [2], 1)
    assert resize(windy, 2, 4).grid.wind == (0, 0, 1, 0)
    assert resize(windy, 1, 2).grid.wind == ()
    for size in ((0, 3), (3, 301)):
        with pytest.raises(InputError):
            resize(windy, *size)


def test_a_stroke_is_undone_as_one_and_leaves_no_symbol_behind():
    draft, stroke = Draft(grid("S...G")), object()
    for column in (1, 2):
        draft.apply(paint(draft.current, [(0, column)], Brush("wall")), stroke)
    draft.apply(set_reward(draft.current, (0, 3), -7))
    assert drawn(draft.current) == "S##RG"
    assert draft.undo() and draft.undo() and not draft.undo() and not draft.unsaved
    assert draft.redo() and draft.redo() and not draft.redo()
    draft.apply(paint(draft.current, [(0, 1), (0, 2), (0, 3)], Brush("free")))
    assert not draft.unsaved


@pytest.mark.parametrize(
    ("cell", "brush", "reason"),
    [
        ((0, 0), "free", "no start"),
        ((0, 2), "free", "Paint a goal"),
        ((0, 1), "wall", "Open a way"),
    ],
)
def test_there_is_a_reason_when_there_is_no_policy(cell, brush, reason):
    assert reason in find_optimum(paint(grid("S.G."), [cell], Brush(brush))).problem


def test_a_paying_cycle_is_explained():
    assert "infinite" in find_optimum(set_reward(grid("S.G"), (0, 1), 5)).problem


CELLS = st.tuples(st.integers(0, 20), st.integers(0, 20))


@given(CELLS, CELLS)
def test_a_dragged_line_has_no_gaps(first, last):
    cells = cells_between(first, last)
    assert (cells[0], cells[-1]) == (first, last)
    assert len(cells) == abs(first[0] - last[0]) + abs(first[1] - last[1]) + 1


@given(
    st.sampled_from(["cliff", "teleport", "four-by-three", "windy-stochastic"]),
    st.lists(st.tuples(st.sampled_from([*BRUSHES, "r", "+", "z"]), CELLS, st.integers(-3, 3))),
)
def test_any_editing_can_be_saved_read_back_and_undone(name, edits):
    draft = Draft(describe(load_world(name)))
    for key, (row, column), amount in edits:
        now, (height, breadth) = draft.current, editing.shape_of(draft.current)
        cell = row % height, column % breadth
        if key in BRUSHES:
            draft.apply(paint(now, [cell], BRUSHES[key]))
        elif key == "z":
            draft.apply(resize(now, row % 6 + 1, column % 6 + 1))
        elif key == "+":
            draft.apply(set_wind(now, [cell[1]], amount))
        elif now.grid.rows[cell[0]][cell[1]] != "#":
            draft.apply(set_reward(now, cell, amount / 2 or None))
    assert read_document(to_toml(draft.current), name, name) == draft.current
    optimum = find_optimum(draft.current)
    assert optimum.route or optimum.problem
    while draft.undo():
        pass
    assert not draft.unsaved
