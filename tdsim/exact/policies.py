"""Policies as tables of probabilities."""

from functools import lru_cache

import numpy as np

from tdsim.errors import InputError
from tdsim.exact import bellman
from tdsim.exact.bellman import evenly
from tdsim.exact.graph import any_action, reachable
from tdsim.model.world import BoolArray, FloatArray, World
from tdsim.settings.policies import GREEDY, PolicyKind, PolicySpec
from tdsim.settings.tables.stored import fitted

best_soft = lru_cache(maxsize=8)(bellman.best_soft)


def best_soft_q(world: World, gamma: float, epsilon: float) -> FloatArray:
    return bellman.action_values(world, best_soft(world, gamma, epsilon).v, gamma)


def epsilon_greedy(world: World, best: BoolArray, epsilon: float) -> FloatArray:
    """A state with no best action, because it has no finite value, chooses at random."""
    greedy = evenly(np.where(any_action(best)[:, None], best, world.available))
    return (1 - epsilon) * greedy + epsilon * evenly(world.available) if epsilon else greedy


def softmax(world: World, q: FloatArray, temperature: float) -> FloatArray:
    weights = np.exp(np.nan_to_num((q - np.fmax.reduce(q, axis=1)[:, None]) / temperature))
    return _normalised(weights * world.available)


def _normalised(weights: FloatArray) -> FloatArray:
    totals = weights.sum(axis=1, keepdims=True)
    return np.asarray(weights / np.where(totals > 0, totals, 1))


def fixed_policy(world: World, policy: PolicySpec, gamma: float) -> FloatArray:
    """π(a|s) for a policy that does not follow the learned values."""
    if policy.kind is PolicyKind.OPTIMAL:
        return epsilon_greedy(world, best_soft(world, gamma, 0.0).actions, policy.epsilon.limit)
    if policy.table is not None:
        weights = fitted(policy.table, world)
    else:
        given = dict(policy.weights)
        each = np.array([given.get(name, 0.0) for name in world.action_names])
        weights = each[world.action_ids] * world.available
    # A state that offers none of the weighted actions chooses at random.
    return _normalised(np.where(weights.any(axis=1, keepdims=True), weights, world.available))


def check_coverage(world: World, behavior: PolicySpec, target: PolicySpec, gamma: float) -> None:
    """Importance sampling needs b(a|s) > 0 wherever π(a|s) > 0."""
    if behavior.follows_q and behavior != GREEDY:
        return
    if behavior == GREEDY:
        possible, sure = world.available, world.available & (world.action_counts == 1)[:, None]
    else:
        possible = sure = fixed_policy(world, behavior, gamma) > 0
    wanted = world.available if target.follows_q else fixed_policy(world, target, gamma) > 0
    gaps = wanted & ~sure
    # Values are learned wherever the behaviour goes, even where the target never would.
    if gaps.any() and (gaps := gaps & reachable(world, possible)[:, None]).any():
        state, action = np.argwhere(gaps)[0]
        raise InputError(
            f"The behaviour {behavior} does not cover the target {target}: it may never take "
            f"{world.action_name(state, action)} in {world.states[state]}, so the importance "
            "ratio is undefined. Use a behaviour that explores, such as random."
        )
