"""Every update of every method, against the reference, on random processes."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tdsim
from tests.engine.mdps import Mdp, mdp_from_world, mdps
from tests.engine.reference import LEARNERS, reference_for
from tests.engine.reference.learner import agree
from tests.engine.support import LEARNING_VARIANTS, variant_id

STEPS = 80
COURSES = ["0.9^n", "linear:0.9:0.1:5", "exp:1:0.2:0.3", "decay:1:0.3:0.8", 0.0]  # step sizes
OWN_SETTINGS = {
    "n": st.sampled_from([3, 1, 2, 4, 7, 16]),
    "sigma": st.sampled_from([0.3, 0.0, 1.0]),
    "lam": st.sampled_from([0.8, 0.0, 0.03, 1.0]),
    "traces": st.sampled_from(["accumulating", "replacing"]),
    "visits": st.sampled_from(["first", "every"]),
    "planning": st.integers(1, 4),
    "kappa": st.sampled_from([0.05, 0.0]),
    "theta": st.sampled_from([0.01, 0.0, 0.5]),
}


@st.composite
def weights(draw, mdp: Mdp) -> str:
    return ",".join(f"{action}={draw(st.integers(1, 5))}" for action in mdp.world.action_names)


@st.composite
def setups(draw, mdp: Mdp, algo: str) -> dict:
    method = tdsim.METHODS[algo]
    soft = targets = st.just("random") | weights(mdp)
    if method.task == "control":
        adaptive = [
            "eps:0.3",
            "softmax:2",
            "eps:1/n",
            "eps:1/log(n)",
            "eps:1/n^0.5",
            "eps:1",
            "eps:linear:1:0.2:4",
        ]
        soft = st.sampled_from(adaptive) | soft
        targets = st.sampled_from(["greedy", "eps:0.1", "eps:exp(-n)", "softmax:0.5"]) | soft
    setup = {
        "alpha": draw(
            st.sampled_from([0.3, 1.0, "1/n", "1/n^0.7", "exp(-n)", "1/log(n)", *COURSES])
        ),
        "gamma": draw(st.sampled_from([0.9, 1.0, 0.3, 0.0])),
        "init": draw(st.sampled_from([0.7, 0.0, -2.0])),
        "max_steps": draw(st.sampled_from([12, 1, 2, 5, 30, 1000])),
    }
    if "target" in method.settings and draw(st.integers(0, 3)) < 3:
        setup |= {"behavior": draw(soft), "target": draw(targets)}
    else:
        setup["behavior"] = draw(targets)
    return setup | {k: draw(values) for k, values in OWN_SETTINGS.items() if k in method.settings}


def check_explanation(step: tdsim.Step, gamma: float, scale: float) -> None:
    bootstrap = 0.0 if step.bootstrap is None else step.bootstrap.value
    assert (step.bootstrap is None) == step.terminated
    agree("td_error", step.td_error, step.reward + gamma * bootstrap - step.estimate, scale)
    for update in step.updates:
        amounts = [term.amount for term in update.terms]
        agree("the sum of the terms", sum(amounts), update.target, max(map(abs, amounts)))
        for ratio in update.ratios:
            agree("a ratio", ratio.rho, ratio.pi / ratio.b if ratio.b else 1.0)


def compare(mdp: Mdp, variant: dict, setup: dict, steps: int, **others) -> None:
    setup = setup | variant | ({"alpha": "1/n"} if variant.get("correction") == "weighted" else {})
    simulation = tdsim.Simulation(mdp.world, rmse=False, **setup, **others)
    reference = reference_for(mdp, **setup)
    whole_ratio = variant.get("correction", "ordinary") == "ordinary"
    for step in simulation.trace(steps=steps):
        reference.replay(step)
        check_explanation(step, setup["gamma"], reference.scale)
        if whole_ratio and variant["algo"] in ("td", "sarsa", "expected-sarsa"):
            for update in step.updates:
                agree("the product", math.prod(r.rho for r in update.ratios), update.rho)
        if reference.scale > 1e20:  # on its way to diverging
            break
    for (state, action), value in reference.table.items():
        learned = simulation.action_values(state)[action] if action else simulation.values[state]
        assert learned == value
    assert all(simulation.values[state] == 0 for state in mdp.states if not mdp.actions[state])


@pytest.mark.parametrize("variant", LEARNING_VARIANTS, ids=variant_id)
@given(mdp=mdps(), seed=st.integers(0, 2**32), data=st.data())
def test_on_random_processes(variant, mdp, seed, data):
    compare(mdp, variant, data.draw(setups(mdp, variant["algo"])), STEPS, seed=seed)


@pytest.mark.parametrize("variant", LEARNING_VARIANTS, ids=variant_id)
@pytest.mark.parametrize("world", ["four-by-three", "max-bias", "teleport"])
def test_on_built_in_worlds(variant, world):
    method = tdsim.METHODS[variant["algo"]]
    behavior, target = ("eps:0.4", "eps:0.1") if method.task == "control" else ("random",) * 2
    setup = {"alpha": 0.1, "gamma": 0.8, "init": 0.0, "max_steps": 50, "behavior": behavior}
    setup |= {k: v for k, v in {"n": 3, "target": target}.items() if k in method.settings}
    compare(mdp_from_world(tdsim.load_world(world)), variant, setup, 300)


def test_every_learning_method_has_a_reference():
    assert set(LEARNERS) == {name for name, m in tdsim.METHODS.items() if m.task != "planning"}
