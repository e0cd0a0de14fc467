import sys
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.envs.toy_text import FrozenLakeEnv
from gymnasium.utils.env_checker import check_env

from tdsim import InputError, load_world, solve, to_gymnasium, world_from_map, world_names
from tdsim.model.layouts import TaxiLayout
from tdsim.worlds.description import build_world, describe
from tdsim.worlds.options import parse_gym_args
from tests.worlds.support import outcomes

GRIDS = [
    ("FrozenLake-v1", {}),
    ("FrozenLake-v1", {"map_name": "8x8", "is_slippery": False}),
    (
        "FrozenLake-v1",
        {"desc": ["SFH", "SFG"], "success_rate": 0.8, "reward_schedule": (5, -3, -1)},
    ),
    ("CliffWalking-v1", {}),
    ("CliffWalkingSlippery-v1", {}),
]
TAXI = next(name for name in gymnasium.registry if name.startswith("Taxi"))


def iterated_start_value(env, gamma):
    table, v = env.unwrapped.P, dict.fromkeys(env.unwrapped.P, 0.0)
    for _ in range(40):
        for state, actions in table.items():
            v[state] = max(
                sum(p * (r + gamma * v[to] * (not ends)) for p, to, r, ends in listed)
                for listed in actions.values()
            )
    return sum(chance * v[s] for s, chance in enumerate(env.unwrapped.initial_state_distrib))


@pytest.mark.parametrize(("name", "arguments"), [*GRIDS, (TAXI, {}), (TAXI, {"is_rainy": True})])
def test_values_are_those_of_gymnasiums_table(name, arguments):
    env, world = gymnasium.make(name, **arguments), load_world(f"gym:{name}", gym_args=arguments)
    assert solve(world, gamma=0.6).start_value == pytest.approx(
        iterated_start_value(env, 0.6), abs=1e-7
    )
    assert world.defaults.get("max_steps") == env.spec.max_episode_steps


@pytest.mark.parametrize(("name", "arguments"), GRIDS)
def test_the_map_and_the_action_names_agree_with_the_table(name, arguments):
    world = load_world(f"gym:{name}", gym_args=arguments)
    drawn = build_world(describe(world))
    for state, chance in zip(drawn.states, drawn.start, strict=True):
        assert world.actions(state) == drawn.actions(state)
        assert world.start[world.state_index(state)] == chance
        for action in world.actions(state):
            assert outcomes(world, state, action) == pytest.approx(outcomes(drawn, state, action))


@pytest.mark.parametrize(("name", "arguments"), [*GRIDS, (TAXI, {})])
def test_states_and_actions_keep_gymnasiums_numbers(name, arguments):
    env = gymnasium.make(name, **arguments)
    for world in (load_world(f"gym:{name}", gym_args=arguments), load_world(env)):
        assert world.action_ids.shape == (env.observation_space.n, env.action_space.n)
        assert world.layout is not None
        for state, action in np.argwhere(world.available):
            ours = {world.state_index(o.next_state) for o in world.outcomes(state, action)}
            assert ours == {to for _, to, _, _ in env.unwrapped.P[state][action]}


def test_an_environment_is_a_world_and_is_left_as_it_was():
    env, twin = (gymnasium.make("FrozenLake-v1", max_episode_steps=30) for _ in range(2))
    env = gymnasium.wrappers.RecordEpisodeStatistics(gymnasium.wrappers.TimeLimit(env, 500))
    env.reset(seed=3), twin.reset(seed=3)
    world = load_world(env)
    assert (world.name, world.defaults["max_steps"]) == ("gym:FrozenLake-v1", 30)
    assert [env.step(3)[:4] for _ in range(29)] == [twin.step(3)[:4] for _ in range(29)]
    assert env.episode_count == 0
    assert solve(env).start_value == pytest.approx(14 / 17)


def test_an_environment_that_would_open_a_window_does_not(monkeypatch):
    monkeypatch.setattr(FrozenLakeEnv, "render", lambda _: pytest.fail("It drew."))
    world = load_world(FrozenLakeEnv(render_mode="human", is_slippery=False))
    assert outcomes(world, "r0c0", "down") == {("r1c0", 0, False): 1}


def test_a_changed_table_is_not_drawn_on_the_old_map():
    env = gymnasium.make("FrozenLake-v1", is_slippery=False)
    env.unwrapped.P[0][0] = [(1.0, 15, 7.0, True)]
    assert load_world(env).layout is None and solve(env).start_value == 7


def test_taxis_layout_is_gymnasiums():
    env, layout = gymnasium.make(TAXI).unwrapped, TaxiLayout()
    assert [stop[1:] for stop in layout.STOPS] == env.locs
    for state in range(500):
        ride = layout.ride(state)
        assert ride == tuple(env.decode(state))
        assert layout.table(ride.passenger, ride.destination)[ride.row, ride.column] == state
        blocked = ride[:2] in layout.WALLS or ride.column == 4
        assert (env.P[state][2][0][1] == state) == blocked


