"""Machine code gives the same bits as the interpreter, and learns the exact values."""

import numpy as np
import pytest
from pytest import approx

import tdsim
from tests.engine.mdps import TANGLE
from tests.engine.reference import exact
from tests.engine.support import LEARNING_VARIANTS, VARIANTS, busy_settings, snapshot, variant_id

SCHEDULES = [
    {"algo": "expected-sarsa", "alpha": "1/n^0.7", "behavior": "softmax:0.5", "target": "eps:1/n"},
    {"algo": "q-learning", "alpha": "linear:1:0.1:50", "epsilon": "exp:1:0.05:0.01"},
    {"algo": "q-learning", "alpha": "0.99^n", "epsilon": "decay:1:0.05:0.9"},
    {"algo": "sarsa", "alpha": "1/log(n)", "behavior": "eps:exp(-n)", "rmse": True},
]
CONFIGURATIONS = [busy_settings(each) for each in VARIANTS] + SCHEDULES
NAMES = [variant_id(each) for each in VARIANTS + SCHEDULES]


def pair(**settings) -> tuple[tdsim.Simulation, tdsim.Simulation]:
    slow, fast = (tdsim.Simulation(TANGLE.world, compiled=c, **settings) for c in (False, True))
    return slow, fast


@pytest.mark.parametrize("settings", CONFIGURATIONS, ids=NAMES)
def test_compiled_equals_interpreted_even_when_they_take_turns(settings):
    slow, fast = pair(seed=2**63 - 1, **settings)
    for steps in (1, 2, 7, 1500, 33):
        assert fast.run(steps=steps).rows.tobytes() == slow.run(steps=steps).rows.tobytes()
        assert snapshot(fast) == snapshot(slow)
        assert fast.step() == slow.step()
    assert (slow._runner.engine, fast._runner.engine) == ("interpreted", "compiled")


@pytest.mark.parametrize("settings", CONFIGURATIONS, ids=NAMES)
def test_compiled_experiments_equal_interpreted_ones(settings):
    slow, fast = (
        tdsim.experiment(TANGLE.world, episodes=15, runs=7, jobs=jobs, compiled=c, **settings)
        for jobs, c in ((1, False), (3, True))
    )
    assert fast.as_dict() == slow.as_dict()


def test_a_script_is_followed_and_refused_alike():
    settings = busy_settings({"algo": "sarsa"})
    slow, fast = pair(actions=["a", "b"] * 20, **settings)
    assert fast.run(steps=60).rows.tobytes() == slow.run(steps=60).rows.tobytes()
    messages = set()
    for simulation in pair(actions=["a", "b"] * 5 + ["c"] * 30, **settings):
        with pytest.raises(tdsim.InputError, match="of the script is c") as error:
            simulation.run(steps=60)
        messages.add(str(error.value))
    assert len(messages) == 1


def test_divergence_stops_both_at_the_same_step():
    settings = {"algo": "td", "n": 2, "alpha": 1, "gamma": 0.99, "behavior": "a=1,b=2,c=1"}
    slow, fast = pair(target="a=1", **settings)
    for simulation in (slow, fast):
        with pytest.raises(tdsim.DivergedError):
            simulation.run(steps=200_000)
    assert snapshot(fast) == snapshot(slow)


def test_a_run_longer_than_the_episode_log_loses_no_episode():
    simulation = tdsim.Simulation(TANGLE.world, compiled=True, **busy_settings({"algo": "sarsa"}))
    episodes = simulation.run(episodes=100_000)
    assert len(episodes) == episodes[-1].number == simulation.episodes == 100_000
    assert episodes.length.sum() == simulation.steps


# These two plan from a model of a deterministic world, and have a test of their own below.
MODEL_FREE = [
    v for v in LEARNING_VARIANTS if v["algo"] not in ("dyna-q-plus", "prioritized-sweeping")
]


@pytest.mark.parametrize("variant", MODEL_FREE, ids=variant_id)
def test_every_method_converges_to_the_exact_values(variant):
    settings = busy_settings(variant) | {"alpha": 0.0002, "max_steps": 1000}
    method = tdsim.METHODS[variant["algo"]]
    if variant.get("correction") == "weighted":
        settings["alpha"] = "1/n"
    if method.name == "dyna-q":  # its model is of a deterministic world; see the test below
        settings["planning"] = 0
    simulation = tdsim.Simulation(TANGLE.world, compiled=True, **settings)
    simulation.run(steps=1_500_000)
    samples = []
    for _ in range(10):
        simulation.run(steps=100_000)
        samples.append(simulation.q if method.task == "control" else simulation.v)
    learned = np.mean(samples, axis=0)

    if method.task == "prediction":
        pi = exact.fixed_policy(TANGLE, settings.get("target", "random"))
        assert learned == approx(list(exact.policy_values(TANGLE, pi, 0.9).values()), abs=0.03)
        return
    usual = "eps:0" if method.learns_greedy else settings["behavior"]
    v = exact.best_values(TANGLE, 0.9, float(settings.get("target", usual).removeprefix("eps:")))
    for state in TANGLE.live_states:
        q = list(exact.lookahead(TANGLE, v, 0.9, state).values())
        assert learned[TANGLE.states.index(state), : len(q)] == approx(q, abs=0.04)


@pytest.mark.parametrize(
    "own",
    [{"algo": "dyna-q"}, {"algo": "dyna-q-plus", "kappa": 0}, {"algo": "prioritized-sweeping"}],
)
def test_planning_from_a_model_converges_in_a_deterministic_world(own):
    simulation = tdsim.Simulation("grid", alpha=1, planning=10, behavior="random", gamma=1, **own)
    simulation.run(steps=1500)
    distances = {f"r{row}c{column}": 6 - row - column for row in range(4) for column in range(4)}
    assert simulation.values == {state: -distance for state, distance in distances.items()}
