import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tdsim import InputError, Simulation, load_world, solve, world_from_map, world_names
from tdsim.model.layouts import GamblerLayout, GridLayout, TaxiLayout
from tdsim.worlds.formats.storage import world_from_stored, world_to_arrays
from tdsim.worlds.grid import grid_world
from tests.worlds.support import assert_same_process, grids


def assert_round_trip(world):
    header, arrays = world_to_arrays(world)
    again = world_from_stored(json.loads(json.dumps(header, allow_nan=False)), arrays)
    assert_same_process(again, world)
    for field in ("name", "title", "description", "notes"):
        assert getattr(again, field) == getattr(world, field)
    assert_same_layout(again.layout, world.layout)


def assert_same_layout(one, other):
    assert type(one) is type(other)
    if isinstance(one, GridLayout):
        one, other = ((each.grid, each.every_cell) for each in (one, other))
    assert one == other


@pytest.mark.parametrize(
    "name", [*world_names(), "gym:FrozenLake-v1", "gym:CliffWalking", "gym:Taxi"]
)
def test_named_worlds_round_trip(name):
    assert_round_trip(load_world(name))


@given(grids())
def test_any_grid_round_trips(grid):
    assert_round_trip(grid_world(grid, name="g", title="", notes=("a note",)))


def sample(name):
    """A world as a release stored it. These files are never written again."""
    with np.load(Path(__file__).parent / f"{name}.npz") as file:
        return world_from_stored(json.loads(file["header"].tobytes()), dict(file))


@pytest.mark.parametrize(
    ("name", "states", "value"),
    [
        ("format-1/cliff-walking", 38, -13),
        ("format-1/frozen-lake", 16, 14 / 17),
        ("format-1/teleport", 25, 17.8018),
        ("format-1/random-walk", 7, 1),
        ("format-2/cliff-walking", 48, -13),
        ("format-2/frozen-lake", 16, 14 / 17),
        ("format-2/blocking-maze", 47, 0.95**9),
        ("format-2/gambler", 11, 0.25),
        ("format-2/blackjack", 218, -0.043113),
    ],
)
def test_samples_of_every_format_open(name, states, value):
    world = sample(name)
    assert len(world.states) == states and world.layout is not None
    assert solve(world).start_value == pytest.approx(value, abs=1e-4)
    assert_round_trip(world)


def test_samples_keep_what_format_2_added():
    step, later = sample("format-2/blocking-maze").later
    assert (step, solve(later).start_value) == (1000, pytest.approx(0.95**15))
    assert sample("format-2/gambler").layout == GamblerLayout(10, 0.25)
    assert sample("format-2/taxi").layout == TaxiLayout()


@pytest.mark.parametrize("version", "12")
def test_a_stored_lake_keeps_its_numbering_under_other_rules(version):
    lake = load_world(sample(f"format-{version}/frozen-lake"), slip=0)
    assert lake.actions(0) == ("left", "down", "right", "up")


def test_a_later_world_or_a_layout_that_does_not_fit_is_refused():
    header, arrays = world_to_arrays(load_world("blocking-maze"))
    other, its_arrays = world_to_arrays(load_world("maze"))
    swapped = arrays | {f"later_{name}": array for name, array in its_arrays.items()}
    for changes, stored in [
        ({"later": {"step": 5, "world": other}}, swapped),
        ({"later": {"step": 5, "world": header}}, arrays),
        ({"later": header["later"] | {"step": -1}}, arrays),
        ({"layout": {"kind": "taxi"}}, arrays),
        ({"layout": {"kind": "gambler", "goal": 46, "heads": 0.5}}, arrays),
    ]:
        with pytest.raises(InputError):
            world_from_stored(header | changes, stored)


def test_format_1_stays_readable():
    header = json.loads(
        '{"format": 1, "name": "n", "title": "t", "description": "", "notes": [], '
        '"states": ["a", "z"], "actions": ["go"], "defaults": {}, "layout": null}'
    )
    columns = {
        "state": 0,
        "action": 0,
        "next_state": 1,
        "probability": 1.0,
        "reward": 5.0,
        "reward_sd": 0.0,
        "ends": True,
    }
    arrays = {f"outcome_{key}": np.array([value]) for key, value in columns.items()}
    arrays |= {"offered": np.array([[0], [-1]]), "start": np.array([1.0, 0.0])}
    assert world_from_stored(header, arrays).outcomes("a", "go") == [(1, "z", 5, 0, True)]


HEADER, ARRAYS = world_to_arrays(world_from_map("S _ 1\n# _ G", cells={"G": {"terminal": True}}))
JUNK = [None, -1, 1e400, "x", "\x1b", [], [[]], ["a", "a"], {}, {"kind": []}, {"alpha": 9}, True]


@pytest.mark.parametrize("key", ARRAYS)
def test_a_missing_or_misshapen_array_is_refused(key):
    array = ARRAYS[key]
    for damaged in (
        None,
        array[:-1],
        array[:0],
        array[None],
        array.astype(str),
        np.array(array.flat[0]),
    ):
        with pytest.raises(InputError):
            world_from_stored(HEADER, ARRAYS | {key: damaged})


@pytest.mark.parametrize("key", [key for key in ARRAYS if key != "outcome_ends"])
def test_a_number_out_of_range_is_refused(key):
    for value in (-(2**40), 2**62, *([np.nan] if ARRAYS[key].dtype == float else [])):
        damaged = ARRAYS[key].copy()
        damaged.flat[0] = value
        with pytest.raises(InputError):
            world_from_stored(HEADER, ARRAYS | {key: damaged})


@settings(max_examples=150)
@given(st.sampled_from(sorted(ARRAYS)), st.integers(0, 99), st.integers(-2, 6))
def test_whatever_is_accepted_runs_within_its_tables(key, place, value):
    damaged = ARRAYS[key].copy()
    damaged.flat[place % damaged.size] = value
    try:
        world = world_from_stored(HEADER, ARRAYS | {key: damaged})
    except InputError:
        return
    simulation = Simulation(world)
    for _ in range(10):
        simulation.step()  # interpreted, so an index out of bounds would raise


def test_a_damaged_header_is_read_or_refused():
    layout = HEADER["layout"]
    first, *others = layout["cells"]
    for junk in JUNK:
        layouts = [layout | {key: junk} for key in layout]
        layouts += [layout | {"cells": [first | {key: junk}, *others]} for key in first]
        headers = [junk, *(HEADER | {key: junk} for key in HEADER)]
        for header in headers + [HEADER | {"layout": changed} for changed in layouts]:
            try:
                world = world_from_stored(header, ARRAYS)
            except InputError as error:
                assert str(error).isprintable()
            else:
                assert (world.name + world.title + world.description).isprintable()
