"""A walk or a chain: a row of cells, and above each a bar beside one for its exact value."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tdsim.model.world import FloatArray, IntArray, World
from tdtui.simulator.views.cell import Cell, Entry, fixed
from tdtui.simulator.views.contents import Contents
from tdtui.simulator.views.drawing import COMFORTABLE, WITH_NUMBERS, Fit, Notes, in_part, in_sight
from tdtui.simulator.views.grid import draw_cells
from tdtui.simulator.views.modes import MODES, mode_for
from tdtui.terminal.canvas import Canvas, Ink, Line, Rect, Spot, clip, pad, width_of
from tdtui.terminal.palette import Palette
from tdtui.terminal.scale import round_range
from tdtui.terminal.symbols import BARS, arrow, num, signed

AXIS, NARROWEST, WIDEST, TALLEST = 5, 2, 14, 22


class Axis(NamedTuple):
    zero: int  # rows above the line of 0
    rows: int
    per_unit: float  # rows
    used: range  # the rows that bars can reach


def _axis(values: FloatArray, rows: int) -> Axis:
    low, high = round_range(values, fine=True)
    zero = min(max(round(rows * high / (high - low)), 1), rows - (low < 0))
    per_unit = min(zero / high if high else math.inf, (rows - zero) / -low if low else math.inf)
    above, below = (math.ceil(abs(end) * per_unit - 1e-9) for end in (high, low))
    return Axis(zero, rows, per_unit, range(zero - above, zero + below))


def _draw_bar(canvas: Canvas, axis: Axis, value: float, ink: Ink, shaded: bool = False) -> None:
    """It is as wide as the canvas. `ink` has its colour on the page's."""
    if not math.isfinite(value):
        return
    full, eighths = divmod(round(abs(value) * axis.per_unit * 8), 8)
    solid, fill = (" ", Ink(ink.fg, ink.fg)) if ink.fg else ("▒" if shaded else "█", ink)
    rows = [axis.zero - 1 - row if value > 0 else axis.zero + row for row in range(full + 1)]
    for y in rows[:-1]:
        canvas.put(0, y, solid * canvas.width, fill)
    if eighths and value > 0:
        canvas.put(0, rows[-1], BARS[eighths] * canvas.width, ink)
    elif eighths:  # Blocks only grow upward, so a hanging one is drawn in negative.
        hanging = Ink(ink.bg, ink.fg, reverse=ink.fg is None)
        canvas.put(0, rows[-1], BARS[8 - eighths] * canvas.width, hanging)


def _end(world: World, state: int, palette: Palette) -> Cell:
    """It says what reaching it pays."""
    table = world.table
    arriving = (table.next_state == state) & world.available.ravel()[table.pair]
    rewards = set(table.reward[arriving].tolist())
    paid = signed(rewards.pop()) if len(rewards) == 1 else ""
    return Cell(palette.wall, fixed("end"), letter=paid)


