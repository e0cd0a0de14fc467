"""Exact values the obvious way: dense linear algebra, and trying every deterministic policy."""

import itertools

import numpy as np

from tests.engine.mdps import Mdp
from tests.engine.reference.policies import probabilities

Policy = dict[str, dict[str, float]]
Values = dict[str, float]


def fixed_policy(mdp: Mdp, text: str) -> Policy:
    return {s: probabilities(text, dict.fromkeys(mdp.actions[s], 0.0)) for s in mdp.live_states}


def lookahead(mdp: Mdp, v: Values, gamma: float, state: str) -> dict[str, float]:
    return {
        action: sum(
            o.probability * (o.reward + (0.0 if mdp.ends(o) else gamma * v[o.to]))
            for o in mdp.outcomes[state, action]
        )
        for action in mdp.actions[state]
    }


def chain(mdp: Mdp, pi: Policy) -> tuple[np.ndarray, np.ndarray]:
    """The transition matrix, without the transitions that end, and the expected rewards."""
    number = mdp.states.index
    p, r = np.zeros((len(mdp.states),) * 2), np.zeros(len(mdp.states))
    for o in mdp.transitions:
        chance = pi[o.state][o.action] * o.probability
        r[number(o.state)] += chance * o.reward
        p[number(o.state), number(o.to)] += 0.0 if mdp.ends(o) else chance
    return p, r


def policy_values(mdp: Mdp, pi: Policy, gamma: float) -> Values:
    p, r = chain(mdp, pi)
    v = np.linalg.solve(np.eye(len(r)) - gamma * p, r)
    return dict(zip(mdp.states, v.tolist(), strict=True))


def soft_policies(mdp: Mdp, epsilon: float = 0.0):
    """Every policy that has one favourite action in each state and explores with ε."""
    for favourites in itertools.product(*(mdp.actions[state] for state in mdp.live_states)):
        yield {
            state: {
                action: epsilon / len(mdp.actions[state]) + (1 - epsilon) * (action == favourite)
                for action in mdp.actions[state]
            }
            for state, favourite in zip(mdp.live_states, favourites, strict=True)
        }


def best_values(mdp: Mdp, gamma: float, epsilon: float = 0.0) -> Values:
    candidates = [policy_values(mdp, pi, gamma) for pi in soft_policies(mdp, epsilon)]
    return {state: max(v[state] for v in candidates) for state in mdp.states}


def total_rewards(mdp: Mdp, pi: Policy) -> Values:
    """The expected sum of 2^24 undiscounted rewards: huge where the true sum is infinite."""
    p, total = chain(mdp, pi)
    for _ in range(24):
        total, p = total + p @ total, p @ p
    return dict(zip(mdp.states, total.tolist(), strict=True))
