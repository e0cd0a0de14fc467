"""Batch updating, against answers that are worked out from the steps in other ways."""

from collections import defaultdict

import numpy as np
import pytest

import tdsim
from tdsim import DivergedError, InputError, Simulation
from tdsim.figures import find_figure
from tdsim.runtime import batch
from tests.given.support import PREDICTOR
from tests.history.support import state_bytes


def episodes_of(world, count, **settings):
    """From a run that learns nothing. A seed gives the same episodes with batch and without."""
    episodes = defaultdict(list)
    for step in Simulation(world, alpha=0, **settings).trace(episodes=count):
        episodes[step.episode].append(step)
    return list(episodes.values())


def certainty_equivalent(episodes, gamma, n=1, here=lambda step: step.state):
    """Solves: each estimate is the mean of its n-step targets."""
    names = list({here(step): None for episode in episodes for step in episode})
    A, b = np.zeros((len(names), len(names))), np.zeros(len(names))
    for episode in episodes:
        for t, step in enumerate(episode):
            row = names.index(here(step))
            A[row, row] += 1
            b[row] += sum(gamma**k * each.reward for k, each in enumerate(episode[t : t + n]))
            if t + n < len(episode):
                A[row, names.index(here(episode[t + n]))] -= gamma**n
    return dict(zip(names, np.linalg.solve(A, b), strict=True))


def learned(world, episodes=None, **settings):
    simulation = Simulation(world, batch=True, **settings)
    simulation.run(episodes)
    return simulation


def test_example_6_4():
    assert learned(None, experience=PREDICTOR).values == {"A": 0.75, "B": 0.75, "end": 0}
    assert learned(None, experience=PREDICTOR, algo="mc").values == {"A": 0, "B": 0.75, "end": 0}
    assert learned(None, 4, experience=PREDICTOR).values["A"] == pytest.approx(3 / 4)


def test_a_pass_sums_the_updates_and_applies_them_together():
    simulation = Simulation(experience="A, 0, B, 1, B, 2", batch=True, alpha=0.1)
    *transitions, first, second = simulation.trace(steps=5)
    assert not any(step.updates for step in transitions)
    assert [update.new for update in first.updates] == pytest.approx([0, 0.1 * (1 + 2)])
    changes = [0.1 * 0.3, 0.3 + 0.1 * ((1 + 0.3 - 0.3) + (2 - 0.3))]
    assert [update.new for update in second.updates] == pytest.approx(changes)
    assert (second.batch.number, second.batch.counts, simulation.episodes) == (2, (1, 2), 0)
    terms = [(term.state, term.weight, term.value) for term in second.updates[1].terms]
    assert terms == [("", 1, 1.5), ("B", 0.5, pytest.approx(0.3))]


@pytest.mark.parametrize(("n", "alpha"), [(1, None), (1, 0.02), (1, 1), (3, None)])
def test_td_reaches_the_certainty_equivalence_estimate(n, alpha):
    expected = certainty_equivalent(episodes_of("random-walk", 12, seed=4), 0.9, n)
    values = learned("random-walk", 12, seed=4, gamma=0.9, n=n, alpha=alpha, compiled=True).values
    assert {state: values[state] for state in expected} == pytest.approx(expected, abs=1e-8)


def test_sarsa_reaches_it_for_action_values():
    episodes = episodes_of("max-bias", 30, behavior="random")
    expected = certainty_equivalent(episodes, 1, here=lambda step: (step.state, step.action))
    simulation = learned("max-bias", 30, algo="sarsa", behavior="random")
    assert {pair: simulation.estimate(*pair) for pair in expected} == pytest.approx(expected)


@pytest.mark.parametrize("visits", ["first", "every"])
def test_monte_carlo_reaches_the_mean_return(visits):
    returns = defaultdict(list)
    for episode in episodes_of("random-walk", 12, seed=4):
        states = [step.state for step in episode]
        for state in states if visits == "every" else set(states):
            returns[state].append(episode[-1].reward)
    values = learned("random-walk", 12, seed=4, algo="mc", visits=visits).values
    assert {s: values[s] for s in returns} == pytest.approx(
        {s: np.mean(g) for s, g in returns.items()}
    )


