"""The exact mean and variance of n-step returns, by recursion over the model.

Every estimator builds its return X from the back. Passing an action gives X ← u P + c X, and
passing a reward gives X ← R P + γ X. P is the product of the later ratios, P ← d P, which only
ordinary importance sampling needs. So five expectations are enough to carry back.
"""

import threading
from typing import NamedTuple

import numpy as np

from tdsim.model.world import FloatArray, World

ESTIMATORS = ("uncorrected", "ordinary", "per-decision", "control variate", "tree backup")


class Situation(NamedTuple):
    world: World
    gamma: float
    values: FloatArray  # V[state] or Q[state, action]
    pi: FloatArray
    b: FloatArray

    @property
    def learns_q(self) -> bool:
        return self.values.ndim == 2


class _Moments(NamedTuple):
    x: FloatArray
    xx: FloatArray
    xp: FloatArray
    p: FloatArray
    pp: FloatArray


def _coefficients(situation: Situation, estimator: str) -> tuple[FloatArray, ...]:
    """u, c and d for each pair."""
    _, _, values, pi, b = situation
    one, rho = np.ones_like(pi), np.divide(pi, b, out=np.zeros_like(pi), where=b > 0)
    c = {"uncorrected": one, "tree backup": pi}.get(estimator, rho)
    u = np.zeros_like(pi)
    if estimator in ("control variate", "tree backup"):
        if situation.learns_q:
            u = (pi * values).sum(axis=1, keepdims=True) - c * values
        else:
            u = (1 - c) * values[:, None]
    return u, c, rho if estimator == "ordinary" else one


def _before_action(m: _Moments, b: FloatArray, coefficients: tuple[FloatArray, ...]) -> _Moments:
    u, c, d = coefficients
    terms = (
        u * m.p + c * m.x,
        u * u * m.pp + 2 * u * c * m.xp + c * c * m.xx,
        d * (u * m.pp + c * m.xp),
        d * m.p,
        d * d * m.pp,
    )
    return _Moments._make((b * term).sum(axis=1) for term in terms)


def _before_reward(m: _Moments, world: World, gamma: float) -> _Moments:
    table, at_the_end = world.table, (0.0, 0.0, 0.0, 1.0, 1.0)
    x, xx, xp, p, pp = (
        np.where(table.ends, final, moment[table.next_state])
        for moment, final in zip(m, at_the_end, strict=True)
    )
    r, rr = table.reward, table.reward**2 + table.reward_sd**2
    terms = (r * p + gamma * x, rr * pp + 2 * gamma * r * xp + gamma**2 * xx, r * pp + gamma * xp)
    return _Moments._make(
        np.bincount(table.pair, table.probability * term).reshape(world.action_ids.shape)
        for term in (*terms, p, pp)
    )


def return_moments(
    situation: Situation, estimator: str, n: int, *, cancelled: threading.Event | None = None
) -> tuple[FloatArray, FloatArray]:
    """The mean and variance, under b, of the target for every state or pair.

    Once `cancelled` is set it stops early, with a result that must be thrown away.
    """
    world, gamma, values, _, b = situation
    coefficients, one = _coefficients(situation, estimator), np.ones_like(values)
    m = _Moments(values, values**2, values, one, one)
    with np.errstate(over="ignore", invalid="ignore"):
        for _ in range(n):
            if cancelled is not None and cancelled.is_set():
                break
            if situation.learns_q:
                m = _before_reward(_before_action(m, b, coefficients), world, gamma)
            else:
                m = _before_action(_before_reward(m, world, gamma), b, coefficients)
        # The target is old + P (G − old) = X + (1 − P) old, which is X unless P is in use.
        shifted = m.x - values * m.p
        square = m.xx - 2 * values * m.xp + values**2 * m.pp
        variance = square - shifted**2
        rounding = 1e-13 * (m.xx + values**2 * m.pp)
        variance = np.where(
            np.isfinite(variance), np.where(variance > rounding, variance, 0), np.inf
        )
    return values + shifted, variance
