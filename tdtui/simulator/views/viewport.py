"""Fitting rows and columns of cells into a space, with their names along two sides."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tdtui.simulator.views.cell import CellSize
from tdtui.simulator.views.drawing import WITH_NUMBERS, WITHOUT_NUMBERS, Fit, in_part, in_sight
from tdtui.terminal.canvas import Canvas, Rect, pad, width_of
from tdtui.terminal.palette import Palette

OVERVIEW, WITH_NUMBER, LARGEST = CellSize(2, 1), CellSize(4, 2), CellSize(21, 7)


class GridShape(NamedTuple):
    rows: int
    columns: int
    smallest: CellSize = OVERVIEW
    windy: bool = False
    whole: bool = False  # all in sight matters more than numbers
    margin: int = 0  # columns for the rows' names; 0 for names such as r12


class GridFit(NamedTuple):
    shape: GridShape
    cell: CellSize
    rows: int  # how many are in sight
    columns: int
    left: int  # columns for the rows' names
    top: int  # rows for the columns' names and the wind

    @property
    def share(self) -> float:
        return self.rows * self.columns / (self.shape.rows * self.shape.columns)

    @property
    def size(self) -> Fit:
        width, height = self.cell
        merit = WITHOUT_NUMBERS + 0.5 * (height > 1) + 0.2 * (width > 2)
        if self.shape.smallest.height >= 3:  # a number for each action needs much room already
            merit = WITH_NUMBERS + 4 + min(width * height / 40, 2)
        elif self.cell.numbered:
            merit = WITH_NUMBERS + 1.5 * (width >= 5) + 0.4 * (width >= 6) + 2.5 * (height >= 2)
            merit += 1.2 * self.cell.roomy + min(width * height, 90) ** 0.5 / 3
        across, down = self.left + self.columns * width, self.top + self.rows * height
        merit *= 0.7 if self.shape.whole and self.share < 1 else 1
        return Fit(across, down, in_part(merit, self.share))


def _with_cell(shape: GridShape, cell: CellSize, width: int, height: int) -> GridFit:
    left = shape.margin or len(f"r{shape.rows - 1}")
    top = (1 + (shape.windy and cell.width < 5)) * (height > 2)
    rows = max(1, min(shape.rows, (height - top) // cell.height))
    columns = max(1, min(shape.columns, (width - left) // cell.width))
    return GridFit(shape, cell, rows, columns, left + (left + columns * cell.width < width), top)


def fit_grid(shape: GridShape, width: int, height: int) -> GridFit:
    """The largest cells with which the grid fits, or else small ones, and scrolling."""
    least = shape.smallest
    across = min(
        (width - (shape.margin or len(f"r{shape.rows - 1}"))) // shape.columns, LARGEST.width
    )
    down = min((height - 1 - (shape.windy and across < 5)) // shape.rows, LARGEST.height)
    across = min(across, max(8, down * 3 + 2, least.width + 3))
    down = min(down, 2 if across < 7 else (across + 1) // 3 + (across < 8))
    cell = CellSize(max(across, least.width), max(down, least.height))
    fitted = _with_cell(shape, cell, width, height)
    if fitted.share < 1 and least.height >= 3:  # since it scrolls anyway, numbers get more room
        return _with_cell(
            shape, cell._replace(width=max(cell.width, least.width + 2)), width, height
        )
    if not (cell.numbered or shape.whole):
        nearly = _with_cell(shape, cell._replace(width=WITH_NUMBER.width), width, height)
        if nearly.share >= 0.75:
            return nearly
    return fitted


class Viewport(NamedTuple):
    fit: GridFit
    top: int  # the first row and column in sight
    left: int

    @classmethod
    def around(cls, fit: GridFit, focus: Sequence[int], also: Sequence[int]) -> "Viewport":
        """Each is a row and a column."""
        top = in_sight(focus[0], fit.rows, fit.shape.rows, also[0]).start
        return cls(fit, top, in_sight(focus[1], fit.columns, fit.shape.columns, also[1]).start)

    @property
    def rows(self) -> range:
        return range(self.top, self.top + self.fit.rows)

    @property
    def columns(self) -> range:
        return range(self.left, self.left + self.fit.columns)

    def describe(self) -> str:
        """What is in sight, if that is not everything."""
        spans = zip(("rows", "columns"), (self.rows, self.columns), self.fit.shape[:2], strict=True)
        return ", ".join(
            f"{name} {shown[0]}–{shown[-1]} of {total}"
            for name, shown, total in spans
            if len(shown) < total
        )

    def centred(self, canvas: Canvas) -> Canvas:
        """The part of the canvas that the other methods draw on."""
        width, height, _ = self.fit.size
        return canvas.part(
            (canvas.width - width) // 2, (canvas.height - height) // 2, width, height
        )

    def place(self, row: int, column: int) -> Rect:
        fit, (width, height) = self.fit, self.fit.cell
        x, y = fit.left + (column - self.left) * width, fit.top + (row - self.top) * height
        return Rect(x, y, width, height)

    def places(self) -> Iterator[tuple[int, int, Rect]]:
        return ((r, c, self.place(r, c)) for r in self.rows for c in self.columns)

    def draw_names(
        self,
        canvas: Canvas,
        palette: Palette,
        names: tuple[Sequence[str], Sequence[str]] | None = None,
        wind: Sequence[int] = (),
    ) -> None:
        """Rows and columns are r0 and c0 onwards, unless they have `names`."""
        fit, (width, height) = self.fit, self.fit.cell
        for row in self.rows:
            y = self.place(row, 0).y + (height - 1) // 2
            canvas.put(0, y, names[0][row] if names else f"r{row}", palette.dim)
        longest = max(map(width_of, names[1])) if names else len(f"c{self.columns[-1]}")
        every = 1 if longest < width else 2 if longest < 2 * width else 5
        for column in self.columns if fit.top else ():
            name = (names[1][column] if names else f"c{column}") * (column % every == 0)
            x, strength = self.place(0, column).x, wind[column] if wind else 0
            room = width - 1 if fit.top > 1 else width - len(name) - 1
            gust = ("▲" if strength > 0 else "▼") * abs(strength)
            gust = gust if len(gust) <= max(room, 1) else f"{gust[0]}{abs(strength)}"
            if fit.top > 1:
                canvas.put(x, 1, pad(gust, width, "^"), palette.accent)
                gust = ""
            label = [(name, palette.dim), (gust, palette.accent)]
            if x + width_of(label) <= canvas.width:
                canvas.line(x + max(0, (width - width_of(label) + 1) // 2), 0, label)
