"""A plot of the estimates that are being watched, step by step, against their exact values."""

import math

import numpy as np

from tdtui.simulator.frame import Learner
from tdtui.simulator.panes.pane import Gloss, Need, Pane, titled
from tdtui.simulator.subject import Subject
from tdtui.terminal.canvas import Canvas, Line, Span
from tdtui.terminal.chart import Axis, Series, axis_around, draw_chart
from tdtui.terminal.scale import round_up
from tdtui.terminal.symbols import entry, num


def _name(learner: Learner, state: str, action: str | None) -> str:
    return f"max Q({state})" if learner.tables.learns_q and not action else entry(state, action)


def _exact(learner: Learner, state: str, action: str | None) -> float:
    solution, world = learner.truth.solution, learner.world
    if solution is None or state not in world.numbers:
        return math.nan
    row = world.state_index(state)
    if not learner.tables.learns_q:
        return float(solution.v[row])
    q = dict(zip(world.actions(state), solution.q[row].tolist(), strict=False))
    return q.get(action, math.nan) if action else max(q.values(), default=0.0)


def _curves(subject: Subject) -> list[tuple[str, Series, float]]:
    """Each with its name and exact value. Colour tells learners apart, or else entries."""
    palette, curves = subject.palette, []
    for learner, own_ink in zip(subject.everyone, palette.learners, strict=False):
        if (history := learner.history) is None:
            continue
        for column, watched in enumerate(history.entries):
            ink = own_ink if subject.compared else palette.series[column % len(palette.series)]
            name, x = _name(learner, *watched), history.steps.astype(float)
            tag = name * (len(history.entries) > 1)
            dotted = learner is not subject.everyone[0] and not palette.smooth
            series = Series(x, history.values[:, column], ink, dotted, averaged=False, tag=tag)
            if np.isfinite(series.y).any():
                curves.append((name, series, _exact(learner, *watched)))
    return curves


def _draw(canvas: Canvas, subject: Subject) -> None:
    palette, curves = subject.palette, _curves(subject)
    names = list(dict.fromkeys(name for name, _, _ in curves))
    exact = {float(f"{value:.9g}") for _, _, value in curves if math.isfinite(value)}
    level = min(exact) if len(exact) == 1 else None
    now: list[Span] = [(f" {num(series.y[-1])}", series.ink.strong()) for _, series, _ in curves]
    truth = [(f"  exact {num(level)}", palette.dim)] if level is not None else []
    asides: list[Line] = [[("now", palette.dim), *now, *truth], now]
    title = f"{names[0] if len(names) == 1 else 'Estimates'} by step"
    inside = titled(canvas, subject, title, asides if curves else [])
    if not curves or inside.height < 3:
        return
    x_axis = Axis(0, round_up(max(10, *(series.x[-1] for _, series, _ in curves))))
    y_axis = axis_around(np.concatenate([list(exact), *(series.y for _, series, _ in curves)]))
    ends = np.array(x_axis[:2], dtype=float)
    truths = [
        Series(ends, np.full(2, value), series.ink, dotted=True)
        for _, series, value in curves
        if level is None and math.isfinite(value)
    ]
    draw_chart(inside, [*truths, *(s for _, s, _ in curves)], x_axis, y_axis, palette, level=level)


def _explain(subject: Subject) -> list[Gloss]:
    glosses = [
        Gloss("Each curve is one estimate after every step. A dotted line is its exact value.")
    ]
    for name, series, exact in _curves(subject)[:4]:
        glosses.append(Gloss(f"Now {num(series.y[-1])}; exactly {num(exact)}.", name, series.ink))
    return glosses


ESTIMATES = Pane(
    "estimates", _draw, lambda _: Need(10, 6.0, 5, 40), _explain,
    lambda subject: bool(subject.view.watch), shared=True,
)  # fmt: skip
