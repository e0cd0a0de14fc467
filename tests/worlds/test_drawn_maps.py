"""Mazes drawn with walls and spaces, and maps in their authors' own symbols."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tdsim import InputError, load_world, solve, world_from_map
from tdtui.lessons import load_lesson

DOTTED = ["#######", "#S..#G#", "#.#...#", "#######"]
DRAWN = "\n".join(DOTTED).replace(".", " ")
OWN = "WWWWWWW\nWA--WZW\nW-W---W\nWWWWWWW"


def rows_of(world):
    return ["".join(row) for row in world.layout.rows]


@pytest.mark.parametrize(
    "text",
    [
        DRAWN,
        "\ufeff" + DRAWN.replace("\n", "  \r\n"),
        "Week three maze\n\n" + DRAWN.replace("\n", "\n\n").lower(),
        "    " + DRAWN.replace("\n", "\n    "),
        DRAWN.replace("\n", "\n\t"),
        DRAWN.replace("S ", "S."),
        repr(DRAWN.split("\n")),
        repr([list(row) for row in DRAWN.split("\n")]),
        "\n".join(f'"{row}",' for row in DRAWN.split("\n")),
        "\n".join(f'"{row}"' for row in DRAWN.split("\n")),
        "\n".join(" ".join(row) for row in DRAWN.split("\n")),
    ],
)
def test_spaces_are_free_cells(save, text):
    world = load_world(save("maze.txt", text))
    assert rows_of(world) == DOTTED
    assert solve(world).start_value == -6


@given(st.lists(st.text("# ", min_size=5, max_size=5), min_size=1, max_size=4), st.booleans())
def test_any_walled_maze_reads_as_its_dotted_twin(inside, as_list):
    rows = ["#######", "#S   G#", *(f"#{row}#" for row in inside), "#######"]
    world = world_from_map(rows if as_list else "\n".join(rows))
    assert rows_of(world) == [row.replace(" ", ".") for row in rows]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("S  #\n ##\n   G", ["S..#", ".##.", "...G"]),
        ("S  # \n ##  \n   G ", ["S..#", ".##.", "...G"]),
        (["S# ", "   ", "#G "], ["S#.", "...", "#G."]),
        ([" S #", " ##G"], [".S.#", ".##G"]),
        ("# ####\n S  G#\n##### ", ["#.####", ".S..G#", "#####."]),
        (["   ", "S#G"], ["...", "S#G"]),
        ("   \nS#G\n", ["...", "S#G"]),
        ("S #\n# G", ["S#", "#G"]),
        ("S   G", ["SG"]),
    ],
)
def test_maps_with_openings_or_no_outer_wall(text, rows):
    assert rows_of(world_from_map(text)) == rows


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("######\n#S  #\n#  G##\n######", "line 2: This row has 5 cells, but line 1 has 6"),
        ("S ##\n\n#  G", "line 2: It is empty, so it could be a row of free cells"),
        ("S . #\n. .#\n. . G", "line 2, column 2: .* between all cells or none"),
        ("S   #\n# # G", "write a free cell as a dot"),
        (OWN, 'symbols are W - A Z. .* --symbols "W=#,-=.,A=H,Z=H"'),
        ("XXXXX\nXS GX\nXXXXX", '--symbols "X=#"'),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        world_from_map(text)


@pytest.mark.parametrize(
    ("text", "symbols"),
    [
        (OWN, "W=#,-=.,A=S,Z=G"),
        (OWN.lower(), " W = # ; -=. A=s, Z=G"),
        (OWN.replace("-", " "), {"W": "#", "A": "S", "Z": "G"}),
        ("\n".join(",".join(row) for row in OWN.split("\n")), "W=#,-=.,A=S,Z=G"),
        ("+--+--+\n|S  |G|\n| =   |\n+--+--+", "+=#,-=#,|=#,==#"),
        ("1111111\n1200131\n1010001\n1111111", "0=.,1=#,2=S,3=G"),
        (DRAWN.replace("#", "█"), "█=#"),
        ("\n".join(DOTTED).translate(str.maketrans("SG", "GS")), "S=G,G=S"),
    ],
)
def test_own_symbols(save, text, symbols):
    assert rows_of(load_world(save("maze.txt", text), symbols=symbols)) == DOTTED


def test_own_symbols_in_a_world_file_and_a_lesson(save):
    keys = f'symbols = "W=#,-=.,A=S,Z=G"\nmap = """\n{OWN}"""\n'
    assert rows_of(load_world(save("w.toml", keys))) == DOTTED
    scene = '[[scenes]]\ntitle = "t"\ntext = "t"\nworld = "mine"\n[worlds.mine]\n'
    for own in (keys, f'map = """\n{DRAWN}"""'):
        assert rows_of(load_lesson(save("l.toml", scene + own)).scenes[0].world()) == DOTTED


@pytest.mark.parametrize(
    ("symbols", "message"),
    [("W", "must be pairs"), ("W=#,W=.", "two meanings"), ("W=wall", "W stands for 'wall'")],
)
def test_symbols_that_make_no_sense(symbols, message):
    with pytest.raises(InputError, match=message):
        world_from_map("SWG", symbols=symbols)
