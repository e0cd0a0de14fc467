"""What the prediction figures claim, against worked arithmetic and independent reference values."""

import math

import numpy as np
import pytest
from pytest import approx

from tdsim.figures import FIGURES


def test_step_sizes_settle_as_their_weights_say():
    errors = FIGURES["step-sizes"].compute(runs=30, compiled=False).panels[1]

    def mean_error(alphas: np.ndarray) -> float:
        """The estimate is a weighted sum of normal samples, so it is normal itself."""
        kept = np.append(np.cumprod((1 - alphas)[::-1])[::-1][1:], 1)
        weights = alphas * kept
        bias, sd = 1 - weights.sum(), 0.25 * math.hypot(*weights)
        folded = sd * math.sqrt(2 / math.pi) * math.exp(-((bias / sd) ** 2) / 2)
        return folded + bias * math.erf(bias / sd / math.sqrt(2))

    n = np.arange(1, 2001)
    schedules = {
        "1/n": 1 / n,
        "0.05": np.full(2000, 0.05),
        "exp(-n)": np.exp(-n),
        "1/log n": 1 / np.log(n - 1 + math.e),
    }
    for name, alphas in schedules.items():
        for samples in (10, 2000):
            expected = mean_error(alphas[:samples])
            tolerance = 0.07 if expected > 0.3 else 0.5 * expected  # 3.5 standard errors
            assert errors.line(f"α = {name}").at(samples) == approx(expected, abs=tolerance)
    final = {name: errors.line(f"α = {name}").at(2000) for name in schedules}
    assert min(final, key=final.get) == "1/n"
    assert max(final, key=final.get) == "exp(-n)"


def test_step_sizes_share_one_stream():
    panel = FIGURES["step-sizes"].compute(runs=1, compiled=False).panels[0]
    totals = panel.line("α = 1/n").y * np.arange(101)
    estimate = 0.0
    for sample in np.diff(totals):
        estimate += 0.05 * (sample - estimate)
    assert panel.line("α = 0.05").at(100) == approx(estimate)


@pytest.mark.parametrize("seed", range(4))
def test_the_first_episode_of_the_walk_changes_one_end(seed):
    (panel,) = FIGURES["walk-values"].compute(seed=seed).panels
    assert panel.line("true values").y == approx(np.arange(1, 6) / 6)
    assert panel.line("after 1 episode").y.round(12).tolist() in (
        [0.45, 0.5, 0.5, 0.5, 0.5],
        [0.5, 0.5, 0.5, 0.5, 0.55],
    )
    assert panel.line("after 100").y == approx(np.arange(1, 6) / 6, abs=0.2)


def test_td_beats_monte_carlo_on_the_walk():
    (panel,) = FIGURES["walk-td-vs-mc"].compute(runs=4000, compiled=True).panels
    td = {0.05: 0.035, 0.1: 0.056, 0.15: 0.070}
    mc = {0.01: 0.097, 0.02: 0.082, 0.03: 0.093, 0.04: 0.108}
    for method, errors in (("TD", td), ("MC", mc)):
        for alpha, error in errors.items():
            line = panel.line(f"{method} α = {alpha}")
            assert line.at(0) == approx(0.2357, abs=5e-5)
            assert line.at(100) == approx(error, abs=0.004)


def test_the_walk_shows_its_claim_at_the_books_size():
    (panel,) = FIGURES["walk-td-vs-mc"].compute(compiled=True).panels
    td, mc = panel.lines[:3], panel.lines[3:]
    assert {line.runs for line in panel.lines} == {100}
    assert max(line.at(100) for line in td) < min(line.at(100) for line in mc)
    assert td[0].at(10) > td[1].at(10) > td[2].at(10)


def test_two_starts_against_the_binomial():
    noisy, fixed = FIGURES["two-starts"].compute(runs=600, compiled=False).panels

    def chance(visits: int, episodes: int) -> float:
        return math.comb(episodes, visits) * 0.1**visits * 0.9 ** (episodes - visits)

    # Monte Carlo averages as many coin flips as there were starts in state 2.
    mean_square = 0.25 * sum(chance(k, 30) / max(k, 1) for k in range(31))
    assert noisy.line("Monte Carlo").at(30) == approx(math.sqrt(mean_square), abs=0.03)
    assert noisy.line("TD(0)").at(30) < 0.75 * noisy.line("Monte Carlo").at(30)
    # With a fixed reward it errs only before its first visit. TD also keeps a 0 from episode 1.
    kept_zero = 0.1 * sum(chance(k, 9) / (k + 1) ** 2 for k in range(10))
    mc, td = fixed.line("Monte Carlo").at(10), fixed.line("TD(0)").at(10)
    assert mc**2 == approx(0.9**10, abs=0.07)
    assert td**2 - mc**2 == approx(kept_zero, abs=0.03)
    assert (fixed.line("TD(0)").y[1:] > fixed.line("Monte Carlo").y[1:]).all()


def test_the_chain_passes_its_reward_back_one_state_an_episode():
    values, errors = FIGURES["chain"].compute().panels
    assert values.line("TD α = 0.1").y == approx([0] * 7 + [0.001, 0.028, 0.271])
    assert values.line("TD α = 1").y == approx([0] * 7 + [1] * 3)
    assert values.line("MC α = 0.1").y == approx([1 - 0.9**3] * 10)
    assert errors.line("MC α = 1").y[:2] == approx([1, 0])
    assert errors.line("TD α = 1").y[:11] == approx(np.sqrt(1 - np.arange(11) / 10))


def test_an_intermediate_n_is_best():
    (panel,) = FIGURES["n-step"].compute(runs=400, compiled=True).panels
    for n, alpha, error in ((1, 0.8, 0.345), (2, 0.6, 0.277), (4, 0.4, 0.264), (8, 0.2, 0.278)):
        assert panel.line(f"n = {n}").at(alpha) == approx(error, abs=0.008)
    assert min(panel.lines, key=lambda line: line.y.min()).label == "n = 4"
    best_alphas = [line.x[line.y.argmin()] for line in panel.lines]
    assert best_alphas == sorted(best_alphas, reverse=True)
    assert [line.at(0) for line in panel.lines] == approx([math.sqrt(0.3)] * 10)
