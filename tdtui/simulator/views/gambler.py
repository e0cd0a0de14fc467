"""The gambler's problem, as the book plots it: the value, and every best stake, by capital."""

from dataclasses import dataclass

import numpy as np

from tdtui.simulator.views.contents import Contents
from tdtui.simulator.views.drawing import COMFORTABLE, Fit, Notes
from tdtui.simulator.views.marks import Role
from tdtui.terminal.canvas import Canvas, Rect, Spot
from tdtui.terminal.chart import Axis, Series, axis_around, draw_chart
from tdtui.terminal.symbols import num

LEAST, MOST = 9, 36  # rows


def _draw_marks(strip: Canvas, contents: Contents, goal: int) -> None:
    """A pointer under each capital that takes part, and beside the updated one its number."""
    world, palette = contents.world, contents.palette

    def column(state: str) -> int:
        return round(world.numbers[state] / goal * (strip.width - 1))

    for state in world.states:
        strip.clickable(Rect(column(state), -strip.height, 1, strip.height + 1), Spot.STATE, state)
    marks = [marks[0] for state, marks in contents.marks.items() if state in world.numbers]
    for mark in reversed(marks):
        strip.put(
            column(mark.state),
            0,
            " " if palette.read.bg else mark.role.sign,
            mark.role.ink(palette),
        )
        if mark.role is Role.UPDATED and mark.value is not None:
            label = f" {mark.name} = {num(mark.value)} "
            x = min(max(0, column(mark.state) - len(label) // 2), strip.width - len(label))
            strip.put(x, 1, label, palette.updated)
    for where, sign, ink in (
        (contents.agent, "●", palette.agent),
        (contents.cursor, "▲", palette.cursor),
    ):
        if where:
            strip.put(column(where), 0, sign, ink)


@dataclass(frozen=True)
class GamblerDrawing:
    goal: int

    def fit(self, width: int, height: int) -> Fit | None:
        rows = min(height, MOST)
        return Fit(width, rows, COMFORTABLE + rows / 3 + width / 40) if rows >= LEAST else None

    def draw(self, canvas: Canvas, contents: Contents) -> Notes:
        learner, palette, mode = contents.subject.learner, contents.palette, contents.mode
        states, solution = np.arange(1, self.goal), learner.truth.solution
        numbers, capital, x_axis = (
            mode.numbers(learner, states),
            states.astype(float),
            Axis(0, self.goal),
        )
        curves = [Series(capital, numbers.value, palette.accent)]
        if compared := solution is not None and mode.estimates:
            assert solution
            curves.insert(0, Series(capital, solution.v[states], palette.dim, dotted=True))
        top = canvas.height // 2
        y_axis = axis_around(np.concatenate([[0], *(curve.y for curve in curves)]))
        plot = draw_chart(canvas.part(0, 0, canvas.width, top), curves, x_axis, y_axis, palette)
        _draw_marks(canvas.part(plot.x - canvas.x, top, plot.width, 2), contents, self.goal)

        choices = learner.world.action_counts[states]
        decided = numbers.known & ((numbers.arrows.sum(axis=1) < choices) | (choices == 1))
        rows, actions = np.nonzero(numbers.arrows & decided[:, None])
        stakes = Series(capital[rows], (actions + 1).astype(float), palette.text, scattered=True)
        lower = canvas.below(top + 2)
        plot = draw_chart(lower, [stakes], x_axis, Axis(0, self.goal // 2), palette)
        plot.put(1, 0, "best stakes", palette.dim)
        return Notes(caption="by capital", signs=[[("··· exact", palette.dim)]] * compared)
