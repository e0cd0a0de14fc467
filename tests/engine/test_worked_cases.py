"""Updates small enough to work out by hand."""

import doctest

import pytest
from pytest import approx

import tdsim
from tests.engine.mdps import END, mdp_of
from tests.engine.support import set_values, variant_id

# Rewards 1 then 2. The target's weights make π = (¼, ¾) in S1 and (0.8, 0.2) in S2.
TWO_STEPS = mdp_of(
    ("S0", "a", "S1", 1.0), ("S0", "b", "S1", 1.0),
    ("S1", "a", "S2", 2.0), ("S1", "b", "S2", 2.0),
    ("S2", "c", END), ("S2", "d", END),
)  # fmt: skip
LOOP = mdp_of(("s", "stay", "s", 1.0), ("s", "leave", END, 0.0))


@pytest.mark.parametrize(
    ("variant", "target", "rho"),
    [
        ({"algo": "sarsa"}, 6.04, 2.4),
        ({"algo": "sarsa", "correction": "per-decision"}, 1 + 0.9 * 1.5 * (2 + 0.9 * 1.6 * 4), 1),
        ({"algo": "sarsa", "correction": "control-variate"}, 6.274, 1),
        ({"algo": "expected-sarsa"}, 5.716, 1.5),
        ({"algo": "tree-backup"}, 4.762, 1),
        ({"algo": "q-sigma", "sigma": 0}, 4.762, 1),
        ({"algo": "q-sigma", "sigma": 0.5}, 5.518, 1),
        ({"algo": "q-sigma", "sigma": 1}, 6.274, 1),
    ],
    ids=lambda value: variant_id(value) if isinstance(value, dict) else "",
)
def test_two_step_return(variant, target, rho):
    simulation = tdsim.Simulation(
        TWO_STEPS.world, n=2, gamma=0.9, alpha=0.5, actions="a,b,c",
        behavior="random", target="a=1,b=3,c=4,d=1", **variant,
    )  # fmt: skip
    set_values(simulation, {("S1", "a"): 1, ("S1", "b"): 3, ("S2", "c"): 4, ("S2", "d"): 2})
    first, second = simulation.trace(steps=2)
    assert (first.updates, first.waiting) == ((), 1)
    assert (second.b, second.pi, second.rho) == (0.5, 0.75, 1.5)
    (update,) = second.updates
    assert (update.state, update.action, update.time, update.horizon) == ("S0", "a", 0, 2)
    assert (update.target, update.rho, update.new) == approx((target, rho, 0.5 * rho * target))


def test_td_moves_one_state_further_back_each_episode():
    simulation = tdsim.Simulation("chain", algo="td", alpha=0.1)
    simulation.run(episodes=3)
    values = simulation.v[~simulation.world.terminal].tolist()
    assert values[-3:] == approx([0.001, 0.028, 0.271])
    assert not any(values[:-3])


def test_monte_carlo_learns_the_whole_chain_in_one_episode():
    simulation = tdsim.Simulation("chain", algo="mc", alpha="1/n")
    simulation.episode()
    assert set(simulation.v[~simulation.world.terminal]) == {1.0}


@pytest.mark.parametrize(("visits", "targets"), [("first", [2]), ("every", [2, 1, 0])])
def test_first_and_every_visit(visits, targets):
    simulation = tdsim.Simulation(LOOP.world, algo="mc", visits=visits, actions="stay,stay,leave")
    *_, last = simulation.trace(episodes=1)
    assert [update.target for update in last.updates] == targets


@pytest.mark.parametrize(("gamma", "times"), [(0.5, [0, 1, 2]), (0.9, []), (1, [])])
def test_monte_carlo_trusts_only_the_early_steps_of_a_cut_off_episode(gamma, times):
    """0.5¹⁰ is the first power of 0.5 below 0.001."""
    simulation = tdsim.Simulation(
        LOOP.world, algo="mc", visits="every", gamma=gamma, max_steps=12, behavior="stay=1"
    )
    *_, last = simulation.trace(episodes=1)
    assert [update.time for update in last.updates] == times


def test_a_cut_off_bootstraps_and_an_ending_does_not():
    settings = {"algo": "td", "n": 5, "init": 10, "gamma": 0.5, "alpha": 1, "max_steps": 2}
    *_, cut = tdsim.Simulation(LOOP.world, actions="stay,stay", **settings).trace(steps=2)
    *_, end = tdsim.Simulation(LOOP.world, actions="stay,leave", **settings).trace(steps=2)
    assert (cut.terminated, cut.truncated, end.terminated, end.truncated) == (0, 1, 1, 0)
    assert [update.target for update in cut.updates] == [1 + 0.5 + 0.25 * 10, 1 + 0.5 * 4]
    assert [update.target for update in end.updates] == [1, 0]


@pytest.mark.parametrize(("kind", "traces"), [("accumulating", [1, 1.4]), ("replacing", [1, 1])])
def test_traces_on_a_second_visit(kind, traces):
    simulation = tdsim.Simulation(
        LOOP.world, algo="td-lambda", lam=0.5, gamma=0.8, traces=kind, behavior="stay=1"
    )
    assert [step.updates[0].trace for step in simulation.trace(steps=2)] == approx(traces)


@pytest.mark.parametrize("behavior", ["eps:0.1", "random"])
@pytest.mark.parametrize(("second", "cut", "moved"), [("b", 0, ["S0", "S1"]), ("a", 1, ["S1"])])
def test_watkins_cuts_its_traces_at_a_non_greedy_action(behavior, second, cut, moved):
    simulation = tdsim.Simulation(
        TWO_STEPS.world, algo="q-lambda", behavior=behavior, actions=["a", second]
    )
    set_values(simulation, {("S1", "a"): 1, ("S1", "b"): 3})
    _, step = simulation.trace(steps=2)
    assert (step.traces_cut, [update.state for update in step.updates]) == (cut, moved)


def test_only_live_traces_are_updated():
    """0.1¹² is the faintest trace that is kept, give or take a rounding."""
    simulation = tdsim.Simulation("chain", size=500, algo="td-lambda", lam=0.1)
    *_, step = simulation.trace(steps=400)
    assert len(step.updates) in (12, 13)


def test_an_episode_reports_its_discounted_return_and_plain_sum():
    episode = tdsim.Simulation(TWO_STEPS.world, gamma=0.5).episode()
    assert (episode.number, episode.length, episode.reward, episode.return_) == (1, 3, 3, 2)


def test_the_random_walk_starts_with_the_error_in_the_book():
    episode = tdsim.Simulation("random-walk", alpha=1e-12).episode()
    assert episode.rmse == approx(0.2357, abs=5e-5)


def test_the_error_of_control_is_that_of_the_mean_of_q_over_reachable_states():
    mdp = mdp_of(("s", "a", END, 4.0), ("s", "b", END, 0.0), ("island", "a", END, 100.0))
    simulation = tdsim.Simulation(mdp.world, behavior="a=3,b=1", actions="a", alpha=0.5, rmse=True)
    assert simulation.episode().rmse == approx(0.75 * 4 - 0.75 * 2)


def test_the_example_in_the_package_docstring():
    failed, attempted = doctest.testmod(tdsim)
    assert attempted and not failed
