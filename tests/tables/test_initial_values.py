"""`init` as a table. The world is a 2 by 3 grid with a wall, so states and cells differ."""

import json
import pickle
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import tdsim
from tdsim.runner import Runner

STATES = ["r0c0", "r0c2", "r1c0", "r1c1", "r1c2"]  # r0c2 is the goal
ACTIONS = ["up", "right", "down", "left"]
BY_CELL = np.arange(24).reshape(2, 3, 4) + 0.5
Q = BY_CELL.reshape(6, 4)[[0, 2, 3, 4, 5]]
EXPECTED = np.where(np.arange(5)[:, None] == 1, np.nan, Q)
FRAME = pd.DataFrame(Q, index=STATES, columns=ACTIONS)
LONG = FRAME.stack().rename_axis(["state", "action"]).rename("value").reset_index()


@pytest.fixture
def world(saved):
    return tdsim.load_world(saved("S#G\n...\n", "world.txt"))


def q_from(world, init, algo="sarsa"):
    return tdsim.Simulation(world, algo=algo, init=init).q


OBJECTS = {
    "array": Q,
    "lists": Q.tolist(),
    "by row and column": BY_CELL,
    "by cell": BY_CELL.reshape(6, 4),
    "dict of dicts": FRAME.to_dict("index"),
    "defaultdict of arrays": defaultdict(list, enumerate(Q)),
    "dict by cell": {cell: BY_CELL[cell] for cell in np.ndindex(2, 3)},
    "dict by pair": FRAME.stack().to_dict(),
    "dict by numbered pair": {pair: Q[pair] for pair in np.ndindex(5, 4)},
    "dict by cell and action": {(c[:2], c[2]): BY_CELL[c] for c in np.ndindex(2, 3, 4)},
    "wide frame": FRAME[ACTIONS[::-1]],
    "unlabelled frame": pd.DataFrame(Q),
    "long frame": LONG,
    "series": FRAME.stack(),
    "records": LONG.to_dict("records"),
}
TEXTS = {
    "long": LONG.to_csv(index=False),
    "with an index": LONG.to_csv(),
    "spreadsheet": "\ufeffMy table;;\r\n\r\n"
    + LONG.rename(columns=str.title).to_csv(
        index=False, sep=";", decimal=",", lineterminator="\r\n"
    ),
    "wide": FRAME.to_csv(),
    "wide with a title": "My table;;;;\n" + FRAME.to_csv(index_label="State", sep=";", decimal=","),
    "state last": FRAME.assign(state=STATES).to_csv(index=False),
    "no header": FRAME.to_csv(header=False),
    "a comma after each line": "".join(
        f"{line},\n" for line in pd.DataFrame(Q).to_csv(index=False, header=False).splitlines()
    ),
    "named actions only": FRAME.to_csv(index=False),
    "pandas' own labels": pd.DataFrame(Q).to_csv(),
    "pandas' own header": pd.DataFrame(Q).to_csv(index=False),
    "numbers": "# Q\n" + "".join(" ".join(f"{x:.18e}" for x in row) + "\n" for row in Q),
    "json lines": LONG.to_json(orient="records", lines=True),
}


@pytest.mark.parametrize("kind", OBJECTS)
def test_each_kind_of_object_gives_the_same_table(kind, world):
    assert_array_equal(q_from(world, OBJECTS[kind]), EXPECTED)


@pytest.mark.parametrize("kind", TEXTS)
def test_each_kind_of_file_gives_the_same_table(kind, world, saved):
    assert_array_equal(q_from(world, saved(TEXTS[kind])), EXPECTED)


def test_npy_and_json(world, saved):
    np.save("q.npy", Q.astype(np.float32))
    assert_array_equal(q_from(world, "q.npy"), EXPECTED)
    assert_array_equal(q_from(world, saved(json.dumps(FRAME.to_dict("index")), "q.json")), EXPECTED)


def test_a_first_column_that_counts_the_states_is_not_an_action():
    text = "".join(f"{state},0.{state}\n" for state in range(7))
    assert tdsim.Simulation("random-walk", init=text).v.tolist() == [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0]


