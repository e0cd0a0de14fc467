"""Processes with rational numbers, solved with no rounding at all."""

import random
from fractions import Fraction

from tests.engine.mdps import END, mdp_of

# state → action → (probability, reward, next state)
Model = dict[str, dict[str, list[tuple[Fraction, Fraction, str]]]]
SPLITS = [("1",), ("1",), ("1",), ("1/2", "1/2"), ("1/3", "2/3"), ("4/5", "1/10", "1/10")]


def world_of(model: Model):
    rows = [
        (state, action, to, float(reward), float(p))
        for state, actions in model.items()
        for action, outcomes in actions.items()
        for p, reward, to in outcomes
    ]
    return mdp_of(*rows).world


def random_model(dice: random.Random, rewards, states=5) -> Model:
    names = [f"s{index}" for index in range(states)]
    return {
        state: {
            action: [
                (Fraction(p), Fraction(dice.choice(rewards)), dice.choice([*names, END]))
                for p in dice.choice(SPLITS)
            ]
            for action in "abc"[: dice.randint(1, 3)]
        }
        for state in names
    }


def with_corridors(model: Model, dice: random.Random, pattern) -> Model:
    """Each state is entered by a corridor, and a new start chooses among them.

    The corridors pay alike for so long that a float cannot tell what lies beyond.
    """
    result: Model = {"start": {}}
    for index, state in enumerate(model):
        cells = [f"{state}-{step}" for step in range(dice.choice([12, 12, 13]))]
        result["start"][f"to{index}"] = [(Fraction(1), Fraction(pattern[-1]), cells[0])]
        for step, (cell, to) in enumerate(zip(cells, [*cells[1:], state], strict=True)):
            result[cell] = {"on": [(Fraction(1), Fraction(pattern[step % len(pattern)]), to)]}
    return result | model


def model_of(world) -> Model:
    def exact(number):
        return Fraction(number).limit_denominator(1000)

    return {
        state: {
            action: [
                (exact(o.probability), exact(o.reward), END if o.terminated else o.next_state)
                for o in world.outcomes(state, action)
            ]
            for action in world.actions(state)
        }
        for state in world.states
        if world.actions(state)
    }


def lookahead(model: Model, v, gamma):
    return {
        state: {
            action: sum(p * (r + gamma * v.get(to, 0)) for p, r, to in outcomes)
            for action, outcomes in actions.items()
        }
        for state, actions in model.items()
    }


def policy_values(model: Model, pi, gamma):
    """By substituting one state's equation after another into the rest. None is the constant."""
    equations = {state: {None: Fraction(0)} for state in model}
    for state, row in equations.items():
        for action, share in pi[state].items():
            for p, r, to in model[state][action] if share else ():
                row[None] += share * p * r
                if to != END:
                    row[to] = row.get(to, 0) + share * p * gamma
    for state, row in reversed(equations.items()):
        stays = row.pop(state, 0)
        row.update({key: weight / (1 - stays) for key, weight in row.items()})
        for other in equations.values():
            if factor := other.pop(state, 0):
                for key, weight in row.items():
                    other[key] = other.get(key, 0) + factor * weight
    return {state: row[None] for state, row in equations.items()}


def soft_policy(model: Model, choice, epsilon):
    return {
        state: {
            a: Fraction(epsilon) / len(actions) + (1 - epsilon) * (a == choice[state])
            for a in actions
        }
        for state, actions in model.items()
    }


def best_soft(model: Model, gamma, epsilon=0):
    """v and q, by policy iteration."""
    choice = {state: next(iter(actions)) for state, actions in model.items()}
    while True:
        v = policy_values(model, soft_policy(model, choice, epsilon), gamma)
        q = lookahead(model, v, gamma)
        better = {s: max(q[s], key=q[s].get) for s in q if max(q[s].values()) > q[s][choice[s]]}
        if not better:
            return v, q
        choice |= better


def greedy(q):
    return {s: [a for a in row if row[a] == max(row.values())] for s, row in q.items()}
