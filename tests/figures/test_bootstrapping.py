"""Figures 12.3 and 12.8, against the λ-return as the book defines it."""

import random

import numpy as np
import pytest
from pytest import approx

from tdsim.figures import FIGURES

TRUTH = np.arange(-9, 10) / 10


@pytest.fixture(scope="module")
def panels():
    online, offline = FIGURES["true-online"].compute(compiled=True).panels
    return online, offline


def offline_error(dice, lam, alpha):
    """(12.3) and (12.4). Only the last reward is not 0, so an n-step return is a single term."""
    v, errors = np.zeros(21), []
    for _ in range(10):
        states = [10]
        while 0 < states[-1] < 20:
            states.append(states[-1] + dice.choice((-1, 1)))
        reward, old = 1 if states.pop() == 20 else -1, v[states]
        for t, state in enumerate(states):
            later = old[t + 1 :]
            mixed = (1 - lam) * lam ** np.arange(len(later)) @ later + lam ** len(later) * reward
            v[state] += alpha * (mixed - v[state])
        errors.append(np.sqrt(np.mean((v[1:-1] - TRUTH) ** 2)))
    return np.mean(errors)


@pytest.mark.parametrize(("lam", "alpha"), [(0, 0.8), (0.8, 0.4), (0.95, 0.1)])
def test_the_offline_curves(panels, lam, alpha):
    errors = [offline_error(random.Random(seed), lam, alpha) for seed in range(30)]
    found = panels[1].line(f"λ = {lam}").at(alpha)
    assert found == approx(np.mean(errors), abs=3.5 * np.std(errors) / 30**0.5)


def test_online_is_a_little_better(panels):
    online, offline = (np.array([line.y for line in panel.lines]) for panel in panels)
    assert (online <= offline + 1e-3).all()
    assert 0 < offline.min() - online.min() < 0.02
    assert online[-1] == approx(offline[-1])  # at λ = 1 both are every-visit Monte Carlo
    assert panels[0].line("λ = 0").at(0.8) == approx(0.345, abs=0.01)  # TD(0)


def test_an_intermediate_lambda_does_as_well_as_an_intermediate_n():
    offline, n_step = FIGURES["lambda-return"].compute(compiled=True).panels
    best = [min(panel.lines, key=lambda line: line.y.min()) for panel in (offline, n_step)]
    assert [line.label for line in best] == ["λ = 0.8", "n = 4"]
    assert [line.y.min() for line in best] == approx([0.264, 0.264], abs=0.01)
    assert 0 < offline.line("λ = 0").y.min() - n_step.line("n = 1").y.min() < 0.03
