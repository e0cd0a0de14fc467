"""Bad input gets one message that names its cause."""

import math

import numpy as np
import pytest

import tdsim
from tests.engine.mdps import END, mdp_of

NUMBERS = {
    "n": "sarsa", "alpha": "sarsa", "epsilon": "sarsa", "gamma": "sarsa", "init": "sarsa",
    "lambda": "sarsa-lambda", "sigma": "q-sigma", "planning": "dyna-q",
    "sweeps": "policy-iteration", "max-steps": "sarsa", "seed": "sarsa",
}  # fmt: skip
DIVERGENT = {"algo": "td", "n": 2, "alpha": 1, "behavior": "a=1,b=3", "target": "a=1", "gamma": 0.5}
LOOP = mdp_of(("s", "a", "s", 1.0), ("s", "b", "s", 0.0))


@pytest.mark.parametrize("value", [math.nan, "inf", -1e300, "1e400", "", "many", True, [1]])
@pytest.mark.parametrize("name", NUMBERS)
def test_every_number_refuses_what_is_not_one(name, value):
    with pytest.raises(tdsim.InputError, match=f"^{name}( must be|: Its shape is)"):
        tdsim.Simulation("grid", algo=NUMBERS[name], **{name: value})


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"algo": "sarsaa"}, "Did you mean 'sarsa'"),
        ({"alhpa": 0.1}, "Did you mean 'alpha'"),
        ({"correction": "per-decison"}, "Did you mean 'per-decision'"),
        ({"behavior": "gready"}, "Did you mean 'greedy'"),
        ({"actions": "up,rihgt"}, "Did you mean 'right'"),
        ({"target": "lefft=1"}, "Did you mean 'left'"),
        ({"n": 0}, "n must be a whole number"),
        ({"n": 2.5}, "n must be a whole number"),
        ({"n": 10**9}, "n must be a whole number"),
        ({"alpha": -0.1}, "alpha must be a number from 0 to 1"),
        ({"alpha": 1.01}, "alpha must be"),
        ({"alpha": "1/n^-1"}, "power of n in alpha"),
        ({"gamma": 1.5}, "gamma must be a number from 0 to 1"),
        ({"seed": -1}, "seed must be"),
        ({"seed": 2**63}, "seed must be"),
        ({"max_steps": 0}, "max-steps must be"),
        ({"behavior": "eps:2"}, "ε in behavior"),
        ({"behavior": "softmax:0"}, "temperature in behavior"),
        ({"behavior": "left=0.3,right=0.3"}, "add up to 0.6"),
        ({"behavior": "left=0"}, "add up to 0"),
        ({"behavior": "left=-1,right=2"}, "weight of left"),
        ({"behavior": "left=1,left=2"}, "two weights"),
        ({"epsilon": 0.2, "behavior": "random"}, "epsilon .* behavior"),
        ({"algo": "q-learning", "n": 2}, "q-learning does not use n"),
        ({"algo": "q-learning", "target": "random"}, "does not use target"),
        ({"algo": "expected-sarsa", "correction": "ordinary"}, "does not use correction"),
        ({"algo": "sarsa", "lam": 0.5}, "does not use lambda"),
        ({"algo": "td", "epsilon": 0.1}, "does not use epsilon"),
        ({"algo": "value-iteration", "alpha": 0.1}, "does not use alpha"),
        ({"algo": "td", "behavior": "eps:0.1"}, "needs action values"),
        ({"algo": "policy-evaluation", "target": "greedy"}, "needs action values"),
        ({"algo": "mc", "max_steps": 10**9}, "max-steps can be at most"),
        ({"size": 0}, "size must be"),
    ],
    ids=str,
)
def test_bad_settings(settings, message):
    with pytest.raises(tdsim.InputError, match=message) as error:
        tdsim.Simulation("grid", **settings)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tdsim.Simulation("windey"), "Did you mean 'windy'"),
        (lambda: tdsim.Simulation("windy", size=5), "size"),
        (lambda: tdsim.Simulation("windy").run(), "steps or episodes"),
        (lambda: tdsim.Simulation("windy").run(steps=-1), "steps must be"),
        (lambda: tdsim.Simulation("windy").action_values("r9c9"), "Unknown state"),
        (lambda: tdsim.solve("windy", gamma=math.nan), "gamma must be"),
        (lambda: tdsim.solve("windy", "optimum"), "Did you mean 'optimal'"),
        (lambda: tdsim.experiment("windy", episodes=0), "episodes must be"),
        (lambda: tdsim.experiment("windy", episodes=1, runs=0), "runs must be"),
        (lambda: tdsim.experiment("windy", episodes=1, jobs=0), "jobs must be"),
        (lambda: tdsim.sweep("windy", {"n": []}, episodes=1), "needs values"),
        (lambda: tdsim.sweep("windy", {"n": [1]}, n=2, episodes=1), "no fixed n"),
        (lambda: tdsim.sweep("windy", {"n": [1, 0]}, episodes=1), "n must be"),
        (lambda: tdsim.sweep("windy", {"seed": range(10**5)}, episodes=1), "combinations"),
    ],
)
def test_bad_calls(call, message):
    with pytest.raises(tdsim.InputError, match=message):
        call()


