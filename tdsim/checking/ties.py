"""Notices a program that gives every greedy tie to the first action, as `argmax` does."""

import math
from collections.abc import Iterable
from itertools import islice

from tdsim.checking.replay import Replay
from tdsim.checking.student import Transition
from tdsim.kernel.agent import ValueTooLargeError
from tdsim.kernel.policies import EpsilonGreedy

MOST_STEPS = 3000
ODDS = 1e4  # a fair program gets the remark less often than once in this many runs


def tie_remark(start: Replay, steps: Iterable[Transition]) -> str | None:
    replay, evidence, ties, firsts = start.copy(), 0.0, 0, 0
    if not isinstance(replay.student.behavior, EpsilonGreedy) or replay.two_tables:
        return None
    exploring = max(0.1, replay.student.behavior.epsilon)
    for told in islice(steps, MOST_STEPS):
        row = replay.student.row(told.state)
        tied = [action for action, value in enumerate(row) if value == max(row)]
        if len(tied) > 1 and told.action in tied:
            by_chance, is_first = exploring / len(row), told.action == tied[0]
            chance = (by_chance + (1 - exploring) * is_first) / (
                by_chance * len(tied) + 1 - exploring or 1
            )
            evidence += math.log(chance * len(tied))
            ties, firsts = ties + 1, firsts + is_first
        try:
            replay.step((replay.readings(told) or [told])[0], lambda _: None)
        except ValueTooLargeError:
            break
    if evidence < math.log(ODDS):
        return None
    return (
        f"Where greedy actions tie, the first was taken {firsts:,} times in {ties:,}. That is "
        "what argmax does. It is no wrong update, but it can keep an agent from exploring: "
        "choose among the tied actions at random."
    )
