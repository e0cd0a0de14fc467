"""Stepping, running, copying and resetting all lead to the same place."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tdsim
from tests.engine.mdps import TANGLE
from tests.engine.support import VARIANTS, busy_settings, snapshot, transitions, variant_id

every_method = pytest.mark.parametrize("variant", VARIANTS, ids=variant_id)
MOVES = [
    lambda simulation: simulation.step(),
    lambda simulation: simulation.episode(),
    lambda simulation: simulation.run(steps=5),
    lambda simulation: simulation.run(episodes=3),
    lambda simulation: simulation.run(episodes=2, steps=4),
    lambda simulation: simulation._runner.advance(steps=9, seconds=0),
    lambda simulation: list(simulation.trace(episodes=1)),
]


def simulate(variant: dict, **others) -> tdsim.Simulation:
    return tdsim.Simulation(TANGLE.world, compiled=False, **busy_settings(variant) | others)


@every_method
@settings(max_examples=8)
@given(moves=st.lists(st.integers(0, len(MOVES) - 1), min_size=4, max_size=12))
def test_any_mix_of_stepping_and_running_gives_the_same_bits(variant, moves):
    mixed, stepped, run = (simulate(variant) for _ in range(3))
    for move in moves:
        MOVES[move](mixed)
    for _ in range(mixed.steps):
        stepped.step()
    run.run(steps=mixed.steps)
    assert snapshot(mixed) == snapshot(stepped) == snapshot(run)


@every_method
def test_a_copy_goes_on_alike_and_leaves_the_original_alone(variant):
    original = simulate(variant)
    original.run(steps=41)
    before, twin = snapshot(original), original.copy()
    future = list(twin.trace(steps=40))
    assert snapshot(original) == before != snapshot(twin)
    assert list(original.trace(steps=40)) == future
    assert snapshot(original) == snapshot(twin)


@every_method
def test_reset_replays_the_same_run(variant):
    simulation = simulate(variant)
    first = list(simulation.trace(steps=30))
    simulation.reset()
    assert list(simulation.trace(steps=30)) == first


def test_another_seed_gives_another_run():
    one, two = (simulate({"algo": "sarsa"}, seed=seed).trace(steps=30) for seed in (1, 2))
    assert transitions(one) != transitions(two)


def test_episodes_add_up_their_steps():
    steps = list(simulate({"algo": "sarsa"}).trace(episodes=60))
    episodes = simulate({"algo": "sarsa"}).run(episodes=60)
    for number in range(1, 61):
        own, episode = [step for step in steps if step.episode == number], episodes[number - 1]
        assert (episode.number, episode.length) == (number, len(own))
        assert episode.truncated == own[-1].truncated
        assert episode.reward == pytest.approx(sum(step.reward for step in own))
        assert episode.return_ == pytest.approx(sum(0.9**step.t * step.reward for step in own))
    assert episodes.truncated == sum(step.truncated for step in steps) > 0


def test_a_run_stops_at_whichever_limit_comes_first():
    simulation = tdsim.Simulation("chain", size=10, compiled=False)
    assert (len(simulation.run(steps=0)), simulation.steps) == (0, 0)
    assert (len(simulation.run(episodes=5, steps=25)), simulation.steps) == (2, 25)
    assert (len(simulation.run(episodes=1, steps=25)), simulation.steps) == (1, 30)


def test_the_tables_handed_out_are_copies():
    simulation = tdsim.Simulation("windy", compiled=False)
    tables = simulation._runner.tables
    simulation.run(steps=20)
    assert not tables.entries.any()
    before = snapshot(simulation)
    simulation._runner.tables.entries.fill(7)
    assert snapshot(simulation) == before


def test_a_record_as_json():
    step = tdsim.Simulation("windy", algo="sarsa", actions="right,up").step()
    assert json.loads(json.dumps(step.as_dict())) == {
        "episode": 1, "t": 0, "state": "r3c0", "action": "right", "reward": -1.0,
        "next_state": "r3c1", "next_action": "up", "terminated": False, "truncated": False,
        "b": 0.25, "pi": 0.25, "td_error": -1.0, "explored": False,
        "updates": [
            {
                "state": "r3c0", "action": "right",
                "old": 0.0, "target": -1.0, "rho": 1.0, "alpha": 0.5, "new": -0.5,
            }
        ],
    }  # fmt: skip
