import tomllib
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tdsim import InputError, load_world, solve, world_from_map
from tdsim.model.layouts import STANDARD_CELLS, CellKind, Grid
from tdsim.worlds.description import GridDescription, build_world, describe
from tdsim.worlds.formats.document import read_document
from tdsim.worlds.formats.files import read_description
from tdsim.worlds.formats.writer import to_toml
from tests.worlds.support import KINDS, assert_same_process, grids, outcomes

MAP = 'map = """\nS..\n.CG\n"""\n'
PROCESS = """
states = ["a", "b", "end"]
start = "a"
transitions = [
  { state = "a", action = "go", to = "b", probability = "1/3", reward = 3 },
  { state = "a", action = "go", to = "end", probability = "2/3" },
  { state = "b", action = "go", to = "end", reward = 6 },
]
"""


def test_only_the_map_is_required(save):
    assert solve(load_world(save("w.toml", MAP))).start_value == -3


def test_as_windows_saves_it(save):
    text = MAP + "slip = 0.2\n"
    untidy = "\ufeff" + text.replace("\n", "\r\n").replace("slip", "Slip")
    assert_same_process(load_world(save("a.TOML", untidy)), load_world(save("b.toml", text)))


def test_a_reward_alone_keeps_a_symbols_role(save):
    cells = "[cells]\nG = { reward = 10 }\nC = { reward = -2, terminal = false }"
    world = load_world(save("w.toml", MAP + cells))
    assert outcomes(world, "r1c1", "right") == {("r1c2", 10, True): 1}
    assert outcomes(world, "r1c0", "right") == {("r1c1", -2, False): 1}


def test_a_dialect_with_changes(save):
    world = load_world(save("w.toml", 'dialect = "berkeley"\nmap = "S _ 10"\nslip = 0'))
    assert solve(world).start_value == pytest.approx(8.1)


def test_a_process(save):
    assert solve(load_world(save("p.toml", PROCESS))).start_value == pytest.approx((3 + 6) / 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MAP + "slipp = 0.1", "Unknown key 'slipp'. Did you mean 'slip'"),
        ('mapp = "SG"', "Did you mean 'map'"),
        ("", "no map"),
        (MAP + "slip = ", "not valid TOML"),
        ('name = "x"\n' + MAP.replace("C", "?"), r"line 4, column 2: Unknown symbol '\?'"),
        (MAP.replace(".CG", ".G"), "line 3: This row has 2"),
        ('map = "SFG"', 'dialect = "frozenlake"'),
        (MAP + "wind = [0, 1]", "wind has 2 numbers, but the map has 3 columns"),
        (MAP + "wind = [0, 1.5, 0]", "wind in column 2"),
        (MAP + "slip = 1.5", "slip must be"),
        (MAP + "gamma = nan", "gamma must be"),
        (MAP + "step_reward = -inf", "step_reward must be"),
        (MAP + "step_reward = 0x" + "f" * 5000, "absurdly long"),
        (MAP + "a." * 5000 + "a = 1", "absurdly long"),
        (MAP + "wind = " + "[" * 5000, "nested too deeply"),
        (MAP + 'gusts = "false"', "true or false"),
        (MAP + 'moves = "kings"', "Did you mean 'king'"),
        (MAP + 'name = "\\u001b[2J"', "control character"),
        (MAP + "[cells]\nG = { rewrd = 1 }", r"\[cells\] G: .* Did you mean 'reward'"),
        (MAP + "[cells]\ngamma = 0.9", r"above \[cells\]"),
        (MAP + '[cells]\nC = { goto = "Z" }', "'Z', which is not on the map"),
        (MAP + '[cells]\nC = { goto = "C" }', "cannot stand"),
        (MAP + "[cells]\nS = { start = true, terminal = true }", "both start and terminal"),
        (MAP + "[defaults]\nalpha = 7", r"\[defaults\]: alpha must be"),
        (MAP + "[defaults]\nalhpa = 1", "Did you mean 'alpha'"),
        (MAP + "[defaults]\nplanning = 5", "does not use planning"),
        (MAP + "gamma = 1\n[defaults]\ngamma = 0.5", "gamma has one value"),
        (PROCESS.replace('"2/3"', "0.5"), "transition 1: .*'go' in state 'a' add up to 0.83"),
        (PROCESS.replace('to = "b"', 'to = "bb"'), "transition 1: .*Did you mean 'b'"),
        (PROCESS.replace('start = "a"', 'start = "end"'), "start: 'end' is terminal"),
        (PROCESS.replace('start = "a"', "start = { a = 0.5 }"), "start: .* add up to 0.5"),
        (PROCESS.replace('start = "a"', ""), "start is missing"),
        (PROCESS.replace('"b", "end"]', '"a", "end"]'), "'a' appears twice"),
        (PROCESS.replace('"go"', '"\\u009b"'), "control character"),
        (PROCESS + "terminal = []", "'end' is not listed"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_bad_file_gets_its_place_and_cause(save, text, message):
    with pytest.raises(InputError, match=f"bad.toml: .*{message}") as caught:
        load_world(save("bad.toml", text))
    assert str(caught.value).isprintable()


VALUES = st.sampled_from(
    [
        '""',
        '"S"',
        '"a"',
        "0",
        "-1",
        "nan",
        "true",
        "[]",
        "[[]]",
        "[{}]",
        '["S", 1]',
        "{}",
        "{ a = [] }",
        "{ G = 1 }",
        "2024-01-01",
        '[["S"], []]',
    ]
)
KEYS = """
name map dialect moves slip wind gusts gamma cells defaults cells.G cells.G.goto states start
transitions terminal layout defaults.algo defaults.actions defaults.target defaults.max_steps
"""


@settings(max_examples=300)
@given(st.sampled_from([MAP, PROCESS]), st.sampled_from(KEYS.split()), VALUES)
def test_a_value_of_any_type_is_read_or_refused(text, key, value):
    if key in tomllib.loads(text):
        before, _, after = text.partition(f"{key} = ")
        rest = {"map": "", "transitions": ""}.get(key, after.partition("\n")[2])
        text = before + rest
    try:
        found = read_document(f"{text}{key} = {value}", "w", "w")
        if isinstance(found, GridDescription):
            build_world(found)
    except InputError:
        pass


ODD_KINDS = {
    **KINDS,
    "G": CellKind(reward=1e-7),
    "H": CellKind(),
    ".": CellKind(reward=0.0),
    '"': CellKind(wall=True),
    "\\": CellKind(goto="S"),
    "é": CellKind(start=True, reward=-0.1),
    "s": CellKind(terminal=True),
    "gamma": CellKind(),
}
TITLES = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=8)