def test_q_learning_reaches_the_optimal_values_of_the_implied_model():
    steps = [s.as_dict() for e in episodes_of("four-by-three", 25, behavior="random") for s in e]
    exact = tdsim.solve(experience=steps, gamma=0.9).values
    values = learned(None, experience=steps, algo="q-learning", gamma=0.9, compiled=True).values
    assert values == pytest.approx(exact, abs=1e-8)


def test_off_policy_targets_are_weighted_by_their_ratios():
    steps = "state,action,reward,next_state,b\nA,x,1,T,0.5\nA,x,1,T,0.5\nA,y,0,T,0.5\n"
    values = learned(None, experience=steps, target="x=0.2,y=0.8").values
    assert values["A"] == pytest.approx(2 * 0.4 / (2 * 0.4 + 1.6))


@pytest.mark.parametrize("algo", [n for n, m in tdsim.METHODS.items() if "batch" in m.settings])
def test_machine_code_stepping_and_experiments_agree(algo):
    settings = {"algo": algo, "batch": True, "gamma": 0.5, "max_steps": 12, "rmse": True}
    stepped = Simulation("random-walk", compiled=False, **settings)
    list(stepped.trace(episodes=3))
    run = Simulation("random-walk", compiled=algo in ("sarsa", "mc"), **settings)
    errors = run.run(3).rmse
    assert state_bytes(run) == state_bytes(stepped)
    curves = tdsim.experiment("random-walk", episodes=3, compiled=False, **settings)
    assert curves.rmse.tolist() == pytest.approx(errors.tolist())


def test_a_large_file_has_passes_only_at_its_end(monkeypatch):
    monkeypatch.setattr(batch, "MOST_WORK", 10)
    simulation = learned(None, experience=PREDICTOR)
    assert (simulation.values["A"], simulation.steps) == (0.75, 9 + 3)
    with pytest.raises(InputError, match="only after the last"):
        learned(None, 3, experience=PREDICTOR)


def test_a_change_keeps_the_steps_if_the_new_method_can_use_them():
    simulation = learned("random-walk", 5, seed=4)
    simulation.change(gamma=0.9)
    simulation.run(7)
    assert simulation.values == pytest.approx(learned("random-walk", 12, seed=4, gamma=0.9).values)
    with pytest.raises(InputError, match="algo cannot change"):
        simulation.change(algo="mc")


def test_passes_that_never_settle_are_stopped():
    with pytest.raises(DivergedError, match="do not settle"):
        learned(None, experience="state,reward,next_state\nA,1,A\n")


def test_what_batch_cannot_do_is_refused(monkeypatch):
    monkeypatch.setattr(batch, "MOST_KEPT", 20)
    for world, settings, message in [
        ("windy", {"algo": "dyna-q"}, "dyna-q does not use batch. It is for mc, td, "),
        ("windy", {"alpha": "0.9^n"}, "a number or 1/n"),
        ("windy", {"n": 2}, "keeps at most 20 steps"),
        ("blocking-maze", {"algo": "q-learning"}, "changes during a run"),
    ]:
        with pytest.raises(InputError, match=message):
            learned(world, 1, **settings)


def test_figure_6_2_is_the_error_of_the_two_closed_forms():
    truth = dict(zip("ABCDE", np.arange(1, 6) / 6, strict=True))
    episodes = episodes_of("random-walk", 100)
    td, mc = find_figure("6.2").compute(runs=1, compiled=True).panels[0].lines
    for count in (1, 10, 100):
        for line, n in ((td, 1), (mc, 10**6)):
            values = certainty_equivalent(episodes[:count], 1, n)
            errors = [values.get(state, 0.5) - truth[state] for state in truth]
            assert line.at(count) == pytest.approx(np.sqrt(np.mean(np.square(errors))), abs=1e-7)