def test_an_empty_first_cell_is_not_the_corner_of_a_header():
    grid = tdsim.Simulation("grid", size=3, algo="td", init="1,2,3\n,5,6\n7,8,0")
    assert grid.v.tolist() == [1, 2, 3, 0, 5, 6, 7, 8, 0]
    with pytest.raises(tdsim.InputError, match="the start, r0c0, is NaN"):
        tdsim.Simulation("grid", size=3, algo="td", init=",2,3\n4,5,6\n7,8,0")


def test_v_starts_every_action_and_q_gives_its_maximum(world):
    v = tdsim.Simulation(world, algo="td", init=Q).v
    assert v.tolist() == [3.5, 0, 15.5, 19.5, 23.5]
    assert q_from(world, BY_CELL[:, :, 0])[2].tolist() == [12.5] * 4


def test_what_is_left_out_is_zero_unless_a_star_covers_it(world):
    assert q_from(world, {"r1c0": {"up": 2}})[[0, 2]].tolist() == [[0] * 4, [2, 0, 0, 0]]
    assert q_from(world, {"r1c0": {"up": 2}, "*": 7})[[0, 2]].tolist() == [[7] * 4, [2, 0, 0, 0]]


@pytest.mark.parametrize("algo", ["q-learning", "double-q"])
def test_the_first_update_reads_the_table(algo, world):
    """Q(r0c0, down) = 2.5 moves half way to −1 + max Q(r1c0) = 14.5."""
    sim = tdsim.Simulation(world, algo=algo, alpha=0.5, init=Q)
    update = sim.step("down").updates[0]
    assert (update.old, update.target, update.new) == (2.5, 14.5, 8.5)


def test_a_given_table_is_on_show_before_any_step(world):
    def touched(init):
        tables = Runner(world, algo="sarsa", init=init).tables
        return tables.touched_at(tables.all_states).tolist()

    assert touched({"r1c0": {"up": 2}}) == [False, False, True, False, False]
    assert touched(5) == touched(0) == [False] * 5


def test_gymnasiums_numbers_for_blackjack():
    sim = tdsim.Simulation("blackjack", algo="mc", init={(20, 1, True): 0.5, (5, 3, False): 9})
    assert {state: v for state, v in sim.values.items() if v} == {"soft20vA": 0.5}


def test_the_table_travels_with_the_run(world):
    np.save("q.npy", Q)
    sim = tdsim.Simulation(world, algo="sarsa", init="q.npy")
    sim.run(steps=5)
    sim.save("run.tdrun")
    Path("q.npy").unlink()
    for twin in (tdsim.load("run.tdrun"), pickle.loads(pickle.dumps(sim))):
        assert_array_equal(twin.q, sim.q)
        twin.reset()
        assert_array_equal(twin.q, EXPECTED)


@pytest.mark.parametrize(
    ("init", "message"),
    [
        (Q.T, r"Its shape is \(4, 5\), and this world needs \(5, 4\)"),
        (Q * np.nan, "The value of the start, r0c0, is NaN"),
        (Q * np.inf, "The value of r0c0, up is inf"),
        ({"r9c9": 1}, "Unknown state 'r9c9'"),
        ({"r0c0": {"north": 1}}, "Unknown action in state r0c0: 'north'"),
        ({"r0c0": [1, 2]}, "needs a number for each of its 4 actions, and has 2"),
        ({(1, 1): 2.0}, r"could be \(row, column\) or \(state, action\)"),
        ({}, "It is empty"),
        ([[1], [2, 3]], "rows must be of one length"),
        (object(), "must be a path, an array, a dict or a DataFrame"),
        ("state,action,value\nr0c0,up,1\n\nr0c0,0,2\n", "line 4: .* given already, at line 2"),
        ("state,value\nr0c0,high\n", "line 2: value must be a number, not 'high'"),
        ("state,action\nr0c0,up\n", "There is no column value"),
        ("1 2 3 4\n1 2 3\n", "The first row has 4 cells, but '1 2 3' has 3"),
        ("> > v\n^ ^ G\n", "This is not a table of values"),
        ("absent.npy", "absent.npy: There is no such file"),
        ("q.pkl", "Save the table with numpy.save"),
    ],
)
def test_a_bad_table_is_refused_with_the_cause(init, message, world):
    with pytest.raises(tdsim.InputError, match=message):
        q_from(world, init)


def test_a_pickle_is_never_opened(world):
    np.save("q.npy", {"r0c0": 1})
    with pytest.raises(tdsim.InputError, match="could run code"):
        q_from(world, "q.npy")
