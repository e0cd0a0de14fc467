"""The views that `v` cycles through. Each is one record: its numbers, colours and words."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from tdsim.model.world import BoolArray, FloatArray, IntArray
from tdtui.simulator.frame import Learner
from tdtui.terminal.palette import Palette
from tdtui.terminal.scale import Scale, round_range, round_up
from tdtui.terminal.symbols import count, fit

SAMPLE = 1500  # states that are looked at to set the scale


class Numbers(NamedTuple):
    """A row for each state that was asked for."""

    value: FloatArray
    per_action: FloatArray
    arrows: BoolArray
    known: BoolArray  # False until the agent has been there


def write_value(value: float, width: int, span: float) -> str:
    """`span` is the size of the values around it, against which it may be negligible."""
    if 0 < abs(value) < 5e-4 * min(span, 1):
        return "≈0"[-width:]
    return fit(value, width, 3 if span <= 2 else 2)


def _write_count(value: float, width: int, _: float) -> str:
    if not math.isfinite(value):
        return "–"
    text = str(int(value)) if value < 10**width else count(value)
    return text if len(text) <= width else fit(value, width, 0)


@dataclass(frozen=True)
class Mode:
    name: str
    title: Callable[[Learner], str]
    meaning: str  # of the number in a cell, in plain words
    numbers: Callable[[Learner, IntArray], Numbers]
    scale: Callable[["Mode", Learner, Palette], Scale]
    per_action: bool = False  # a cell shows a number for each action
    estimates: bool = False  # the numbers are those that updates read and write
    table: int | None = None  # only one of Double Q-learning's two
    needs_exact: bool = False
    write: Callable[[float, int, float], str] = write_value

    def shown(self, numbers: Numbers) -> FloatArray:
        return numbers.per_action if self.per_action else numbers.value


def _likeliest(chances: FloatArray) -> BoolArray:
    return np.asarray((chances > chances.max(axis=1, keepdims=True) - 1e-12) & (chances > 0))


def has_fixed_policy(learner: Learner) -> bool:
    return not learner.settings.target.follows_q


def _arrows(learner: Learner, states: IntArray) -> BoolArray:
    """The greedy actions or, where a fixed policy is being evaluated, its likeliest."""
    if not has_fixed_policy(learner):
        return learner.tables.greedy_at(states)
    solution = learner.truth.solution
    return _likeliest(solution.pi[states] if solution else learner.tables.policy_at(states))


def _estimates(learner: Learner, states: IntArray) -> Numbers:
    tables = learner.tables
    arrows, known = _arrows(learner, states), tables.touched_at(states)
    return Numbers(tables.v_at(states), tables.q_at(states), arrows, known)


def _one_table(table: int, learner: Learner, states: IntArray) -> Numbers:
    assert learner.tables.double
    q = np.where(learner.world.available[states], learner.tables.double[table - 1][states], np.nan)
    top = np.fmax.reduce(q, axis=1)
    return Numbers(top, q, q == top[:, None], learner.tables.touched_at(states))


def _chances(learner: Learner, states: IntArray) -> Numbers:
    b = learner.tables.policy_at(states, behavior=True)
    return Numbers(b.max(axis=1), b, _likeliest(b), np.ones(len(states), dtype=bool))


def _visits(learner: Learner, states: IntArray) -> Numbers:
    tables, numbers = learner.tables, _estimates(learner, states)
    updates = np.asarray(tables.table.counts).reshape(tables.entries.shape)[states]
    per_action = updates if tables.learns_q else np.full(numbers.arrows.shape, np.nan)
    return numbers._replace(value=tables.visits[states].astype(float), per_action=per_action)


def _exact(learner: Learner, states: IntArray) -> Numbers:
    solution, everywhere = learner.truth.solution, np.ones(len(states), dtype=bool)
    if solution is None:
        q = np.full((len(states), learner.world.width), np.nan)
        return Numbers(q[:, 0], q, q > 0, ~everywhere)
    arrows = _arrows(learner, states) if has_fixed_policy(learner) else solution.best[states]
    return Numbers(solution.v[states], solution.q[states], arrows, everywhere)


def _errors(learner: Learner, states: IntArray) -> Numbers:
    exact, learned = _exact(learner, states), _estimates(learner, states)
    return Numbers(
        learner.tables.estimate_at(states) - exact.value,
        learned.per_action - exact.per_action,
        learned.arrows & learned.known[:, None],
        exact.known,
    )


def _old_array(learner: Learner, states: IntArray) -> Numbers:
    assert learner.tables.previous is not None
    numbers, old = _estimates(learner, states), learner.tables.previous[states, 0]
    return Numbers(old, numbers.per_action, numbers.arrows & False, numbers.known | True)


def _new_array(learner: Learner, states: IntArray) -> Numbers:
    """Blank where this sweep has yet to come."""
    numbers, step = _estimates(learner, states), learner.last
    done = states <= (learner.world.numbers.get(step.state, -1) if step else -1)
    arrows = numbers.arrows & done[:, None]
    return Numbers(np.where(done, numbers.value, np.nan), numbers.per_action, arrows, done)


def _sample(learner: Learner) -> IntArray:
    total = len(learner.world.states)
    states = np.arange(0, total, 1 + total // SAMPLE)
    return states[~learner.world.terminal[states]]


def _finite(values: FloatArray) -> FloatArray:
    return np.asarray(values[np.isfinite(values)])


def _middle_size(values: FloatArray) -> float:
    """Near enough the median. NumPy's own imports masked arrays, which delays the first frame."""
    return float(np.sort(abs(values))[len(values) // 2]) if len(values) else 0.0


def _value_scale(mode: Mode, learner: Learner, palette: Palette) -> Scale:
    """It covers every value. Where the exact ones are near it covers them too, and holds still."""
    states, tables = _sample(learner), learner.tables
    exact = np.zeros(0)
    if solution := learner.truth.solution:
        exact = _finite((solution.q if mode.per_action else solution.v)[states])
    values = exact
    if mode.estimates:
        seen = states[tables.touched_at(states)]
        values = _finite(tables.q_at(seen) if mode.per_action else tables.v_at(seen))
    typical = exact if len(exact) else values
    reward = _middle_size(learner.world.table.reward[:: 1 + len(learner.world.states) // 50])
    far = abs(exact).max(initial=0) > max(150 * max(reward, 0.1), 3 * abs(values).max(initial=0))
    # A random policy's thousands of steps would wash out estimates that are still small. So
    # would any exact values the small differences between one state's actions.
    if far or (mode.per_action and mode.estimates):
        exact, typical = np.zeros(0), values
    low, high = round_range(np.concatenate([values, exact]), fine=bool(len(exact)))
    crowded = len(typical) and _middle_size(typical) < (high - low) / 8
    return Scale(low, high, palette.heat, (high - low) / 50 if crowded else 0.0)


def _error_scale(mode: Mode, learner: Learner, palette: Palette) -> Scale:
    errors = _finite(mode.numbers(learner, _sample(learner)).value)
    limit = round_up(float(abs(errors).max(initial=0))) or 1.0
    return Scale(-limit, limit, palette.diverging)


def _visit_scale(_: Mode, learner: Learner, palette: Palette) -> Scale:
    most = max(10, int(learner.tables.visits.max()))
    return Scale(0.0, 10.0 ** math.ceil(math.log10(most)), palette.heat, knee=1.0)


def _values_title(learner: Learner) -> str:
    if not learner.tables.learns_q:
        return "V"
    return "max (Q₁+Q₂)/2" if learner.tables.double else "max Q"


def _q_title(learner: Learner) -> str:
    if not learner.tables.learns_q:
        return "q, one step ahead of V"
    return "(Q₁+Q₂)/2" if learner.tables.double else "Q"


def _exact_title(before: str, learner: Learner) -> str:
    solution = learner.truth.solution
    return before + solution.label if solution else "no exact values"


def _table_mode(table: int, title: str) -> Mode:
    meaning = f"each action's value in the table {title}"
    numbers = partial(_one_table, table)
    return Mode(f"q{table}", lambda _: title, meaning, numbers, _value_scale, True, True, table)


MODES = {
    mode.name: mode
    for mode in (
        Mode(
            "values", _values_title, "the return that the learner expects from there",
            _estimates, _value_scale, estimates=True,
        ),
        Mode(
            "q", _q_title, "the return that the learner expects after each action",
            _estimates, _value_scale, per_action=True, estimates=True,
        ),
        _table_mode(1, "Q₁"),
        _table_mode(2, "Q₂"),
        Mode(
            "policy",
            lambda learner: "π(a|s)" if learner.settings.on_policy else "b(a|s)",
            "the chance that each action is taken there",
            _chances, lambda _, __, palette: Scale(0.0, 1.0, palette.heat), per_action=True,
        ),
        Mode(
            "visits", lambda learner: "backups" if learner.sweeps else "visits",
            "how often the learner has been there", _visits, _visit_scale, write=_write_count,
        ),
        Mode(
            "exact", partial(_exact_title, ""), "the true value that the learner is estimating",
            _exact, _value_scale, needs_exact=True,
        ),
        Mode(
            "error", partial(_exact_title, "error against "), "the estimate less the true value",
            _errors, _error_scale, needs_exact=True,
        ),
        Mode(
            "beside", partial(_exact_title, "beside "), "an estimate, or beside it the true value",
            _estimates, _value_scale, estimates=True, needs_exact=True,
        ),
    )
}  # fmt: skip
# The two sides of the first view during a synchronous sweep.
OLD_ARRAY = replace(MODES["values"], numbers=_old_array)
NEW_ARRAY = replace(MODES["values"], numbers=_new_array)


def modes_of(learners: Sequence[Learner]) -> list[str]:
    """The names of the views that at least one of these learners has."""
    double = any(learner.tables.double for learner in learners)
    return [name for name, mode in MODES.items() if double or not mode.table]


def mode_for(learner: Learner, name: str) -> Mode:
    """A learner with one table shows that one when its rival shows either of two."""
    mode = MODES[name]
    return MODES["q"] if mode.table and not learner.tables.double else mode


def scale_for(learner: Learner, everyone: Sequence[Learner], name: str, palette: Palette) -> Scale:
    """Compared learners share one, unless that would wash one side out."""
    modes = {each: mode_for(each, name) for each in everyone}
    scales = {each: mode.scale(mode, each, palette) for each, mode in modes.items()}
    low, high = min(s.low for s in scales.values()), max(s.high for s in scales.values())
    if high - low > 5 * min(scale.high - scale.low for scale in scales.values()):
        return scales[learner]
    return scales[learner]._replace(low=low, high=high, knee=max(s.knee for s in scales.values()))
