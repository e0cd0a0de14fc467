"""What the control figures claim, against exact values and independent reference values."""

import numpy as np
from pytest import approx

from tdsim.figures import FIGURES


def test_monte_carlo_catches_up_only_on_the_small_grid():
    result = FIGURES["grid-sarsa-vs-mc"].compute(compiled=True)
    small, large = (
        {line.label: line.y[len(line.y) // 2 :].mean() for line in panel.lines}
        for panel in result.panels
    )
    assert (small["shortest path"], large["shortest path"]) == approx((6, 18))
    assert small["Monte Carlo"] < 1.5 * small["Sarsa"]
    assert large["Monte Carlo"] > 2 * large["Sarsa"]
    assert "cut off at 2,000 steps" in result.notes[0]


def test_sarsa_learns_the_wind_and_monte_carlo_gets_stuck():
    result = FIGURES["windy"].compute(runs=8, compiled=True)
    progress, lengths = result.panels
    sarsa = progress.line("Sarsa")
    assert (sarsa.x[-1], sarsa.y[-1]) == (approx(8222, abs=4 * 231 / 8**0.5), 170)
    assert lengths.line("shortest path").y == approx([15, 15])
    assert lengths.line("Monte Carlo").y.mean() > 100 * lengths.line("Sarsa").y.mean()
    assert [note.partition(":")[0] for note in result.notes] == ["Monte Carlo control"]


def test_sarsa_earns_more_on_the_cliff():
    (panel,) = FIGURES["cliff"].compute(compiled=True).panels
    assert panel.line("Sarsa").y[400:].mean() == approx(-27.1, abs=1)
    assert panel.line("Q-learning").y[400:].mean() == approx(-50.3, abs=1)
    assert panel.line("optimal, without exploring").y == approx([-13, -13])


def test_only_sarsa_suffers_from_a_large_alpha():
    interim, asymptotic = FIGURES["cliff-alphas"].compute(runs=100, compiled=True).panels
    # The best ε-soft policy, and ε-greedy on q*.
    assert asymptotic.line("Expected Sarsa").y == approx([-20.7077] * 19, abs=0.4)
    assert asymptotic.line("Q-learning").y == approx([-50.8] * 19, abs=1)
    sarsa = asymptotic.line("Sarsa")
    assert sarsa.at(0.1) > sarsa.at(0.5) > -50.8 > sarsa.at(1)
    expected = interim.line("Expected Sarsa").y
    assert (expected > interim.line("Sarsa").y).all()
    assert (expected > interim.line("Q-learning").y).all()
    assert (np.diff(expected[::6]) > 0).all()


def test_the_books_run_counts_are_there_on_request():
    sweeps = FIGURES["cliff-alphas"].sweeps.values()
    sizes = [{(trial.runs, trial.episodes) for trial in s.trials(50_000, 0)} for s in sweeps]
    assert sizes == [{(50_000, 100)}, {(10, 100_000)}]
    assert (FIGURES["max-bias"].runs, FIGURES["n-step"].runs) == (10_000, 100)


def test_double_q_learning_resists_the_noisy_loss():
    (panel,) = FIGURES["max-bias"].compute(runs=200, compiled=False).panels
    single, double = panel.line("Q-learning"), panel.line("Double Q-learning")
    assert [single.at(1), double.at(1)] == approx([50, 50], abs=12)  # a tie, broken evenly
    assert single.y[10:40].mean() > 80
    assert double.y[10:40].mean() < 40
    assert 5 < double.y[200:].mean() < 10 < single.y[200:].mean()
