"""The estimates beside the exact values, in the same colours."""

from dataclasses import dataclass, replace

from tdtui.simulator.views.contents import Contents
from tdtui.simulator.views.drawing import WITH_NUMBERS, Drawing, Fit, Notes
from tdtui.simulator.views.marks import Role
from tdtui.simulator.views.modes import MODES
from tdtui.terminal.canvas import Canvas

GAP = 2
PER_ACTION_MERIT = 12.0  # of showing every action's value, and not only each state's


@dataclass(frozen=True)
class Beside:
    each: Drawing
    per_action: bool
    stacked: bool  # one above the other

    def _room_for_each(self, width: int, height: int) -> tuple[int, int]:
        if self.stacked:
            return width, max(1, height // 2 - 1)
        return max(1, (width - GAP) // 2), max(1, height - 1)

    def fit(self, width: int, height: int) -> Fit | None:
        fit = self.each.fit(*self._room_for_each(width, height))
        if fit is None:
            return None
        merit = 2 * fit.merit + PER_ACTION_MERIT * (self.per_action and fit.merit >= WITH_NUMBERS)
        if self.stacked:
            return Fit(fit.width, 2 * (fit.height + 1), merit - 0.1)
        return Fit(2 * fit.width + GAP, fit.height + 1, merit)

    def draw(self, canvas: Canvas, contents: Contents) -> Notes:
        learner, palette = contents.subject.learner, contents.palette
        width, height = self._room_for_each(canvas.width, canvas.height)
        own = MODES["q" if self.per_action else "values"]
        exact = replace(MODES["exact"], per_action=self.per_action)
        corner = (0, height + 1) if self.stacked else (width + GAP, 0)
        sides = (
            (corner, f"exact {'q' if self.per_action else 'v'}", exact, set[Role]()),
            ((0, 0), own.title(learner), own, set(Role)),
        )
        scale = own.scale(own, learner, palette)
        for (x, y), title, mode, roles in sides:
            side, shown = canvas.part(x, y, width, height + 1), contents.narrowed(mode, roles)
            shown.scale, shown.agent = scale, contents.agent if mode is own else None
            side.centre(0, [(title, palette.title)])
            notes = self.each.draw(side.below(1), shown)
        return notes
