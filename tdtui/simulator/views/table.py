"""Any other world: a row for each state, scrolling with the agent."""

import numpy as np

from tdtui.simulator.frame import Learner
from tdtui.simulator.views.contents import faces_of, number_text
from tdtui.simulator.views.grid import first_in_sight
from tdtui.simulator.views.marks import Marks
from tdtui.terminal.canvas import Canvas, Rect, pad, width_of
from tdtui.terminal.palette import Palette
from tdtui.terminal.scale import Scale


def rows_in_sight(total: int, height: int, focus: int) -> range:
    shown = max(1, min(total, height - 1))
    first = first_in_sight(focus, shown, total)
    return range(first, first + shown)


def draw_table(
    canvas: Canvas,
    learner: Learner,
    shown: range,
    mode: str,
    marks: Marks,
    scale: Scale,
    palette: Palette,
) -> None:
    world, tables = learner.world, learner.tables
    faces = faces_of(learner, mode, np.array(shown), scale, palette)
    names = min(max(5, *(width_of(world.states[state]) for state in shown)), canvas.width // 3) + 3
    left = names + 8
    slot = min(10, (canvas.width - left) // len(world.action_names))
    by_action = slot >= 5  # otherwise there is room only to name the best
    canvas.put(2, 0, pad("state", names - 2) + pad("value", 7, ">"), palette.dim)
    if by_action:
        for index, action in enumerate(world.action_names):
            canvas.put(left + index * slot, 0, pad(action, slot - 1, ">"), palette.dim)
    else:
        canvas.put(left + 1, 0, "best actions", palette.dim)

    for y, (state, face) in enumerate(faces.items(), 1):
        name = world.states[state]
        canvas.clickable(Rect(0, y, canvas.width, 1), "state", name)
        trace = 0.0 if tables.traces is None else float(tables.traces[state].max())
        badge, band = marks.badge(name, trace, palette.text, palette)
        band = palette.cursor if name == marks.cursor else band
        canvas.put(0, y, f"{badge} {pad(name, names - 2)}", band)
        if not face.actions:
            canvas.put(names, y, pad("end", 7, ">"), palette.dim)
            continue
        value = number_text(mode, face.value, 7) if face.known else "·"
        canvas.put(names, y, pad(value, 7, ">") + " ", marks.paper(name, face.ink, palette))
        if not by_action:
            canvas.put(left + 1, y, " ".join(face.best_actions), palette.text)
            continue
        for action, number, best in zip(face.actions, face.per_action, face.best, strict=False):
            changed = (name, action) == (marks.updated, marks.updated_action)
            ink = palette.estimate if changed else palette.text if best else palette.dim
            text = pad(number_text(mode, number, slot - 1), slot - 1, ">")
            canvas.put(left + world.action_names.index(action) * slot, y, text, ink.strong(best))
