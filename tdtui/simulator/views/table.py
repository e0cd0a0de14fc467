"""Any other world: a row for each state, scrolling with the agent."""

from dataclasses import dataclass

import numpy as np

from tdtui.simulator.views.cell import Cell, fixed
from tdtui.simulator.views.contents import Contents
from tdtui.simulator.views.drawing import Fit, Notes, in_part, in_sight
from tdtui.terminal.canvas import Canvas, Rect, Spot, pad, width_of

VALUE = 9  # columns
MERIT = 4.0  # any true picture of the world is better


def _rows(contents: Contents, room: int) -> tuple[list[int], range]:
    """The states around the focus, and those of the update wherever they lie."""
    world = contents.world
    marked = [
        world.numbers[state]
        for state, marks in contents.marks.items()
        if state in world.numbers and marks[0].value is not None
    ][: room // 2]
    for extra in range(len(marked) + 1):
        shown = in_sight(contents.focus, room - extra, len(world.states))
        if sum(state not in shown for state in marked) <= extra:
            break
    return sorted({*shown, *marked}), shown


@dataclass(frozen=True)
class TableDrawing:
    states: int

    def fit(self, width: int, height: int) -> Fit:
        rows = max(1, min(self.states, height - 1))
        return Fit(width, rows + 1, in_part(MERIT, rows / self.states) + min(rows, 30) / 10)

    def draw(self, canvas: Canvas, contents: Contents) -> Notes:
        world, palette = contents.world, contents.palette
        states, shown = _rows(contents, max(1, canvas.height - 1))
        cells = contents.cells(np.array(states), entries=True)
        longest = max(5, *(width_of(world.states[state]) for state in states))
        names = min(longest, canvas.width // 3) + 4
        left = names + VALUE + 1
        slot = min(10, (canvas.width - left) // len(world.action_names))
        by_action = slot >= 5  # otherwise there is room only to name the best
        canvas.put(3, 0, pad("state", names - 3) + pad("value ", VALUE, ">"), palette.dim)
        heads = "".join(pad(action, slot - 1, ">") + " " for action in world.action_names)
        canvas.put(left, 0, heads if by_action else "actions", palette.dim)

        for y, state in enumerate(states, 1):
            name = world.states[state]
            canvas.clickable(Rect(0, y, canvas.width, 1), Spot.STATE, name)
            cell = cells.get(state) or contents.with_agent(Cell(palette.wall, fixed("end")), name)
            sign = (" ● ", palette.agent) if cell.agent else (f" {cell.sign:1} ", palette.text)
            label = pad(name, names - 4) + " ", palette.text.strong(cell.marked)
            value = pad(cell.text(VALUE - 2), VALUE - 1, ">") + " ", cell.ink
            canvas.line(0, y, [sign, label, value])
            if not by_action:
                named = [entry.action for entry in cell.entries if entry.marked] or cell.arrows
                canvas.put(left, y, "tied" if cell.tied else " ".join(named), palette.text)
                continue
            for entry in cell.entries:
                best = entry.action in cell.arrows and not cell.tied
                ink = entry.ink if entry.marked else palette.title if best else palette.dim
                text = pad(entry.text(min(7, slot - 1)), slot - 1, ">")
                canvas.put(left + world.action_names.index(entry.action) * slot, y, text, ink)
        hidden = f"states {shown.start + 1}–{shown.stop} of {self.states}"
        return Notes(hidden * (len(shown) < self.states))
