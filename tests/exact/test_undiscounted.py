"""The exact solver at γ = 1, where episodes need not end and returns need not be finite."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import tdsim
from tests.engine.mdps import END, mdp_of, mdps
from tests.engine.reference import exact

HUGE = 1e3  # a sum of 2^24 rewards that is larger than this does not converge
COSTS = mdps(most_states=4, rewards=(0.0, -1.0, -0.3))
GAINS = mdps(most_states=4, rewards=(0.0, 0.0, 0.0, 1.0))


def finite_or_nan(values: dict[str, float]) -> dict[str, float]:
    return {state: v if abs(v) < HUGE else math.nan for state, v in values.items()}


def best_totals(mdp, epsilon=0.0) -> dict[str, float]:
    totals = [exact.total_rewards(mdp, pi) for pi in exact.soft_policies(mdp, epsilon)]
    return {state: max(total[state] for total in totals) for state in mdp.states}


@settings(max_examples=150)
@given(mdp=COSTS | GAINS)
def test_a_policy_has_a_value_exactly_where_its_rewards_add_up(mdp):
    expected = finite_or_nan(exact.total_rewards(mdp, exact.fixed_policy(mdp, "random")))
    assert tdsim.solve(mdp.world, "random").values == approx(expected, abs=1e-6, nan_ok=True)


@settings(max_examples=150)
@given(mdp=COSTS, epsilon=st.sampled_from([0.0, 0.5]))
def test_best_values_when_nothing_pays(mdp, epsilon):
    expected = finite_or_nan(best_totals(mdp, epsilon))
    solution = tdsim.solve(mdp.world, f"eps:{epsilon}")
    assert solution.values == approx(expected, abs=1e-6, nan_ok=True)


@settings(max_examples=150)
@given(mdp=mdps(most_states=4, rewards=(0.0, 0.0, 1.0, -math.pi)))
def test_optimal_values_with_gains_and_costs(mdp):
    """The cost is irrational, so that no cycle's gains and costs cancel."""
    expected = best_totals(mdp)
    if max(expected.values()) > HUGE:
        with pytest.raises(tdsim.NoExactValuesError, match="infinite"):
            tdsim.solve(mdp.world)
    else:
        values = tdsim.solve(mdp.world).values
        assert values == approx(finite_or_nan(expected), abs=1e-6, nan_ok=True)


@pytest.mark.parametrize(("prize", "value"), [(-1.0, 0.0), (1.0, 1.0)])
def test_a_free_loop_is_taken_only_if_ending_costs(prize, value):
    mdp = mdp_of(("s", "wait", "s", 0.0), ("s", "go", END, prize))
    assert tdsim.solve(mdp.world).start_value == value
    assert tdsim.solve(mdp.world, "optimal").start_value == value
    assert tdsim.solve(mdp.world, "wait=1").start_value == 0


@pytest.mark.parametrize("target", [None, "eps:0.1", "eps:0.001", "random", "optimal"])
def test_every_way_through_the_maze_is_worth_one(target):
    solution = tdsim.solve("maze", target, gamma=1)
    assert solution.v[~solution.world.terminal] == approx(1)


def test_a_trap_is_avoided_at_any_price():
    mdp = mdp_of(
        ("s", "risk", END, 100.0, 0.99),
        ("s", "risk", "trap", 0.0, 0.01),
        ("s", "pay", END, -50.0),
        ("trap", "wait", "trap", -1.0),
    )
    solution = tdsim.solve(mdp.world)
    assert (solution.start_value, solution.policy["s"]) == (-50, ["pay"])
    assert math.isnan(solution.values["trap"])
    assert solution.never_ends == ("trap",)
    assert math.isnan(tdsim.solve(mdp.world, "eps:0.1").start_value)


@pytest.mark.parametrize("way_out", [[("mill", "leave", END)], []], ids=["open", "closed"])
def test_a_cycle_that_pays_makes_the_optimal_values_infinite(way_out):
    mdp = mdp_of(("s", "stop", END), ("s", "enter", "mill"), ("mill", "go", "mill", 1.0), *way_out)
    with pytest.raises(tdsim.NoExactValuesError, match="infinite"):
        tdsim.solve(mdp.world)
    assert tdsim.solve(mdp.world, gamma=0.5).start_value == approx(1)


def test_a_cycle_that_loses_more_than_it_pays_is_left():
    mdp = mdp_of(("s", "on", "u", 1.0), ("u", "on", "s", -2.0), ("u", "off", END, -3.0))
    assert tdsim.solve(mdp.world).values == approx({"s": -2, "u": -3, END: 0})


def test_a_continuing_world_has_no_undiscounted_values():
    with pytest.raises(tdsim.NoExactValuesError, match="gamma below 1"):
        tdsim.solve("teleport", gamma=1)
    assert math.isnan(tdsim.solve("teleport", "random", gamma=1).start_value)


def test_a_policy_that_almost_never_ends_is_refused():
    mdp = mdp_of(("s", "go", "s", -1.0, 1 - 1e-14), ("s", "go", END, -1.0, 1e-14))
    with pytest.raises(tdsim.NoExactValuesError, match="almost never ends"):
        tdsim.solve(mdp.world, "random")


def test_an_error_that_cannot_be_measured_is_left_out_unless_asked_for():
    options = {"algo": "td", "behavior": "left=1", "max_steps": 5, "compiled": False}
    assert math.isnan(tdsim.Simulation("windy", **options).episode().rmse)
    curves = tdsim.experiment("windy", episodes=1, **options)
    assert curves.rmse is None
    assert "never ends" in curves.note
    with pytest.raises(tdsim.NoExactValuesError, match="never ends"):
        tdsim.experiment("windy", episodes=1, rmse=True, **options)