@pytest.mark.parametrize(
    "settings",
    [
        {"algo": "td", "behavior": "right=1", "target": "random"},
        {"algo": "mc", "behavior": "optimal", "target": "random"},
        {"algo": "sarsa", "behavior": "greedy", "target": "eps:0.1"},
        {"algo": "sarsa", "behavior": "right=1,down=1", "target": "greedy"},
        {"algo": "expected-sarsa", "n": 2, "behavior": "right=1", "target": "down=1"},
        {"algo": "q-sigma", "n": 2, "epsilon": 0, "target": "random"},
    ],
    ids=str,
)
def test_a_method_with_ratios_needs_coverage(settings):
    with pytest.raises(tdsim.InputError, match="does not cover the target"):
        tdsim.Simulation("grid", **settings)


@pytest.mark.parametrize(
    "settings",
    [
        {"algo": "q-learning"},
        {"algo": "expected-sarsa", "target": "random"},
        {"algo": "tree-backup", "n": 2, "target": "random"},
        {"algo": "q-sigma", "n": 2, "sigma": 0, "target": "random"},
    ],
    ids=str,
)
def test_a_method_without_ratios_needs_no_coverage(settings):
    steps = tdsim.Simulation("grid", behavior="right=1", **settings).trace(steps=5)
    assert {update.rho for step in steps for update in step.updates} == {1}


def test_coverage_is_needed_wherever_the_behaviour_goes_and_nowhere_else():
    mdp = mdp_of(("s", "a", END), ("s", "b", "u"), ("u", "c", END), ("u", "d", END))
    settings = {"algo": "td", "target": "a=1,d=1"}
    with pytest.raises(tdsim.InputError, match="may never take d in u"):
        tdsim.Simulation(mdp.world, behavior="a=1,b=1,c=1", **settings)
    assert tdsim.Simulation(mdp.world, behavior="a=1,c=1", **settings).step().rho == 1


def test_divergence_stops_the_run_and_leaves_the_table_finite():
    simulation = tdsim.Simulation(LOOP.world, compiled=False, **DIVERGENT)
    with pytest.raises(tdsim.DivergedError, match="diverged"):
        simulation.run(steps=100_000)
    stopped_at = simulation.steps
    with pytest.raises(tdsim.DivergedError):
        simulation.step()
    assert simulation.steps == stopped_at
    assert np.isfinite(simulation.v).all()
    simulation.reset()
    assert simulation.step().number == 1


def test_divergence_in_an_experiment_names_the_run():
    with pytest.raises(tdsim.DivergedError, match="in run 1"):
        tdsim.experiment(LOOP.world, episodes=1, runs=3, compiled=False, **DIVERGENT)


@pytest.mark.parametrize("algo", ["td", "mc"])
def test_a_ratio_that_overflows_and_then_meets_a_zero_is_zero(algo):
    mdp = mdp_of(("s", "a", "s", 1.0), ("s", "b", END))
    simulation = tdsim.Simulation(
        mdp.world, algo=algo, behavior="a=1,b=999999", target="a=1", actions=["a"] * 60 + ["b"],
        rmse=False, **({"n": 100} if algo == "td" else {}),
    )  # fmt: skip
    *_, last = simulation.trace(episodes=1)
    assert {(update.rho, update.new) for update in last.updates} == {(0, 0)}