def test_taxi():
    world = load_world("gym:taxi", gym_args={"max_episode_steps": 50})
    assert (world.layout, np.count_nonzero(world.start), world.defaults["max_steps"]) == (
        TaxiLayout(),
        300,
        50,
    )
    # A state is ((row · 5 + column) · 5 + passenger) · 4 + destination.
    assert outcomes(world, "1", "down") == {("101", -1, False): 1}
    assert outcomes(world, "1", "right") == {("21", -1, False): 1}
    assert outcomes(world, "16", "dropoff") == {("0", 20, True): 1}


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("FrozenLak-v1", [], "Did you mean 'FrozenLake-v1'"),
        ("FrozenLake-v0", [], "Did you mean 'FrozenLake-v1'"),
        ("CartPole-v1", [], "no transition table"),
        ("Blackjack-v1", [], "no transition table"),
        ("this:Env-v0", [], "never imports a module"),
        (TAXI, ["fickle_passenger=true"], "not in the table"),
        ("FrozenLake-v1", ["slippery=false"], "Did you mean 'is_slippery'"),
        ("FrozenLake-v1", ["is_slippery=flase"], "true or false"),
        ("FrozenLake-v1", ["map_name=9x9"], "4x4, 8x8"),
        ("FrozenLake-v1", ["map_name=none"], "random"),
        ("FrozenLake-v1", ["desc=FF,FG"], "no start"),
        ("FrozenLake-v1", ["success_rate=2"], "from 0 to 1"),
        ("FrozenLake-v1", ["reward_schedule=1"], "could not run it"),
        ("FrozenLake-v1", ["render_mode=human"], "render_mode"),
        ("FrozenLake-v1", ["is_slippery"], "KEY=VALUE"),
    ],
)
def test_what_cannot_be_loaded_says_why(name, arguments, message):
    with pytest.raises(InputError, match=message):
        load_world(f"gym:{name}", gym_args=parse_gym_args(arguments))
    assert "this" not in sys.modules


def test_arguments_from_a_command_line():
    typed = ["a=False", "b=8x8", "c=-0.5", 'd=["SF","FG"]', "e=[SF,FG]", "f-g=1,0,0"]
    rows = ["SF", "FG"]
    expected = {"a": False, "b": "8x8", "c": -0.5, "d": rows, "e": rows, "f_g": (1, 0, 0)}
    assert parse_gym_args(typed) == expected


def test_an_environment_that_departs_from_its_table_is_refused(monkeypatch):
    def doubled():
        return gymnasium.wrappers.TransformReward(to_gymnasium("cliff"), lambda r: 2 * r)

    monkeypatch.setitem(gymnasium.registry, "Doubled-v0", EnvSpec("Doubled-v0", doubled))
    with pytest.raises(InputError, match="departs from its table"):
        load_world("gym:Doubled-v0")


def test_a_world_survives_the_trip_there_and_back(monkeypatch):
    spec = EnvSpec("Ours-v0", lambda: to_gymnasium("windy"))
    monkeypatch.setitem(gymnasium.registry, spec.id, spec)
    assert solve("gym:Ours-v0").start_value == -15


def test_without_gymnasium_the_message_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    for attempt in (lambda: load_world("gym:Taxi"), lambda: to_gymnasium("cliff")):
        with pytest.raises(InputError, match=r"\[gym\].* install .*gymnasium"):
            attempt()


@pytest.mark.parametrize("name", [*world_names(), "S _ 1"])
def test_check_env_passes_without_a_warning(name):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(to_gymnasium(world_from_map(name) if " " in name else name))


def test_steps_follow_the_probabilities():
    env = to_gymnasium(world_from_map("_ _\nS _\n_ 1"))
    env.reset(seed=1)
    landed = []
    for _ in range(2000):
        env.reset()
        landed.append(env.step(1)[4]["state"])
    for state, chance in {"r1c1": 0.8, "r0c0": 0.1, "r2c0": 0.1}.items():
        assert landed.count(state) / 2000 == pytest.approx(chance, abs=0.03)


def test_a_cut_off_is_not_an_ending():
    env = to_gymnasium("cliff", max_steps=2)
    env.reset()
    assert [env.step(1)[1:4] for _ in range(2)] == [(-100, False, False), (-100, False, True)]


def steps_until_cut_off(env):
    env.reset(seed=0)
    return next(step for step in range(1, 2000) if env.step(0)[3])


@pytest.mark.parametrize(("asked", "limit"), [(None, 200), (50, 50), (500, 500)])
def test_make_decides_the_time_limit(monkeypatch, asked, limit):
    spec = EnvSpec("Ours-v0", lambda: to_gymnasium("teleport"), max_episode_steps=200)
    monkeypatch.setitem(gymnasium.registry, spec.id, spec)
    for source in (to_gymnasium("teleport").spec, spec.id):
        assert steps_until_cut_off(gymnasium.make(source, max_episode_steps=asked)) == limit


def test_an_exported_maze_moves_its_walls():
    env = to_gymnasium(world_from_map("SOG", cells={"O": {"opens_at": 2}}))
    env.reset()
    assert (env.P[0][1][0][1], env.step(1)[0]) == (0, 0)
    env.reset()
    assert [env.step(1)[0] for _ in range(2)] == [0, 1] and env.P[0][1][0][1] == 1
