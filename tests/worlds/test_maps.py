import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tdsim import InputError, Simulation, load_world, solve, world_from_map
from tests.worlds.support import assert_same_process, outcomes

LAKE = "SFFF\nFHFH\nFFFH\nHFFG\n"
BOOK = "_ _ _ 1\n_ # _ -1\nS _ _ _\n"


def test_frozen_lake(save):
    world = load_world(path := save("lake.txt", LAKE))
    assert (world.name, world.title) == (path, "lake")
    assert "frozenlake" in world.notes[0] and "--dialect" in world.notes[0]
    assert outcomes(world, "r3c2", "right") == pytest.approx(
        {("r3c3", 1, True): 1 / 3, ("r2c2", 0, False): 1 / 3, ("r3c2", 0, False): 1 / 3}
    )
    assert solve(world).start_value == pytest.approx(14 / 17)


@pytest.mark.parametrize(
    "text",
    [
        '["SFFF", "FHFH", "FFFH", "HFFG"]',
        "desc = [\n  'SFFF',  # the top\n  'FHFH',\n  'FFFH',\n  'HFFG',\n]\n",
        '"SFFF",\n"FHFH",\n"FFFH",\n"HFFG"\n',
        '"SFFF", "FHFH", "FFFH", "HFFG"',
        '"4x4": ["SFFF", "FHFH", "FFFH", "HFFG"],',
        'gym.make("FrozenLake-v1", desc=["SFFF", "FHFH", "FFFH", "HFFG"])',
        LAKE.lower(),
    ],
)
def test_frozen_lake_as_it_is_pasted(text):
    assert_same_process(world_from_map(text), world_from_map(LAKE))


def test_berkeley_pays_on_an_extra_action():
    world = world_from_map("S 10")
    assert world.actions("r0c1") == ("exit",)
    assert outcomes(world, "r0c1", "exit") == {("r0c1", 10, True): 1}
    # v = 0.9 (0.8 · 10 + 0.2 v)
    assert solve(world).start_value == pytest.approx(7.2 / 0.82)
    simulation = Simulation(world_from_map("S 10", slip=0), actions="right,exit")
    assert [simulation.step().reward for _ in range(2)] == [0, 10]


def test_berkeley_as_a_list_of_lists():
    text = "grid = [[' ',' ',' ',+1],\n [' ','#',' ',-1],\n ['S',' ',' ',' ']]"
    assert_same_process(world_from_map(text), world_from_map(BOOK))


def test_mushroom():
    world = world_from_map("S.G\n*#.")
    assert outcomes(world, "r0c0", "down") == {("r1c0", -1, True): 1}
    assert solve(world).start_value == pytest.approx(0.9)
    assert world.defaults["max_steps"] == 100


@pytest.mark.parametrize(
    ("text", "other", "value"), [("S.G", "mushroomrl", 0.9), ("SG", "frozenlake", 1)]
)
def test_a_map_that_fits_two_dialects_says_so(text, other, value):
    world = world_from_map(text)
    assert solve(world).start_value == 1 - len(text)
    assert f"--dialect {other}" in world.notes[0]
    assert solve(world_from_map(text, dialect=other)).start_value == pytest.approx(value)


@pytest.mark.parametrize(
    "content",
    [
        "\ufeffS..\r\n.#G\r\n",
        "S..\r.#G",
        "\n  S..  \n\n\t.#G\t\n\n",
        "s . .\n. # g",
        "My first maze\nS..\n.#G",
        "S,.,.\n.,#,G\n",
        'sep=;\n"S";".";"."\n".";"#";"G"\n',
        "S\t.\t.\n.\t#\tG",
        "S, ., .,\n., #, G,\n",
        "Week 3 maze,,,\n,,,\n,S,.,.\n,,,\n,.,#,G\n,,,\n",
        "S,,\n,#,G",
        "# Week three\n# Source: lecture notes\nS,.,.\n.,#,G",
        "```\nS . .\n\t\n.\t# G\n```",
    ],
)
@pytest.mark.parametrize("name", ["map.txt", "map.CSV"])
def test_files_as_people_save_them(save, name, content):
    assert load_world(save(name, content)).layout.rows == (("S", ".", "."), (".", "#", "G"))


def test_an_empty_row_is_free_cells_where_the_sheet_leaves_those_empty():
    assert world_from_map("S,,\n,,\n,,G").layout.shape == (3, 3)
    assert world_from_map("S\t\t\n\t\t\n\t\tG").layout.shape == (3, 3)


def test_a_decimal_comma():
    assert world_from_map("S;_;0,5\n_;_;-1,25").layout.kind(1, 2).exit_reward == -1.25


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("S..\n\n..\n..G", "line 3: This row has 2 cells, but line 1 has 3"),
        ("S..\n.X.\n..G", "line 2, column 2: Unknown symbol 'X'"),
        ("SFF\nFF.\nFFG", "line 2, column 3: Unknown symbol '.'. The frozenlake"),
        ("SXX.\n..G", "line 1, column 2: Unknown symbol 'X'"),
        ("Maze\nS...\n...G", "line 1, column 1: .* title"),
        ("S.\x1b\n..G", r"Unknown symbol '\\x1b'"),
        ("...\n..G", "no start"),
        ("0 1\n1 0", "only 0 and 1 has no start or goal"),
        ("0,1,0\n0,0,0", "only 0 and 1"),
        ("010\n000", "only 0 and 1"),
        ("S__10\n_____", "Put spaces"),
        ("S _ 1e999", "must be a number"),
        ("S _ nan", "column 3: Unknown symbol"),
        ("0,1,2\nS,_,5", "line 1: .* heading"),
        ("S;_;1,000\n_;_;_", "Unknown symbol '1,000'"),
        ('["SF", "FG]', "list of quoted rows"),
        (" \n", "empty"),
        (",,\nS,,G", "line 1: .* free cells or only a margin"),
        ("S,,,\n,#,G,", "column 4: .* free cells or only a margin"),
        ("S.G".encode("utf-16"), "not UTF-8"),
        ("S.G".encode("utf-16-le"), "not UTF-8"),
        (b"." * 4_000_001, "limit of 4 MB"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_a_bad_map_gets_its_file_place_and_cause(save, content, message):
    with pytest.raises(InputError, match=f"bad.txt: .*{message}"):
        load_world(save("bad.txt", content))


@given(
    st.integers(2, 5).flatmap(
        lambda n: st.lists(st.text(".#GHCS", min_size=n, max_size=n), max_size=4).map(
            lambda rows: ["S" + "." * (n - 1), *rows]
        )
    ),
    st.sampled_from(["", " ", ",", ";", "\t", ", "]),
    st.sampled_from(["\n", "\r\n", "\n\n"]),
)
def test_any_map_reads_back_with_any_separator(rows, gap, ending):
    world = world_from_map(ending.join(gap.join(row) for row in rows))
    assert world.layout.rows == tuple(map(tuple, rows))


@settings(max_examples=300)
@given(st.text("SSG.F_#*01-e ,;\t\n\n\r\"'[]()x\x1b\x00ß²", max_size=14))
def test_any_text_is_a_world_or_a_printable_complaint(text):
    try:
        told = world_from_map(text).notes
    except InputError as error:
        told = [str(error)]
    assert all(line.isprintable() for line in told)
