"""Figures 5.2 and 5.3, against the book's policy and the rules of the game."""

from functools import cache

import numpy as np
from pytest import approx

import tdsim
from tdsim.figures import FIGURES, monte_carlo

CARDS = [*range(1, 11), 10, 10, 10]
# The lowest total on which the book sticks, against an ace, a 2, … a 10.
STICKS_FROM = {"soft": [19, *[18] * 7, 19, 19], "hard": [17, 13, 13, 12, 12, 12, 17, 17, 17, 17]}


def test_blackjack_learns_the_books_policy_but_for_close_calls():
    result, best = FIGURES["blackjack"].compute(), tdsim.solve("blackjack")
    (table,) = result.as_dict()["tables"]
    book = {
        f"{ace}{total}v{card}": ["stick" if total >= lowest else "hit"]
        for ace, row in STICKS_FROM.items()
        for card, lowest in zip(["A", *range(2, 11)], row, strict=True)
        for total in range(12, 22)
    }
    assert table["values"] == approx({hand: best.values[hand] for hand in book}, abs=0.05)
    wrong = [hand for hand in book if table["policy"][hand] != book[hand]]
    assert len(wrong) <= 2
    for hand in wrong:
        assert np.ptp(best.q[best.world.state_index(hand)]) < 0.02
        assert hand in result.notes[0]


def test_runs_of_blackjack_are_averaged(monkeypatch):
    monkeypatch.setattr(monte_carlo, "GAMES", 20_000)
    truth = tdsim.solve("blackjack").v
    one, many = (FIGURES["blackjack"].compute(runs).tables[0].v - truth for runs in (1, 16))
    assert np.nanstd(many) < np.nanstd(one) / 2


def total_of(points, ace):
    return points + 10 * (ace and points <= 11)


@cache
def dealer_ends_with(points, ace):
    """The chance of each total."""
    if total_of(points, ace) >= 17:
        return np.eye(27)[total_of(points, ace)]
    return np.mean([dealer_ends_with(points + card, ace or card == 1) for card in CARDS], axis=0)


@cache
def moment(points, power):
    """E[(ρ G)^power] for a hand with an ace. Each choice has b = ½, and then ρ = 2."""
    total, dealer = total_of(points, True), np.arange(27)
    if total > 21:
        return (-1) ** power
    if total >= 20:
        rewards = np.where(dealer > 21, 1, np.sign(total - dealer))
        return 2**power / 2 * dealer_ends_with(2, False) @ rewards**power
    return 2**power / 2 * np.mean([moment(points + card, power) for card in CARDS])


def test_importance_sampling():
    value, variance = moment(3, 1), moment(3, 2) - moment(3, 1) ** 2
    assert value == approx(-0.27720, abs=5e-6)
    (panel,) = FIGURES["importance-sampling"].compute(runs=300, compiled=True).panels
    ordinary, weighted = panel.lines
    for episodes in (100, 1000, 10_000):  # the ordinary estimate is an unbiased mean
        assert ordinary.at(episodes) == approx(variance / episodes, rel=0.3)
    assert weighted.y.max() < (1 - value) ** 2 / 2
    assert ordinary.y[:5].mean() > 4 * weighted.y[:5].mean()
    assert weighted.at(10_000) < 0.002
