"""The book's worlds, against its figures and against games played here card by card."""

import pickle
import random

import numpy as np
import pytest

from tdsim import InputError, Simulation, load_world, solve, world_from_map, world_names
from tdsim.model.layouts import Ending, Hand
from tdsim.worlds.builtin.catalogue import BUILT_IN, CHAPTERS, DATA
from tdsim.worlds.description import build_world, describe
from tdsim.worlds.formats.document import read_document
from tdsim.worlds.formats.writer import to_toml
from tests.worlds.support import assert_same_process, outcomes


def test_the_catalogue_has_every_file_and_a_chapter_for_each():
    files = {name for name, entry in BUILT_IN.items() if not entry.function}
    assert files == {path.stem for path in DATA.glob("*.toml")}
    assert {entry.chapter for entry in BUILT_IN.values()} <= set(CHAPTERS)  # lessons have more


@pytest.mark.parametrize("name", [*world_names(), "gym:CliffWalking", "gym:Taxi"])
def test_a_world_pickles(name):
    world = load_world(name)
    assert_same_process(pickle.loads(pickle.dumps(world)), world)


def test_small_grid():
    world = load_world("small-grid")
    values = solve(world, "random").values
    assert [values[f"r0c{column}"] for column in range(4)] == pytest.approx([0, -14, -20, -22])
    assert world.start.tolist() == [0, *[1 / 14] * 14, 0]


def test_gambler():
    world = load_world("gambler")
    assert (world.actions("3"), world.actions("98")) == (("1", "2", "3"), ("1", "2"))
    assert outcomes(world, "75", "25") == {("100", 1, True): 0.4, ("50", 0, False): 0.6}
    best = solve(world)
    assert best.start_value == pytest.approx(0.4)
    assert (best.policy["51"], best.policy["64"]) == (["1", "49"], ["11", "14", "36"])


def test_a_favoured_gambler_stakes_one():
    best = solve(load_world("gambler", 10, heads=0.55))
    odds = 0.45 / 0.55  # the gambler's ruin
    assert best.start_value == pytest.approx((1 - odds**5) / (1 - odds**10))
    assert set(map(tuple, best.policy.values())) == {("1",)}


def value_of_sticking_on_20(world):
    value = {}

    def of(state):
        if state not in value and world.actions(state):
            hand = world.layout.states[world.state_index(state)]
            listed = world.outcomes(state, "stick" if hand.total >= 20 else "hit")
            value[state] = sum(o.probability * (o.reward + of(o.next_state)) for o in listed)
        return value.get(state, 0)

    return {state: of(state) for state in world.states}


def test_blackjack_has_the_books_values():
    world = load_world("blackjack")
    values = value_of_sticking_on_20(world)
    assert solve(world).start_value == pytest.approx(-0.043113, abs=5e-7)
    assert world.start @ list(values.values()) == pytest.approx(-0.350111, abs=5e-7)
    assert values["soft13v2"] == pytest.approx(-0.277204, abs=5e-7)


def test_blackjack_deals_as_cards_do():
    world, dice, games = load_world("blackjack"), random.Random(0), 20_000

    def draw_to(cards, least):
        while True:
            soft = 1 in cards and sum(cards) <= 11
            if len(cards) > 1 and sum(cards) + 10 * soft >= least:
                return sum(cards) + 10 * soft, soft
            cards.append(min(dice.randint(1, 13), 10))

    hands = [draw_to([], 12) for _ in range(games)]
    for soft, total in np.ndindex(2, 9):
        dealt = world.start[world.layout.table(soft)[total]].sum()
        assert hands.count((total + 12, soft)) / games == pytest.approx(dealt, abs=0.008)
    dealer = [draw_to([6], 17)[0] for _ in range(games)]
    assert outcomes(world, "hard18v6", "stick") == pytest.approx(
        {("dealer-bust", 1, True): sum(total > 21 for total in dealer) / games}
        | {(f"dealer{t}", np.sign(18 - t), True): dealer.count(t) / games for t in range(17, 22)},
        abs=0.01,
    )


def test_a_natural_wins_unless_the_dealer_has_one():
    world = load_world("blackjack")
    drawn = {key: p for key, p in outcomes(world, "naturalvA", "stick").items() if key[1] != 1}
    assert drawn == pytest.approx({("dealer-natural", 0, True): 4 / 13})
    assert world.layout.states[world.state_index("soft13v2")] == Hand(13, True, 2)
    assert world.states[world.layout.table(usable_ace=False)[16 - 12, 10 - 1]] == "hard16v10"
    assert [ending.dealer_total for ending in Ending] == [None, 17, 18, 19, 20, 21, 21, None]


@pytest.mark.parametrize(
    ("name", "step", "lengths"),
    [("blocking-maze", 1000, (10, 16)), ("shortcut-maze", 3000, (16, 10))],
)
def test_mazes_whose_walls_move(name, step, lengths):
    first = load_world(name)
    second = first.after(step)
    assert first.after(step - 1) is first and second.later is None
    assert second.states == first.states and (second.action_ids == first.action_ids).all()
    for world, length in zip((first, second), lengths, strict=True):
        assert solve(world).start_value == pytest.approx(0.95 ** (length - 1))


def test_an_agent_in_a_closing_wall_can_leave_but_not_return():
    later = world_from_map(".G\nX.\nS.", cells={"X": {"closes_at": 5}}, wind=[1, 0]).later.world
    assert outcomes(later, "r1c0", "left") == {("r1c0", -1, False): 1}
    assert outcomes(later, "r1c0", "right") == {("r0c1", -1, True): 1}
    assert outcomes(later, "r2c0", "up") == {("r2c0", -1, False): 1}


def test_editing_keeps_walls_that_are_yet_to_move():
    world = load_world("blocking-maze")
    saved, saved_later = (
        build_world(read_document(to_toml(describe(each)), "", ""))
        for each in (world, world.later.world)
    )
    assert_same_process(saved, world)
    assert saved_later.later is None
    assert solve(saved_later).start_value == pytest.approx(0.95**15)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"X": {"closes_at": 5}, "O": {"opens_at": 6}}, "only once"),
        ({"X": {"closes_at": 5, "opens_at": 6}, "O": {}}, "both closes_at and opens_at"),
        ({"X": {"closes_at": 5, "start": True}, "O": {}}, "both closes_at and start"),
        ({"X": {"closes_at": 5}, "O": {"goto": "X"}}, "cannot stand"),
        ({"X": {"closes_at": 0}, "O": {}}, "whole number from 1"),
    ],
)
def test_walls_that_cannot_move_so(cells, message):
    with pytest.raises(InputError, match=message):
        world_from_map("SXOG", cells=cells)


def test_frozen_lake_is_gymnasiums():
    ours, theirs = load_world("frozen-lake"), load_world("gym:FrozenLake-v1")
    assert (ours.states, ours.action_names) == (theirs.states, ("left", "down", "right", "up"))
    for mine, other in zip(ours.table, theirs.table, strict=True):
        np.testing.assert_allclose(mine, other)
    assert Simulation(ours).settings.max_steps == 100