def _heights(contents: Contents, states: IntArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    """By state and bar, the estimates and their exact values; then all that the axis must hold."""
    subject, pairs = contents.subject, {}
    for learner in subject.everyone:
        if learner.world.states == contents.world.states:
            mode = mode_for(learner, subject.view.mode)
            shown = mode.shown(mode.numbers(learner, states)).reshape(len(states), -1).copy()
            exact = mode.shown(MODES["exact"].numbers(learner, states)).reshape(shown.shape)
            pairs[learner] = shown, exact if mode.estimates else np.full(shown.shape, np.nan)
    for row, state in enumerate(states.tolist()):  # a bar is as high as its cell's marked number
        for mark in contents.marks_in(contents.mode, contents.world.states[state])[:1]:
            if mark.value is not None and not (mark.actions or contents.mode.per_action):
                pairs[subject.learner][0][row] = mark.value
    everything = np.concatenate([array.ravel() for pair in pairs.values() for array in pair])
    return *pairs[subject.learner], everything


@dataclass(frozen=True)
class BarsDrawing:
    states: int
    ends: int  # how many of them are terminal
    actions: int  # rows of action values in a cell; 0 for one value

    def _slots(self, width: int) -> tuple[int, int, int]:
        """Columns for the axis's labels, for a state and for an end."""
        inner, least = max(1, self.states - self.ends), 7 if self.actions else NARROWEST
        for axis, end in ((AXIS, None), (AXIS, 3), (0, 1)):
            slot = (
                (width - axis) // self.states
                if end is None
                else (width - axis - end * self.ends) // inner
            )
            if slot >= (6 if end is None else 4) + 2 * bool(self.actions):
                break
        slot = min(max(slot, least), WIDEST)
        if end and slot * inner <= width < slot * inner + self.ends:
            return axis, slot, 0  # the ends give way before any state does
        return axis, slot, min(end or slot, 8)

    def _shown(self, width: int) -> int:
        axis, slot, end = self._slots(width)
        whole = axis + slot * (self.states - self.ends) + end * self.ends <= width
        return self.states if whole else max(1, width // slot)

    def fit(self, width: int, height: int) -> Fit | None:
        bars = min(height - 1 - max(2, self.actions + 1), TALLEST)
        if bars < 0:
            return None
        slot = self._slots(width)[1]
        merit = (COMFORTABLE if slot >= 6 else WITH_NUMBERS if slot >= 4 else 7) + bars**0.5 * 1.2
        merit += 2 * (bars >= 2) + 1.5 * (bars >= 3) - 3.5  # without bars it is a row of numbers
        size = bars + 1 + max(2, self.actions + 1)
        return Fit(width, size, in_part(merit, self._shown(width) / self.states))

    def draw(self, canvas: Canvas, contents: Contents) -> Notes:
        world, palette = contents.world, contents.palette
        margin, slot, end = self._slots(canvas.width)
        shown = in_sight(contents.focus, self._shown(canvas.width), self.states, contents.updated)
        widths = [end if world.terminal[state] else slot for state in shown]
        states = np.array([state for state in shown if not world.terminal[state]], dtype=np.int64)
        cells = contents.cells(states, entries=bool(self.actions))
        cell_rows = max(2 + (canvas.height >= 14 and slot >= 7), self.actions + 1)
        rows = canvas.height - 1 - cell_rows
        x = margin + (canvas.width - margin - sum(widths)) // 2
        places = {}
        for state, width in zip(shown, widths, strict=True):
            places[state] = Rect(x, rows + 1, width, cell_rows)
            canvas.clickable(Rect(x, 0, width, canvas.height), Spot.STATE, world.states[state])
            x += width
        signs = self._draw_bars(
            canvas.part(0, 0, canvas.width, rows), contents, places, cells, margin
        )

        free = 0
        for state, place in places.items():
            name = world.states[state]
            if state not in cells:
                cell = _end(world, state, palette)._replace(marked=name == contents.agent)
                cells[state] = contents.with_agent(cell, name)
            elif (x := place.x + max(0, (slot - width_of(name) + 1) // 2)) >= free:
                free = canvas.put(x, rows, clip(name, max(3, slot - 1)), palette.title) + 1
        plain = {s: cell for s, cell in cells.items() if not _lists_actions(cell)}
        draw_cells(canvas, {places[s]: c._replace(entries=()) for s, c in plain.items()}, palette)
        for state in cells.keys() - plain.keys():
            _draw_actions(canvas.part(*places[state]), cells[state], palette)
        hidden = f"states {world.states[shown[0]]} to {world.states[shown[-1]]}"
        return Notes(hidden * (len(shown) < self.states), signs=signs)

    def _draw_bars(
        self, canvas: Canvas, contents: Contents, places: dict[int, Rect], cells: dict[int, Cell],
        margin: int,
    ) -> list[Line]:  # fmt: skip
        palette = contents.palette
        if canvas.height < 2 or not cells:
            return []
        values, exact, everything = _heights(contents, np.array(list(cells)))
        axis = _axis(everything, canvas.height)
        ends = axis.used.start, axis.used.stop
        top, bottom = (num((axis.zero - row) / axis.per_unit, 2) for row in ends)
        first, last = min(places.values()), max(places.values())
        line = " " * (last.x + last.width - first.x)
        canvas.put(first.x, axis.zero - 1, line, palette.dim._replace(underline=True))
        labels = {ends[1] - 1: bottom, ends[0]: top, axis.zero - 1: "0"}
        for y, label in labels.items() if margin else ():
            canvas.put(first.x - margin, y, pad(label, margin - 1, ">"), palette.dim)

        compared = bool(np.isfinite(exact).any())
        for (state, cell), own, true in zip(cells.items(), values, exact, strict=True):
            place = places[state]
            parts: Sequence[Entry | Cell] = cell.entries or [cell]
            each = max(1, (place.width - (place.width > 2)) // len(parts))
            breadth = max(1, min(each - compared - (each > 4), 7))
            x = place.x + (place.width - each * len(parts) + each - breadth - compared + 1) // 2
            for part, value, truth in zip(parts, own.tolist(), true.tolist(), strict=False):
                colour = part.ink.bg if part.marked else palette.heat[-1].bg
                ink = palette.text._replace(fg=colour)
                _draw_bar(canvas.part(x, 0, breadth, axis.rows), axis, value, ink)
                if each > 1:
                    _draw_bar(
                        canvas.part(x + breadth, 0, 1, axis.rows), axis, truth, palette.dim, True
                    )
                x += each
        signs = [f"{'█' if palette.text.fg else '▒'} exact"] * compared
        signs += [f"bars from {bottom} to {top}"] * (not margin)
        return [[(sign, palette.dim)] for sign in signs]


def _lists_actions(cell: Cell) -> bool:
    return bool(cell.entries) and (not cell.marked or any(entry.marked for entry in cell.entries))


def _draw_actions(canvas: Canvas, cell: Cell, palette: Palette) -> None:
    """A row for each action, and one more for the agent."""
    width = canvas.width - 1
    for y, entry in enumerate(cell.entries):
        text = arrow(entry.action)[0] + pad(entry.text(min(7, width - 2)), width - 2, ">")
        best = entry.marked or (entry.action in cell.arrows and not cell.tied)
        canvas.put(1, y, text.center(width), entry.ink.strong(best))
    if cell.agent:
        canvas.put(1, len(cell.entries), "●".center(width), palette.agent)
