"""Policy iteration. Sweeps do most of the work, and exact evaluations make sure of it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tdsim.errors import NoExactValuesError
from tdsim.exact.evaluation import Values, evaluate, too_long
from tdsim.exact.graph import any_action
from tdsim.exact.problem import Problem
from tdsim.exact.process import Process
from tdsim.exact.scaling import exponents_of, rescaled
from tdsim.exact.sweeps import ROUNDS, sweep
from tdsim.model.world import FloatArray, IntArray

GAIN = 2e-15  # the least share of the largest value that counts as an improvement
SLIGHT = 1e-9  # gains below this share may be rounding, so they must not go on for ever
DEEPEST = 2000  # steps to the goal, beyond which sweeps alone would be too slow


class EndlessRewardError(Exception):
    """Some policy gains for ever from this state."""

    def __init__(self, state: int) -> None:
        self.state = state


class Optimum(NamedTuple):
    choice: IntArray
    v: FloatArray
    gross: FloatArray  # the size of the terms that each value is a sum of
    process: Process  # in the same units as the values
    exponents: IntArray | int = 0  # the units, as powers of 2


class _Bar:
    """The least gain that counts. It rises after many slight rounds, which guarantees an end."""

    def __init__(self, least: float) -> None:
        self.least, self._slight_rounds = least, 0

    def note(self, gain: float) -> None:
        self._slight_rounds += gain < SLIGHT
        # A gain that barely counts is rounding, and a solution would be spent on each.
        if self._slight_rounds > 8 or gain < 2 * self.least:
            self.least *= 2

    def raise_or_give_up(self) -> None:
        self.least *= 10
        if self.least > SLIGHT:
            raise too_long()


def optimise(problem: Problem, choice: IntArray) -> Optimum:
    """The best choice, to within rounding of the largest value. The first must have values."""
    process, choice, discounted = problem.process, choice.copy(), problem.process.ends.all()
    bold = _slow_to_evaluate(problem)
    # Without discounting, a small Bellman error proves nothing unless the policy is known to end.
    if bold and discounted and (problem.steps is None or problem.steps.max() < DEEPEST):
        swept = sweep(problem, choice, _pessimistic(problem, choice), GAIN, bold=True, scaled=False)
        if swept.settled:
            return Optimum(choice, swept.v, abs(swept.v), process)
    # And there, a gain that is only rounding could swap an ending for a loop.
    bar, rounds, next_leap = _Bar(GAIN if discounted else 10 * GAIN), 0, 1
    values = _finite(evaluate(problem.chain(choice)))
    while True:
        (v, gross), trial, rounds = values, choice.copy(), rounds + 1
        unit = gross.max()
        changed, backup = problem.improve(trial, v, bar.least * unit)
        if not len(changed) or problem.epsilon == 1:
            return Optimum(trial, v, gross, process)
        bar.note((backup - v).max() / (unit or 1))
        swept = sweep(problem, trial, backup, bar.least, bold=bold, scaled=False)
        if swept.settled and bold and discounted:
            return Optimum(trial, swept.v, abs(swept.v), process)
        found = _try_to_evaluate(problem, trial)
        if bold and (found is None or not (found.v >= v - SLIGHT * unit).all()):
            bold = False
        elif found is None:  # slight gains have been bought with an all but endless delay
            bar.raise_or_give_up()
        else:
            choice, values = trial, _finite(found)
            if len(swept.news) and rounds >= next_leap and not process.moves.small:
                leaps, choice, values = _leap(problem, choice, values, swept.news)
                next_leap = rounds + 1 if leaps > ROUNDS * len(swept.news) else 3 * rounds


def optimise_finely(problem: Problem, choice: IntArray) -> Optimum:
    """The best choice, to within rounding of each state's own value, however small that is."""
    choice, bar, discounted = choice.copy(), _Bar(20 * GAIN), problem.process.ends.all()
    while True:
        exponents = exponents_of(problem.chain(choice))
        scaled = replace(problem, process=rescaled(problem.process, exponents))
        v, gross = _finite(evaluate(scaled.chain(choice)))
        changed, backup = scaled.improve(choice, v, bar.least)
        if not len(changed) or problem.epsilon == 1:
            return Optimum(choice, v, gross, scaled.process, exponents)
        bar.note((backup - v).max())
        with np.errstate(over="ignore", invalid="ignore"):  # values may outgrow their units
            swept = sweep(scaled, choice, backup, bar.least / 4, bold=False, scaled=True)
        units_hold = (abs(swept.v) <= 100 * gross) & (abs(swept.v) >= abs(v) / 10)
        if swept.settled and units_hold.all() and _slow_to_evaluate(scaled) and discounted:
            return Optimum(
                choice, swept.v, np.maximum(gross, abs(swept.v)), scaled.process, exponents
            )


def _slow_to_evaluate(problem: Problem) -> bool:
    return not (problem.process.moves.small or problem.certain)


def _try_to_evaluate(problem: Problem, choice: IntArray) -> Values | None:
    try:
        return evaluate(problem.chain(choice))
    except NoExactValuesError:
        return None


def _finite(values: Values) -> Values:
    """An improvement on finite values has none only if it gains for ever."""
    if (endless := np.isnan(values.v)).any():
        raise EndlessRewardError(int(endless.argmax()))
    return values


def _pessimistic(problem: Problem, choice: IntArray) -> FloatArray:
    """A first guess that leaves `choice` alone until news of something better arrives."""
    process = problem.process
    sample = np.arange(0, process.states, 1 + process.states // 100)
    typical = np.sort(process.reward[sample, choice[sample]])[len(sample) // 2]
    return np.full(process.states, min(typical, 0) / process.leak.min())


def _leap(
    problem: Problem, choice: IntArray, values: Values, news: IntArray
) -> tuple[int, IntArray, Values]:
    """Tries heading from everywhere to the states that have just gained, since news is slow to
    pass along a corridor. Gives the number of states where that is better, and the new policy.
    """
    process = problem.process
    chosen, goals = choice[:, None] == np.arange(process.width), np.zeros_like(problem.allowed)
    goals[news] = chosen[news]
    heading, steps = process.heading(goals, problem.allowed)
    beyond = process.reached_from(any_action(goals), chosen)
    other = np.where((steps >= 0) & ~beyond, heading, choice)
    if tried := _try_to_evaluate(problem, other):
        better = (tried.v > values.v + 1e-12 * values.gross.max()) & (other != choice)
        mixed = np.where(better, other, choice)
        if better.any() and (found := _try_to_evaluate(problem, mixed)):
            return int(better.sum()), mixed, _finite(found)
    return 0, choice, values
