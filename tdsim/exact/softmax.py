"""A policy that is the softmax of its own action values."""

import numpy as np

from tdsim.errors import NoExactValuesError
from tdsim.exact import bellman, policies
from tdsim.exact.matrix import SMALL, solver
from tdsim.exact.process import process_of
from tdsim.model.world import FloatArray, World
from tdsim.parsing import plain

NEWTON_AFTER = (3, 8, 16, 32)  # rounds; from too far away it fails, and is tried again later
NEWTON_STEPS = 12


def own_softmax(world: World, gamma: float, temperature: float) -> FloatArray:
    """The policy moves halfway to the softmax of its values, until it is there."""
    pi = policies.softmax(world, policies.best_soft_q(world, gamma, 0.0), temperature)
    for rounds in range(min(1000, max(50, 10**6 // len(world.states)))):
        v = bellman.policy_values(world, pi, gamma)
        wanted = policies.softmax(world, bellman.action_values(world, v, gamma), temperature)
        if abs(wanted - pi).max() < 1e-11:
            return wanted
        pi = (pi + wanted) / 2
        if rounds in NEWTON_AFTER and len(v) > SMALL:
            found = _newton(world, gamma, temperature, v)
            pi = pi if found is None else found
    raise NoExactValuesError(f"softmax:{plain(temperature)} did not settle on one set of values.")


def _newton(world: World, gamma: float, temperature: float, v: FloatArray) -> FloatArray | None:
    """Newton's method on v = Σ π q, where π follows q. None unless it converges."""
    undefined = np.isnan(v)
    process, v, before = process_of(world, gamma).stopped_at(undefined), np.nan_to_num(v), np.inf
    if process.can_lead_into(undefined).any():
        return None
    for _ in range(NEWTON_STEPS):
        q = process.q(v)
        pi = policies.softmax(world, np.where(world.available, q, np.nan), temperature)
        mean = (pi * q).sum(axis=1)
        if (error := abs(mean - v).max()) <= 2e-15 * abs(q).max():
            return pi
        if not error < 2 * before:
            return None
        slopes = process.chain(pi * (1 + (q - mean[:, None]) / temperature))  # of the mean, by q
        v, before = v + solver(slopes.moves, slopes.leak[:, 0])(mean - v), error
    return None
