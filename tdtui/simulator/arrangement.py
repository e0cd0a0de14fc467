"""Where each pane goes, for any size of terminal."""

from typing import NamedTuple

from tdsim.model.layouts import GridLayout
from tdsim.model.world import World
from tdtui.simulator.views.grid import GridFit, fit_grid, smallest_cell
from tdtui.terminal.canvas import Rect

NOWHERE = Rect(0, 0, 0, 0)
STACKED_PANES = 17  # rows that the three panes need, one above another
BELLMAN_SUM = 7  # rows for a box with four actions and their total
CHART = 9  # rows from which a chart and the diagram are worth drawing


class Arrangement(NamedTuple):
    world: Rect
    panes: Rect = NOWHERE  # all three, stacked if this is taller than wide, else abreast
    update: Rect = NOWHERE
    diagram: Rect = NOWHERE
    curve: Rect = NOWHERE

    def each_pane(self, *, planning: bool) -> tuple[Rect, Rect, Rect]:
        x, y, width, height = self.panes
        if y > self.world.y:
            first = width // 3
            widths = first, first, width - 2 * first
            a, b, c = (Rect(x + i * first, y, w, height) for i, w in enumerate(widths))
            return a, b, c
        last = min(max(6, min(9, height // 3 - 1)), height // 3 + 1)
        first = max(4, min((height - last) // 2, 12))
        middle = height - first - last
        if planning:  # it has no ratios to show
            lent = max(0, min(BELLMAN_SUM - middle, last - 3))
            middle, last = middle + lent, last - lent
        return (
            Rect(x, y, width, first),
            Rect(x, y + first, width, middle),
            Rect(x, y + first + middle, width, last),
        )


def grid_fit(world: World, mode: str, width: int, height: int) -> GridFit | None:
    """How a grid fits into a box of this size."""
    if not isinstance(world.layout, GridLayout):
        return None
    return fit_grid(world.layout, width - 2, height - 2, smallest_cell(world.action_names, mode))


def _merit(fit: GridFit) -> float:
    if not fit.whole:
        return fit.rows * fit.columns / 10**6
    return (
        fit.cell.width
        * fit.cell.height
        * (3 if fit.cell.width >= 5 and fit.cell.height >= 2 else 1)
    )


def arrange(area: Rect, world: World, mode: str) -> Arrangement:
    x, y, width, height = area
    if width < 60 or height < 14:
        lines = min(2, max(0, height - 6))
        below = y + height - lines
        update, curve = (Rect(x, below + row, width, int(row < lines)) for row in (0, 1))
        return Arrangement(Rect(x, y, width, height - lines), update=update, curve=curve)

    update_height = 4 if height >= 21 else 1
    bottom = CHART if height >= 30 else int(height not in (14, 18, 21))
    top = height - update_height - bottom
    side = max(28, min(52, round(width * 0.28)))
    beside = grid_fit(world, mode, width - side, top)
    row_height = 7 if height < 36 else 8
    beneath = (
        grid_fit(world, mode, width, top - row_height + (height < 22)) if width >= 78 else None
    )

    if beside and beneath and _merit(beneath) > 1.5 * _merit(beside):
        world_box = Rect(x, y, width, beneath.height + 2)
        spare = top - world_box.height
        panes = Rect(x, y + world_box.height, width, min(spare, 10) if bottom > 1 else spare)
        top = world_box.height + panes.height
    else:
        if beside and beside.whole:
            side = max(side, min(60, width - beside.width - 3 - beside.cell.spaced))
        if bottom == CHART:  # what the world does not need goes to the chart, up to a point
            wanted = beside.height + 2 if beside else round(height * 0.55)
            top = min(top, max(wanted, STACKED_PANES + 5, height - update_height - 17))
        world_box, panes = Rect(x, y, width - side, top), Rect(x + width - side, y, side, top)

    update = Rect(x, y + top, width, update_height)
    rest = Rect(x, y + top + update_height, width, height - top - update_height)
    if rest.height < CHART - 1 or width < 100:
        return Arrangement(world_box, panes, update, curve=rest)
    split = round(width * 0.58)
    diagram, curve = rest._replace(width=split), rest._replace(x=x + split, width=width - split)
    return Arrangement(world_box, panes, update, diagram, curve)
