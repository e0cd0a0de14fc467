"""Taxi: its map, with the values that hold for the present passenger and destination."""

from dataclasses import dataclass

from tdsim.model.layouts import Ride, TaxiLayout
from tdtui.simulator.views.cell import EDGE
from tdtui.simulator.views.contents import Contents
from tdtui.simulator.views.drawing import Fit, Notes
from tdtui.simulator.views.grid import draw_cells
from tdtui.simulator.views.legend import ramp
from tdtui.simulator.views.marks import Role
from tdtui.simulator.views.viewport import GridShape, Viewport, fit_grid
from tdtui.terminal.boxes import first_that_fits
from tdtui.terminal.canvas import Canvas, Ink, Spot
from tdtui.terminal.palette import Palette

SHAPE = GridShape(*TaxiLayout.SHAPE, whole=True)
SHORT = {"pickup": "pick", "dropoff": "drop"}


def _draw_stop(cell: Canvas, stop: int, ride: Ride, ink: Ink, palette: Palette) -> None:
    """Its letter, and whether the passenger waits there or wants to go there."""
    letter, words = TaxiLayout.STOPS[stop][0], [""]
    if stop == ride.destination:
        words, ink = ["destination", "goal"], palette.goal
    elif stop == ride.passenger:
        words, ink = ["passenger"], palette.chip(palette.rival)
    texts = [*(text for word in words for text in (f"{letter} {word}".strip(), word)), letter]
    if cell.height > 2:
        cell.line(1, 0, first_that_fits([[(text, ink.strong())] for text in texts], cell.width - 1))
    else:  # the number has the top row
        cell.put(0, cell.height - 1, letter, ink.strong())


@dataclass(frozen=True)
class TaxiDrawing:
    layout: TaxiLayout

    def fit(self, width: int, height: int) -> Fit | None:
        fitted = fit_grid(SHAPE, width, height)
        return fitted.size if fitted.share == 1 else None

    def draw(self, canvas: Canvas, contents: Contents) -> Notes:
        layout, world, palette = self.layout, contents.world, contents.palette
        viewport = Viewport(fit_grid(SHAPE, canvas.width, canvas.height), 0, 0)
        canvas, ride = viewport.centred(canvas), layout.ride(contents.focus)
        states = layout.table(ride.passenger, ride.destination).copy()
        if ride.passenger == ride.destination:  # delivered: show the ride that has just ended
            states = layout.table(layout.IN_TAXI, ride.destination).copy()
        for name, marks in contents.marks.items():  # after a pick-up it is in another slice
            if marks[0].role is Role.UPDATED and not contents.cursor:
                states[layout.ride(world.numbers[name])[:2]] = world.numbers[name]
        taxi = layout.ride(world.numbers[contents.agent])[:2] if contents.agent else None
        of_states, cells = contents.cells(states.ravel()), {}
        for row, column, place in viewport.places():
            cell = of_states[states.item(row, column)]
            if (row, column) == taxi and not cell.agent and not contents.cursor:
                cell = contents.with_agent(cell, contents.agent or "")
            cell = cell._replace(arrows=[SHORT.get(action, action) for action in cell.arrows])
            at_stop = any((row, column) == (r, c) for _, r, c in layout.STOPS)
            cells[place] = cell._replace(note=(), sign="") if at_stop else cell
            canvas.clickable(place, Spot.STATE, world.states[states.item(row, column)])
        viewport.draw_names(canvas, palette)
        draw_cells(canvas, cells, palette)

        for row, column in layout.WALLS:
            place = viewport.place(row, column + 1)
            for y in range(place.y, place.y + place.height):
                if canvas.chars[canvas.y + y][canvas.x + place.x] in (
                    EDGE,
                    "▏",
                ):  # and not a minus sign
                    canvas.put(place.x, y, "▌", palette.text._replace(bg=cells[place].ink.bg))
        for stop in range(len(layout.STOPS)):
            place = viewport.place(*layout.STOPS[stop][1:])
            _draw_stop(canvas.part(*place), stop, ride, cells[place].ink, palette)
        aboard = ride.passenger == layout.IN_TAXI
        where = "aboard" if aboard else f"at {layout.STOPS[ride.passenger][0]}"
        to = layout.STOPS[ride.destination][0]
        return Notes(
            caption=f"passenger {where}, going to {to}", signs=[ramp(contents.scale, palette)]
        )
