"""A small process, as boxes and arrows."""

from dataclasses import dataclass

from tdsim.model.world import World
from tdtui.simulator.views.cell import Cell, draw_cell
from tdtui.simulator.views.contents import Contents
from tdtui.simulator.views.drawing import COMFORTABLE, Fit, Notes
from tdtui.simulator.views.graph_plan import JOINTS, Box, Plan, plan_graph
from tdtui.simulator.views.modes import MODES
from tdtui.terminal.canvas import Canvas, Spot, pad
from tdtui.terminal.palette import Palette

NUMBER = 7  # columns for an action's value


def _draw_rows(canvas: Canvas, box: Box, tables: list[Cell], palette: Palette) -> None:
    """`tables` has the state's cell, and then one for each column of action values."""
    cell, *columns = tables
    canvas.fill(palette.band)
    for y, (action, text) in enumerate(box.rows):
        if action < 0:
            canvas.put(0, y, text, palette.unvisited)
            continue
        name = cell.entries[action].action
        best = name in cell.arrows and not cell.tied
        canvas.put(0, y, ("▸" if best else " ") + name, palette.band.strong(best))
        entries = [column.entries[action] for column in columns]
        numbers = [
            (pad(e.text(NUMBER - 1), NUMBER, ">"), e.ink if e.marked else palette.band.strong(best))
            for e in entries
        ]
        canvas.right(y, numbers, 1)


@dataclass(frozen=True)
class GraphDrawing:
    world: World
    columns: tuple[str, ...]  # the views whose action values stand beside each action

    def _plan(self, width: int, height: int) -> Plan | None:
        numbers = NUMBER * len(self.columns)
        for cell_rows in (3, 2, 1):
            for name_ends in (True, False):
                plan = plan_graph(self.world, numbers, width, cell_rows, name_ends)
                if plan.width <= width and plan.height <= height:
                    return plan
        return None

    def fit(self, width: int, height: int) -> Fit | None:
        plan = self._plan(width, height)
        return plan and Fit(plan.width, plan.height, COMFORTABLE + 0.8 * plan.cell_rows)

    def draw(self, canvas: Canvas, contents: Contents) -> Notes:
        world, palette, plan = self.world, contents.palette, self._plan(canvas.width, canvas.height)
        assert plan
        left, top = (canvas.width - plan.width) // 2, (canvas.height - plan.height) // 2
        canvas = canvas.part(left, top, plan.width, plan.height)
        for (x, y), directions in plan.lines.items():
            canvas.put(x, y, JOINTS[directions], palette.dim)
        for x, y, text in plan.labels:
            canvas.put(x, y, text, palette.reward)
        for x, y in plan.heads:
            canvas.put(x, y, "▶", palette.dim)
        modes = [contents.mode, *(MODES[name] for name in self.columns)]
        states = contents.subject.learner.tables.all_states
        tables = [contents.cells(states, mode, entries=True) for mode in modes]
        for state, box in plan.boxes.items():
            name, place = world.states[state], canvas.part(*box.rect)
            canvas.clickable(box.rect, Spot.STATE, name)
            if world.terminal[state]:
                sign = (" ● ", palette.agent) if name == contents.agent else (" ■ ", palette.dim)
                ink = palette.cursor if name == contents.cursor else palette.dim
                place.line(0, 0, [sign, (f" {name}" * (place.width > 3), ink)])
                continue
            place.put(0, 0, name, palette.title)
            if len(self.columns) > 1:
                heads = (MODES[mode].title(contents.subject.learner) for mode in self.columns)
                place.right(0, [(pad(head, NUMBER, ">"), palette.dim) for head in heads])
            cell = tables[0][state]._replace(arrows=(), tied=False)
            draw_cell(place.part(0, 1, place.width, plan.cell_rows), cell, palette)
            rows = place.below(1 + plan.cell_rows)
            _draw_rows(rows, box, [table[state] for table in tables], palette)
        return Notes(signs=[[("rewards", palette.reward)]])
