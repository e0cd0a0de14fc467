"""A policy that is being painted, with its exact values."""

import math
from dataclasses import dataclass

from tdtui.simulator.frame import Learner, Notice, View
from tdtui.simulator.panes.status import draw_notice
from tdtui.simulator.subject import Subject
from tdtui.simulator.views.contents import Contents
from tdtui.simulator.views.world import drawing_for
from tdtui.terminal.canvas import Canvas, Line
from tdtui.terminal.hints import Hints, draw_keys
from tdtui.terminal.palette import Palette
from tdtui.terminal.symbols import arrow, num

NEVER_ENDS = "From the start it may never end, so at γ = 1 it has no value."


@dataclass(frozen=True, eq=False)
class PolicyPicture:
    learner: Learner  # its exact solution is that of the painted policy
    cursor: str
    hints: Hints
    solved: bool = False
    best: float = math.nan  # the optimal value of the start
    notice: Notice | None = None

    def _worth(self, palette: Palette) -> Line:
        assert self.learner.truth.solution
        value = self.learner.truth.solution.start_value
        if not self.solved:
            return [("Solving…", palette.dim)]
        if math.isnan(value):
            return [(NEVER_ENDS, palette.warning)]
        best = f"; the best policy gets {num(self.best)}" * math.isfinite(self.best)
        worth = num(value), palette.accent.strong()
        return [("From the start it is worth ", palette.text), worth, (f"{best}.", palette.text)]

    def _here(self, palette: Palette) -> Line:
        world, solution = self.learner.world, self.learner.truth.solution
        assert solution
        state = world.numbers[self.cursor]
        line = [(self.cursor, palette.title)]
        for number, action in enumerate(world.actions(self.cursor)):
            ink = palette.accent.strong() if solution.pi[state, number] else palette.dim
            q = solution.q[state, number]
            line.append((f"  {arrow(action)} {num(q) if math.isfinite(q) else '–'}", ink))
        return line

    def draw(self, palette: Palette, width: int, height: int) -> Canvas:
        canvas, learner = Canvas(width, height, palette.text), self.learner
        about = f"  {learner.world.title}   γ {num(learner.settings.gamma)}"
        canvas.line(1, 0, [("Paint a policy", palette.accent.strong()), (about, palette.text)])
        canvas.part(0, 0, width, 1).repaint(palette.text.bg, palette.band.bg)
        contents = Contents(Subject(learner, View(mode="exact", cursor=self.cursor), palette))
        contents.agent = None
        room = max(1, width - 2), max(1, height - 4)
        drawing, fit = drawing_for(contents.subject, *room)
        drawing.draw(canvas.part(1, 1 + (room[1] - fit.height) // 2, room[0], fit.height), contents)
        canvas.line(1, height - 3, self._here(palette))
        canvas.line(1, height - 2, self._worth(palette))
        draw_keys(canvas.below(height - 1), self.hints, palette)
        if self.notice:
            draw_notice(canvas, self.notice, palette)
        return canvas
