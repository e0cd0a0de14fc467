"""Exact values, computed from the model: the truth that learning is measured against.

Each layer builds on those above it:

    matrix, graph    sparse products, and which states lead to which
    process          a world as arrays, with the discount folded in
    evaluation       the values of one policy
    iteration        the best policy
    ties, arrival    which actions are best
    bellman, horizon the same for a world, without and with a step limit
    softmax          a policy that follows its own values
    solution         what users are given

SciPy takes longer to import than a small world takes to solve, so only large worlds load it.
"""
