"""The book's experiments, against the means of thousands of runs of another implementation."""

import math

import pytest

import tdsim

RUNS, REFERENCE_RUNS = 1000, 2000


def near(mean: float, sd: float, rounding: float):
    """Four standard errors of the difference, plus the rounding of the reference."""
    return pytest.approx(mean, abs=4 * sd * math.sqrt(1 / RUNS + 1 / REFERENCE_RUNS) + rounding)


def curves(world: str, episodes: int, **settings) -> tdsim.Curves:
    return tdsim.experiment(world, episodes=episodes, runs=RUNS, compiled=True, **settings)


def test_sarsa_on_the_windy_grid():
    assert curves("windy", 170, algo="sarsa").steps / RUNS == near(8222, 231, 0.5)


@pytest.mark.parametrize(
    ("algo", "mean", "sd"),
    [("sarsa", -27.1, 7.4), ("q-learning", -50.3, 7.0), ("expected-sarsa", -20.8, 2.1)],
)
def test_returns_on_the_cliff(algo, mean, sd):
    assert curves("cliff", 500, algo=algo).return_[400:].mean() == near(mean, sd, 0.05)


@pytest.mark.parametrize(("alpha", "error"), [(0.05, 0.035), (0.1, 0.056), (0.15, 0.070)])
def test_td_on_the_random_walk(alpha, error):
    assert curves("random-walk", 100, algo="td", alpha=alpha).rmse[-1] == near(error, 0.03, 0.0005)


@pytest.mark.parametrize(
    ("alpha", "error"), [(0.01, 0.097), (0.02, 0.082), (0.03, 0.093), (0.04, 0.108)]
)
def test_monte_carlo_on_the_random_walk(alpha, error):
    result = curves("random-walk", 100, algo="mc", visits="every", alpha=alpha)
    assert result.rmse[-1] == near(error, 0.06, 0.0005)


@pytest.mark.parametrize(
    ("n", "alpha", "error"), [(1, 0.8, 0.345), (2, 0.6, 0.277), (4, 0.4, 0.264), (8, 0.2, 0.278)]
)
def test_n_step_td_on_the_long_walk(n, alpha, error):
    result = curves("random-walk-19", 10, algo="td", n=n, alpha=alpha)
    assert result.rmse.mean() == near(error, 0.05, 0.0005)