@settings(max_examples=100)
@given(
    grids() | grids(ODD_KINDS),
    TITLES,
    st.floats(0, 1),
    st.sampled_from(
        [{}, {"algo": "sarsa-lambda", "lam": 0.5}, {"actions": ("up",), "alpha": "1/n"}]
    ),
)
def test_what_is_written_reads_back(grid, title, gamma, defaults):
    described = GridDescription(grid, title, title, gamma, defaults)
    again = read_document(to_toml(described), "w", "w")
    assert again == described
    assert_same_process(*(build_world(d, diagnose=False) for d in (again, described)))


def test_a_written_file_holds_only_what_is_unusual():
    kinds = {**STANDARD_CELLS, "G": CellKind(reward=10, terminal=True)}
    described = GridDescription(Grid((("S", "G"),), kinds, wind=(0, 1)), "Tiny", gamma=0.9)
    assert to_toml(described) == (
        'name = "Tiny"\nmap = """\nSG\n"""\nwind = [0, 1]\ngamma = 0.9\n\n'
        "[cells]\nG = { reward = 10, terminal = true }\n"
    )


@pytest.mark.parametrize(
    "source", ["windy-stochastic", "teleport", "grid", "SFH\nFFG", "S _ -1.5", "S*G"]
)
def test_a_world_gives_its_description(save, source):
    world = load_world(source) if source.islower() else world_from_map(source)
    again = load_world(save("w.toml", to_toml(describe(world))))
    assert_same_process(again, replace(world, defaults={"gamma": 1.0, **world.defaults}))


def test_an_unfinished_map_can_be_opened_and_saved_but_not_played(save):
    described = read_description(save("w.txt", "..G"))
    assert "..G" in to_toml(described)
    with pytest.raises(InputError, match="no start"):
        build_world(described)


def test_a_process_has_no_description(save):
    with pytest.raises(InputError, match="no map"):
        read_description(save("p.toml", PROCESS))
    with pytest.raises(InputError, match="no map"):
        describe(load_world("chain"))
