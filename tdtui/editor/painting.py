"""Painting a grid with keys and mouse. Saving and running it are in screen.py."""

import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from textual import events

from tdsim.errors import InputError
from tdsim.model.layouts import MOVE_SETS
from tdsim.worlds.description import GridDescription
from tdsim.worlds.limits import MAX_SIDE
from tdtui.editor import changes as editing
from tdtui.editor import prompts
from tdtui.editor.changes import Brush, Draft, Position
from tdtui.editor.picture import BRUSHES, EditorPicture, viewport_of
from tdtui.editor.solver import SETTLE, find_optimum, is_quick
from tdtui.screens.background import run_in_background
from tdtui.screens.drawn import DrawnScreen
from tdtui.simulator.frame import Notice
from tdtui.terminal.canvas import Spot

LEFT_BUTTON = 1


class PaintingScreen(DrawnScreen):
    def __init__(self, described: GridDescription) -> None:
        super().__init__()
        self.draft = Draft(described)
        starts = editing.cells_of(self.draft.current.grid, "S")
        notice = Notice(" ".join(described.notes)) if described.notes else None
        self.shown = EditorPicture(self.draft.current, cursor=next(starts, (0, 0)), notice=notice)
        self._stroke: object = None  # names the pen's or the mouse's present stroke
        self._drag: Callable[[Spot | None, str], None] | None = None
        self._solving = threading.Event()  # set to abandon the latest solve

    def on_mount(self) -> None:
        self.call_after_refresh(self._solve)

    def on_unmount(self) -> None:
        self._solving.set()

    def _solve(self) -> None:
        described = self.draft.current

        def solve() -> None:
            self.soon(partial(self.look, optimum=find_optimum(described)))

        self._solving.set()
        self._solving = threading.Event()
        run_in_background(solve, self._solving, self.crash, 0 if is_quick(described) else SETTLE)

    def draft_changed(self) -> None:
        self._solve()

    def look(self, **changes: Any) -> None:
        """Show the draft as it is now, with these changes to the picture."""
        shown, described = replace(self.shown, **changes), self.draft.current
        if described is not shown.described:
            self.draft_changed()
        self.shown = replace(shown, described=described, cursor=self._within(*shown.cursor))
        viewport = viewport_of(self.shown, *self.app.picture_size)
        self.shown = replace(self.shown, corner=(viewport.top, viewport.left))
        self.redraw()

    def _within(self, row: int, column: int) -> Position:
        height, breadth = editing.shape_of(self.draft.current)
        return max(0, min(row, height - 1)), max(0, min(column, breadth - 1))

    def tell(self, text: str, *, problem: bool = False) -> None:
        """Show a message until the next key."""
        self.look(notice=Notice(text, problem))

    def on_key(self) -> None:
        if self.shown.notice:
            self.look(notice=None)

    def change(self, described: GridDescription) -> None:
        self.draft.apply(described)
        self.look()

    def _paint(self, cells: list[Position], brush: Brush, stroke: object = None) -> None:
        self.draft.apply(editing.paint(self.draft.current, cells, brush), stroke)
        self.look(cursor=cells[-1])

    # Keys

    def action_move(self, down: int, right: int) -> None:
        row, column = self.shown.cursor
        to = self._within(row + down, column + right)
        if self.shown.pen_down:
            self._paint(editing.cells_between((row, column), to), self.shown.brush, self._stroke)
        else:
            self.look(cursor=to)

    def action_page(self, down: int, right: int) -> None:
        fit = viewport_of(self.shown, *self.app.picture_size).fit
        self.action_move(down * fit.rows, right * fit.columns)

    def action_brush(self, key: str) -> None:
        self.shown = replace(self.shown, brush=BRUSHES[key])
        self.action_dab()

    def action_dab(self) -> None:
        self._paint([self.shown.cursor], self.shown.brush)

    def action_pen(self) -> None:
        self._stroke = object()
        self.look(pen_down=not self.shown.pen_down)
        self.action_move(0, 0)

    def action_pick_up(self) -> None:
        grid, (row, column) = self.draft.current.grid, self.shown.cursor
        symbol = grid.rows[row][column]
        usual = (b for b in BRUSHES.values() if editing.resolve_brush(grid, b)[1] == symbol)
        self.look(brush=next(usual, Brush(f"like {symbol}", grid.kinds[symbol])))

    def action_wind(self, more: int) -> None:
        described, column = self.draft.current, self.shown.cursor[1]
        self.change(
            editing.set_wind(described, [column], editing.wind_at(described, column) + more)
        )

    def action_gusts(self) -> None:
        described = self.draft.current
        self.change(editing.with_rules(described, gusts=not described.grid.gusts))

    def action_moves(self) -> None:
        described, names = self.draft.current, list(MOVE_SETS)
        following = names[(names.index(described.grid.moves) + 1) % len(names)]
        self.change(editing.with_rules(described, moves=following))

    def action_grow(self, rows: int, columns: int) -> None:
        height, breadth = editing.shape_of(self.draft.current)
        try:
            self.change(editing.resize(self.draft.current, height + rows, breadth + columns))
        except InputError:
            self.tell(f"A map has 1 to {MAX_SIDE} rows and columns.", problem=True)

    def action_undo(self) -> None:
        self.look(notice=None if self.draft.undo() else Notice("There is nothing to undo."))

    def action_redo(self) -> None:
        self.look(notice=None if self.draft.redo() else Notice("There is nothing to redo."))

    def action_zoom(self) -> None:
        self.look(close_up=not self.shown.close_up)

    # Typed values

    def action_reward(self) -> None:
        grid, (row, column) = self.draft.current.grid, self.shown.cursor
        if grid.kinds[grid.rows[row][column]].wall:
            return self.tell("A wall is never entered, so it has no reward.", problem=True)

        def apply(changed: GridDescription) -> None:
            self.change(changed)
            self.action_pick_up()

        prompts.reward(self.draft.current, self.shown.cursor).open(self.app, apply)

    def action_slip(self) -> None:
        prompts.slip(self.draft.current).open(self.app, self.change)

    def action_step_reward(self) -> None:
        prompts.step_reward(self.draft.current).open(self.app, self.change)

    def action_discount(self) -> None:
        prompts.discount(self.draft.current).open(self.app, self.change)

    def action_size(self) -> None:
        prompts.size(self.draft.current).open(self.app, self.change)

    def action_title(self) -> None:
        prompts.title(self.draft.current).open(self.app, self.change)

    def action_jump(self) -> None:
        prompts.cell().open(self.app, lambda cell: self.look(cursor=cell))

    # Mouse

    def _spot(self, event: events.MouseEvent) -> tuple[Spot | None, str]:
        canvas = self.canvas or self.draw(*self.size)
        return canvas.hit(event.screen_x, event.screen_y) or (None, "")

    def on_mouse_down(self, event: events.MouseDown) -> None:
        """The left button paints or adds wind, and another clears or takes wind away."""
        (kind, name), left = self._spot(event), event.button == LEFT_BUTTON
        self._drag = None
        self.look(notice=None, pen_down=False)
        if kind is Spot.CELL:
            row, column = map(int, name.split())
            self.shown = replace(self.shown, cursor=(row, column))
            self._drag = partial(self._drag_brush, self.shown.brush if left else BRUSHES["x"])
        elif kind is Spot.WIND:
            self.shown = replace(self.shown, cursor=(self.shown.cursor[0], int(name)))
            strength = editing.wind_at(self.draft.current, int(name)) + (1 if left else -1)
            self._drag = partial(self._drag_wind, strength)
        if self._drag:
            self._stroke = object()
            self._drag(kind, name)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self._drag and event.button:
            self._drag(*self._spot(event))

    def on_mouse_up(self) -> None:
        self._drag = None

    def _drag_brush(self, brush: Brush, kind: Spot | None, name: str) -> None:
        if kind is Spot.CELL:
            row, column = map(int, name.split())
            self._paint(
                editing.cells_between(self.shown.cursor, (row, column)), brush, self._stroke
            )

    def _drag_wind(self, strength: int, kind: Spot | None, name: str) -> None:
        if kind in (Spot.CELL, Spot.WIND):
            (row, start), end = self.shown.cursor, int(name.split()[-1])
            columns = range(min(start, end), max(start, end) + 1)
            self.draft.apply(editing.set_wind(self.draft.current, columns, strength), self._stroke)
            self.look(cursor=(row, end))

    def clicked(self, kind: Spot, name: str) -> None:
        if kind is Spot.BRUSH:
            self.look(brush=BRUSHES[name])

    def on_mouse_scroll_down(self) -> None:
        self.look(cursor=(self.shown.cursor[0] + 3, self.shown.cursor[1]))

    def on_mouse_scroll_up(self) -> None:
        self.look(cursor=(self.shown.cursor[0] - 3, self.shown.cursor[1]))
