"""What each state shows in the chosen view, whatever shape the world is drawn in."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tdsim.model.world import BoolArray, FloatArray, IntArray
from tdtui.simulator.frame import Learner
from tdtui.terminal.canvas import Ink
from tdtui.terminal.palette import Palette
from tdtui.terminal.scale import Scale, round_range, round_up
from tdtui.terminal.symbols import count, fit

SAMPLE = 1500  # states that are looked at to set the scale


class Face(NamedTuple):
    value: float  # NaN if there is none to show
    known: bool  # False until the agent has been there
    ink: Ink
    actions: tuple[str, ...]
    per_action: list[float]
    best: list[bool]

    @property
    def best_actions(self) -> list[str]:
        return [action for action, best in zip(self.actions, self.best, strict=False) if best]


class _Numbers(NamedTuple):
    value: FloatArray
    per_action: FloatArray
    best: BoolArray
    known: BoolArray


def _numbers(learner: Learner, mode: str, states: IntArray) -> _Numbers:
    tables, solution = learner.tables, learner.truth.solution
    known = tables.touched_at(states)
    everywhere = np.ones_like(known)
    if mode in ("exact", "error"):
        if solution is None:
            q = np.full((len(states), learner.world.width), np.nan)
            return _Numbers(q[:, 0], q, q > 0, ~everywhere)
        v, q = solution.v[states], solution.q[states]
        if mode == "exact":
            return _Numbers(v, q, solution.best[states], everywhere)
        errors = tables.estimate_at(states) - v, tables.q_at(states) - q
        return _Numbers(*errors, tables.greedy_at(states) & known[:, None], everywhere)
    if mode in ("q1", "q2") and tables.double:
        q = np.where(learner.world.available[states], tables.double[mode == "q2"][states], np.nan)
        top = np.fmax.reduce(q, axis=1)
        return _Numbers(top, q, q == top[:, None], known)
    if mode == "policy":
        b = tables.policy_at(states, behavior=True)
        return _Numbers(b.max(axis=1), b, (b == b.max(axis=1, keepdims=True)) & (b > 0), everywhere)
    greedy = tables.greedy_at(states)
    if mode == "visits":
        updates = np.asarray(tables.table.counts).reshape(tables.entries.shape)[states]
        per_action = updates if tables.learns_q else np.full(greedy.shape, np.nan)
        return _Numbers(tables.visits[states].astype(float), per_action, greedy, known)
    return _Numbers(tables.v_at(states), tables.q_at(states), greedy, known)


def scale_for(learner: Learner, mode: str, palette: Palette) -> Scale:
    if mode == "policy":
        return Scale(0.0, 1.0, palette.heat)
    if mode == "visits":
        most = max(10, int(learner.tables.visits.max()))
        return Scale(0.0, 10.0 ** math.ceil(math.log10(most)), palette.heat, logarithmic=True)
    states = np.arange(0, len(learner.world.states), 1 + len(learner.world.states) // SAMPLE)
    solution = learner.truth.solution
    if mode == "error":
        errors = abs(learner.tables.v_at(states) - solution.v[states]) if solution else np.zeros(1)
        limit = round_up(float(np.nan_to_num(errors).max())) or 1.0
        return Scale(-limit, limit, palette.diverging)
    values = learner.tables.v_at(states)[learner.tables.touched_at(states)]
    if solution is not None:
        # The exact values give a scale that holds still, as long as the estimates are near it.
        low, high = round_range(solution.v[states], fine=True)
        near = (values >= low - (high - low) / 2) & (values <= high + (high - low) / 2)
        largest_reward = abs(learner.world.table.reward[:: 1 + len(learner.world.states) // SAMPLE])
        within_reach = high - low <= 60 * max(float(np.median(largest_reward)), 0.1)
        grown = abs(values).max(initial=0) > (high - low) / 3
        if mode == "exact" or (near.sum() >= len(values) / 2 and (within_reach or grown)):
            return Scale(low, high, palette.heat)
    return Scale(*round_range(values), palette.heat)


def shared_scale(learners: Sequence[Learner], mode: str, palette: Palette) -> Scale | None:
    """So that a colour means the same on both sides, unless that would wash one side out."""
    if not all(mode in learner.modes for learner in learners):
        return None
    scales = [scale_for(learner, mode, palette) for learner in learners]
    low, high = min(scale.low for scale in scales), max(scale.high for scale in scales)
    if high - low > 5 * min(scale.high - scale.low for scale in scales):
        return None
    return scales[0]._replace(low=low, high=high)


def faces_of(
    learner: Learner, mode: str, states: IntArray, scale: Scale, palette: Palette
) -> dict[int, Face]:
    if not len(states):
        return {}
    world, numbers = learner.world, _numbers(learner, mode, states)
    rows = zip(states.tolist(), *(array.tolist() for array in numbers), strict=True)
    names: dict[tuple[int, ...], tuple[str, ...]] = {}
    faces = {}
    for (state, value, per_action, best, known), ids in zip(
        rows, map(tuple, world.action_ids[states].tolist()), strict=True
    ):
        if ids not in names:
            names[ids] = tuple(world.action_names[i] for i in ids if i >= 0)
        ink = scale.ink(value) if known and math.isfinite(value) else palette.unvisited
        faces[state] = Face(value, known, ink, names[ids], per_action, best if known else [])
    return faces


def number_text(mode: str, value: float, width: int) -> str:
    if mode == "visits" and math.isfinite(value):
        text = str(int(value)) if value < 10**width else count(value)
        return text if len(text) <= width else ""
    return fit(value, width, 3 if mode == "policy" or abs(value) < 1 else 2)


def mode_title(learner: Learner, mode: str) -> str:
    """Says what the numbers are."""
    learns_q, solution = learner.tables.learns_q, learner.truth.solution
    if mode in ("exact", "error"):
        if solution is None:
            return "no exact values"
        return solution.label if mode == "exact" else f"error against {solution.label}"
    return {
        "values": (
            "Q₁ and Q₂"
            if learner.tables.double and learner.world.layout is None
            else "max (Q₁+Q₂)/2"
            if learner.tables.double
            else "max Q"
        )
        if learns_q
        else "V",
        "q": "Q" if learns_q else "Q by lookahead",
        "q1": "Q₁",
        "q2": "Q₂",
        "policy": "π(a|s)" if learner.settings.on_policy or learner.planning else "b(a|s)",
        "visits": "backups" if learner.planning else "visits",
    }[mode]
