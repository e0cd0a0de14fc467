"""Any mix of steps, driving, changes, edits, rewinds, saving and reopening is a straight replay."""

import copy
from functools import cache

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

import tdsim
from tdsim.history import saved
from tdsim.history.timeline import Timeline
from tdsim.runner import Runner
from tests.engine.mdps import TANGLE
from tests.engine.support import VARIANTS, variant_id
from tests.history.support import finish, state_bytes

MAPS = ("S..\n...\n..G", "S#.\n...\n..G", ".#S\n..#\nG..", "S..H\n.C..\n...G")
WORLDS = (
    "map",
    "slippery map",
    "random-walk",
    "max-bias",
    "tangle",
    "gym:FrozenLake-v1",
    "teleport",
)


@cache
def world_named(name, layout=0):
    if "map" in name:
        return tdsim.load_world(tdsim.world_from_map(MAPS[layout]), slip=0.3 * ("slippery" in name))
    return TANGLE.world if name == "tangle" else tdsim.load_world(name)


def settings_of(variant, n=1, gamma=0.9):
    uses = tdsim.METHODS[variant["algo"]].settings
    wanted = {"n": n, "gamma": gamma, "max_steps": 9, "sweeps": 2, "planning": 2, "alpha": "1/n"}
    return variant | {name: value for name, value in wanted.items() if name in uses}


class AnyHistory(RuleBasedStateMachine):
    """The model is what the user did, by step. It is played out on a plain `Simulation`."""

    variant: dict

    @initialize(name=st.sampled_from(WORLDS), n=st.sampled_from([1, 3]), seed=st.integers(0, 3))
    def start(self, name, n, seed):
        self.name, self.seed, self.first = name, seed, settings_of(self.variant, n)
        self.timeline = Timeline(self.fresh()._runner)
        self.deeds, self.moves, self.replaced_draws = {}, {}, {}
        self.seen = {}  # the tables at each step that has been on show

    def fresh(self):
        return tdsim.Simulation(
            world_named(self.name), seed=self.seed, compiled=False, **self.first
        )

    def replay(self):
        simulation = self.fresh()
        for now in range(self.timeline.steps + 1):
            for deed in self.deeds.get(now, ()):
                deed(simulation)
            if now < self.timeline.steps:
                simulation.step(self.moves.get(now), self.replaced_draws.get(now + 1))
        return simulation

    def new_future(self, *, present_changes):
        now = self.timeline.steps
        self.deeds = {k: deeds for k, deeds in self.deeds.items() if k <= now}
        self.moves = {k: move for k, move in self.moves.items() if k < now}
        self.replaced_draws = {k: move for k, move in self.replaced_draws.items() if k <= now}
        self.seen = {
            k: tables for k, tables in self.seen.items() if k < now + (not present_changes)
        }
        return now

    def did(self, deed):
        now = self.new_future(present_changes=True)
        self.deeds.setdefault(now, []).append(deed)

    @rule(distance=st.sampled_from([1, 2, -1, -2, 1, -1, 7, -7, 45, -45]))
    def move(self, distance):
        finish(self.timeline.go_to(self.timeline.steps + distance))

    @rule()
    def replay_from_the_start(self):
        now = self.timeline.steps
        finish(self.timeline.go_to(0))
        while self.timeline.steps < now:
            self.timeline.step()

    @rule()
    def finish_episode(self):
        finish(self.timeline.go_to_episode(self.timeline.simulation.episodes + 1))

    @precondition(lambda self: self.timeline.simulation.settings.method.task != "planning")
    @rule(index=st.integers(0, 11))
    def drive(self, index):
        simulation, now = self.timeline.simulation, self.timeline.steps
        actions = simulation.world.actions(simulation.state)
        action = actions[index % len(actions)]
        if self.moves.get(now) != action:
            replaces = simulation.next_action not in (None, action)
            self.new_future(present_changes=replaces)
            self.moves[now] = action
            self.replaced_draws |= {now: action} if replaces else {}
        self.timeline.drive(action)

    @rule(
        variant=st.none() | st.sampled_from([{"algo": "q-learning"}, {"algo": "sarsa"}, *VARIANTS]),
        n=st.sampled_from([1, 2, 4]),
        gamma=st.sampled_from([0.9, 0.5]),
    )
    def change(self, variant, n, gamma):
        given = settings_of(variant or self.variant, n, gamma) | {"seed": self.seed}
        self.timeline.change(given)
        cleared = dict.fromkeys(("correction", "traces", "order"))
        self.did(lambda simulation: simulation.change(**cleared | given))

    @precondition(lambda self: "map" in self.name)
    @rule(layout=st.integers(0, len(MAPS) - 1))
    def edit(self, layout):
        world = copy.copy(world_named(self.name, layout))  # the editor always makes a new one
        self.timeline.change(self.timeline.simulation.settings.given, world)
        self.did(lambda simulation: simulation.change(world))

    @rule(value=st.sampled_from([-3.0, 2.5]))
    def type_a_value(self, value):
        state = self.timeline.simulation.state
        self.timeline.assign(state, None, value)
        self.did(lambda simulation: simulation.set_value(state, value))

    @rule()
    def save_and_reopen(self):
        (self.timeline,), _ = saved.from_bytes(saved.to_bytes([self.timeline], {}), "run")

    @invariant()
    def it_is_a_straight_replay_and_the_past_is_as_it_was(self):
        simulation = self.timeline.simulation
        assert state_bytes(simulation) == state_bytes(self.replay())
        tables = simulation.tables.entries.tobytes()
        assert self.seen.setdefault(simulation.steps, tables) == tables


@pytest.mark.parametrize("variant", VARIANTS, ids=variant_id)
def test_any_history(variant):
    machine = type(f"AnyHistory {variant_id(variant)}", (AnyHistory,), {"variant": variant})
    quick = settings(max_examples=5, stateful_step_count=20, phases=[Phase.generate])
    run_state_machine_as_test(machine, settings=quick)


def test_a_move_after_a_change_of_method_leaves_the_step_before_alone():
    timeline = Timeline(Runner("windy"))
    finish(timeline.go_to(2))
    timeline.change({"algo": "q-learning"})
    timeline.drive("up")
    for _ in range(2):
        assert timeline.simulation.action_values("r2c0")["down"] == -0.5  # 0 + 0.5 (−1 + 0 − 0)
        finish(timeline.go_to(1))
        finish(timeline.go_to(3))


def test_a_world_that_was_rewound_past_is_saved():
    timeline = Timeline(Runner(world_named("map")))
    finish(timeline.go_to(5))
    timeline.change({}, world_named("map", 1))
    finish(timeline.go_to(2))
    (reopened,), _ = saved.from_bytes(saved.to_bytes([timeline], {}), "run")
    assert "r0c1" in reopened.simulation.world.states
    finish(reopened.go_to(5))
    assert "r0c1" not in reopened.simulation.world.states
