"""A walk or a chain: a bar for each estimate, against a line for its exact value."""

import math
from collections.abc import Sequence

import numpy as np

from tdsim.methods.explanation import Task
from tdsim.model.world import FloatArray, IntArray
from tdtui.simulator.frame import Learner
from tdtui.simulator.views.cell import arrows_text
from tdtui.simulator.views.contents import faces_of, number_text
from tdtui.simulator.views.grid import first_in_sight
from tdtui.simulator.views.marks import Marks
from tdtui.terminal.canvas import Canvas, Ink, Rect, pad
from tdtui.terminal.palette import Palette
from tdtui.terminal.scale import Scale, round_range
from tdtui.terminal.symbols import BARS, num

AXIS = 5  # columns for the labels


def bars_in_sight(total: int, width: int, focus: int) -> range:
    shown = max(1, min(total, (width - AXIS) // 2))
    first = first_in_sight(focus, shown, total)
    return range(first, first + shown)


def _bar(canvas: Canvas, zero: int, height: float, colour: str | None, paper: str | None) -> None:
    """`zero` rows lie above the axis, and `height` is in rows."""
    full, eighths = divmod(round(abs(height) * 8), 8)
    solid = (" ", Ink(colour, colour)) if colour else ("█", Ink())
    for row in range(full):
        canvas.put(
            0, zero - 1 - row if height > 0 else zero + row, solid[0] * canvas.width, solid[1]
        )
    if eighths and height > 0:
        canvas.put(0, zero - 1 - full, BARS[eighths] * canvas.width, Ink(colour, paper))
    elif eighths:  # Blocks only grow upward, so a hanging one is drawn in negative.
        ink = Ink(paper, colour, reverse=colour is None)
        canvas.put(0, zero + full, BARS[8 - eighths] * canvas.width, ink)


def _exact(learner: Learner, mode: str, states: IntArray) -> FloatArray:
    solution = learner.truth.solution
    return solution.v[states] if solution and mode in ("values", "q") else np.zeros(0)


def draw_bars(
    canvas: Canvas,
    learner: Learner,
    others: Sequence[Learner],  # they share the axis, so that heights can be compared
    shown: range,
    mode: str,
    marks: Marks,
    scale: Scale,
    palette: Palette,
) -> None:
    world, states = learner.world, np.array(shown)
    alike = (each for each in others if mode in each.modes and each.world.states == world.states)
    everyone = [learner, *alike]
    all_faces = [faces_of(each, mode, states, scale, palette) for each in everyone]
    all_exact = [_exact(each, mode, states) for each in everyone]
    faces, exact = all_faces[0], all_exact[0]
    values = [face.value for each in all_faces for face in each.values() if face.actions]
    low, high = round_range(np.concatenate([values, *all_exact]), fine=True)
    slot = max(1, min(14, (canvas.width - AXIS) // len(shown)))
    left = AXIS + (canvas.width - AXIS - slot * len(shown)) // 2
    numbered, per_action = slot >= 4, mode in ("q", "q1", "q2", "policy") and slot >= 5
    rows = max(2, canvas.height - 2 - numbered - per_action * (world.width - 1))
    zero = min(max(round(rows * high / (high - low)), high > 0), rows - (low < 0))
    per_unit = min(zero / high if high else math.inf, (rows - zero) / -low if low else math.inf)

    for y, value in {0: zero / per_unit, rows - 1: (zero - rows) / per_unit}.items():
        canvas.put(0, y, pad(num(value, 2), AXIS - 1, ">"), palette.dim)
    if 0 < zero < rows:
        canvas.put(
            0, zero - 1, pad("0", AXIS - 1, ">") + "▁" * (canvas.width - AXIS), palette.border
        )
        canvas.put(AXIS - 2, zero - 1, "0", palette.dim)

    for index, (state, face) in enumerate(faces.items()):
        name, column = world.states[state], canvas.part(left + index * slot, 0, slot, canvas.height)
        column.clickable(Rect(0, 0, slot, canvas.height), "state", name)
        breadth = max(1, slot - 1 - (slot > 5))
        trace = 0.0 if learner.tables.traces is None else float(learner.tables.traces[state].max())
        badge, band = marks.badge(name, trace, palette.text, palette)
        if not face.actions:
            column.put(0, rows, pad("end" if slot > 3 else "■", breadth, "^"), palette.dim)
            column.put(0, rows + 1, pad(badge, breadth, "^"), band)
            continue
        paper = marks.paper(name, face.ink if face.known else palette.wall, palette)
        plot = column.part(0, 0, breadth, rows)
        if math.isfinite(face.value):
            _bar(plot, zero, face.value * per_unit, paper.bg, palette.text.bg)
        if len(exact) and math.isfinite(exact[index]):
            y = min(rows - 1, max(0, math.floor(zero - exact[index] * per_unit)))
            behind = plot.inks[plot.y + y][plot.x] if y < plot.height and plot.width else paper
            covered = behind.bg not in (None, palette.text.bg) and behind.fg == behind.bg
            plot.put(0, y, "━" * breadth, paper if covered else palette.text)
        label = name if len(name) < slot or (len(name) == slot and index % 2) else ""
        inspected = palette.cursor if name == marks.cursor else None
        named = inspected or marks.paper(name, palette.title, palette)
        column.put(0, rows, pad(label, max(breadth, len(label)), "^"), named)
        control = learner.settings.method.task is not Task.PREDICTION and slot > 2
        pointers = arrows_text(face.best_actions, breadth - 1) if control else ""
        column.put(0, rows + 1, pad((badge + pointers).strip(), breadth, "^"), band)
        if per_action:
            for row, (action, value) in enumerate(zip(face.actions, face.per_action, strict=False)):
                text = arrows_text([action], 1) + number_text(mode, value, slot - 2)
                column.put(0, rows + 2 + row, pad(text, slot - 1, "^"), palette.text)
        elif numbered:
            text = number_text(mode, face.value, min(6, slot - 1))
            column.put(0, rows + 2, pad(text, max(breadth, len(text)), "^"), palette.text)
