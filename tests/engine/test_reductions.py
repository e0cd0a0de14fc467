"""Settings at which one method becomes another."""

import numpy as np
import pytest

import tdsim
from tests.engine.mdps import TANGLE
from tests.engine.support import CORRECTIONS, LEARNING_VARIANTS, transitions, variant_id

FIXED = {"behavior": "a=2,b=3,c=1"}
OFF = FIXED | {"target": "a=3,b=1,c=1"}
SOFT = FIXED | {"target": "eps:0.2"}
GREEDY = FIXED | {"target": "greedy"}
CV = {"correction": "control-variate"}

# The settings in common, then those of each side.
REDUCTIONS = {
    "TD(λ = 0) is TD(0)": ({}, {"algo": "td-lambda", "lam": 0}, {"algo": "td", "n": 1}),
    "Sarsa(λ = 0) is Sarsa": ({}, {"algo": "sarsa-lambda", "lam": 0}, {"algo": "sarsa"}),
    "Q(λ = 0) is Q-learning": ({}, {"algo": "q-lambda", "lam": 0}, {"algo": "q-learning"}),
    "Dyna-Q that never plans is Q-learning": (
        {}, {"algo": "dyna-q", "planning": 0}, {"algo": "q-learning"},
    ),
    "one-step tree backup is Q-learning": ({}, {"algo": "tree-backup"}, {"algo": "q-learning"}),
    "greedy Expected Sarsa is Q-learning": (
        {}, {"algo": "expected-sarsa", "target": "greedy"}, {"algo": "q-learning"},
    ),
    "one-step Q(σ) is Expected Sarsa": (SOFT, {"algo": "q-sigma"}, {"algo": "expected-sarsa"}),
    "σ = 0 is tree backup": (
        SOFT | {"n": 4}, {"algo": "q-sigma", "sigma": 0}, {"algo": "tree-backup"},
    ),
    "σ = 0 is tree backup, with cuts": (
        GREEDY | {"n": 4}, {"algo": "q-sigma", "sigma": 0}, {"algo": "tree-backup"},
    ),
    "σ = 1 is Sarsa with a control variate": (
        SOFT | {"n": 4}, {"algo": "q-sigma", "sigma": 1}, {"algo": "sarsa"} | CV,
    ),
    "one-step Sarsa with a control variate is Expected Sarsa": (
        SOFT, {"algo": "sarsa"} | CV, {"algo": "expected-sarsa"},
    ),
    "a control variate does not change TD(0)": (OFF | {"algo": "td"}, CV, {}),
    "large n is every-visit Monte Carlo": (
        {"max_steps": 1000}, {"algo": "td", "n": 1000}, {"algo": "mc", "visits": "every"},
    ),
    "large n is every-visit Monte Carlo, off-policy": (
        OFF | {"max_steps": 1000}, {"algo": "td", "n": 1000}, {"algo": "mc", "visits": "every"},
    ),
    "large n is every-visit Monte Carlo control": (
        {"max_steps": 1000},
        {"algo": "sarsa", "n": 1000}, {"algo": "mc-control", "visits": "every"},
    ),
    "on-policy, per-decision TD is TD": (
        {"algo": "td", "n": 3}, {"correction": "per-decision"}, {},
    ),
    "on-policy, TD with a control variate is TD": ({"algo": "td", "n": 3}, CV, {}),
    "on-policy, per-decision Sarsa is Sarsa": (
        {"algo": "sarsa", "n": 3}, {"correction": "per-decision"}, {},
    ),
}  # fmt: skip


def simulate(**settings) -> tdsim.Simulation:
    usual = {"gamma": 0.9, "alpha": "1/n^0.7", "init": 0.3, "max_steps": 7}
    return tdsim.Simulation(TANGLE.world, rmse=False, compiled=False, **usual | settings)


@pytest.mark.parametrize("name", REDUCTIONS)
def test_both_sides_have_the_same_table_after_every_step(name):
    common, *sides = REDUCTIONS[name]
    left, right = (simulate(**common, **side) for side in sides)
    for _ in range(300):
        assert transitions([left.step()]) == transitions([right.step()])
        assert np.allclose(
            left._runner.tables.entries, right._runner.tables.entries, rtol=0, atol=1e-12
        )
    assert len(np.unique(left._runner.tables.entries)) >= 4  # they have learned something


@pytest.mark.parametrize("correction", CORRECTIONS)
@pytest.mark.parametrize(
    "policies",
    [
        {"algo": "sarsa", "behavior": "eps:0.3", "target": "eps:0.3"},
        {"algo": "sarsa", "behavior": "softmax:1"},
        {"algo": "td", "behavior": "random", "target": "a=1,b=1,c=1"},
    ],
    ids=variant_id,
)
def test_every_ratio_is_exactly_one_when_the_target_is_the_behaviour(policies, correction):
    steps = list(simulate(n=4, correction=correction, **policies).trace(steps=200))
    assert {step.rho for step in steps} == {1.0}
    assert {update.rho for step in steps for update in step.updates} == {1.0}


@pytest.mark.parametrize("variant", LEARNING_VARIANTS, ids=variant_id)
def test_all_methods_see_one_trajectory_under_one_fixed_behaviour(variant):
    expected = transitions(simulate(algo="td", max_steps=3, **FIXED).trace(steps=200))
    assert (
        transitions(simulate(**variant, alpha="1/n", max_steps=3, **FIXED).trace(steps=200))
        == expected
    )


@pytest.mark.parametrize("lam", [0.0, 0.6, 1.0])
def test_true_online_td_is_the_online_lambda_return_algorithm(lam):
    """Section 12.4: at each horizon h, redo the whole episode with truncated λ-returns."""
    alpha, gamma = 0.3, 0.9
    learner = tdsim.Simulation(
        "random-walk", algo="td-lambda", traces="dutch", lam=lam, alpha=alpha, gamma=gamma
    )
    v = learner.values
    for _ in range(4):
        start, states, rewards, ahead = v, [], [], []
        for step in learner.trace(episodes=1):
            states.append(step.state)
            rewards.append(step.reward)
            ahead.append(v[step.next_state])  # as it was when that state was reached
            v, h = dict(start), len(states)
            for t, state in enumerate(states):
                returns = [
                    sum(gamma**i * rewards[t + i] for i in range(n)) + gamma**n * ahead[t + n - 1]
                    for n in range(1, h - t + 1)
                ]
                target = sum((1 - lam) * lam**i * each for i, each in enumerate(returns[:-1]))
                v[state] += alpha * (target + lam ** (h - t - 1) * returns[-1] - v[state])
            assert learner.values == pytest.approx(v)
