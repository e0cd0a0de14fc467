"""A synchronous sweep: the array that it reads, beside the one that it is writing."""

from dataclasses import dataclass

from tdtui.simulator.views.contents import Contents
from tdtui.simulator.views.drawing import WITH_NUMBERS, Drawing, Fit, Notes
from tdtui.simulator.views.marks import Role
from tdtui.simulator.views.modes import NEW_ARRAY, OLD_ARRAY
from tdtui.terminal.canvas import Canvas
from tdtui.terminal.symbols import sub

GAP, MERIT = 2, 6.0


@dataclass(frozen=True)
class TwoArrays:
    each: Drawing

    def fit(self, width: int, height: int) -> Fit | None:
        fit = self.each.fit((width - GAP) // 2, height - 1)
        if fit is None or fit.merit < WITH_NUMBERS:
            return None
        return Fit(2 * fit.width + GAP, fit.height + 1, fit.merit + MERIT)

    def draw(self, canvas: Canvas, contents: Contents) -> Notes:
        step, palette, width = contents.subject.step, contents.palette, (canvas.width - GAP) // 2
        sweep = step.episode if step else 1
        sides = (
            (0, f"old V{sub(sweep - 1)}", palette.bootstrap, OLD_ARRAY, {Role.READ}),
            (
                width + GAP,
                f"new V{sub(sweep)}",
                palette.estimate,
                NEW_ARRAY,
                {Role.UPDATED, Role.PATH, Role.LOOP},
            ),
        )
        for x, title, ink, mode, roles in sides:
            side = canvas.part(x, 0, width, canvas.height)
            side.centre(0, [(title, ink.strong())])
            notes = self.each.draw(side.below(1), contents.narrowed(mode, roles))
        return notes
